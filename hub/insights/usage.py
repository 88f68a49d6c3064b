"""Where an asset came from, and what use it has been."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Max

from assets.actions.versions import versions
from assets.models import Asset, Binding, Feedback, Task, Version
from hub.accounts.actors import Actor
from hub.insights.activity import feedback, recalls
from hub.insights.periods import Period
from hub.insights.readers import Readers, readers
from reviews.actions.forks import origin_of
from reviews.models import Proposal

TASKS = 10


@dataclass(frozen=True)
class Origin:
    creator: str | None  # nobody, for Team memory
    agent: str | None
    created_at: datetime
    path: str
    forked_from: Asset | None  # if the reader may read it
    shared_at: datetime | None
    share_approver: str | None
    last_approved: Version | None


@dataclass(frozen=True)
class Usage:
    origin: Origin
    readers: Readers
    bindings: list[Binding]
    recalls: int
    tasks: list[Any]
    feedback: dict[str, int]


def _origin(actor: Actor, asset: Asset) -> Origin:
    shares = asset.proposals.filter(kind=Proposal.Kind.SHARE, state=Proposal.State.APPROVED)
    # An earlier approval is of an earlier sharing, which the owner took back.
    approvers = shares.filter(decided_at__gte=asset.shared_at).values_list("decider__username")
    approver = approvers.order_by("decided_at").first() if asset.shared else None
    forked = origin_of(actor, asset)
    return Origin(
        creator=asset.first_owner.username if asset.first_owner else None,
        agent=asset.agent.name if asset.agent else None,
        created_at=asset.created_at,
        path=asset.source,
        forked_from=forked.asset if forked else None,
        shared_at=asset.shared_at if asset.shared and not asset.purpose else None,
        share_approver=approver[0] if approver else None,
        last_approved=versions(actor, asset).exclude(approver=None).order_by("-number").first(),
    )


def usage(actor: Actor, asset: Asset, period: Period) -> Usage:
    """For an asset that the actor may read."""
    packs = recalls(actor, asset).filter(period.holds())
    by_task = packs.values("task", "task__name").annotate(
        recalls=Count("*"), last_at=Max("created_at")
    )
    tasks = list(by_task.order_by("-last_at"))
    readable = Task.objects.restrict(actor).filter(pk__in=[task["task"] for task in tasks])
    named = set(readable.values_list("pk", flat=True))
    given = feedback(actor, asset).filter(period.holds()).values_list("verdict")
    verdicts = dict(given.annotate(count=Count("*")))
    return Usage(
        origin=_origin(actor, asset),
        readers=readers(asset),
        bindings=list(asset.bindings.select_related("agent")),
        recalls=sum(task["recalls"] for task in tasks),
        tasks=[task for task in tasks if task["task"] in named][:TASKS],
        feedback={verdict: verdicts.get(verdict, 0) for verdict in Feedback.Verdict.values},
    )
