"""Rank a pool's passages by keywords and vectors, in one SQL statement.

Access and scope apply before every LIMIT: a hidden row can neither be returned nor crowd out a
permitted one. The statements leave the planner no choices, so that one plan serves every query.
"""

from collections.abc import Collection
from typing import Any

from psycopg import sql

from assets.search.pools import Pool
from assets.search.questions import Question
from assets.search.scoring import (
    CHECKED,
    COSINE,
    IDENTIFIER,
    IN_POOL,
    OF_POOL,
    OWN_COSINE,
    SCORE,
    SIGNALS,
    Match,
    Weights,
)
from assets.search.statements import fixed_plans, select, set_locally
from assets.search.vectors import MAX_INDEXED_DIMENSIONS

EXACT_UP_TO = 2000  # passages in the pool; past it, candidates are picked first
CANDIDATES = 25  # beyond the limit, from each of keywords and vectors
# The rarest terms may find this share of the team's passages, within bounds. In a narrow pool most
# of what they find is never read, so they may find more.
KEYWORD_SHARE, FEWEST_FOUND, MOST_FOUND, MORE_IF_NARROW = 0.02, 2500, 20_000, 3
ROUNDS = 4
# How many vectors a scan compares in the time that HNSW takes to find one more neighbour.
HNSW_STEP = 20
NARROW_SHARE, NARROW_UP_TO = 0.2, 100_000

# The counts lag behind an import, so a small pool is told by counting it.
_SIZE = f"""
    SELECT CASE WHEN counted > %(exact)s::bigint THEN counted ELSE greatest(counted, (
        SELECT count(*) FROM (
            SELECT FROM assets_passage p WHERE {OF_POOL.format("p")} LIMIT %(exact)s + 1
        ) few
    )) END, (SELECT greatest(reltuples, 1) FROM pg_class WHERE oid = 'assets_passage'::regclass)
    FROM (
        SELECT coalesce(sum(passages), 0)::bigint AS counted FROM assets_passagecount c
        WHERE {OF_POOL.format("c")}
    ) counts
"""
_BEST = f"""
    SELECT best.id, best.revision_id, best.turn_id, checked.entry_id, asset_id, best.kind,
        keyword, cosine, identifier, date, speaker, score
    FROM (
        SELECT * FROM (
            SELECT DISTINCT ON ({{each}}) *, {SCORE} AS score
            FROM ({{signals}} OFFSET 0) signals
            WHERE {{matching}}
            ORDER BY {{each}}, score DESC
        ) scored
        ORDER BY score DESC, id DESC OFFSET 0
    ) best, {{checked}}
    ORDER BY score DESC, best.id DESC LIMIT %(limit)s
"""
_EACH_SOURCE, _EACH_PASSAGE = "revision_id, turn_id", "id"
_MATCHING = "keyword > 0 OR (keyword = 0 AND cosine IS NOT NULL)"
_JUDGED = "({0}.kind <> 'skill' OR {0}.position = 0 OR %(whole_skills)s)"
_VECTORS = f"""
    SELECT v.passage_id, {COSINE} AS cosine FROM assets_vector v
    WHERE {OF_POOL.format("v")} AND (v.model = %(tag)s) IS TRUE AND %(tag)s <> ''
"""
# A full join can only be made by hashing or merging, however few rows the planner expects.
_OF_ALL = f"""
    SELECT p.*, v.cosine
    FROM (
        SELECT {SIGNALS} FROM assets_passage p WHERE {OF_POOL.format("p")}
            AND {_JUDGED.format("p")} OFFSET 0
    ) p
    FULL JOIN ({_VECTORS} OFFSET 0) v ON v.passage_id = p.id
"""
_OF_CANDIDATES = f"""
    SELECT {SIGNALS}, {OWN_COSINE} AS cosine
    FROM assets_passage p WHERE p.id = ANY(ARRAY({{candidates}}))
"""
_OF_REVISIONS = f"""
    SELECT p.id FROM assets_passage p WHERE p.revision_id = ANY(%(revisions)s::bigint[])
        AND {IN_POOL.format("p")} AND {_JUDGED.format("p")}
"""
_FIRST_CHECKED = f"""(
    SELECT ranked.id FROM ({{ranked}} OFFSET 0) ranked, {{checked}}
    WHERE {_JUDGED.format("checked")}
        AND coalesce(checked.turn_id, checked.revision_id::text) <> ALL(%(found)s::text[])
    LIMIT %(wanted)s
)"""
_BY_KEYWORD = f"""
    SELECT p.id FROM assets_passage p WHERE p.terms && %(rarest)s::int[] AND {{pooled}}
    ORDER BY {IDENTIFIER} - %(keyword_weight)s * (p.weights <#> %(terms)s::sparsevec) DESC,
        p.id DESC
"""
_BY_SCAN = f"SELECT passage_id AS id FROM ({_VECTORS}) v ORDER BY cosine DESC"
# The model is written out, as that is how the planner knows its index.
_BY_HNSW = f"""
    SELECT v.passage_id AS id FROM assets_vector v WHERE v.model = {{tag}} AND {IN_POOL.format("v")}
    ORDER BY v.embedding::halfvec({{width}}) <#> %(vector)s::halfvec::halfvec({{width}})
"""


def _by_vector(question: Question, few: bool, wanted: int) -> list[str]:
    if question.vector is None:
        return []
    width = len(question.vector)
    if few or width > MAX_INDEXED_DIMENSIONS:
        return [_BY_SCAN]
    set_locally({"hnsw.iterative_scan": "relaxed_order", "hnsw.ef_search": min(wanted, 1000)})
    tag = sql.quote(question.tag).replace("%", "%%")
    return [_BY_HNSW.format(tag=tag, width=width)]


def _match(row: tuple[Any, ...]) -> Match:
    passage, revision, turn, entry, asset, kind, keyword, cosine = row[:8]
    identifier, date, speaker, score = row[8:]
    parts = {"meaning": cosine or 0, "identifier": identifier, "date": date, "speaker": speaker}
    parts["keywords"] = score - sum(parts.values()) if keyword else 0
    parts = {name: part for name, part in parts.items() if part}
    return Match(passage, revision, turn, entry, asset, kind, keyword, cosine, parts)


def best_matches(
    pool: Pool, question: Question, weights: Weights, limit: int, each: str = _EACH_SOURCE
) -> list[Match]:
    """As `rank`, inside `fixed_plans`."""
    wanted = limit + CANDIDATES
    params = question.params | weights.params() | {"limit": limit, "wanted": wanted}

    def best_of(signals: str, **more: object) -> list[Match]:
        checked = CHECKED.format(check=pool.check, id="best.id")
        statement = _BEST.format(signals=signals, matching=_MATCHING, checked=checked, each=each)
        return [_match(row) for row in select(pool, statement, params | more)]

    [(size, everything)] = select(pool, _SIZE, {"exact": EXACT_UP_TO})
    if size <= EXACT_UP_TO:
        return best_of(_OF_ALL) if size else []

    # HNSW passes over hidden vectors to find visible ones, so it is slow where these are few.
    by_vector = _by_vector(question, size <= HNSW_STEP * wanted * everything / size, wanted)
    # Where most rows are hidden, crossing two indexes saves reading them.
    narrow = size <= min(everything * NARROW_SHARE, NARROW_UP_TO)
    budget = min(max(question.terms.total * KEYWORD_SHARE, FEWEST_FOUND), MOST_FOUND)
    budget *= MORE_IF_NARROW if narrow else 1
    by_keyword = _BY_KEYWORD.format(pooled=(OF_POOL if narrow else IN_POOL).format("p"))
    checked = CHECKED.format(check=pool.check, id="ranked.id")
    candidates = " UNION ALL ".join(
        _FIRST_CHECKED.format(ranked=ranked, checked=checked) for ranked in [by_keyword, *by_vector]
    )
    signals = _OF_CANDIDATES.format(candidates=candidates)
    groups, matches = question.terms.by_rarity(budget), list[Match]()
    for _round in range(ROUNDS):
        found = [match.turn_id or str(match.revision_id) for match in matches]
        more = best_of(signals, rarest=groups[0], found=found)
        matches += more
        if len(groups) > 1 and not any(match.keyword for match in more):
            del groups[0]  # rarity is the team's: the rarest terms may occur in hidden rows alone
        elif not more or len(matches) >= limit:
            break
        # Otherwise the passages of a few long texts took the candidates' places.
    return sorted(matches, key=lambda match: -match.score)[:limit]


def rank(pool: Pool, question: Question, weights: Weights, limit: int) -> list[Match]:
    with fixed_plans():
        return best_matches(pool, question, weights, limit)


def rank_passages(pool: Pool, question: Question, weights: Weights, limit: int) -> list[Match]:
    """As `rank`, but a revision may have several matches."""
    with fixed_plans():
        return best_matches(pool, question, weights, limit, _EACH_PASSAGE)


def rank_among(
    pool: Pool, question: Question, weights: Weights, revisions: Collection[int]
) -> list[Match]:
    """All of these revisions that are in the pool, however little they match."""
    statement = _BEST.format(
        signals=_OF_CANDIDATES.format(candidates=_OF_REVISIONS),
        matching="true",
        each=_EACH_SOURCE,
        checked=CHECKED.format(check=pool.check, id="best.id"),
    )
    params = question.params | weights.params()
    params |= {"revisions": list(revisions), "limit": len(revisions)}
    with fixed_plans():
        return [_match(row) for row in select(pool, statement, params)]
