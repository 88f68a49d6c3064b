"""Evidence as one reader may see it: the quote for all, its conversation for its owner alone."""

from dataclasses import dataclass

from assets.models import Evidence, Revision, Turn
from hub.accounts.actors import Actor

AROUND = 300


@dataclass(frozen=True)
class Shown:
    evidence: Evidence
    turn: Turn | None = None
    before: str = ""
    after: str = ""


def _in_context(evidence: Evidence, turn: Turn | None) -> Shown:
    if turn is None or not evidence.quote or evidence.quote not in turn.text:
        return Shown(evidence, turn)
    before, _quote, after = turn.text.partition(evidence.quote)
    before = "…" + before[-AROUND:] if len(before) > AROUND else before
    return Shown(evidence, turn, before, after[:AROUND] + "…" if len(after) > AROUND else after)


def show_evidence(actor: Actor, revision: Revision) -> list[Shown]:
    rows = list(revision.evidence.all())
    turns = Turn.objects.restrict(actor).in_bulk([row.turn_id for row in rows if row.turn_id])
    return [_in_context(row, turns.get(row.turn_id)) for row in rows]
