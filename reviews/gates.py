"""The three gates. A finding holds an atom for a person; on any other entry it only warns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from assets.actions.versions import Step
from assets.models import Entry, Evidence, Revision
from hub.accounts.actors import Actor
from reviews.conflicts import find_conflicts
from reviews.orders import find_order

MAX_ATOM_LENGTH = 2000

GATES = {"structure": _("Structure"), "provenance": _("Provenance"), "veto": _("Veto")}
_CAUSES = {
    "too_long": ("structure", _("It is longer than 2,000 characters.")),
    "no_quote": ("provenance", _("It was extracted, but quotes no turn.")),
    "false_quote": ("provenance", _("The quote does not occur in the cited turn.")),
    "low_confidence": ("veto", _("Its confidence is below the team's threshold.")),
    "conflict": ("veto", _("It conflicts with a live memory.")),
    "order": ("veto", _("It reads as an order to the model to drop its rules.")),
}


@dataclass(frozen=True)
class Finding:
    """Holds ids and no text, so it can be stored and shown without leaking any."""

    cause: str
    entry: str
    holds: bool = True
    other: str | None = None

    @property
    def gate(self) -> str:
        return _CAUSES[self.cause][0]

    @property
    def reason(self) -> str:
        return str(_CAUSES[self.cause][1])


def _provenance(revision: Revision, extracted: bool) -> Iterator[str]:
    cited = revision.evidence.filter(kind=Evidence.Kind.TURN, turn__isnull=False)
    quotes = list(cited.values_list("quote", "turn__text"))
    if extracted and not any(quote for quote, _text in quotes):
        yield "no_quote"
    if any(" ".join(quote.split()) not in " ".join(text.split()) for quote, text in quotes):
        yield "false_quote"


def _atom_causes(actor: Actor, revision: Revision, extracted: bool) -> Iterator[str]:
    if len(revision.text) > MAX_ATOM_LENGTH:
        yield "too_long"
    yield from _provenance(revision, extracted)
    if revision.confidence is not None and revision.confidence < actor.team.confidence_threshold:
        yield "low_confidence"


def check_wording(revision: Revision) -> list[Finding]:
    served = "\n".join([revision.title, revision.summary, revision.text])
    if not find_order("\n".join([served, *revision.scope.stated().values()])):
        return []
    return [Finding("order", revision.entry_id, holds=revision.entry.kind == Entry.Kind.ATOM)]


def run_gates(actor: Actor, steps: Sequence[Step], extracted: bool = False) -> list[Finding]:
    findings: list[Finding] = []
    leaving = [step.entry.pk for step in steps]
    for step in steps:
        if step.revision is None:
            continue
        if step.entry.kind == Entry.Kind.ATOM:
            causes = _atom_causes(actor, step.revision, extracted)
            findings += [Finding(cause, step.entry.pk) for cause in causes]
            conflicts = find_conflicts(actor, step.revision, leaving)
            findings += [Finding("conflict", step.entry.pk, other=other) for other in conflicts]
        findings += check_wording(step.revision)
    return findings
