from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.audit import events
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import JobCountsOut, Output, PageIn, optional
from hub.audit.models import Event
from hub.db.queries import find
from hub.jobs.actions import error_for, jobs, retry
from hub.jobs.models import Job
from hub.llm.embedders import get_embedder


class StatusOut(Output):
    jobs = JobCountsOut()
    embedding_model = serializers.CharField(allow_null=True, help_text="Null: keywords alone")


@operation(returns=StatusOut)
def read_status(actor: Actor, data: Data) -> Data:
    """See whether the team's background work is done."""
    embedder = get_embedder()
    counts = Job.objects.filter(team=actor.team).counts()
    return {"jobs": counts, "embedding_model": embedder and embedder.name}


class JobsIn(PageIn):
    state = serializers.ChoiceField(Job.State.choices, required=False)


class JobOut(Output):
    id = serializers.CharField()
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.choices)
    attempts = serializers.IntegerField()
    error = serializers.SerializerMethodField()
    run_at = serializers.DateTimeField()
    created_at = serializers.DateTimeField()

    def get_error(self, job: Job) -> str:
        return error_for(self.context["actor"], job)


@operation(query=JobsIn, returns=JobOut)
def list_jobs(actor: Actor, data: Data) -> QuerySet[Job]:
    """List your jobs; as an admin, the team's."""
    found = jobs(actor).order_by("-created_at", "pk")
    return found.filter(state=data["state"]) if "state" in data else found


@operation(statuses=(204,))
def retry_job(actor: Actor, data: Data, id: str) -> None:
    """Run a failed job again."""
    retry(actor, find(jobs(actor), pk=id))


class EventsIn(PageIn):
    asset = optional(100)
    action = optional(100)


class EventOut(Output):
    action = serializers.CharField()
    user = serializers.CharField(source="user_name", help_text="Empty for a command's change")
    agent = serializers.CharField(source="agent_name")
    target = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    asset = serializers.CharField()
    details = serializers.DictField()
    created_at = serializers.DateTimeField()


@operation(query=EventsIn, returns=EventOut)
def list_events(actor: Actor, data: Data) -> QuerySet[Event]:
    """Read the audit log, newest first: your own changes; as an admin, the team's."""
    filters = {name: data[name] for name in ("asset", "action") if data.get(name)}
    return events(actor).filter(**filters).order_by("-pk")
