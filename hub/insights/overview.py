"""The overview's figures. Each counts only what the reader may see."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone

from assets.models import Feedback
from hub.accounts.actors import Actor
from hub.insights.activity import feedback, recalls
from hub.insights.periods import Period
from reviews.models import Proposal

AGES = (1, 3, 7, 30)  # in days


@dataclass(frozen=True)
class Day:
    date: date
    queue: int  # at its end
    recalls: int
    tokens: int
    feedback: dict[str, int]


@dataclass(frozen=True)
class Queue:
    size: int
    oldest: datetime | None
    older_than: dict[int, int]


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Overview:
    queue: Queue
    days: list[Day]

    @property
    def recalls(self) -> int:
        return sum(day.recalls for day in self.days)

    @property
    def tokens(self) -> int:
        return sum(day.tokens for day in self.days)

    @property
    def feedback(self) -> dict[str, int]:
        return {v: sum(day.feedback[v] for day in self.days) for v in Feedback.Verdict.values}

    @property
    def rated(self) -> int:
        """Verdicts on something that was served, which a miss is not."""
        return sum(self.feedback.values()) - self.feedback[Feedback.Verdict.MISSED]

    @property
    def helpful_rate(self) -> float | None:
        return share(self.feedback[Feedback.Verdict.HELPFUL], self.rated)

    @property
    def wrong_rate(self) -> float | None:
        return share(self.feedback[Feedback.Verdict.WRONG], self.rated)


def _queue(actor: Actor) -> Queue:
    now = timezone.now()
    ages = {
        f"over_{age}": Count("pk", filter=Q(created_at__lt=now - timedelta(days=age)))
        for age in AGES
    }
    pending = Proposal.objects.restrict(actor).pending()
    found = pending.aggregate(size=Count("*"), oldest=Min("created_at"), **ages)
    return Queue(found["size"], found["oldest"], {age: found[f"over_{age}"] for age in AGES})


def _queue_sizes(actor: Actor, period: Period) -> list[int]:
    """At the end of each day, by its number."""
    # A replaced proposal lives on in its replacement, which keeps the date.
    left = period.holds("decided_at") & ~Q(state=Proposal.State.REPLACED)
    waited = Proposal.objects.restrict(actor).filter(Q(state=Proposal.State.PENDING) | left)
    stays = waited.values_list(period.day_number(), period.day_number("decided_at"))
    change: Counter[int] = Counter()
    for opened, closed, count in stays.annotate(count=Count("*")):
        change[opened] += count
        if closed is not None:
            change[closed] -= count
    return list(accumulate(change[n] for n in range(period.length + 1)))


def _days(actor: Actor, period: Period) -> list[Day]:
    sizes = _queue_sizes(actor, period)
    packs = recalls(actor).filter(period.holds()).values_list(period.day_number())
    served = {n: sums for n, *sums in packs.annotate(count=Count("*"), sum=Sum("tokens"))}
    given = feedback(actor).filter(period.holds()).values_list(period.day_number(), "verdict")
    verdicts = {(n, verdict): count for n, verdict, count in given.annotate(count=Count("*"))}
    days = []
    for number, day in enumerate(period.days, 1):
        count, tokens = served.get(number, (0, 0))
        by_verdict = {v: verdicts.get((number, v), 0) for v in Feedback.Verdict.values}
        days.append(Day(day, sizes[number], count, tokens, by_verdict))
    return days


def overview(actor: Actor, period: Period) -> Overview:
    return Overview(_queue(actor), _days(actor, period))
