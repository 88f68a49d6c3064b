from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor
from hub.api.routes.digests import DigestIn
from hub.pipeline.digests.actions import find_wiki, may_run, start_digest, stop_digest
from hub.pipeline.digests.status import status_of
from hub.pipeline.digests.writing import INDEX
from hub.web.pages import action, address, done, page, paged, read
from hub.web.views.assets import render_asset


@page
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_wiki(actor, id)
    status = status_of(actor, asset)
    return render_asset(
        request,
        actor,
        asset,
        "digest",
        "digests/digest.html",
        status=status,
        rows=paged(request, [*status.failed, *status.stale]),
        may_run=may_run(actor, asset),
        index=INDEX if asset.revisions.live().filter(entry__path=INDEX).exists() else "",
    )


@action
def start(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    start_digest(actor, find_wiki(actor, id), read(DigestIn, request.POST)["afresh"])
    return done(request, "", address(actor, "asset-digest", id))


@action
def stop(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    stop_digest(actor, find_wiki(actor, id))
    message = _("Stopped. The next run goes on from here.")
    return done(request, message, address(actor, "asset-digest", id))


urlpatterns = [
    path("assets/<id>/digest", show, name="asset-digest"),
    path("assets/<id>/digest/start", start, name="digest-start"),
    path("assets/<id>/digest/stop", stop, name="digest-stop"),
]
