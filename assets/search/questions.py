"""What ranking needs to know of a query's text."""

import logging
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone
from psycopg.types.multirange import Multirange
from psycopg.types.range import Range

from assets.search.keywords import QueryTerms, identifier_ids, name_ids, sparse, weigh_query
from assets.search.vectors import literal, model_tag
from hub.llm.embedders import Vectors, get_embedder
from hub.text.periods import Period, periods
from hub.text.secrets import mask
from hub.text.terms import matchable_share

logger = logging.getLogger(__name__)

# People speak of a thing for some days after it happened.
AFTERMATH = timedelta(days=7)
MOST_WORDS = 12  # rare ones. However long a prompt is, no memory shares many more with it.
READ_AT_EACH_END = 10_000  # characters
DATES_WITHIN = 1000  # characters; a date further on is in something pasted


@dataclass(frozen=True)
class Question:
    terms: QueryTerms
    # The most that BM25 could be expected to reach.
    attainable: float
    # By term id, how much each identifier tells: 1 if it is the query's only one, and is rare.
    identifiers: Mapping[int, float]
    periods: list[Period]
    names: Sequence[int]  # term ids of a page that is called just this
    tag: str = ""  # of the model that made the vector
    vector: Vectors | None = None
    model_answers: bool = True  # as far as is known
    speakers: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def params(self) -> dict[str, Any]:
        def within(extra: timedelta) -> Multirange[datetime] | None:
            return Multirange([Range(start, end + extra) for start, end in self.periods]) or None

        named = dict.fromkeys(self.names, max(self.attainable, self.terms.rarest) / 2)
        return {
            "terms": sparse(named | self.terms.idf),
            "attainable": self.attainable,
            "identifiers": sparse(self.identifiers) if self.identifiers else None,
            "periods": within(timedelta()),
            "aftermath": within(AFTERMATH),
            "tag": self.tag,
            "vector": None if self.vector is None else literal(self.vector),
            "speakers": list(self.speakers),
            "speaker_weights": [float(weight) for weight in self.speakers.values()],
        }


def _embedded(text: str) -> tuple[str, Vectors | None, bool]:
    embedder = get_embedder()
    if embedder is None or not embedder.can_read(text):
        return "", None, True
    try:
        vector = embedder.embed([mask(text)], timeout=3)[0]
    except Exception as error:  # a remote model is down: keywords carry on
        logger.warning("Could not embed a query: %s", type(error).__name__)
        return "", None, False
    return model_tag(embedder.name, len(vector)), vector, True


def _telling(team_id: int, text: str, terms: QueryTerms) -> dict[int, float]:
    known = [one for one in identifier_ids(team_id, text) if one in terms.idf]
    # A pasted trace has dozens, and any one of them says little.
    return {one: terms.rarity(one) / math.sqrt(len(known)) for one in known}


def read_question(
    team_id: int, text: str, now: datetime | None = None, use_vectors: bool = True
) -> Question:
    text = unicodedata.normalize("NFKC", text)  # first, as it can make a text many times longer
    if len(text) > 2 * READ_AT_EACH_END:
        text = f"{text[:READ_AT_EACH_END]} {text[-READ_AT_EACH_END:]}"
    terms = weigh_query(team_id, text)
    return Question(
        terms,
        min(sum(terms.idf.values()) * matchable_share(text), MOST_WORDS * terms.rarest) or 1.0,
        _telling(team_id, text, terms),
        periods(text[:DATES_WITHIN], now or timezone.now()),
        name_ids(team_id, text),
        *(_embedded(text) if use_vectors else ("", None, False)),
    )
