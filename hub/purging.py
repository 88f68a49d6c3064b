"""Erase an entry's text for good, from every layer that may hold it."""

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from assets.actions.permissions import lock_asset, require
from assets.kinds.chat.sessions import redact_turn
from assets.models import Entry, Evidence, Feedback, Passage
from assets.scopes import Scope
from assets.search.passages import drop_passages
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.decisions.actions import forget_notes
from hub.recall.packs import forget_queries
from hub.replays.actions import forget_replays
from reviews.actions.proposals import close_proposal
from reviews.models import Comment, Proposal


def _clear_proposals(actor: Actor, entry: Entry) -> None:
    proposals = Proposal.objects.filter(pk__in=entry.changes.values("proposal"))
    for proposal in proposals.pending():
        close_proposal(actor, proposal, Proposal.State.CANCELLED)
    # A request to share its asset showed it too, and may have been answered with a quote.
    shares = entry.asset.proposals.filter(kind=Proposal.Kind.SHARE)
    proposals = Proposal.objects.filter(Q(pk__in=proposals) | Q(pk__in=shares))
    proposals.update(note="", verdict_note="", evidence=[])
    comments = Comment.objects.filter(proposal__in=proposals)
    for comment_id in comments.values_list("pk", flat=True):
        forget_replays(actor.team, comment_id)
    comments.delete()


@transaction.atomic
def purge(actor: Actor, entry: Entry, turns: bool = False) -> None:
    """With `turns`, also from the turns that it cites, which the actor does not get to read."""
    asset = entry.asset
    lock_asset(asset)
    require(actor, "purge", asset)
    _clear_proposals(actor, entry)
    revisions = entry.revisions.all()
    evidence = Evidence.objects.filter(revision__in=revisions)
    if turns:
        for cited in evidence.exclude(turn=None).select_related("turn__session__asset"):
            assert cited.turn is not None
            redact_turn(cited.turn, cited.quote)
        revisions.update(digest="")
    # While the turn that said it stands, the digest tells nothing, and stops a new extraction.
    revisions.exclude(evidence__turn__isnull=False).update(digest="")
    evidence.delete()
    added, removed = revisions.values("added_in"), revisions.values("removed_in")
    asset.versions.filter(Q(number__in=added) | Q(number__in=removed)).update(note="")
    drop_passages(asset.team_id, Passage.objects.filter(revision__in=revisions))
    Feedback.objects.filter(revision__in=revisions).update(note="", terms=[])
    # A pack holds only the entry's id, but the query that found it may well quote it.
    forget_queries(asset.team_id, list(revisions.values_list("pk", flat=True)))
    blanked = dict.fromkeys(["title", "summary", "text"], "") | Scope().columns()
    # An empty range of versions: no pin and no rollback reaches it.
    revisions.update(data=None, removed_in=F("added_in"), **blanked)
    now = timezone.now()
    Entry.objects.filter(pk=entry.pk).update(withdrawn_at=now, purged_at=now)
    forget_replays(actor.team, entry.pk)
    forget_notes(asset.team_id, entry.pk)
    record(actor, "entry.purge", entry.pk, asset=asset.pk, turns=turns)
