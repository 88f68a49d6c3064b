"""Offer a person their private memories of team value, to share or to keep."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q
from django.utils.translation import gettext as _

from assets.actions.assets import team_memory
from assets.actions.permissions import lock_assets
from assets.drafts import Draft
from assets.models import Asset, Entry, EntryLink, Evidence, Revision
from assets.models.entries import RevisionQuerySet
from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.errors import NotFound
from hub.pipeline.models import Offer
from hub.pipeline.sharing import share
from reviews.actions.submitting import Outcome
from reviews.models import Change, Proposal


def open_offers(actor: Actor) -> RevisionQuerySet:
    """Newest first. Not what has reached Team memory or its queue some other way.

    Each comes with its first evidence alone: more may join it after its owner has looked.
    """
    earlier = Evidence.objects.filter(revision=OuterRef("revision"), pk__lt=OuterRef("pk"))
    first = Prefetch("evidence", Evidence.objects.filter(~Exists(earlier)))
    own = Asset.objects.restrict(actor).filter(visibility=Asset.Visibility.PRIVATE)
    offered = Revision.objects.live().filter(asset__in=own, entry__offer__state=Offer.State.OPEN)
    found = offered.exclude(digest__in=team_memory(actor.team).revisions.values("digest"))
    # For the same reason, not once an agent has rewritten it.
    before = Revision.objects.filter(entry=OuterRef("entry"), pk__lt=OuterRef("pk"))
    found = found.filter(Q(agent=None) | ~Exists(before)).prefetch_related(first)
    # Nor while its owner has yet to say whether it still holds.
    waiting = Change.objects.filter(proposal__state=Proposal.State.PENDING)
    rivals = EntryLink.objects.filter(kind="conflicts_with", source__in=waiting.values("entry"))
    found = found.filter(
        ~Exists(waiting.filter(entry=OuterRef("entry"))),
        ~Exists(rivals.filter(target=OuterRef("entry"))),
    )
    return (found if actor.in_person else found.none()).order_by("-occurred_at", "-pk")


def _answer(actor: Actor, entry_id: str, state: str) -> Revision:
    revision = open_offers(actor).for_display().filter(entry=entry_id).first()
    still_open = Offer.objects.filter(entry=entry_id, state=Offer.State.OPEN)
    if revision is None or not still_open.update(state=state):
        raise NotFound(_("This memory is not on offer."))
    record(actor, f"offer.{state}", entry_id, asset=revision.asset_id)
    return revision


@transaction.atomic
def accept_offer(actor: Actor, entry_id: str) -> Outcome:
    require_person(actor)
    # Its own asset too, so that nothing is copied while it is being purged.
    home = Entry.objects.filter(pk=entry_id, asset__owner=actor.user).values("asset")
    lock_assets(Asset.objects.filter(Q(pk__in=home) | Q(pk=team_memory(actor.team).pk)))
    revision = _answer(actor, entry_id, Offer.State.SHARED)
    return share(actor, revision, Draft.of(revision), revision.entry.offer.is_change)


@transaction.atomic
def decline_offer(actor: Actor, entry_id: str) -> None:
    require_person(actor)
    _answer(actor, entry_id, Offer.State.KEPT)
