from django.db.models import Q, QuerySet

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.audit.models import Event


def events(actor: Actor) -> QuerySet[Event]:
    """An admin reads the team's, a person their own; and of assets, only those they may read."""
    readable = Q(asset="") | Q(asset__in=Asset.objects.restrict(actor).values("pk"))
    found = Event.objects.filter(readable, team=actor.team)
    if actor.is_admin:
        return found
    return found.filter(user=actor.user) if actor.in_person else found.none()
