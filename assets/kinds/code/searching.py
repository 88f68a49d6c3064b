"""Search a graph's symbols: by name, by part of a name, and then by words and meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log1p

from django.db.models import F, Q

from assets.kinds.code.finding import find_symbols
from assets.kinds.code.graphs import View
from assets.kinds.code.queries import (
    MOST_USES,
    SERVED,
    is_test,
    load_symbols,
    most_used_first,
    select,
    select_symbols,
    uses_of,
)
from assets.models import Asset, Entry, Symbol
from assets.models.entries import is_live
from assets.search.pools import pool_of
from assets.search.questions import read_question
from assets.search.ranking import rank_passages
from assets.search.scoring import Weights
from assets.search.statements import fixed_plans

WEIGHTS = Weights(keyword=0.03, identifier=0.2)
# With no word in common, a symbol must be this near in meaning. An agent takes a hit for an answer.
LEAST_COSINE = 0.35
OF_TESTS = 0.75  # of their score: a test repeats the words of what it tests
OF_NAMESAKES = 0.9  # for each better one of that name, or one method's overrides fill the list
FOR_USE = 0.15  # the most that a score grows by, for a symbol that much code relies on
SPARE = 50  # passages past the limit, as some fall back
LONGEST_NAME, MOST_NAME_WORDS = 300, 4
MOST_MENTIONS, NAMESAKES = 8, 3  # names in a question, and definitions of each

_MENTION = re.compile(r"[\w$]+(?:(?:[./#]|::?)[\w$]+)*(?:\(\))?", re.ASCII)
_LIKE_CODE = re.compile(r"[_./#:(]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ASKS_FOR_TESTS = re.compile(r"\b(?:test|spec)s?\b|测试", re.IGNORECASE)
_SQUASHED = "replace(lower(s.name), '_', '')"
_PARTLY_NAMED = f"""
    SELECT s.id FROM (
        SELECT id, file_id, name, kind FROM assets_symbol s WHERE asset_id = %(asset)s
            AND strpos({_SQUASHED}, %(part)s) > 0 AND (%(kind)s IN ('', kind)) OFFSET 0
    ) s, {SERVED.format("s.file_id")},
    LATERAL (SELECT is_test, path FROM assets_codefile WHERE revision_id = s.file_id OFFSET 0) f
    ORDER BY {_SQUASHED} <> %(part)s, f.is_test, s.kind IN ('variable', 'file'),
        strpos({_SQUASHED}, %(part)s) > 1, length(s.name), f.path, s.id
    LIMIT %(limit)s
"""
_OF_PASSAGES = """
    SELECT passage, s.id FROM unnest(%(ids)s::bigint[]) passage,
    LATERAL (SELECT revision_id, position FROM assets_passage WHERE id = passage OFFSET 0) p,
    LATERAL (
        SELECT id FROM assets_symbol WHERE file_id = p.revision_id AND position = p.position LIMIT 1
    ) s
"""


def _reranked(view: View, query: str, scores: dict[Symbol, float]) -> list[Symbol]:
    """By what the graph knows of a symbol, and its words do not tell."""
    of_tests = 1 if _ASKS_FOR_TESTS.search(query) else OF_TESTS
    uses, named = uses_of(view, scores), Counter[str]()
    weighed = {
        one: score
        * (of_tests if is_test(one) else 1)
        * (1 + FOR_USE * log1p(uses[one.pk]) / log1p(MOST_USES))
        for one, score in scores.items()
    }
    for one in sorted(weighed, key=weighed.__getitem__, reverse=True):
        weighed[one] *= OF_NAMESAKES ** named[one.name]
        named[one.name] += 1
    return sorted(weighed, key=lambda one: (-weighed[one], one.pk))


def _by_words(view: View, query: str, kind: str, limit: int) -> list[Symbol]:
    check = is_live({view.asset.pk: view.version}, "revision__")
    if kind:
        symbol = "revision__code_file__symbols__"
        check &= Q(**{f"{symbol}position": F("position"), f"{symbol}kind": kind})
    pool = pool_of(Asset.objects.filter(pk=view.asset.pk), [Entry.Kind.CODE.value], check)
    matches = rank_passages(pool, read_question(view.asset.team_id, query), WEIGHTS, limit + SPARE)
    scores = {
        m.passage_id: m.score for m in matches if m.keyword or (m.cosine or 0) >= LEAST_COSINE
    }
    with fixed_plans():
        ids = dict(select(view, _OF_PASSAGES, ids=list(scores)))
    symbols = load_symbols(ids.values())
    worst_first = sorted(ids, key=scores.__getitem__)  # so a symbol keeps its best passage's score
    found = {symbols[ids[one]]: scores[one] for one in worst_first if ids[one] in symbols}
    return _reranked(view, query, found)


def _candidates(view: View, query: str, kind: str, limit: int) -> Iterator[Symbol]:
    words = query.split()
    if len(query) <= LONGEST_NAME and len(words) <= MOST_NAME_WORDS:
        yield from most_used_first(view, find_symbols(view, query))
        if part := "".join(words).lower().replace("_", "").strip("*"):
            yield from select_symbols(view, _PARTLY_NAMED, part=part, kind=kind, limit=limit)
    mentions = [one for one in dict.fromkeys(_MENTION.findall(query)) if _LIKE_CODE.search(one)]
    for mention in mentions[:MOST_MENTIONS]:
        if len(named := find_symbols(view, mention[:LONGEST_NAME])) <= NAMESAKES:
            yield from named
    yield from _by_words(view, query, kind, limit)


def search_symbols(view: View, query: str, kind: str = "", limit: int = 10) -> list[Symbol]:
    """Best first."""
    found: dict[int, Symbol] = {}
    for one in _candidates(view, query.strip(), kind, limit):
        if kind in ("", one.kind):
            found.setdefault(one.pk, one)
        if len(found) == limit:
            break
    return list(found.values())
