from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from assets.differences import Difference
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.forks import ForkIn, MergeIn
from hub.errors import NotFound
from hub.web.pages import address, done, in_team, paged, read
from hub.web.views.assets import render_asset
from reviews.actions.forks import fork_asset, may_carry_out, origin_of, size_refusal
from reviews.actions.merging import ShownConflict, merge_fork, preview_merge


@in_team("GET", "POST")
def fork(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method != "POST":
        context = {"allowed": may_carry_out(actor, asset), "too_large": size_refusal(asset)}
        return render_asset(request, actor, asset, "fork", **context)
    copy, proposal = fork_asset(actor, asset, **read(ForkIn, request.POST))
    message = _("Forked. Sharing it waits for review.") if proposal else _("Forked.")
    return done(request, message, reverse("asset", args=[copy.team.slug, copy.pk]))


def _resolutions(request: HttpRequest) -> list[dict[str, Any]]:
    """A choice is `origin`, `fork` or `text`, or `text` with a side for the other fields."""
    rows = []
    for name, choice in request.POST.dict().items():
        kind, _dot, conflict = name.partition(".")
        if kind == "take":
            own = str(choice).startswith("text")
            text = request.POST.get(f"text.{conflict}", "").replace("\r\n", "\n") if own else None
            take = str(choice).removeprefix("text").strip() or None
            rows.append({"id": conflict, "take": take, "text": text})
    return rows


def _side_by_side(conflict: ShownConflict) -> dict[str, Any]:
    item, base = conflict.item, conflict.base
    return {
        "item": item,
        "base": base and Difference(None, None, base),
        "origin": item.origin and Difference(None, base, item.origin),
        "fork": item.fork and Difference(None, base, item.fork),
        "other_fields": [name for name in item.fields if name != "text"],
    }


def _merge_page(request: HttpRequest, actor: Actor, asset: Asset) -> HttpResponse:
    if not hasattr(asset, "fork"):
        raise NotFound(_("This is not a fork of an asset that you can read."))
    origin = origin_of(actor, asset)
    context: dict[str, Any] = {"origin": origin}
    if origin and may_carry_out(actor, asset):
        preview = preview_merge(actor, asset)
        context |= {
            "preview": preview,
            "rows": paged(request, preview.changes),
            "conflicts": [_side_by_side(conflict) for conflict in preview.conflicts],
        }
    return render_asset(request, actor, asset, "merge", **context)


@in_team("GET", "POST")
def merge(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method != "POST":
        return _merge_page(request, actor, asset)
    fields = read(MergeIn, request.POST, resolutions=_resolutions(request))
    origin, proposal = merge_fork(actor, asset, **fields)
    if proposal is None:
        return done(request, _("Nothing to merge."), address(actor, "asset-merge", id))
    to = address(origin.actor, "proposal", proposal.pk)
    return done(request, _("Proposed. It waits for review."), to)
