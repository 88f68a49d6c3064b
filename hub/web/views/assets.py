from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.actions import grants
from assets.actions.permissions import find_asset, may
from assets.actions.versions import read_file, read_version, versions
from assets.kinds.chat.browsing import repos_of
from assets.kinds.chat.mentions import mentioning
from assets.kinds.wiki.pages import MARKDOWN, split_page
from assets.models import Asset, Entry, Revision
from hub.accounts.actions.members import members
from hub.accounts.actors import Actor
from hub.api.routes.assets import AssetChangeIn, AtVersionIn, VersionIn
from hub.api.routes.offers import OfferFilterIn
from hub.api.shapes.fields import optional
from hub.downloads import download
from hub.errors import NotFound
from hub.web.pages import action, address, done, page, paged, paged_by_key, read
from reviews.actions import sharing
from reviews.actions.submitting import roll_back
from reviews.models import Proposal


class AtomFilterIn(OfferFilterIn):
    q = optional(200)
    mentions = optional(200)


def render_asset(
    request: HttpRequest, actor: Actor, asset: Asset, tab: str, **context: Any
) -> HttpResponse:
    context |= {
        "asset": asset,
        "tab": tab,
        "may": {name: may(actor, name, asset) for name in ("publish", "manage")},
        "pending": Proposal.objects.restrict(actor).pending().filter(asset=asset).count(),
    }
    return render(request, f"library/asset_{tab}.html", context)


def _filtered(atoms: QuerySet[Revision], filters: dict[str, Any]) -> QuerySet[Revision]:
    atoms = atoms.filter(**{name: filters[name] for name in ("type", "repo") if filters.get(name)})
    for word in filters.get("q", "").split():
        atoms = atoms.filter(text__icontains=word)
    return atoms.filter(mentioning(filters["mentions"])) if filters.get("mentions") else atoms


@page
def content(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, number = find_asset(actor, id), read(AtVersionIn, request.GET).get("version")
    revisions = read_version(actor, asset, number)
    context: dict[str, Any] = {"number": number}
    if asset.kind == Asset.Kind.SKILL:
        context["skill"] = revisions.filter(entry__kind=Entry.Kind.SKILL).first()
        rows = revisions.defer("text").order_by("-entry__kind", "entry__path")
    elif asset.kind == Asset.Kind.WIKI:
        rows = revisions.defer("text").order_by("entry__path")
        if path := request.GET.get("path"):
            context["shown"] = shown = revisions.filter(entry__path=path).first()
            if shown is None:
                raise NotFound(_("No such page."))
            if path.lower().endswith(MARKDOWN):
                context["markdown"] = split_page(shown.text).body
            return render_asset(request, actor, asset, "content", **context)
    else:
        atoms = revisions.exclude(entry__in=asset.documents.values("entry"))
        filters = read(AtomFilterIn, request.GET)
        context |= {"filters": filters, "filtered": any(filters.values()), "repos": repos_of(atoms)}
        rows = _filtered(atoms, filters).order_by("-added_in", "-pk")
    context["rows"] = paged_by_key(request, rows.values_list("pk", flat=True), rows)
    return render_asset(request, actor, asset, "content", **context)


@page
def history(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    rows = paged(request, versions(actor, asset).order_by("-number"))
    return render_asset(request, actor, asset, "versions", rows=rows)


@page
def access(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    context = {
        "grantees": grants.grantees(asset),
        "people": members(actor.team).order_by("user__username"),
        "roles": actor.team.roles.order_by("name"),
        "agents": actor.team.agents.order_by("name"),
        "bindings": asset.bindings.select_related("agent"),
    }
    return render_asset(request, actor, asset, "access", **context)


@page
def file(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    asset, number = find_asset(actor, id), read(AtVersionIn, request.GET).get("version")
    return download(path, read_file(actor, asset, path, number))


@action
def change(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    proposal = sharing.update_asset(actor, asset, **read(AssetChangeIn, request.POST))
    message = _("Proposed. It waits for review.") if proposal else _("Saved.")
    if not may(actor, "read", asset):
        return done(request, message, address(actor, "library"))
    return done(request, message, address(actor, "asset-access", id))


@action
def rollback(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    outcome = roll_back(actor, asset, read(VersionIn, request.POST)["version"])
    message = _("Proposed. It waits for review.") if outcome.proposal else _("Rolled back.")
    if outcome.repeat:
        message = _("It already reads as that version did.")
    return done(request, message, address(actor, "asset-versions", id))


def _grantee(request: HttpRequest) -> grants.Grantee:
    kind, _colon, name = request.POST.get("grantee", "").partition(":")
    return grants.Grantee(kind, name)


@action
def grant(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    sharing.add_grant(actor, find_asset(actor, id), _grantee(request))
    return done(request, _("Granted."), address(actor, "asset-access", id))


@action
def revoke(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    grants.revoke(actor, asset, _grantee(request))
    if not may(actor, "read", asset):
        return done(request, _("The grant is revoked."), address(actor, "library"))
    return done(request, _("The grant is revoked."), address(actor, "asset-access", id))
