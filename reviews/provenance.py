"""The provenance gate: an extracted memory must rest on words that were really said."""

import re
from collections.abc import Callable, Iterator

from django.db.models.functions import Left

from assets.models import Evidence, Revision, Turn
from hub.text.dates import without_dates
from hub.text.identifiers import identifiers
from hub.text.terms import words
from reviews.claims import find_conflict

BEFORE, AFTER = 6, 3  # turns around a quote, which may name what it only points to
READ = 60_000  # characters of each
# The shares of a memory's words that those turns must have, and of its quote's that it must keep.
SAID, KEPT = 0.5, 0.25
_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(r"\b(?!(?:the|an?)\b)(?:instead of|[a-z0-9_]+)\b|而不是|从|换成|改成", re.ASCII)
_DIRECTIONS = frozenset(
    ["over", "instead of", "than", "not", "from", "before", "after", "而不是", "从", "换成", "改成"]
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]+|(?<=[一-鿿])[A-Za-z]{2,}")  # within a sentence


def occurs(quote: str, text: str) -> bool:
    return " ".join(quote.split()) in " ".join(text.split())


def _around(turn: Turn) -> str:
    near = Turn.objects.filter(
        session=turn.session_id, position__range=(turn.position - BEFORE, turn.position + AFTER)
    )
    return "\n".join(near.values_list(Left("text", READ), flat=True))


def _is_turned_round(text: str, quote: str) -> bool:
    """Whether two things have changed places, as in "A over B" or "from A to B"."""
    ours, theirs = _TOKEN.findall(text.lower()), _TOKEN.findall(quote.lower())
    for marker in _DIRECTIONS.intersection(ours[:-1], theirs[:-1]):
        new, old = ours[ours.index(marker) + 1], theirs[theirs.index(marker) + 1]
        if new == old or new not in theirs or old not in ours:
            continue
        if (ours.index(new) < ours.index(old)) != (theirs.index(new) < theirs.index(old)):
            return True
    return False


def follows_from(text: str, quote: str, surroundings: Callable[[], str]) -> bool:
    """A true quote proves little by itself: a model may pin any claim on it."""
    text = without_dates(text)
    claimed, quoted = set(words(text)), set(words(quote))
    if find_conflict(text, quote) or _is_turned_round(text, quote):
        return False
    if claimed <= quoted:
        return True
    around = surroundings()
    lowered, said = around.lower(), set(words(around))
    return (
        len(claimed & quoted) >= max(KEPT * min(len(claimed), len(quoted)), 1)
        and len(claimed & said) >= SAID * len(claimed)
        and set(_NUMBER.findall(text)) <= set(_NUMBER.findall(around))
        and all(name in lowered for name in identifiers(text))
        and all(name.lower() in lowered or set(words(name)) <= said for name in _NAME.findall(text))
    )


def _supports(cited: Evidence, text: str) -> bool:
    turn = cited.turn
    assert turn is not None
    return follows_from(text, cited.quote, lambda: _around(turn))


def check_provenance(revision: Revision, extracted: bool) -> Iterator[str]:
    """The causes to hold it for."""
    turns = revision.evidence.filter(kind=Evidence.Kind.TURN, turn__isnull=False)
    quoted = [cited for cited in turns.select_related("turn") if cited.quote]
    if any(cited.turn and not occurs(cited.quote, cited.turn.text) for cited in quoted):
        yield "false_quote"
    elif extracted and not quoted:
        yield "no_quote"
    elif extracted and not any(_supports(cited, revision.text) for cited in quoted):
        yield "unsupported"
