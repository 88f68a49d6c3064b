"""Scenarios and the persona."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset, may
from assets.kinds.chat.documents import Composed, compose, compose_all, documents, documents_of
from assets.kinds.chat.layout import Row
from assets.kinds.chat.wording import Wording
from assets.models import Asset, Entry, Evidence, Revision, Turn
from hub.accounts.actors import Actor
from hub.api.routes.layers import DocumentIn
from hub.decisions.log import rewrites_of
from hub.errors import NotFound
from hub.web.pages import address, done, in_team, page, paged, read
from reviews.actions.documents import Opened, base_of, edit_document, open_document
from reviews.actions.submitting import skips_review
from reviews.models import Proposal

SCENARIOS_A_PAGE, HISTORY = 20, 20


@dataclass(frozen=True)
class _Shown:
    row: Row
    atoms: list[tuple[str, Turn | None]]  # each with the turn that said it, if that is the reader's
    scenarios: list[Revision]
    anchors: list[str]  # the atoms that no line above cites


def _chat_asset(actor: Actor, id: str) -> Asset:
    asset = find_asset(actor, id)
    if asset.kind != Asset.Kind.CHAT:
        raise NotFound(_("Only chat memory has scenarios and a persona."))
    return asset


def _render(
    request: HttpRequest, actor: Actor, asset: Asset, name: str, tab: str, **context: Any
) -> HttpResponse:
    context |= {
        "asset": asset,
        "tab": tab,
        "pending": Proposal.objects.restrict(actor).pending().filter(asset=asset).count(),
    }
    return render(request, f"layers/{name}.html", context)


def _tab(revision: Revision) -> str:
    return "persona" if revision.entry.kind == Entry.Kind.PERSONA else "scenarios"


def _blocks(actor: Actor, document: Composed) -> list[dict[str, Any]]:
    """Runs of lines that cite atoms, and between them free Markdown."""
    cited = Evidence.objects.filter(revision__in=document.atoms.values(), turn__isnull=False)
    said = dict(cited.order_by("-pk").values_list("revision__entry", "turn"))
    turns = Turn.objects.restrict(actor).only("session", "position").in_bulk(said.values())
    ids = {one for row in document.rows for one in row.scenarios}
    scenarios = {one.entry_id: one for one in documents(actor).filter(entry__in=ids)}
    blocks: list[dict[str, Any]] = []
    first = {one: row for row in reversed(document.claims) for one in row.cites}
    for cites, rows in groupby(document.rows, key=lambda row: bool(row.cites)):
        if cites:
            lines = [
                _Shown(
                    row,
                    [(one, turns.get(said.get(one))) for one in row.cites],
                    [scenarios[one] for one in row.scenarios if one in scenarios],
                    [one for one in row.cites if first.get(one) is row],
                )
                for row in rows
            ]
            blocks.append({"lines": lines})
        elif text := "\n".join(row.text for row in rows).strip():
            blocks.append({"markdown": text})
    return blocks


def _document_page(request: HttpRequest, actor: Actor, opened: Opened) -> HttpResponse:
    revision, asset, document = opened.current, opened.current.asset, compose(opened.current)
    history = Revision.objects.restrict(actor).for_display().filter(entry=revision.entry_id)
    history = history.filter(added_in__gt=0).order_by("-added_in")[:HISTORY]
    waiting = Proposal.objects.restrict(actor).pending().filter(changes__entry=revision.entry_id)
    context = {
        "revision": revision,
        "blocks": _blocks(actor, document),
        "left_out": document.left_out,
        "history": history,
        "by_model": {
            pk for pk, data in history.values_list("pk", "data") if Wording.of(data).by_model
        },
        "first_version": asset.first_version_for(actor),
        "proposals": waiting.select_related("author"),
        "may": {name: may(actor, name, asset) for name in ("publish", "withdraw")},
        "rewrites": rewrites_of(actor, asset) if _tab(revision) == "persona" else None,
    }
    return _render(request, actor, asset, "document", _tab(revision), **context)


@page
def scenarios(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = _chat_asset(actor, id)
    found = documents_of(actor, asset).filter(entry__kind=Entry.Kind.SCENARIO)
    rows = paged(request, found, SCENARIOS_A_PAGE)
    context = {"rows": rows, "documents": compose_all(list(rows))}
    return _render(request, actor, asset, "scenarios", "scenarios", **context)


@page
def persona(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = _chat_asset(actor, id)
    if found := documents_of(actor, asset).filter(entry__kind=Entry.Kind.PERSONA).first():
        return _document_page(request, actor, open_document(actor, found.entry_id))
    return _render(request, actor, asset, "no_persona", "persona")


@page
def document(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    return _document_page(request, actor, open_document(actor, id))


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    opened = open_document(actor, id)
    if request.method == "POST":
        outcome = edit_document(actor, id, **read(DocumentIn, request.POST))
        if outcome.proposal:
            to = address(actor, "proposal", outcome.proposal.pk)
            return done(request, _("Proposed. It waits for review."), to)
        message = _("Nothing changed.") if outcome.repeat else _("Saved.")
        return done(request, message, address(actor, "document", id))
    asset, shown = opened.current.asset, compose(opened.revision)
    context = {
        "revision": opened.current,
        "earlier": opened.waiting,
        "document": shown,
        "withheld": [row for row in shown.rows if row.withheld],
        "base": base_of(shown, asset.version),
        "direct": skips_review(actor, asset),
    }
    return _render(request, actor, asset, "editor", _tab(opened.current), **context)


urlpatterns = [
    path("assets/<id>/scenarios", scenarios, name="asset-scenarios"),
    path("assets/<id>/persona", persona, name="asset-persona"),
    path("documents/<id>", document, name="document"),
    path("documents/<id>/edit", edit, name="document-edit"),
]
