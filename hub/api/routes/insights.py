from datetime import date

from django.core.validators import MaxValueValidator
from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.models import Asset, Feedback, Revision
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes import operations, recall
from hub.api.shapes.fields import Input, Output, PageIn, agent_name, optional, username
from hub.api.shapes.memories import RevisionOut
from hub.insights import activity
from hub.insights.health import Concern, count_entries, entries_of_concern
from hub.insights.overview import overview, share
from hub.insights.periods import DEFAULT_DAYS, Period
from hub.insights.usage import TASKS, Usage, usage
from hub.recall.models import Pack


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class PeriodIn(Input):
    days = serializers.IntegerField(
        min_value=1, max_value=366, default=DEFAULT_DAYS, help_text="Up to and including today"
    )


class QueueOut(Output):
    size = serializers.IntegerField()
    oldest = serializers.DateTimeField(allow_null=True)
    older_than = _counts("By age in days")


class WorkDayOut(Output):
    date = serializers.DateField()
    queue = serializers.IntegerField(help_text="Its size at the end of the day")
    recalls = serializers.IntegerField()
    tokens = serializers.IntegerField()
    feedback = _counts("By verdict")


class EntryCountsOut(Output):
    live = serializers.IntegerField()
    atoms = serializers.IntegerField()
    stale = serializers.IntegerField()
    unused = serializers.IntegerField()
    conflicting = serializers.IntegerField()
    unsourced = serializers.IntegerField(help_text="Atoms without evidence")


class OverviewOut(Output):
    queue = QueueOut(source="work.queue")
    recalls = serializers.IntegerField(source="work.recalls")
    tokens = serializers.IntegerField(source="work.tokens")
    feedback = serializers.DictField(source="work.feedback", child=serializers.IntegerField())
    helpful_rate = serializers.FloatField(
        source="work.helpful_rate", allow_null=True, help_text="Of all verdicts but `missed`"
    )
    wrong_rate = serializers.FloatField(source="work.wrong_rate", allow_null=True)
    entries = EntryCountsOut()
    provenance_coverage = serializers.FloatField(allow_null=True)
    days = WorkDayOut(source="work.days", many=True)


@operation(query=PeriodIn, returns=OverviewOut)
def read_overview(actor: Actor, data: Data) -> Data:
    """Count the queue, recalls, feedback and entries that you may see. Days are in UTC."""
    period = Period.recent(data["days"])
    entries = count_entries(actor, period)
    coverage = share(entries["atoms"] - entries["unsourced"], entries["atoms"])
    return {"work": overview(actor, period), "entries": entries, "provenance_coverage": coverage}


class ConcernIn(PeriodIn, PageIn):
    concern = serializers.ChoiceField(Concern.choices, default=Concern.STALE)


class StandingOut(RevisionOut):
    validated_at = serializers.DateTimeField(source="entry.validated_at", allow_null=True)
    review_by = serializers.DateTimeField(source="entry.review_by", allow_null=True)


@operation(query=ConcernIn, returns=StandingOut)
def list_entries_of_concern(actor: Actor, data: Data) -> QuerySet[Revision]:
    """List the live entries behind a figure of the overview, oldest first."""
    found = entries_of_concern(actor, data["concern"], Period.recent(data["days"]))
    return (
        found.select_related("entry", "author", "agent").defer("data").prefetch_related("evidence")
    )


class ActivityIn(PeriodIn, PageIn):
    day = serializers.DateField(
        required=False,
        validators=[MaxValueValidator(date(9998, 12, 31))],
        help_text="One day, in place of `days`",
    )
    asset = optional(100)


def period_of(data: Data) -> Period:
    return Period(data["day"], 1) if "day" in data else Period.recent(data["days"])


def asset_of(actor: Actor, data: Data) -> Asset | None:
    return find_asset(actor, data["asset"], "asset") if data.get("asset") else None


class PackSummaryOut(Output):
    id = serializers.CharField()
    user = username("user")
    agent = agent_name()
    tokens = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    query = serializers.CharField(source="own_query", allow_null=True, help_text="If it is yours")
    session = serializers.CharField(source="own_session", allow_null=True)
    task = serializers.CharField(source="own_task", allow_null=True)


@operation(query=ActivityIn, returns=PackSummaryOut)
def list_packs(actor: Actor, data: Data) -> QuerySet[Pack]:
    """List your recalls, newest first; as a reviewer or an admin, the team's."""
    found = activity.recalls(actor, asset_of(actor, data)).filter(period_of(data).holds())
    return activity.for_listing(actor, found)


class FeedbackListIn(ActivityIn):
    verdict = serializers.ChoiceField(Feedback.Verdict.choices, required=False)


class GivenFeedbackOut(Output):
    id = serializers.CharField()
    verdict = serializers.ChoiceField(Feedback.Verdict.choices)
    item = serializers.CharField(source="revision.entry_id", allow_null=True)
    asset = serializers.CharField(source="revision.asset_id", allow_null=True)
    note = serializers.CharField()
    user = username("user")
    agent = agent_name()
    created_at = serializers.DateTimeField()


@operation(query=FeedbackListIn, returns=GivenFeedbackOut)
def list_feedback(actor: Actor, data: Data) -> QuerySet[Feedback]:
    """List the feedback on what you may read, newest first.

    A `missed` is for its author, reviewers and admins.
    """
    found = activity.feedback(actor, asset_of(actor, data)).filter(period_of(data).holds())
    if "verdict" in data:
        found = found.filter(verdict=data["verdict"])
    return activity.with_subjects(found)


class ApprovalOut(Output):
    version = serializers.IntegerField(source="number")
    approver = username("approver")
    created_at = serializers.DateTimeField()


class ProvenanceOut(Output):
    creator = serializers.CharField(allow_null=True)
    agent = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    path = serializers.CharField(help_text="Where an import found it")
    forked_from = serializers.CharField(source="forked_from.pk", allow_null=True)
    shared_at = serializers.DateTimeField(allow_null=True)
    share_approver = serializers.CharField(allow_null=True)
    last_approved = ApprovalOut(allow_null=True)


class ReaderOut(Output):
    name = serializers.CharField()
    reads = serializers.BooleanField(help_text="An agent: while it acts for a person who reads")
    reason = serializers.CharField()


class BoundAgentOut(Output):
    agent = agent_name()
    mode = serializers.CharField()
    priority = serializers.IntegerField()
    version = serializers.IntegerField(allow_null=True)


class TaskUseOut(Output):
    id = serializers.CharField(source="task")
    name = serializers.CharField(source="task__name")
    recalls = serializers.IntegerField()
    last_at = serializers.DateTimeField()


class UsageOut(Output):
    origin = ProvenanceOut()
    people = ReaderOut(source="readers.people", many=True)
    agents = ReaderOut(source="readers.agents", many=True)
    bindings = BoundAgentOut(many=True)
    recalls = serializers.IntegerField()
    tasks = TaskUseOut(many=True, help_text=f"The latest {TASKS}")
    feedback = _counts("By verdict")


@operation(query=PeriodIn, returns=UsageOut)
def read_usage(actor: Actor, data: Data, id: str) -> Usage:
    """See where an asset came from, who reads it and why, and how it was used.

    `/packs` and `/feedback` take `asset`, for the rows behind the counts.
    """
    return usage(actor, find_asset(actor, id), Period.recent(data["days"]))


ROUTES = {
    "overview": endpoint(get=read_overview),
    "overview/entries": endpoint(get=list_entries_of_concern),
    "packs": endpoint(get=list_packs),
    "feedback": endpoint(get=list_feedback, post=recall.send_feedback),
    "assets/<str:id>/usage": endpoint(get=read_usage),
    "jobs/<str:id>/cancel": endpoint(post=operations.cancel_job),
    "audit.csv": endpoint(get=operations.export_events),
}
