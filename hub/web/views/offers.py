from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assets.kinds.chat.browsing import repos_of
from hub.accounts.actors import Actor
from hub.api.routes.offers import AT_ONCE, AnswersIn, OfferFilterIn, answer_offers, list_offers
from hub.errors import Invalid
from hub.pipeline.offers import open_offers
from hub.web.evidence import evidence_of
from hub.web.pages import action, address, done, page, paged, read

# What became of one, and of several.
RESULTS = {
    "live": (gettext_lazy("Published to Team memory."), gettext_lazy("Published: %(count)s.")),
    "pending": (
        gettext_lazy("Proposed. It waits for review."),
        gettext_lazy("Waiting for review: %(count)s."),
    ),
    "rejected": (
        gettext_lazy("Not shared: the team has rejected this before."),
        gettext_lazy("Rejected before: %(count)s."),
    ),
    "kept": (gettext_lazy("Kept private."), gettext_lazy("Kept private: %(count)s.")),
}


@page
def offers(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = read(OfferFilterIn, request.GET)
    found = list_offers.function(actor, filters)
    rows = paged(request, found)
    evidence = evidence_of(actor, list(rows))
    context = {
        "rows": rows,
        "offers": [(revision, evidence[revision.pk]) for revision in rows],
        "filters": filters,
        "repos": repos_of(open_offers(actor)),
        # By id, so that nothing that is offered after the page was drawn is shared unseen.
        "all": list(found.values_list("entry", flat=True)[:AT_ONCE]),
    }
    return render(request, "offers/list.html", context)


@action
def answer(request: HttpRequest, actor: Actor) -> HttpResponse:
    if not (ids := " ".join(request.POST.getlist("offers")).split()):
        raise Invalid(_("Select at least one memory."), "offers")
    data = read(AnswersIn, request.POST, offers=list(dict.fromkeys(ids)))
    results = answer_offers.function(actor, data)["results"]
    counts = Counter(result["state"] for result in results)
    if refused := [result["error"]["message"] for result in results if "error" in result]:
        values = {"count": len(refused), "reason": refused[0]}
        messages.error(request, _("Not done: %(count)s. %(reason)s") % values)
    said = [
        str(one) if len(results) == 1 else several % {"count": counts[state]}
        for state, (one, several) in RESULTS.items()
        if counts[state]
    ]
    query = request.GET.urlencode()
    return done(request, " ".join(said), address(actor, "offers") + (f"?{query}" if query else ""))


urlpatterns = [
    path("offers", offers, name="offers"),
    path("offers/answer", answer, name="offers-answer"),
]
