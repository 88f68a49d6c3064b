"""Withdraw an entry, or propose to."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.entries import withdraw, withdraw_from_chat
from assets.actions.permissions import lock_asset, lock_assets, may
from assets.actions.versions import Step
from assets.models import Asset, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Invalid
from reviews.actions.memories import Memory
from reviews.actions.proposals import back, open_proposal, renew_share
from reviews.actions.verdicts import cancel
from reviews.models import Proposal

MOST_PROPOSED = 100


def propose_withdrawal(actor: Actor, revision: Revision, note: str, origin: str) -> Proposal:
    """One proposal an entry at a time: later callers join it."""
    asset = revision.asset
    lock_asset(asset)
    kind = Proposal.Kind.WITHDRAW
    if waiting := asset.proposals.pending().filter(kind=kind, changes__base=revision).first():
        back(actor, waiting)
        return waiting
    step = Step(revision.entry, revision, None)
    return open_proposal(actor, asset, kind, [step], note=note, origin=origin)


@transaction.atomic
def forget(actor: Actor, memory: Memory, note: str = "") -> Proposal | None:
    """Returns the proposal if the withdrawal waits for review."""
    require_writer(actor)
    if memory.proposal:
        cancel(actor, memory.proposal)
    elif may(actor, "withdraw", memory.revision.asset):
        withdraw(actor, memory.entry)
        renew_share(actor, memory.entry.asset)
    elif memory.state == "live":
        return propose_withdrawal(actor, memory.revision, note, Proposal.Origin.WRITE)
    return None


@transaction.atomic
def forget_all(actor: Actor, memories: Sequence[Memory]) -> list[Proposal]:
    """Live atoms, scenarios or personas. Returns the proposals of those that wait for review."""
    require_writer(actor)
    assets = {memory.revision.asset_id for memory in memories}
    lock_assets(Asset.objects.filter(pk__in=assets))
    own = Asset.objects.restrict(actor, "withdraw").in_bulk(assets)
    others = [one.revision for one in memories if one.revision.asset_id not in own]
    if len(others) > MOST_PROPOSED:
        raise Invalid(_("At most 100 withdrawals can be proposed at once. Nothing was changed."))
    for pk, asset in own.items():
        entries = [one.entry for one in memories if one.revision.asset_id == pk]
        withdraw_from_chat(actor, asset, entries)
        renew_share(actor, asset)
    return [propose_withdrawal(actor, one, "", Proposal.Origin.WRITE) for one in others]
