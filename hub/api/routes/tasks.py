from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.bindings import bind, unbind
from assets.actions.permissions import find_asset
from assets.actions.tasks import (
    create_task,
    find_task,
    find_tasks,
    refresh_task,
    update_task,
)
from assets.models import Binding, Task
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.agents import BindingIn, BoundOut
from hub.api.shapes.fields import (
    PageIn,
)
from hub.api.shapes.tasks import (
    HandoverIn,
    TaskChangeIn,
    TaskDetailOut,
    TaskIn,
    TaskOut,
    TasksIn,
)
from hub.pipeline.tasks.handover import progress_of
from hub.pipeline.tasks.publishing import publish
from hub.recall.task_packs import recent_packs


def _detailed(actor: Actor, task: Task) -> Task:
    progress = progress_of(actor, task)
    vars(task).update(
        summary=progress.summary,
        stretches_shown=progress.stretches,
        pack_ids=[pack.pk for pack in recent_packs(actor, task, progress.stretches)],
        links=progress.links,
        skills=progress.skills,
    )
    return task


class TaskBindingOut(BoundOut):
    task = serializers.CharField(source="task_id")


@operation(query=TasksIn, returns=TaskOut)
def list_tasks(actor: Actor, data: Data) -> QuerySet[Task]:
    """List the team's tasks, or those found in your sessions, newest first."""
    filters = {name: data[name] for name in ("q", "state", "owner", "origin") if name in data}
    return find_tasks(actor, **filters)


@operation(body=TaskIn, returns=TaskDetailOut, statuses=(201,))
def add_task(actor: Actor, data: Data) -> Task:
    """Start a task. Everyone in the team can see it."""
    return _detailed(actor, create_task(actor, **data))


@operation(returns=TaskDetailOut)
def read_task(actor: Actor, data: Data, id: str) -> Task:
    """Read a task, with its hand-over, its links and the assets that have moved on."""
    return _detailed(actor, find_task(actor, id))


@operation(body=TaskChangeIn, returns=TaskDetailOut)
def change_task(actor: Actor, data: Data, id: str) -> Task:
    """Change a task, note its outcome, finish it or reopen it."""
    return _detailed(actor, update_task(actor, find_task(actor, id), **data))


@operation(body=HandoverIn, returns=TaskDetailOut)
def publish_handover(actor: Actor, data: Data, id: str) -> Task:
    """Publish a hand-over for the whole team.

    A found task becomes a team task, with the `name`, `goal` and `scope` that are given here.
    """
    return _detailed(actor, publish(actor, find_task(actor, id), **data))


@operation(returns=TaskDetailOut)
def refresh(actor: Actor, data: Data, id: str) -> Task:
    """Move a task on to the newest version of every asset."""
    return _detailed(actor, refresh_task(actor, find_task(actor, id)))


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
    "tasks/<str:id>/handover": endpoint(put=publish_handover),
    "tasks/<str:id>/refresh": endpoint(post=refresh),
    "tasks/<str:id>/bindings": endpoint(get=list_task_bindings),
    "tasks/<str:id>/bindings/<str:asset>": endpoint(put=bind_to_task, delete=unbind_from_task),
}
