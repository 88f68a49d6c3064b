"""Read the log of decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, Q, Sum
from django.db.models.functions import Left

from assets.models import Revision
from hub.accounts.actors import Actor
from hub.decisions.models import Decision

WRONG = Q(marked_wrong_at__isnull=False)
FELL_BACK = ~Q(fallback="")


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


def totals(actor: Actor, when: Q) -> dict[str, Any]:
    """The actor's own; for a reviewer or an admin, the team's. Numbers alone."""
    team_wide = Decision.objects.filter(team=actor.team)
    found = team_wide if actor.is_reviewer else Decision.objects.restrict(actor)
    return found.filter(when).aggregate(
        decisions=Count("*"),
        fallbacks=Count("pk", filter=FELL_BACK),
        wrong=Count("pk", filter=WRONG),
        mean_milliseconds=Avg("milliseconds"),
        input_tokens=Sum("input_tokens", default=0),
        output_tokens=Sum("output_tokens", default=0),
        cost=Sum("cost"),
    )
