from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from hub.accounts.actors import Actor
from hub.api.routes.sources import SourceIn
from hub.sources import actions
from hub.sources.models import Source
from hub.sources.templatetags.sources import every
from hub.web.pages import action, address, done, in_team, page, paged, read
from hub.web.views.assets import render_asset

INTERVALS = (900, 3600, 6 * 3600, 86400, 7 * 86400)
_SWITCHES = ("share", "open_to_agents", "prune")


def _form(source: Source) -> dict[str, Any]:
    seconds = sorted({*INTERVALS, source.interval or INTERVALS[0]})
    intervals = [(str(one), every(one), one == source.interval) for one in seconds]
    return {"form": source, "kinds": Source.Kind.choices, "intervals": intervals}


def _filled_in(request: HttpRequest) -> dict[str, Any]:
    switches = {name: name in request.POST for name in _SWITCHES}
    data = read(SourceIn, request.POST, kind=request.POST.get("kind", ""), **switches)
    # The form never holds the stored token, so an empty field leaves it as it is.
    return data | {"token": data.get("token") or ("" if "remove_token" in request.POST else None)}


def _listed(request: HttpRequest, found: QuerySet[Source]) -> dict[str, Any]:
    rows = paged(request, found.order_by("-created_at"))
    return {"rows": rows, "busy": any(source.busy for source in rows)}


@in_team("GET", "POST")
def sources(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        context = _listed(request, Source.objects.restrict(actor)) | _form(Source())
        return render(request, "sources/list.html", context)
    _source, is_new = actions.add_source(actor, **_filled_in(request))
    message = _("Added.") if is_new else _("You had this source already. It is saved and syncing.")
    return done(request, message, address(actor, "sources"))


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    source = actions.find_source(actor, id)
    actions.require_maker(actor, source)
    if request.method != "POST":
        return render(request, "sources/edit.html", _form(source))
    actions.update_source(actor, source, **_filled_in(request))
    return done(request, _("Saved."), address(actor, "sources"))


def _back(request: HttpRequest, actor: Actor) -> str:
    asset = request.POST.get("asset", "")
    if not asset:
        return address(actor, "sources")
    return address(actor, "asset-sources", find_asset(actor, asset).pk)


@action
def sync(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    back = _back(request, actor)
    actions.sync_now(actor, actions.find_source(actor, id))
    return done(request, "", back)


@action
def remove(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    actions.remove_source(actor, actions.find_source(actor, id))
    return done(request, _("Removed. What it imported stays."), address(actor, "sources"))


@page
def of_asset(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    context = _listed(request, Source.objects.restrict(actor).filter(assets=asset))
    return render_asset(request, actor, asset, "sources", "sources/asset.html", **context)


urlpatterns = [
    path("sources", sources, name="sources"),
    path("sources/<id>", edit, name="source"),
    path("sources/<id>/sync", sync, name="source-sync"),
    path("sources/<id>/remove", remove, name="source-remove"),
    path("assets/<id>/sources", of_asset, name="asset-sources"),
]
