"""The three gates. A finding holds an atom for a person; on any other entry it only warns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from assets.actions.versions import Step
from assets.drafts import Citation
from assets.kinds.skill.manifest import read_manifest
from assets.kinds.skill.resources import describe_files
from assets.kinds.skill.scripts import HEAD, Hazard, hazard_of, manifest_hazard
from assets.models import Asset, Entry, Evidence, Revision
from hub.accounts.actors import Actor
from hub.text.decoding import decode
from reviews.likeness import find_conflicts
from reviews.orders import find_order
from reviews.provenance import check_provenance

MAX_ATOM_LENGTH = 2000
# Unicode tags, overrides of the writing direction, and runs of zero-width characters.
HIDDEN = re.compile(
    "[\U000e0000-\U000e007f\U000e0100-\U000e01ef\u202d\u202e]+"
    "|[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f]{4,}"
)

GATES = {"structure": _("Structure"), "provenance": _("Provenance"), "veto": _("Veto")}
CAUSES = {
    "too_long": ("structure", _("It is longer than 2,000 characters.")),
    "manifest": ("structure", _("Its front matter is missing or breaks the specification.")),
    "no_quote": ("provenance", _("It was extracted, but quotes no turn.")),
    "false_quote": ("provenance", _("The quote does not occur in the cited turn.")),
    "unsupported": ("provenance", _("It says more, or other, than the turns around its quote.")),
    "low_confidence": ("veto", _("Its confidence is below the team's threshold.")),
    "conflict": ("veto", _("It conflicts with a live memory.")),
    "supersedes": ("veto", _("It was extracted, and would replace a live memory.")),
    "withdrawn": ("veto", _("The same text was withdrawn from this asset.")),
    "order": ("veto", _("It reads as an order to the model to drop its rules.")),
    "hidden": (
        "veto",
        _("It has invisible characters, which a model reads and a person does not."),
    ),
}
# With one of these, the claim itself is in doubt, and not just how it fits with others.
DOUBTS = ("no_quote", "false_quote", "unsupported", "low_confidence", "order", "hidden")


@dataclass(frozen=True)
class Finding:
    """Holds ids and no text, so it can be stored and shown without leaking any."""

    cause: str
    entry: str
    holds: bool = True
    other: str | None = None

    @property
    def gate(self) -> str:
        return CAUSES[self.cause][0]

    @property
    def reason(self) -> str:
        return str(CAUSES[self.cause][1])


def _atom_causes(actor: Actor, revision: Revision, extracted: bool) -> Iterator[str]:
    if len(revision.text) > MAX_ATOM_LENGTH:
        yield "too_long"
    yield from check_provenance(revision, extracted)
    if revision.confidence is not None and revision.confidence < actor.team.confidence_threshold:
        yield "low_confidence"


def check_text(text: str, subject: str, holds: bool) -> list[Finding]:
    causes = {"order": find_order(text), "hidden": HIDDEN.search(text)}
    return [Finding(cause, subject, holds) for cause, found in causes.items() if found]


def _worded(evidence: Iterable[Citation | Evidence]) -> list[str]:
    return [f"{cited.ref}\n{cited.quote}" for cited in evidence]


def check_evidence(evidence: Iterable[Citation], entry_id: str) -> list[Finding]:
    """For evidence that joins a live entry, and so passes no other gate."""
    return check_text("\n".join(_worded(evidence)), entry_id, holds=True)


def check_wording(revision: Revision) -> list[Finding]:
    """All of it that an agent is served."""
    served = [revision.title, revision.summary, revision.text, *revision.scope.stated().values()]
    if revision.entry.kind == Entry.Kind.SKILL and revision.data is not None:
        served.append(decode(bytes(revision.data)).removesuffix(revision.text))  # front matter
    if is_atom := revision.entry.kind == Entry.Kind.ATOM:
        served += _worded(revision.evidence.all())
    return check_text("\n".join(served), revision.entry_id, holds=is_atom)


def _warnings(revision: Revision) -> Iterator[str]:
    asset, kind = revision.asset, revision.entry.kind
    if kind == Entry.Kind.SKILL and revision.data is not None:
        if read_manifest(decode(bytes(revision.data)), revision.title).warnings:
            yield "manifest"
    elif kind == Entry.Kind.ATOM and asset.shared:
        same = asset.revisions.current().filter(digest=revision.digest)
        if same.filter(entry__withdrawn_at__isnull=False).exists():
            yield "withdrawn"


def run_gates(actor: Actor, steps: Sequence[Step], extracted: bool = False) -> list[Finding]:
    findings: list[Finding] = []
    leaving = [step.entry.pk for step in steps]
    for step in steps:
        if step.revision is None:
            if extracted and step.entry.kind == Entry.Kind.ATOM:
                findings.append(Finding("supersedes", step.entry.pk))
            continue
        if step.entry.kind == Entry.Kind.ATOM:
            causes = _atom_causes(actor, step.revision, extracted)
            findings += [Finding(cause, step.entry.pk) for cause in causes]
            conflicts = find_conflicts(actor, step.revision, leaving)
            findings += [Finding("conflict", step.entry.pk, other=other) for other in conflicts]
        findings += check_wording(step.revision)
        findings += [
            Finding(cause, step.entry.pk, holds=False) for cause in _warnings(step.revision)
        ]
    return findings


_RISKS = {
    "order": 50,
    "hidden": 50,
    "conflict": 40,
    "withdrawn": 40,
    "false_quote": 30,
    "no_quote": 30,
    "unsupported": 30,
    "low_confidence": 15,
}


_HAZARD_RISKS = {Hazard.EXECUTABLE: 40, Hazard.SCRIPT: 30, Hazard.COMMANDS: 30, Hazard.BINARY: 10}


def _hazard(step: Step) -> Hazard | None:
    new = step.revision
    if new is None or new.asset.kind != Asset.Kind.SKILL or new.data is None:
        return None
    if step.entry.kind == Entry.Kind.SKILL:
        return manifest_hazard(bytes(new.data))
    return hazard_of(step.entry.path, bytes(new.data[:HEAD]), bool(new.text))


def risk_of(
    steps: Sequence[Step], findings: Sequence[Finding], offered: Asset | None = None
) -> int:
    """How much harm a careless approval could do, from 0 to 100. It only orders the queue.

    `offered` is the asset of a request to share, which has no steps.
    """
    risk = sum(_RISKS.get(cause, 10) for cause in {finding.cause for finding in findings})
    if any(step.base for step in steps):  # agents rely on what it changes
        risk += 20
    if len(steps) != 1 or steps[0].entry.kind != Entry.Kind.ATOM:  # more to read, or steps to run
        risk += 10
    hazards = set(map(_hazard, steps))
    if offered and offered.kind == Asset.Kind.SKILL:
        hazards |= {file.hazard for file in describe_files(offered.revisions.current())}
    risk += max((_HAZARD_RISKS[hazard] for hazard in hazards if hazard), default=0)
    return min(risk, 100)
