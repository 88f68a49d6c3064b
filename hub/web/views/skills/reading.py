from django.http import HttpRequest, HttpResponse

from assets.actions.versions import read_version
from assets.models import Asset, Entry
from hub.accounts.actors import Actor
from hub.web.pages import paged_by_key
from hub.web.views.assets import render_asset


def content(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> HttpResponse:
    revisions = read_version(actor, asset, number)
    skill = revisions.filter(entry__kind=Entry.Kind.SKILL).first()
    files = revisions.defer("text").order_by("-entry__kind", "entry__path")
    rows = paged_by_key(request, files.values_list("pk", flat=True), files)
    context = {"number": number, "skill": skill, "rows": rows}
    return render_asset(request, actor, asset, "content", "skills/content.html", **context)
