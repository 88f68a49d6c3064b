from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.tasks import create_task, refresh_task, update_task
from assets.models import Task
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import (
    Input,
    Output,
    PageIn,
    ScopeIn,
    Text,
    optional,
    scope_out,
    username,
)
from hub.db.queries import find


class TaskChangeIn(Input):
    name = Text(max_length=200, required=False)
    goal = optional(20_000)
    scope = ScopeIn(required=False, help_text="Fills in what its recalls and captures omit")
    outcome = optional(20_000)

    def validate(self, attrs: Data) -> Data:
        return attrs | {"scope": attrs["scope"].stated()} if "scope" in attrs else attrs


class TaskIn(TaskChangeIn):
    name = Text(max_length=200)


class TaskOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    goal = serializers.CharField()
    scope = scope_out(None)
    outcome = serializers.CharField()
    owner = username("owner")
    pinned_at = serializers.DateTimeField(help_text="Shared assets are read as they were then")
    created_at = serializers.DateTimeField()


def _task(actor: Actor, task_id: str) -> Task:
    return find(Task.objects.restrict(actor), pk=task_id)


@operation(query=PageIn, returns=TaskOut)
def list_tasks(actor: Actor, data: Data) -> QuerySet[Task]:
    """List the team's tasks, newest first."""
    return Task.objects.restrict(actor).select_related("owner").order_by("-created_at", "pk")


@operation(body=TaskIn, returns=TaskOut, statuses=(201,))
def add_task(actor: Actor, data: Data) -> Task:
    """Start a task. Everyone in the team can see it."""
    return create_task(actor, **data)


@operation(returns=TaskOut)
def read_task(actor: Actor, data: Data, id: str) -> Task:
    """Read a task."""
    return _task(actor, id)


@operation(body=TaskChangeIn, returns=TaskOut)
def change_task(actor: Actor, data: Data, id: str) -> Task:
    """Change a task, or note its outcome."""
    return update_task(actor, _task(actor, id), **data)


@operation(returns=TaskOut)
def refresh(actor: Actor, data: Data, id: str) -> Task:
    """Move a task on to the newest version of every asset."""
    return refresh_task(actor, _task(actor, id))


ROUTES = {
    "tasks": endpoint(get=list_tasks, post=add_task),
    "tasks/<str:id>": endpoint(get=read_task, patch=change_task),
    "tasks/<str:id>/refresh": endpoint(post=refresh),
}
