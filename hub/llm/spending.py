"""Tokens spent, by day in UTC, and the budget that holds jobs back."""

from datetime import UTC, date, datetime, time, timedelta

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from hub.jobs.models import Job
from hub.llm.models import Spend
from hub.llm.setups import TeamModel, model_of

BUDGET_SPENT = "the team's daily token budget is spent"
COUNTS = ("calls", "failed", "estimated", "input_tokens", "output_tokens")


def today() -> date:
    return timezone.now().date()


def tomorrow() -> datetime:
    return datetime.combine(today() + timedelta(days=1), time.min, UTC)


def add_spend(team_id: int, purpose: str, **counts: int) -> None:
    row, _created = Spend.objects.get_or_create(team_id=team_id, day=today(), purpose=purpose)
    Spend.objects.filter(pk=row.pk).update(
        **{name: F(name) + int(count) for name, count in counts.items()}
    )


def recent_spend(team_id: int, days: int) -> QuerySet[Spend]:
    return Spend.objects.filter(team=team_id, day__gt=today() - timedelta(days=days))


def spent_today(team_id: int) -> int:
    tokens = Sum(F("input_tokens") + F("output_tokens"), default=0)
    return int(recent_spend(team_id, 1).aggregate(tokens=tokens)["tokens"])


def is_budget_spent(model: TeamModel) -> bool:
    return spent_today(model.team_id) >= model.daily_tokens


def resume_within_budget() -> None:
    """A chore, as the operator too can raise a budget, through the environment."""
    held = Job.objects.postponed().filter(error__endswith=BUDGET_SPENT)
    for team_id in held.values_list("team", flat=True).distinct():
        model = model_of(team_id)
        if model is None or not is_budget_spent(model):
            held.filter(team=team_id).update(run_at=timezone.now())
