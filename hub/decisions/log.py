"""Read the log of decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Avg, Count, Q, QuerySet, Sum
from django.db.models.functions import Left

from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.decisions.models import Decision

WRONG = Q(marked_wrong_at__isnull=False)
FELL_BACK = ~Q(fallback="")
SAVED = Q(purpose=Decision.Purpose.PERSONA, rewritten=False)


@dataclass(frozen=True)
class Offer:
    id: str
    kind: str
    name: str
    confidence: float | None  # None unless it was picked

    @property
    def picked(self) -> bool:
        return self.confidence is not None


def offers(actor: Actor, decisions: Iterable[Decision]) -> dict[str, list[Offer]]:
    """By decision, the candidates that the actor may still read, the surest pick first."""
    decisions = list(decisions)
    ids = {id for decision in decisions for id in decision.offered}
    readable = Revision.objects.restrict(actor).filter(entry__in=ids)
    newest = readable.order_by("entry", "-added_in").distinct("entry")
    rows = newest.values_list("entry", "entry__kind", "title", Left("text", 200))
    named = {id: (kind, title or text) for id, kind, title, text in rows}
    return {
        decision.pk: [
            Offer(id, *named[id], decision.picks.get(id))
            for id in sorted(decision.offered, key=lambda id: -decision.picks.get(id, -1))
            if id in named
        ]
        for decision in decisions
    }


def _counted(actor: Actor) -> QuerySet[Decision]:
    """The actor's own; for a reviewer or an admin, the team's. For numbers alone."""
    team_wide = Decision.objects.filter(team=actor.team)
    return team_wide if actor.is_reviewer else Decision.objects.restrict(actor)


def rewrites_saved(actor: Actor, since: datetime) -> int:
    """How often a scenario changed and its persona was not rewritten for it."""
    return _counted(actor).filter(SAVED, created_at__gte=since).count()


def rewrites_of(actor: Actor, asset: Asset) -> dict[str, int]:
    """For an asset that the actor may read: how many changes were judged, and how many saved."""
    found = Decision.objects.filter(asset=asset.pk)
    if asset.first_owner_id != actor.user.pk:
        found = found.filter(created_at__gte=asset.shared_at)
    return found.aggregate(judged=Count("*"), saved=Count("pk", filter=SAVED))


def totals(actor: Actor, when: Q, purpose: str = Decision.Purpose.RECALL) -> dict[str, Any]:
    found = _counted(actor).filter(when, purpose=purpose)
    return found.aggregate(
        rewrites_saved=Count("pk", filter=SAVED),
        decisions=Count("*"),
        fallbacks=Count("pk", filter=FELL_BACK),
        wrong=Count("pk", filter=WRONG),
        mean_milliseconds=Avg("milliseconds"),
        input_tokens=Sum("input_tokens", default=0),
        output_tokens=Sum("output_tokens", default=0),
        cost=Sum("cost"),
    )
