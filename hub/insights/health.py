"""Live entries that may need a person's attention."""

from datetime import timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Entry, EntryLink, Evidence, Revision
from assets.models.assets import asset_ids
from assets.models.entries import DOCUMENTS
from hub.accounts.actors import Actor
from hub.insights.activity import recalls
from hub.insights.periods import Period
from hub.recall.models import PackItem

STALE_AFTER = timedelta(days=180)
_UNCOUNTED = [Entry.Kind.FILE, Entry.Kind.CARD, *DOCUMENTS]


class Concern(TextChoices):
    STALE = "stale", _("Stale")
    UNUSED = "unused", _("Unused")
    CONFLICTING = "conflicting", _("Conflicting")
    UNSOURCED = "unsourced", _("Without evidence")


def _entry_is(condition: Q) -> Exists:
    return Exists(Entry.objects.filter(condition, pk=OuterRef("entry")))


def live_entries(actor: Actor, atoms_only: bool = False) -> QuerySet[Revision]:
    """A skill counts once: its other files are never recalled or validated on their own."""
    other_kind = ~Q(kind=Entry.Kind.ATOM) if atoms_only else Q(kind__in=_UNCOUNTED)
    gone = Q(withdrawn_at__isnull=False)  # as what is purged is too
    # Leaving out the few is much cheaper than joining every revision to its entry.
    current = Revision.objects.current().filter(asset__in=asset_ids(actor))
    return current.filter(~_entry_is(gone | other_kind))


def _stale(actor: Actor) -> QuerySet[Revision]:
    now = timezone.now()
    # An approval validates, and what needs none is published as it is recorded.
    long_ago = now - STALE_AFTER
    forgotten = Q(recorded_at__lt=long_ago) & ~_entry_is(Q(validated_at__gte=long_ago))
    due = Entry.objects.filter(review_by__lte=now)  # by its index, in place of a join
    return live_entries(actor).filter(Q(entry__in=due) | Q(valid_to__lte=now) | forgotten)


def _unused(actor: Actor, period: Period) -> QuerySet[Revision]:
    served = PackItem.objects.filter(pack__in=recalls(actor).filter(period.holds()))
    itself = served.filter(revision=OuterRef("pk"))
    # Asked apart, because few revisions are retired and only they need to be looked up.
    earlier = served.filter(revision__removed_in__isnull=False, revision__entry=OuterRef("entry"))
    return live_entries(actor).filter(~Exists(itself), ~Exists(earlier))


def _conflicting(actor: Actor) -> QuerySet[Revision]:
    """A conflict counts while both of its sides are live, and readable by the actor."""
    live = live_entries(actor)
    links = EntryLink.objects.filter(
        Exists(live.filter(entry=OuterRef("source"))),
        Exists(live.filter(entry=OuterRef("target"))),
        kind=EntryLink.Kind.CONFLICTS_WITH,
    )
    sides = {entry for pair in links.values_list("source", "target") for entry in pair}
    return Revision.objects.current().filter(entry__in=sides)


def entries_of_concern(actor: Actor, concern: str, period: Period) -> QuerySet[Revision]:
    """Their live revisions, oldest first."""
    if concern == Concern.STALE:
        found = _stale(actor)
    elif concern == Concern.UNUSED:
        found = _unused(actor, period)
    elif concern == Concern.CONFLICTING:
        found = _conflicting(actor)
    else:
        evidence = Evidence.objects.filter(revision=OuterRef("pk"))
        found = live_entries(actor, atoms_only=True).filter(~Exists(evidence))
    return found.order_by("pk")


def count_entries(actor: Actor, period: Period) -> dict[str, int]:
    return {
        "live": live_entries(actor).count(),
        "atoms": live_entries(actor, atoms_only=True).count(),
        **{name: entries_of_concern(actor, name, period).count() for name in Concern.values},
    }


def provenance(actor: Actor) -> tuple[int, int]:
    """How many atoms are live, and how many of them cite evidence, in one pass."""
    cited = Q(pk__in=Evidence.objects.values("revision"))
    counts = live_entries(actor, atoms_only=True).aggregate(
        all=Count("*"), cited=Count("pk", filter=cited)
    )
    return counts["all"], counts["cited"]
