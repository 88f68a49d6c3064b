from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from hub.accounts.actors import Actor
from hub.purging.graphs import delete_graph, require_deletable
from hub.web.pages import address, done, in_team
from hub.web.views.assets import render_asset


@in_team("GET", "POST")
def delete(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method != "POST":
        require_deletable(actor, asset)
        return render_asset(request, actor, asset, "access", "code/delete.html")
    delete_graph(actor, asset)
    return done(request, _("Deleted."), address(actor, "library"))
