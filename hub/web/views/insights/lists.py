"""The rows behind the overview's figures."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from rest_framework import serializers

from assets.actions.entries import open_conflicts
from assets.models import Feedback, Revision
from hub.accounts.actors import Actor
from hub.api.routes import insights as api
from hub.insights.health import STALE_AFTER, Concern, entries_of_concern
from hub.insights.periods import Period
from hub.web.pages import PAGE_SIZE, page, paged, read


class EntriesIn(api.ConcernIn):
    """Paged by id: counting the list would read every entry a second time."""

    after = serializers.IntegerField(default=0)


@page
def entries(request: HttpRequest, actor: Actor) -> HttpResponse:
    data = read(EntriesIn, request.GET)
    concern, period = Concern(data["concern"]), Period.recent(data["days"])
    found = entries_of_concern(actor, concern, period).filter(pk__gt=data["after"])
    ids = list(found.values_list("pk", flat=True)[: PAGE_SIZE + 1])
    shown = list(Revision.objects.for_display().filter(pk__in=ids[:PAGE_SIZE]).order_by("pk"))
    conflicts = open_conflicts(actor, [revision.entry_id for revision in shown])
    rival_ids = {entry for found in conflicts.values() for entry in found}
    rivals = {one.entry_id: one for one in Revision.objects.current().filter(entry__in=rival_ids)}
    context = {
        "concern": concern,
        "concerns": Concern.choices,
        "period": period,
        "after": data["after"],
        "next": ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None,
        "entries": [
            (one, [rivals[entry] for entry in conflicts.get(one.entry_id, []) if entry in rivals])
            for one in shown
        ],
        "now": timezone.now(),
        "stale_after": STALE_AFTER.days,
    }
    return render(request, "insights/entries.html", context)


@page
def recalls(request: HttpRequest, actor: Actor) -> HttpResponse:
    data = read(api.ActivityIn, request.GET)
    context = {
        "period": api.period_of(data),
        "asset": api.asset_of(actor, data),
        "rows": paged(request, api.list_packs.function(actor, data)),
    }
    return render(request, "insights/recalls.html", context)


@page
def feedback(request: HttpRequest, actor: Actor) -> HttpResponse:
    data = read(api.FeedbackListIn, request.GET)
    context = {
        "period": api.period_of(data),
        "asset": api.asset_of(actor, data),
        "verdict": data.get("verdict"),
        "verdicts": Feedback.Verdict.choices,
        "rows": paged(request, api.list_feedback.function(actor, data)),
    }
    return render(request, "insights/feedback.html", context)
