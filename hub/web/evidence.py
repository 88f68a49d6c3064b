"""Evidence as one reader may see it: the quote for all, its conversation for its owner alone."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from assets.models import Evidence, Revision, Turn
from hub.accounts.actors import Actor

AROUND = 300


@dataclass(frozen=True)
class Shown:
    evidence: Evidence
    turn: Turn | None = None
    before: str = ""
    after: str = ""


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote starts and ends. As for the provenance gate, any spacing will do."""
    wanted = " ".join(quote.split())
    if not wanted:
        return None
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    words = list(re.finditer(r"\S+", text))
    if (start := " ".join(word[0] for word in words).find(wanted)) < 0:
        return None
    starts = [0, *accumulate(len(word[0]) + 1 for word in words)]

    def original(at: int) -> int:
        index = bisect_right(starts, at) - 1
        return words[index].start() + at - starts[index]

    return original(start), original(start + len(wanted))


def _in_context(evidence: Evidence, turn: Turn | None) -> Shown:
    if turn is None or not (span := locate(evidence.quote, turn.text)):
        return Shown(evidence, turn)
    before, after = turn.text[: span[0]], turn.text[span[1] :]
    before = "…" + before[-AROUND:] if len(before) > AROUND else before
    return Shown(evidence, turn, before, after[:AROUND] + "…" if len(after) > AROUND else after)


def evidence_of(actor: Actor, revisions: list[Revision]) -> dict[int, list[Shown]]:
    """The evidence of each revision, by its id."""
    rows = [row for revision in revisions for row in revision.evidence.all()]
    turns = Turn.objects.restrict(actor).in_bulk([row.turn_id for row in rows if row.turn_id])
    shown: dict[int, list[Shown]] = {revision.pk: [] for revision in revisions}
    for row in rows:
        shown[row.revision_id].append(_in_context(row, turns.get(row.turn_id)))
    return shown


def show_evidence(actor: Actor, revision: Revision) -> list[Shown]:
    return evidence_of(actor, [revision])[revision.pk]
