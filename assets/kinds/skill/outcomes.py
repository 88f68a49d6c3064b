"""Read how the uses of skills went.

Whoever reads a skill sees the counts. A note tells of someone's work, so it is for its writer and
for those who look after the skill: its owner, its maintainer, and the reviewers who can read it.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from assets.models import Asset, Entry, Revision
from assets.models.skills import SkillUse
from hub.accounts.actors import Actor

RECENT = timedelta(days=30)
Result = SkillUse.Result
_COUNTS = {result: Count("pk", filter=Q(result=result)) for result in Result.values}


@dataclass(frozen=True)
class Tally:
    worked: int = 0
    partly: int = 0
    failed: int = 0

    @property
    def total(self) -> int:
        return self.worked + self.partly + self.failed


def _maintained_by(actor: Actor) -> Exists:
    cards = Revision.objects.live().filter(asset=OuterRef("asset"), entry__kind=Entry.Kind.CARD)
    lines = (f"\nmaintainer:\n  {at}{actor.user.username}\nreview_by:" for at in ("", "@"))
    return Exists(cards.filter(Q(*(("text__icontains", one) for one in lines), _connector=Q.OR)))


def _looked_after(actor: Actor) -> Q:
    if not actor.in_person:
        return Q(pk__in=[])
    if actor.is_reviewer:
        return Q(asset__team=actor.team)
    return Q(asset__owner=actor.user) | Q(_maintained_by(actor))


def reports(actor: Actor) -> QuerySet[SkillUse]:
    """Those whose notes the actor may read, newest first."""
    own = Q(user=actor.user) if actor.in_person else Q(user=actor.user, agent=actor.agent)
    found = SkillUse.objects.restrict(actor).filter(own | _looked_after(actor))
    return found.select_related("user", "agent", "task").order_by("-created_at", "pk")


def tally(actor: Actor, asset: Asset, version: int) -> Tally:
    found = SkillUse.objects.restrict(actor).filter(asset=asset, version=version)
    return Tally(**found.aggregate(**_COUNTS))


def tallies(actor: Actor, asset: Asset, limit: int) -> list[tuple[int, Tally]]:
    """By version, newest first."""
    found = SkillUse.objects.restrict(actor).filter(asset=asset)
    rows: Any = found.values("version").annotate(**_COUNTS).order_by("-version")[:limit]
    return [(row.pop("version"), Tally(**row)) for row in rows]


def failing_skills(actor: Actor) -> QuerySet[SkillUse, Any]:
    """Those that the actor looks after, which failed lately and have not changed since."""
    served = Revision.objects.live().filter(asset=OuterRef("asset"), entry__kind=Entry.Kind.SKILL)
    found = SkillUse.objects.restrict(actor).filter(
        _looked_after(actor),
        Exists(served),
        version=F("asset__version"),
        result=Result.FAILED,
        created_at__gte=timezone.now() - RECENT,
    )
    counted = found.values("asset", "asset__name").annotate(failed=Count("pk"))
    return counted.order_by("-failed", "asset__name")


def forget_outcomes(asset: Asset) -> None:
    """After a purge from a skill: a note may quote any of its files."""
    SkillUse.objects.filter(asset=asset).update(note="")
