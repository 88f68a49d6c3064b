from django.db.models import Exists, OuterRef, Q, QuerySet

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.audit.models import Event


def events(actor: Actor) -> QuerySet[Event]:
    """An admin reads the team's, a person their own; and of assets, only those they may read."""
    # What happened to an asset while it was private, its old names included, stays its owner's.
    open_then = Q(first_owner=actor.user) | Q(shared_at__lte=OuterRef("created_at"))
    assets = Asset.objects.restrict(actor).filter(open_then, pk=OuterRef("asset"))
    readable = Q(asset="") | Q(Exists(assets))
    found = Event.objects.filter(readable, team=actor.team)
    if actor.is_admin:
        return found
    return found.filter(user=actor.user) if actor.in_person else found.none()
