from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assets.models import Task
from hub.accounts.actors import Actor
from hub.api.routes.recall import RecallIn
from hub.api.shapes.fields import optional
from hub.insights.activity import for_listing
from hub.recall.models import Pack, TaskKind
from hub.recall.playground import try_recall
from hub.recall.requests import DEFAULT_BUDGET, RecallRequest
from hub.recall.traces import find_pack
from hub.web.pages import in_team, read
from hub.web.tags import field_time
from hub.web.views.recall.traces import trace_context

TASKS, TRIES = 200, 8


class PlaygroundIn(RecallIn):
    agent = optional(100)


def _asked(pack: Pack) -> dict[str, Any]:
    return {
        "query": pack.query,
        "agent": pack.agent,
        "scope": pack.scope,
        "budget_tokens": pack.budget_tokens,
        "task": pack.task,
        "as_of": field_time(pack.as_of),
    }


@in_team("GET", "POST")
def playground(request: HttpRequest, actor: Actor) -> HttpResponse:
    """With `pack`, the form starts as that recall was asked."""
    context: dict[str, Any] = {"asked": {"budget_tokens": DEFAULT_BUDGET}}
    if request.method == "POST":
        data = read(PlaygroundIn, request.POST)
        recalled = try_recall(actor, data.pop("agent", ""), RecallRequest(**data))
        # As it was typed: the pack's scope has the task's filled in.
        typed = {
            "query": data["query"],
            "scope": data["scope"].stated() if "scope" in data else {},
            "task_kind": data.get("task_kind"),
        }
        context = trace_context(actor, recalled.pack)
        context |= {"context": recalled.context, "asked": _asked(recalled.pack) | typed}
    else:
        if "pack" in request.GET:
            context["asked"] = _asked(find_pack(actor, request.GET["pack"]))
        tries = Pack.objects.restrict(actor).filter(playground=True)
        context["tries"] = for_listing(actor, tries)[:TRIES]
    tasks = list(Task.objects.restrict(actor).only("name").order_by("-created_at")[:TASKS])
    if (task := context["asked"].get("task")) and task not in tasks:
        tasks.append(task)
    context |= {"tasks": tasks, "task_kinds": TaskKind.choices}
    return render(request, "recall/playground.html", context)
