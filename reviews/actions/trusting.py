"""Ask for another tier of trust."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, may, require
from assets.actions.trust import is_promotion, require_proof, store_trust
from assets.actions.versions import Step
from assets.drafts import Citation
from hub.accounts.actors import Actor, require_writer
from hub.errors import Invalid
from hub.text.secrets import mask
from reviews.actions.memories import Memory, require_live
from reviews.actions.proposals import back, open_proposal, renew_share
from reviews.actions.submitting import skips_review
from reviews.gates import check_evidence
from reviews.models import Proposal


@transaction.atomic
def set_trust(
    actor: Actor,
    memory: Memory,
    evidence: Sequence[Citation] = (),
    note: str = "",
    **values: object,
) -> Proposal | None:
    """Set `tier` or `review_by`. Returns the proposal if the tier waits for review."""
    require_writer(actor)
    require_live(memory)
    revision, asset = memory.revision, memory.revision.asset
    if not values:
        raise Invalid(_("Give a tier or a review date."), "tier")
    if findings := check_evidence(evidence, memory.entry.pk):
        raise Invalid(findings[0].reason, "evidence")
    lock_asset(asset)
    tier = str(values.get("tier", memory.entry.tier))
    lowers_only = not (is_promotion(memory.entry, tier) or evidence)
    if skips_review(actor, asset) or (lowers_only and may(actor, "publish", asset)):
        store_trust(actor, revision, evidence, **values)
        if evidence:
            renew_share(actor, asset)
        return None
    if "review_by" in values:
        require(actor, "publish", asset)
        store_trust(actor, revision, review_by=values["review_by"])
    require_proof(actor, memory.entry, tier, evidence)
    same = asset.proposals.pending().filter(
        tier=tier, changes__base=revision, for_team=asset.shared
    )
    if waiting := same.first():
        back(actor, waiting)
        return waiting
    cited = [{"kind": c.kind, "ref": mask(c.ref), "quote": mask(c.quote)} for c in evidence]
    steps, kind = [Step(memory.entry, revision, None)], Proposal.Kind.TRUST
    return open_proposal(actor, asset, kind, steps, tier=tier, evidence=cited, note=note)
