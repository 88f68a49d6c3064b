"""BM25: weights for passages, weights for queries, and the team's statistics behind both."""

import math
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection

from assets.kinds.wiki.headings import TRAIL_JOINT
from assets.models import Entry, Passage, TermCount
from hub.db.locks import lock
from hub.db.prepared import fetch
from hub.text.identifiers import identifiers
from hub.text.terms import exact_term, terms, words

DIMENSIONS = 1_000_000_000  # the most that a sparsevec takes
K1, B = 1.2, 0.75
# A new team's statistics start as if it had this many passages of this length, with none of the
# query's terms. Otherwise a match in a store of three would be worth next to nothing.
PRIOR_PASSAGES, PRIOR_LENGTH = 50, 25
MAX_QUERY_TERMS = 200
NAME_COUNTS, HEADING_COUNTS = 4, 2  # extra occurrences of a word in a page's name, in a heading
LONGEST_NAME = 200  # characters
COUNTED = ("asset", "kind", "terms", "length")  # what the statistics need of a passage

# By revision id: a page's title, its file name and then its aliases.
Names = Mapping[int | None, Sequence[str]]

_STATISTICS = """
    SELECT term, passages FROM assets_termcount
    WHERE team_id = %(team)s::bigint AND term = ANY(%(terms)s::int[])
    UNION ALL SELECT NULL, passages FROM assets_corpus WHERE team_id = %(team)s::bigint
"""
_TOTALS = "SELECT passages, length FROM assets_corpus WHERE team_id = %s"
_COUNT = """
    INSERT INTO assets_termcount (team_id, term, passages)
    SELECT %(team)s, * FROM unnest(%(terms)s::int[], %(counts)s::bigint[])
    ON CONFLICT (team_id, term)
    DO UPDATE SET passages = assets_termcount.passages + excluded.passages;

    INSERT INTO assets_passagecount (asset_id, kind, passages)
    SELECT * FROM unnest(%(assets)s::text[], %(kinds)s::text[], %(sizes)s::bigint[])
    ON CONFLICT (asset_id, kind)
    DO UPDATE SET passages = assets_passagecount.passages + excluded.passages;

    INSERT INTO assets_corpus (team_id, passages, length, embedded_with)
    VALUES (%(team)s, greatest(%(passages)s, 0), greatest(%(length)s, 0), '')
    ON CONFLICT (team_id) DO UPDATE SET
        passages = greatest(assets_corpus.passages + %(passages)s, 0),
        length = greatest(assets_corpus.length + %(length)s, 0)
"""


def term_id(team_id: int, term: str) -> int:
    # Seeded by team, so that one team's common words do not lengthen another's index lists.
    return zlib.crc32(term.encode(), team_id) % DIMENSIONS


def count_terms(team_id: int, text: str) -> Counter[int]:
    return Counter([term_id(team_id, term) for term in terms(text)])


def identifier_ids(team_id: int, text: str) -> list[int]:
    return [term_id(team_id, exact_term(identifier)) for identifier in identifiers(text)]


def query_terms(team_id: int, text: str) -> list[int]:
    """Of a long text, the start and the end, where the request is, and the identifiers."""
    found = list(count_terms(team_id, text))
    if len(found) > MAX_QUERY_TERMS:
        exact = identifier_ids(team_id, text)[: MAX_QUERY_TERMS // 4]
        plain = list(dict.fromkeys(term_id(team_id, word) for word in words(text)))
        half = (MAX_QUERY_TERMS - len(exact)) // 2
        found = list(dict.fromkeys(plain[:half] + plain[-half:] + exact))
    return found


def sparse(weights: Mapping[int, float]) -> str:
    pairs = ",".join(f"{term + 1}:{weight:.4f}" for term, weight in sorted(weights.items()))
    return f"{{{pairs}}}/{DIMENSIONS}"


def _totals(team_id: int) -> tuple[int, int]:
    with connection.cursor() as cursor:
        cursor.execute(_TOTALS, [team_id])
        passages, length = cursor.fetchone() or (0, 0)
    return passages + PRIOR_PASSAGES, length + PRIOR_PASSAGES * PRIOR_LENGTH


def name_ids(team_id: int, name: str) -> list[int]:
    """Terms for all of a name: one for its stems, and one for its very words."""
    if len(name) > LONGEST_NAME:
        return []
    spelt = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    forms = {"stems": words(name), "words": spelt}
    return [term_id(team_id, " ".join([form, *found])) for form, found in forms.items() if found]


def _count(team_id: int, passage: Passage, names: Sequence[str]) -> Counter[int]:
    """Names and headings count extra, or a page would lose to every list that links to it."""
    count = count_terms(team_id, passage.indexed)
    if passage.kind == Entry.Kind.CODE:  # or a definition would lose to its callers
        own = {passage.section, passage.section.rpartition(".")[2]}
        count.update({term for name in own for term in name_ids(team_id, name)})
    if not names:
        return count
    stressed = {term_id(team_id, word) for name in names[:2] for word in words(name)}
    if passage.position == 0:
        stressed.update(term for name in names for term in name_ids(team_id, name))
    for term in stressed:
        count[term] += NAME_COUNTS
    headings = [trail.rpartition(TRAIL_JOINT)[2] for trail in passage.section.split("\n")]
    for term in {term_id(team_id, word) for heading in headings for word in words(heading)}:
        count[term] += HEADING_COUNTS
    return count


def weigh_passages(team_id: int, passages: Sequence[Passage], names: Names | None = None) -> None:
    counts = [_count(team_id, one, (names or {}).get(one.revision_id, ())) for one in passages]
    total, length = _totals(team_id)
    average = (length + sum(count.total() for count in counts)) / (total + len(counts))
    for passage, count in zip(passages, counts, strict=True):
        passage.length = count.total()
        passage.terms = list(count)
        damping = K1 * (1 - B + B * passage.length / average)
        weight = {n: round(n * (K1 + 1) / (n + damping), 3) for n in set(count.values())}
        passage.weights = sparse({term: weight[n] for term, n in count.items()})


@dataclass(frozen=True)
class QueryTerms:
    idf: dict[int, float]
    passages: dict[int, int]  # how many of the team's passages hold each term
    total: int  # about how many it has

    @property
    def rarest(self) -> float:
        """The weight of a term that one passage has."""
        return _idf(1, self.total)

    def rarity(self, term: int) -> float:
        """1 for a term that one passage has, falling to 0 for one that all have."""
        return min(self.idf[term] / self.rarest, 1)

    def by_rarity(self, budget: float) -> list[list[int]]:
        """Groups of terms, rarest first. Each finds up to `budget` passages, or is one term."""
        groups: list[list[int]] = [[]]
        found = 0
        for term in sorted(self.idf, key=lambda term: self.passages.get(term, 0)):
            count = self.passages.get(term, 0)
            if found and found + count > budget:
                groups.append([])
                found = 0
            groups[-1].append(term)
            found += count
        return groups


def _idf(passages: int, total: int) -> float:
    return math.log(1 + (total - passages + 0.5) / (passages + 0.5))


def weigh_query(team_id: int, text: str) -> QueryTerms:
    wanted = query_terms(team_id, text)
    counts = dict(fetch(_STATISTICS, {"team": team_id, "terms": wanted}))
    total = max(counts.pop(None, 0) + PRIOR_PASSAGES, *counts.values(), 1)
    return QueryTerms({term: _idf(counts.get(term, 0), total) for term in wanted}, counts, total)


def lock_statistics(team_id: int) -> None:
    lock("statistics", team_id)


def update_statistics(team_id: int, passages: Sequence[Passage], sign: int) -> None:
    """Count passages in (+1) or out (-1). Call `lock_statistics` first."""
    counts = Counter(term for passage in passages for term in passage.terms)
    sizes = Counter((passage.asset_id, passage.kind) for passage in passages)
    values: dict[str, Any] = {
        "team": team_id,
        "terms": list(counts),
        "counts": [sign * count for count in counts.values()],
        "assets": [asset for asset, _kind in sizes],
        "kinds": [str(kind) for _asset, kind in sizes],
        "sizes": [sign * size for size in sizes.values()],
        "passages": sign * len(passages),
        "length": sign * sum(passage.length for passage in passages),
    }
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, values)
    if sign < 0:
        TermCount.objects.filter(team=team_id, term__in=list(counts), passages__lte=0).delete()
