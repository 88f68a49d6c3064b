"""Submit more files than fit in memory, as one version or one proposal."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from assets.actions.permissions import lock_asset, require
from assets.actions.versions import Step, publish_version, store_candidates, token_change
from assets.drafts import Edit
from assets.models import Asset
from hub.accounts.actors import Actor, require_writer
from reviews.actions.proposals import open_proposal, renew_share
from reviews.actions.submitting import Outcome, skips_review
from reviews.gates import Finding, run_gates
from reviews.models import Proposal


def _unload(steps: Sequence[Step]) -> None:
    """As if deferred: whoever still wants the content reads it from the database."""
    for step in steps:
        for revision in filter(None, (step.base, step.revision)):
            vars(revision).pop("text", None)
            vars(revision).pop("data", None)


@transaction.atomic
def submit_files(
    actor: Actor, asset: Asset, parts: Iterable[Sequence[Edit]], note: str, hold: bool = False
) -> Outcome:
    """`submit` for imported files, on which the gates only warn. `hold` asks for a review."""
    require_writer(actor)
    lock_asset(asset)
    require(actor, "read", asset)
    steps: list[Step] = []
    findings: list[Finding] = []
    tokens, last = 0, list[Step]()
    for edits in parts:
        _unload(last)
        last = store_candidates(actor, asset, edits)
        findings += run_gates(actor, last)
        tokens += sum(map(token_change, last))
        steps += last
    if skips_review(actor, asset) and not hold:
        publish_version(actor, asset, steps, note, tokens=tokens)
        renew_share(actor, asset)
        return Outcome(asset, steps[0].entry, None, findings)
    kind, origin = Proposal.Kind.CHANGE, Proposal.Origin.IMPORT
    proposal = open_proposal(actor, asset, kind, steps, findings, note=note, origin=origin)
    return Outcome(asset, steps[0].entry, proposal, findings)
