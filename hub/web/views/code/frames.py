"""What every page of a code graph starts from."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from assets.kinds.code.graphs import View, open_graph
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.api.routes.assets import AtVersionIn
from hub.errors import NotFound
from hub.web.pages import read
from hub.web.views.assets import render_asset
from hub.web.views.code.places import CodePlaces


@dataclass(frozen=True)
class Frame:
    request: HttpRequest
    view: View | None  # None until a version is ready
    places: CodePlaces

    def render(self, template: str, **context: Any) -> HttpResponse:
        places = self.places
        context |= {"view": self.view, "places": places, "number": places.number}
        name = f"code/{template}.html"
        return render_asset(self.request, places.actor, places.asset, "content", name, **context)


def frame_of(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> Frame:
    return Frame(request, open_graph(actor, asset, number), CodePlaces(actor, asset, number))


def open_frame(request: HttpRequest, actor: Actor, id: str) -> Frame:
    asset, number = find_asset(actor, id), read(AtVersionIn, request.GET).get("version")
    if asset.kind != Asset.Kind.CODE:
        raise NotFound(_("There is nothing at this address."))
    return frame_of(request, actor, asset, number)
