"""The one way in for content: gates first, then a version or a proposal."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, may, require
from assets.actions.versions import check_version, edits_back_to, publish_version, store_candidates
from assets.drafts import Edit
from assets.models import Asset, Entry
from assets.models.entries import DOCUMENTS
from hub.accounts.actors import Actor, require_person, require_writer
from reviews.actions.proposals import open_proposal, renew_share, warn_waiting
from reviews.gates import Finding, run_gates
from reviews.likeness import drop_settled_conflicts
from reviews.models import Proposal

ALWAYS_REVIEWED = (Proposal.Origin.MERGE, Proposal.Origin.DIGEST)


@dataclass(frozen=True)
class Outcome:
    asset: Asset
    entry: Entry | None = None  # the first that was edited
    proposal: Proposal | None = None
    findings: Sequence[Finding] = field(default_factory=list)
    repeat: bool = False

    @property
    def state(self) -> str:
        return self.proposal.state if self.proposal else "live"


def skips_review(actor: Actor, asset: Asset) -> bool:
    return may(actor, "publish", asset) and not (asset.shared and actor.team.require_second_person)


@transaction.atomic
def submit(
    actor: Actor,
    asset: Asset,
    edits: Sequence[Edit],
    note: str = "",
    origin: str = Proposal.Origin.WRITE,
) -> Outcome:
    require_writer(actor)
    lock_asset(asset)
    require(actor, "read", asset)
    steps = store_candidates(actor, asset, edits)
    findings = []
    if origin != Proposal.Origin.ROLLBACK:  # what it brings back has been through the gates
        findings = run_gates(actor, steps, extracted=origin == Proposal.Origin.EXTRACTION)
        # A document's lines reach agents as atoms do, so what would hold an atom holds them.
        documents = {step.entry.pk for step in steps if step.entry.kind in DOCUMENTS}
        findings = [replace(f, holds=True) if f.entry in documents else f for f in findings]
    held = origin in ALWAYS_REVIEWED or any(finding.holds for finding in findings)
    if skips_review(actor, asset) and not held:
        publish_version(actor, asset, steps, note)
        drop_settled_conflicts(steps)
        warn_waiting(asset, steps)
        renew_share(actor, asset)
        return Outcome(asset, steps[0].entry, None, findings)
    kind = Proposal.Kind.CHANGE
    proposal = open_proposal(actor, asset, kind, steps, findings, note=note, origin=origin)
    return Outcome(asset, steps[0].entry, proposal, findings)


@transaction.atomic
def roll_back(actor: Actor, asset: Asset, number: int) -> Outcome:
    """One more version, which reads as that one did. Withdrawn entries stay withdrawn."""
    lock_asset(asset)
    require(actor, "publish", asset)
    require_person(actor)
    check_version(actor, asset, number)
    edits = edits_back_to(asset, number)
    if not edits:
        return Outcome(asset, repeat=True)
    note = _("Roll back to version %(number)s") % {"number": number}
    return submit(actor, asset, edits, note, Proposal.Origin.ROLLBACK)
