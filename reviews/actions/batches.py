"""Submit many memories that have nothing to do with each other, as an import brings them."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import prefetch_related_objects

from assets.actions.permissions import find_asset, lock_asset
from assets.actions.versions import publish_version, store_candidates
from assets.drafts import Edit
from assets.models import Asset
from hub.accounts.actors import Actor, require_writer
from reviews.actions.proposals import open_proposal, warn_waiting
from reviews.actions.submitting import Outcome, skips_review
from reviews.gates import Finding, run_gates
from reviews.likeness import drop_settled_conflicts
from reviews.models import Proposal


@transaction.atomic
def submit_each(
    actor: Actor, asset: Asset, edits: Sequence[Edit], note: str, origin: str
) -> list[Outcome]:
    """As `submit`, but one that a gate holds waits alone, and all that pass make one version."""
    require_writer(actor)
    lock_asset(asset)
    find_asset(actor, asset.pk)
    steps = store_candidates(actor, asset, edits)
    prefetch_related_objects([step.revision for step in steps if step.revision], "evidence")
    findings: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in run_gates(actor, steps):
        findings[finding.entry].append(finding)
    direct = skips_review(actor, asset)
    held = {
        step.entry.pk: step
        for step in steps
        if not direct or any(finding.holds for finding in findings[step.entry.pk])
    }
    if passed := [step for step in steps if step.entry.pk not in held]:
        publish_version(actor, asset, passed, note)
        drop_settled_conflicts(passed)
        warn_waiting(asset, passed)
    kind = Proposal.Kind.CHANGE
    proposals = {
        pk: open_proposal(actor, asset, kind, [step], findings[pk], note=note, origin=origin)
        for pk, step in held.items()
    }
    return [
        Outcome(asset, step.entry, proposals.get(step.entry.pk), findings[step.entry.pk])
        for step in steps
    ]
