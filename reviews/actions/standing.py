"""Ask for another tier of trust, and bring due entries back to the queue."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, may, require
from assets.actions.trust import is_promotion, require_proof, store_trust
from assets.actions.versions import Step
from assets.drafts import Citation
from assets.models import Revision
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.errors import Invalid
from hub.text.secrets import mask
from reviews.actions.memories import Memory, require_live
from reviews.actions.proposals import back, open_proposal
from reviews.actions.submitting import skips_review
from reviews.models import Change, Proposal

BATCH = 200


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
    lock_asset(asset)
    tier = str(values.get("tier", memory.entry.tier))
    lowers_only = not (is_promotion(memory.entry, tier) or evidence)
    if skips_review(actor, asset) or (lowers_only and may(actor, "publish", asset)):
        store_trust(actor, revision, evidence, **values)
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


@transaction.atomic
def _open_recheck(revision: Revision) -> None:
    asset = revision.asset
    lock_asset(asset)
    if not _due().filter(pk=revision.pk).exists():  # another worker was quicker
        return
    proposal = Proposal.objects.create(
        team_id=asset.team_id,
        asset=asset,
        kind=Proposal.Kind.RECHECK,
        origin=Proposal.Origin.SCHEDULE,
        for_team=asset.shared,
        author_id=revision.author_id if asset.shared else asset.owner_id,  # type: ignore[misc]
        base_version=asset.version,
    )
    proposal.changes.create(entry_id=revision.entry_id, base=revision)
    record((asset.team, None), "proposal.open", proposal.pk, asset.name, asset.pk, kind="recheck")


def _rechecks() -> QuerySet[Proposal]:
    return Proposal.objects.pending().filter(kind=Proposal.Kind.RECHECK)


def _due() -> QuerySet[Revision]:
    asked = Change.objects.filter(base=OuterRef("pk"), proposal__in=_rechecks())
    now = timezone.now()
    unexpired = Q(valid_to=None) | Q(valid_to__gt=now)
    return Revision.objects.live().filter(unexpired, ~Exists(asked), entry__review_by__lte=now)


def queue_due_entries() -> None:
    """Also takes out of the queue what was edited, withdrawn or postponed while it waited."""
    now = timezone.now()
    still_due = Change.objects.filter(
        proposal=OuterRef("pk"), base__in=Revision.objects.live(), entry__review_by__lte=now
    )
    _rechecks().filter(~Exists(still_due)).update(state=Proposal.State.CANCELLED, decided_at=now)
    for revision in _due().select_related("asset").only("entry", "author", "asset")[:BATCH]:
        _open_recheck(revision)
