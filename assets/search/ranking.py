"""Rank the passages of a queryset by keywords and vectors, in one SQL statement.

The queryset carries access and scope, and it applies before every LIMIT: a hidden row can
neither be returned nor crowd out a permitted one.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import QuerySet

from assets.models import Passage
from assets.search.keywords import weigh_query
from assets.search.vectors import literal, model_tag
from hub.llm.embedders import Vectors, get_embedder
from hub.text.secrets import mask
from hub.text.terms import matchable_share

logger = logging.getLogger(__name__)

# score = cosine + weight × BM25. Unlike a rank, it says how good the best hit is.
KEYWORD_WEIGHT = 0.1
# Where a cosine is missing or means nothing, the share of the query that matched stands in.
COVERAGE_AS_COSINE = 0.7
EXACT_UP_TO = 5000  # visible passages; past it, the indexes pick candidates
CANDIDATES, QUICK_CANDIDATES = 200, 30
KEYWORD_CANDIDATE_BUDGET = 5000
KEYWORD_ROUNDS = 3

_SCORE = """
    SELECT * FROM (
        SELECT DISTINCT ON (revision_id, turn_id) id, revision_id, turn_id, keyword, cosine,
            coalesce(cosine, %s * least(keyword / %s, 1)) + %s * keyword AS score
        FROM (
            SELECT p.id, p.revision_id, p.turn_id, -(p.weights <#> %s::sparsevec) AS keyword,
                -(v.embedding <#> %s::halfvec) AS cosine
            FROM ({passages}) p
            LEFT JOIN assets_vector v ON v.passage_id = p.id AND v.model = %s
            OFFSET 0
        ) parts
        WHERE keyword > 0 OR cosine IS NOT NULL
        ORDER BY revision_id, turn_id, score DESC
    ) best
    ORDER BY score DESC, id DESC LIMIT %s
"""
_BY_KEYWORD = """
    (SELECT id, revision_id, turn_id, weights FROM ({visible}) p WHERE terms && %s::int[]
     ORDER BY weights <#> %s::sparsevec LIMIT %s)
"""
# The lateral subquery makes the HNSW scan drive, testing each neighbour until enough are visible.
_BY_VECTOR = """
    UNION ALL
    (SELECT p.id, p.revision_id, p.turn_id, p.weights FROM assets_vector v,
        LATERAL (SELECT * FROM ({visible}) p WHERE p.id = v.passage_id OFFSET 0) p
     WHERE v.model = %s
     ORDER BY v.embedding::halfvec({dimensions}) <#> %s::halfvec({dimensions}) LIMIT %s)
"""


@dataclass(frozen=True)
class Match:
    """The best passage of one revision or turn."""

    passage_id: int
    revision_id: int | None
    turn_id: str | None
    keyword: float
    cosine: float | None
    score: float
    # What one person's feedback took off the score. It counts for the order, not for admission.
    spared: float = 0


def embed_query(text: str) -> tuple[str, Vectors] | None:
    embedder = get_embedder()
    if embedder is None or not embedder.can_read(text):
        return None
    try:
        vector = embedder.embed([mask(text)], timeout=3)[0]
    except Exception as error:  # a remote model is down: keywords carry on
        logger.warning("Could not embed a query: %s", type(error).__name__)
        return None
    return model_tag(embedder.name, len(vector)), vector


def rank(
    visible: QuerySet[Passage],
    team_id: int,
    text: str,
    limit: int,
    use_vectors: bool = True,
    keyword_weight: float = KEYWORD_WEIGHT,
    thorough: bool = True,
) -> list[Match]:
    """Unless `thorough`, one index picks a large team's candidates, however few are visible."""
    columns = visible.values("id", "revision_id", "turn_id", "weights", "terms")
    try:
        visible_sql, visible_params = columns.query.sql_with_params()
    except EmptyResultSet:
        return []
    terms = weigh_query(team_id, text)
    weights = terms.vector()
    embedded = embed_query(text) if use_vectors else None
    tag, vector = (embedded[0], literal(embedded[1])) if embedded else ("", None)

    coverage = [COVERAGE_AS_COSINE, sum(terms.idf.values()) * matchable_share(text) or 1]

    with transaction.atomic(), connection.cursor() as cursor:

        def best_of(passages: str, params: Sequence[Any]) -> list[Match]:
            cursor.execute(
                _SCORE.format(passages=passages),
                [*coverage, keyword_weight, weights, vector, *params, tag, limit],
            )
            return [Match(*row) for row in cursor.fetchall()]

        def few() -> bool:
            counting = f"SELECT count(*) FROM (SELECT FROM ({visible_sql}) p LIMIT %s) few"
            cursor.execute(counting, [*visible_params, EXACT_UP_TO + 1])
            return bool(cursor.fetchall()[0][0] <= EXACT_UP_TO)

        if terms.total <= EXACT_UP_TO or (thorough and few()):
            return best_of(visible_sql, visible_params)

        wanted = (CANDIDATES if thorough else QUICK_CANDIDATES) + 2 * limit
        candidates, by_vector = _BY_KEYWORD.format(visible=visible_sql), []
        if embedded:
            candidates += _BY_VECTOR.format(visible=visible_sql, dimensions=len(embedded[1]))
            by_vector = [*visible_params, tag, vector, wanted]
            cursor.execute(
                "SET LOCAL hnsw.iterative_scan = relaxed_order;"
                f"SET LOCAL hnsw.ef_search = {min(wanted, CANDIDATES)};"
                "SET LOCAL hnsw.scan_mem_multiplier = 4"
            )
        # Rarity is the team's: the rarest terms may occur in hidden rows alone.
        groups = terms.by_rarity(KEYWORD_CANDIDATE_BUDGET)[:KEYWORD_ROUNDS]
        for rarest in [[]] if embedded and not thorough else groups:
            matches = best_of(candidates, [*visible_params, rarest, weights, wanted, *by_vector])
            if any(match.keyword for match in matches):
                break
        return matches
