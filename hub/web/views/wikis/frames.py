"""What every tab of a wiki starts from."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse

from assets.actions.permissions import find_asset
from assets.kinds.wiki.structure import Wiki, open_wiki
from hub.accounts.actors import Actor
from hub.api.routes.assets import AtVersionIn
from hub.web.pages import read
from hub.web.views.assets import render_asset
from hub.web.views.wikis.places import Places


@dataclass(frozen=True)
class Frame:
    request: HttpRequest
    wiki: Wiki
    places: Places

    @property
    def paths(self) -> list[str]:
        return [page.path for page in (*self.wiki.pages, *self.wiki.attachments)]

    def render(self, tab: str, template: str, **context: Any) -> HttpResponse:
        places = self.places
        context |= {"places": places, "number": places.number}
        name = f"wikis/{template}.html"
        return render_asset(self.request, places.actor, places.asset, tab, name, **context)


def open_frame(request: HttpRequest, actor: Actor, id: str) -> Frame:
    asset, number = find_asset(actor, id), read(AtVersionIn, request.GET).get("version")
    return Frame(request, open_wiki(actor, asset, number), Places(actor, asset, number))


def is_fragment(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers and "HX-Boosted" not in request.headers
