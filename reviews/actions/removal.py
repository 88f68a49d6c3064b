"""Withdraw an entry, or propose to."""

from django.db import transaction

from assets.actions.entries import withdraw
from assets.actions.permissions import lock_asset, may
from assets.actions.versions import Step
from assets.models import Revision
from hub.accounts.actors import Actor, require_writer
from reviews.actions.memories import Memory
from reviews.actions.proposals import back, open_proposal, renew_share
from reviews.actions.verdicts import cancel
from reviews.models import Proposal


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
