"""Who may see which recalls and which feedback."""

from django.db.models import Case, Exists, F, OuterRef, Prefetch, Q, QuerySet, TextField, When

from assets.models import Asset, Feedback, Revision
from assets.models.assets import asset_ids
from hub.accounts.actors import Actor
from hub.recall.models import Pack, PackItem


def _own(actor: Actor) -> Q:
    return Q(user=actor.user, agent=actor.agent) if actor.agent else Q(user=actor.user)


def recalls(actor: Actor, asset: Asset | None = None) -> QuerySet[Pack]:
    """The packs that the actor may count. To show them, pass them through `for_listing`."""
    team_wide = Pack.objects.filter(team=actor.team)
    found = team_wide if actor.is_reviewer else Pack.objects.restrict(actor)
    found = found.filter(playground=False)
    if asset is None:
        return found
    if asset.first_owner_id != actor.user.pk:
        found = found.filter(created_at__gte=asset.shared_at)
    return found.filter(Exists(PackItem.objects.filter(pack=OuterRef("pk"), asset=asset)))


def for_listing(actor: Actor, packs: QuerySet[Pack]) -> QuerySet[Pack]:
    """Newest first. What is its person's alone is read only as `own_…`, null for anyone else."""
    private = {"own_query": "query", "own_session": "session", "own_task": "task"}
    own = {
        name: Case(When(_own(actor), then=F(field)), output_field=TextField())
        for name, field in private.items()
    }
    shown = packs.select_related("user", "agent")
    shown = shown.only("created_at", "tokens", "user__username", "agent__name")
    return shown.annotate(**own).order_by("-created_at", "pk")


def _on_what_is_readable(actor: Actor) -> Q:
    """`Revision.objects.restrict` as joins: a subquery would visit every revision of the team."""
    shared_from = F("revision__asset__shared_from")
    still_there = Q(revision__removed_in=None) | Q(revision__removed_in__gt=shared_from)
    # Like its events, what was said of an asset while it was private stays its owner's.
    since_shared = still_there & Q(created_at__gte=F("revision__asset__shared_at"))
    return (since_shared | Q(revision__asset__first_owner=actor.user)) & Q(
        revision__asset__in=asset_ids(actor), revision__added_in__isnull=False
    )


def feedback(actor: Actor, asset: Asset | None = None) -> QuerySet[Feedback]:
    """Feedback takes the access of its entry. A miss tells what someone was looking for."""
    about = _on_what_is_readable(actor)
    unattached = Q(revision=None) & (Q(about="") | _own(actor))
    about = about & Q(revision__asset=asset) if asset else about | unattached
    purged = Q(revision__removed_in=F("revision__added_in"))  # a purge empties its range
    found = Feedback.objects.filter(about, Q(revision__removed_in=None) | ~purged, team=actor.team)
    if actor.is_reviewer:
        return found
    return found.filter(~Q(verdict=Feedback.Verdict.MISSED) | _own(actor))


def with_subjects(found: QuerySet[Feedback]) -> QuerySet[Feedback]:
    """Newest first, ready to be shown."""
    related = found.select_related("user", "agent").defer("terms")
    subjects = Revision.objects.for_display()
    return related.prefetch_related(Prefetch("revision", subjects)).order_by("-created_at", "pk")
