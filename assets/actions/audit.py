from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.audit.models import Event
from hub.db.queries import named


def events(actor: Actor) -> QuerySet[Event]:
    """An admin reads the team's, a person their own; and of assets, only those they may read."""
    assets = Asset.objects.restrict(actor)
    # What happened to an asset while it was private, its old names included, stays its owner's.
    open_then = Q(first_owner=actor.user) | Q(shared_at__lte=OuterRef("created_at"))
    was_open = Exists(Asset.objects.filter(open_then, pk=OuterRef("asset")))
    # In two steps, so that passing over a hidden event costs no look-up.
    readable = Q(asset="") | (Q(asset__in=assets.values("pk")) & Q(was_open))
    found = Event.objects.filter(readable, team=actor.team)
    if actor.is_admin:
        return found
    return found.filter(user=actor.user) if actor.in_person else found.none()


def find_events(actor: Actor, filters: Mapping[str, Any]) -> QuerySet[Event]:
    """Newest first. `since` and `until` are whole days in the active time zone."""
    found, zone = events(actor), timezone.get_current_timezone()
    if user := filters.get("user"):
        found = found.filter(named(user, "user_name"))
    if agent := filters.get("agent"):
        found = found.filter(named(agent, "agent_name"))
    if action := filters.get("action"):
        found = found.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    if asset := filters.get("asset"):
        meant = Asset.objects.restrict(actor).filter(Q(pk=asset) | Q(name__icontains=asset))
        found = found.filter(asset__in=meant.values("pk"))
    if since := filters.get("since"):
        found = found.filter(created_at__gte=datetime.combine(since, time.min, zone))
    if until := filters.get("until"):
        found = found.filter(created_at__lte=datetime.combine(until, time.max, zone))
    return found.order_by("-pk")
