"""An asset's first tab, which differs by its kind."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from assets.actions.permissions import find_asset
from assets.actions.versions import read_version
from assets.kinds.chat.browsing import repos_of
from assets.kinds.chat.mentions import mentioning
from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.api.routes.assets import AtVersionIn
from hub.api.routes.offers import OfferFilterIn
from hub.api.shapes.fields import optional
from hub.web.pages import page, paged_by_key, read
from hub.web.views.assets import render_asset
from hub.web.views.code import browsing as code
from hub.web.views.skills import reading as skills
from hub.web.views.wikis import reading as wikis


class AtomFilterIn(OfferFilterIn):
    q = optional(200)
    mentions = optional(200)


def _filtered(atoms: QuerySet[Revision], filters: dict[str, Any]) -> QuerySet[Revision]:
    atoms = atoms.filter(**{name: filters[name] for name in ("type", "repo") if filters.get(name)})
    for word in filters.get("q", "").split():
        atoms = atoms.filter(text__icontains=word)
    return atoms.filter(mentioning(filters["mentions"])) if filters.get("mentions") else atoms


def _atoms(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> HttpResponse:
    atoms = read_version(actor, asset, number)
    filters = read(AtomFilterIn, request.GET)
    found = _filtered(atoms, filters).order_by("-added_in", "-pk")
    context: dict[str, Any] = {
        "number": number,
        "filters": filters,
        "filtered": any(filters.values()),
        "repos": repos_of(atoms),
        "rows": paged_by_key(request, found.values_list("pk", flat=True), found),
    }
    return render_asset(request, actor, asset, "content", **context)


@page
def content(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, number = find_asset(actor, id), read(AtVersionIn, request.GET).get("version")
    views = {"skill": skills.content, "wiki": wikis.content, "code": code.content}
    return views.get(asset.kind, _atoms)(request, actor, asset, number)
