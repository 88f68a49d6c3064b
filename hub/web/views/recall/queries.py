"""Saved queries, and their rehearsal against a proposal."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor
from hub.api.routes import rehearsals as api
from hub.api.shapes.fields import Input
from hub.rehearsals import runs
from hub.rehearsals.actions import find_query, may_change
from hub.rehearsals.expectations import checks_of
from hub.rehearsals.proposals import rehearse
from hub.web.pages import action, address, done, in_team, page, read, shown_once
from reviews.actions.proposals import find_proposal


def _form(shape: type[Input], request: HttpRequest) -> dict[str, Any]:
    """A box that is not ticked is not sent, and means no."""
    form = request.POST
    lists = {name: " ".join(form.getlist(name)).split() for name in ("expected", "unwanted")}
    return read(shape, form, expects_nothing="expects_nothing" in form, **lists)


@in_team("GET", "POST")
def query_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        saved = api.add_query.function(actor, _form(api.SavedQueryIn, request))
        return done(request, _("Saved."), address(actor, "query", saved.pk))
    rows = [(check, None) for check in runs.all_checks(actor)]
    return render(request, "recall/queries.html", {"rows": rows})


@action
def run_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = sorted(runs.run_all(actor), key=lambda run: run.passed is not False)
    counts = Counter(run.passed for run in found)
    context = {
        "rows": [(run.check, run) for run in found],
        "ran": True,
        "passing": counts[True],
        "failing": counts[False],
    }
    return shown_once(render(request, "recall/queries.html", context))


@page
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    [check] = checks_of(actor, [find_query(actor, id)])
    run = runs.run(actor, check)
    choices = [(one, "expected") for one in check.expected]
    choices += [(one, "unwanted") for one in check.unwanted]
    named = {revision.entry_id for revision, _ticked in choices}
    choices += [
        (item.revision, "")
        for item in run.items
        if item.revision and item.asset.shared and item.id not in named
    ]
    context = {
        "saved": check.saved,
        "run": run,
        "choices": choices,
        "may_change": may_change(actor, check.saved),
    }
    return render(request, "recall/query.html", context)


@action
def change(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    api.change_query.function(actor, _form(api.SavedQueryChangeIn, request), id)
    return done(request, _("Saved."), address(actor, "query", id))


@action
def delete(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    api.remove_query.function(actor, {}, id)
    return done(request, _("Deleted."), address(actor, "queries"))


@action
def rehearsal(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    proposal = find_proposal(actor, id)
    found = rehearse(actor, proposal)
    same = [result for result in found.results if result.change == "same"]
    context = {
        "proposal": proposal,
        "rehearsal": found,
        "changed": [result for result in found.results if result.change != "same"],
        "same": same,
        "still_failing": sum(result.after.passed is False for result in same),
    }
    whole = not request.headers.get("HX-Request")
    return render(request, f"review/{'rehearsal_page' if whole else 'rehearsal'}.html", context)
