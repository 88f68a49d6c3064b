from typing import cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework import serializers

from assets.actions.audit import find_events
from hub.accounts.actions.members import members
from hub.accounts.actors import Actor
from hub.api.routes.operations import EventFiltersIn, export_events
from hub.web.pages import PAGE_SIZE, page, read
from hub.web.views.insights.targets import links_of
from hub.web.views.insights.wording import ACTION_GROUPS, ACTIONS, worded


class LogIn(EventFiltersIn):
    """Paged by id: pages hold still while events arrive, and the log is never counted."""

    before = serializers.IntegerField(required=False)


@page
def log(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = read(LogIn, request.GET)
    found = find_events(actor, filters)
    if before := filters.pop("before", None):
        found = found.filter(pk__lt=before)
    fetched = list(found[: PAGE_SIZE + 1])
    events = fetched[:PAGE_SIZE]
    context = {
        "filters": filters,
        "filtered": any(filters.values()),
        "people": members(actor.team).order_by("user__username"),
        "agents": actor.team.agents.order_by("name"),
        "action_groups": ACTION_GROUPS,
        "actions": ACTIONS,
        "events": [
            (event, ACTIONS.get(event.action, event.action), links, worded(event.details))
            for event, links in zip(events, links_of(actor, events), strict=True)
        ],
        "before": before,
        "older": events[-1].pk if len(fetched) > PAGE_SIZE else None,
    }
    return render(request, "insights/audit.html", context)


@page
def export(request: HttpRequest, actor: Actor) -> HttpResponse:
    return cast(HttpResponse, export_events.function(actor, read(EventFiltersIn, request.GET)))
