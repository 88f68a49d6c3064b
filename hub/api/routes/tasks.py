from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assets.actions.bindings import bind, unbind
from assets.actions.permissions import find_asset
from assets.actions.tasks import (
    create_task,
    find_task,
    find_tasks,
    moved_on,
    refresh_task,
    update_task,
)
from assets.models import Binding, Task
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.agents import BindingIn, BoundOut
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


class TaskIn(Input):
    name = Text(max_length=200)
    goal = optional(20_000)
    scope = ScopeIn(required=False, help_text="Fills in what its recalls and captures omit")
    outcome = optional(20_000)

    def validate(self, attrs: Data) -> Data:
        return attrs | {"scope": attrs["scope"].stated()} if "scope" in attrs else attrs


class TaskChangeIn(TaskIn):
    name = Text(max_length=200, required=False)
    state = serializers.ChoiceField(Task.State.choices, required=False)


class TaskFilterIn(Input):
    q = optional(200, "Text in its name, goal or outcome")
    state = serializers.ChoiceField(Task.State.choices, required=False)
    owner = optional(64)


class TasksIn(PageIn, TaskFilterIn):
    pass


class TaskOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    goal = serializers.CharField()
    scope = scope_out(None)
    outcome = serializers.CharField()
    state = serializers.ChoiceField(Task.State.choices)
    finished_at = serializers.DateTimeField(allow_null=True)
    owner = username("owner")
    pinned_at = serializers.DateTimeField(help_text="Shared assets are read as they were then")
    created_at = serializers.DateTimeField()


class MovedOut(Output):
    asset = serializers.CharField(source="pk")
    name = serializers.CharField()
    kept = serializers.IntegerField(help_text="0 if the task reads nothing of it")
    newest = serializers.IntegerField(source="version")


class TaskDetailOut(TaskOut):
    moved_on = serializers.SerializerMethodField(help_text="What a refresh would change for you")

    @extend_schema_field(MovedOut(many=True))
    def get_moved_on(self, task: Task) -> Any:
        return MovedOut(moved_on(self.context["actor"], task).order_by("name"), many=True).data


class TaskBindingOut(BoundOut):
    task = serializers.CharField(source="task_id")


@operation(query=TasksIn, returns=TaskOut)
def list_tasks(actor: Actor, data: Data) -> QuerySet[Task]:
    """List the team's tasks, newest first."""
    return find_tasks(actor, data.get("q", ""), data.get("state", ""), data.get("owner", ""))


@operation(body=TaskIn, returns=TaskDetailOut, statuses=(201,))
def add_task(actor: Actor, data: Data) -> Task:
    """Start a task. Everyone in the team can see it."""
    return create_task(actor, **data)


@operation(returns=TaskDetailOut)
def read_task(actor: Actor, data: Data, id: str) -> Task:
    """Read a task, and see which assets have moved on since it began."""
    return find_task(actor, id)


@operation(body=TaskChangeIn, returns=TaskDetailOut)
def change_task(actor: Actor, data: Data, id: str) -> Task:
    """Change a task, note its outcome, finish it or reopen it."""
    return update_task(actor, find_task(actor, id), **data)


@operation(returns=TaskDetailOut)
def refresh(actor: Actor, data: Data, id: str) -> Task:
    """Move a task on to the newest version of every asset."""
    return refresh_task(actor, find_task(actor, id))


@operation(query=PageIn, returns=TaskBindingOut)
def list_task_bindings(actor: Actor, data: Data, id: str) -> QuerySet[Binding]:
    """List a task's bindings, of the assets that you may read."""
    return find_task(actor, id).bindings.restrict(actor).order_by("pk")


@operation(body=BindingIn, returns=TaskBindingOut)
def bind_to_task(actor: Actor, data: Data, id: str, asset: str) -> Binding:
    """Bind an asset to a task.

    It enters each recall that names the task, for callers who may read it. Where their agent
    binds the same asset, the task's binding counts.
    """
    return bind(actor, find_task(actor, id), find_asset(actor, asset), **data)


@operation(statuses=(204,))
def unbind_from_task(actor: Actor, data: Data, id: str, asset: str) -> None:
    """Remove a task's binding."""
    unbind(actor, find_task(actor, id), find_asset(actor, asset))


ROUTES = {
    "tasks": endpoint(get=list_tasks, post=add_task),
    "tasks/<str:id>": endpoint(get=read_task, patch=change_task),
    "tasks/<str:id>/refresh": endpoint(post=refresh),
    "tasks/<str:id>/bindings": endpoint(get=list_task_bindings),
    "tasks/<str:id>/bindings/<str:asset>": endpoint(put=bind_to_task, delete=unbind_from_task),
}
