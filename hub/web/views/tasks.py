from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from assets.actions import bindings, tasks
from assets.actions.permissions import find_asset
from assets.models import Task
from hub.accounts.actors import Actor
from hub.api.routes.tasks import TaskChangeIn, TaskFilterIn, TaskIn
from hub.recall.models import Pack
from hub.web.bindings import bind_chosen, binding_context
from hub.web.pages import action, address, done, in_team, page, paged, read

RECENT = 10


@in_team("GET", "POST")
def task_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        task = tasks.create_task(actor, **read(TaskIn, request.POST))
        return done(request, _("Created."), address(actor, "task", task.pk))
    filters = read(TaskFilterIn, request.GET)
    rows = paged(request, tasks.find_tasks(actor, **filters))
    context = {"rows": rows, "filters": filters, "states": Task.State.choices}
    return render(request, "tasks/list.html", context)


@page
def task(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found = tasks.find_task(actor, id)
    packs = Pack.objects.restrict(actor).filter(task=found, playground=False).defer("left_out")
    context = binding_context(request, actor, found) | {
        "task": found,
        "may_manage": tasks.may_bind(actor, found),
        "rows": paged(request, tasks.moved_on(actor, found).order_by("-updated_at", "pk"), RECENT),
        "sessions": found.sessions.restrict(actor).order_by("-updated_at")[:RECENT],
        "packs": packs.select_related("agent").order_by("-created_at")[:RECENT],
    }
    return render(request, "tasks/task.html", context)


@action
def change(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tasks.update_task(actor, tasks.find_task(actor, id), **read(TaskChangeIn, request.POST))
    return done(request, _("Saved."), address(actor, "task", id))


@action
def refresh(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tasks.refresh_task(actor, tasks.find_task(actor, id))
    return done(request, _("The task reads the newest versions."), address(actor, "task", id))


@action
def bind(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    bind_chosen(request, actor, tasks.find_task(actor, id))
    return done(request, _("Bound."), address(actor, "task", id))


@action
def unbind(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found, asset = tasks.find_task(actor, id), find_asset(actor, request.POST.get("asset", ""))
    bindings.unbind(actor, found, asset)
    return done(request, _("Unbound."), address(actor, "task", id))


urlpatterns = [
    path("tasks", task_list, name="tasks"),
    path("tasks/<id>", task, name="task"),
    path("tasks/<id>/change", change, name="task-change"),
    path("tasks/<id>/refresh", refresh, name="task-refresh"),
    path("tasks/<id>/bind", bind, name="task-bind"),
    path("tasks/<id>/unbind", unbind, name="task-unbind"),
]
