"""Withdraw an entry, or propose to; and purge one for good."""

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from assets.actions.entries import withdraw
from assets.actions.permissions import lock_asset, may, require
from assets.actions.versions import Step
from assets.models import Entry, Evidence, Feedback, Passage, Revision
from assets.scopes import Scope
from assets.search.passages import drop_passages
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.replays.actions import forget_replays
from reviews.actions.memories import Memory
from reviews.actions.proposals import back, close_proposal, open_proposal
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
    elif memory.state == "live":
        return propose_withdrawal(actor, memory.revision, note, Proposal.Origin.WRITE)
    return None


@transaction.atomic
def purge(actor: Actor, entry: Entry) -> None:
    """Erase an entry's text everywhere. Packs and the audit hold only its id."""
    asset = entry.asset
    lock_asset(asset)
    require(actor, "purge", asset)
    proposals = Proposal.objects.filter(pk__in=entry.changes.values("proposal"))
    for proposal in proposals.pending():
        close_proposal(actor, proposal, Proposal.State.CANCELLED)
    proposals.update(note="", verdict_note="")
    revisions = entry.revisions.all()
    touched = Q(number__in=revisions.values("added_in")) | Q(
        number__in=revisions.values("removed_in")
    )
    asset.versions.filter(touched).update(note="")
    drop_passages(asset.team_id, Passage.objects.filter(revision__in=revisions))
    # While the turn that said it stands, the digest tells nothing, and stops a new extraction.
    revisions.exclude(evidence__turn__isnull=False).update(digest="")
    Evidence.objects.filter(revision__in=revisions).delete()
    Feedback.objects.filter(revision__in=revisions).update(note="")
    blanked = dict.fromkeys(["title", "summary", "text"], "") | Scope().columns()
    # An empty range of versions: no pin and no rollback reaches it.
    revisions.update(data=None, removed_in=F("added_in"), **blanked)
    now = timezone.now()
    Entry.objects.filter(pk=entry.pk).update(withdrawn_at=now, purged_at=now)
    forget_replays(actor.team, entry.pk)
    record(actor, "entry.purge", entry.pk, asset=asset.pk)
