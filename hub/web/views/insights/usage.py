from django.http import HttpRequest, HttpResponse

from assets.actions.permissions import find_asset
from assets.models import Feedback
from hub.accounts.actors import Actor
from hub.api.routes.insights import PeriodIn
from hub.importers.models import Import
from hub.insights import activity
from hub.insights.periods import Period
from hub.insights.usage import usage
from hub.web.pages import page, read
from hub.web.views.assets import render_asset

LATEST = 6


@page
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, period = find_asset(actor, id), Period.recent(read(PeriodIn, request.GET)["days"])
    found = usage(actor, asset, period)
    packs = activity.recalls(actor, asset).filter(period.holds())
    feedback = activity.feedback(actor, asset).filter(period.holds())
    reading = {agent.name for agent in found.readers.agents if agent.reads}
    imports = Import.objects.restrict(actor).filter(files__asset=asset)
    context = {
        "period": period,
        "usage": found,
        "last_import": imports.order_by("-created_at").first(),
        "bindings": [(binding, binding.holder in reading) for binding in found.bindings],
        # Where there is nothing, finding the latest would walk the whole period.
        "packs": activity.for_listing(actor, packs)[:LATEST] if found.recalls else [],
        "feedback": activity.with_subjects(feedback)[:LATEST],
        "verdicts": [(*one, found.feedback[one[0]]) for one in Feedback.Verdict.choices],
    }
    return render_asset(request, actor, asset, "usage", **context)
