from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from assets.actions.versions import read_version
from assets.kinds.wiki.pages import MARKDOWN, split_page
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.errors import NotFound
from hub.web.pages import paged_by_key
from hub.web.views.assets import render_asset


def content(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> HttpResponse:
    revisions = read_version(actor, asset, number)
    context: dict[str, Any] = {"number": number}
    if path := request.GET.get("path"):
        context["shown"] = shown = revisions.filter(entry__path=path).first()
        if shown is None:
            raise NotFound(_("No such page."))
        if path.lower().endswith(MARKDOWN):
            context["markdown"] = split_page(shown.text).body
    else:
        pages = revisions.defer("text").order_by("entry__path")
        context["rows"] = paged_by_key(request, pages.values_list("pk", flat=True), pages)
    return render_asset(request, actor, asset, "content", "wikis/content.html", **context)
