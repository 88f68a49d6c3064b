from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor
from hub.api.routes.decisions import DecisionsIn, list_decisions
from hub.api.routes.insights import PeriodIn
from hub.api.shapes.fields import NoteIn
from hub.decisions import log
from hub.decisions.actions import mark_wrong, unmark
from hub.decisions.models import Decision
from hub.insights.periods import Period
from hub.web.pages import action, address, done, page, paged, read

PAGE_SIZE = 20


@page
def decisions(request: HttpRequest, actor: Actor) -> HttpResponse:
    data, period = (
        read(DecisionsIn, request.GET),
        Period.recent(read(PeriodIn, request.GET)["days"]),
    )
    found = list_decisions.function(actor, data).filter(period.holds())
    rows = paged(request, found, PAGE_SIZE)
    context = {
        "service": Decision.Service(settings.HUB_DECISION_SERVICE).label,
        "period": period,
        "totals": log.totals(actor, period.holds(), data["purpose"]),
        "purpose": data["purpose"],
        "only": data.get("only"),
        "rows": rows,
        "offers": log.offers(actor, rows),
    }
    return render(request, "decisions/list.html", context)


def _back(request: HttpRequest, actor: Actor) -> str:
    """The list or the trace that held the form."""
    back, home = request.POST.get("back", ""), address(actor, "home")
    return back if back.startswith(home) and len(back) < 1000 else address(actor, "decisions")


@action
def mark(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    mark_wrong(actor, id, **read(NoteIn, request.POST))
    return done(request, _("Marked as wrong."), _back(request, actor))


@action
def take_mark_off(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    unmark(actor, id)
    return done(request, _("The mark is removed."), _back(request, actor))


urlpatterns = [
    path("decisions", decisions, name="decisions"),
    path("decisions/<id>/wrong", mark, name="decision-wrong"),
    path("decisions/<id>/unmark", take_mark_off, name="decision-unmark"),
]
