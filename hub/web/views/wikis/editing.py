"""Write, move and remove a page. A refused edit comes back with what was typed."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.wiki.structure import open_wiki
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.files import MAX_FILE_TEXT, FileChangeIn, FileIn
from hub.api.routes.pages import WikiPageIn
from hub.errors import Conflict, HubError, Invalid, NotFound
from hub.text.secrets import mask
from hub.web.pages import action, address, done, in_team, read
from hub.web.views.wikis.frames import Frame, open_frame
from hub.web.views.wikis.rendering import Renderer
from hub.web.views.wikis.sheets import make_sheet
from reviews.actions.files import OpenFile, open_path
from reviews.actions.pages import (
    Written,
    edited_page,
    page_path,
    remove_page,
    similar_pages,
    why_not_edited,
    write_page,
)
from reviews.actions.submitting import Outcome, skips_review


def _open(frame: Frame, path: str) -> OpenFile:
    return open_path(frame.places.actor, frame.wiki.asset, path)


def _preview(frame: Frame, file: OpenFile, text: str, to: str) -> dict[str, Any]:
    """`to` is the path as it is typed."""
    path = page_path(to, PurePosixPath(file.path).suffix or ".md") or file.path
    try:
        draft = edited_page(file.draft if file.path else replace(file.draft, path="new.md"), text)
    except Invalid as error:
        return {"warnings": [error.message]}
    saved = text_of(draft) or ""
    context: dict[str, Any] = {
        "sheet": make_sheet(Renderer(frame.wiki, frame.places, path), saved, ""),
        "warnings": [_("It holds a secret, which will be masked.")] * (mask(text) != text),
        "similar": similar_pages(file.asset, path, but=file.path) if path != file.path else [],
    }
    if file.live and (old := text_of(Draft.of(file.live)) or "") != saved:
        context["change"] = old, saved
    return context


def _editor(frame: Frame, file: OpenFile, **typed: Any) -> HttpResponse:
    context = {"file": file, "direct": skips_review(frame.places.actor, file.asset), "relink": True}
    text, reason = text_of(file.draft) or "", why_not_edited(file.draft) if file.revision else ""
    if not reason and len(text) > MAX_FILE_TEXT and "text" not in typed:
        reason = _("This page is too long to edit here. Change its file and import it again.")
    context |= {"text": text, "to": file.path, "reason": reason}
    context |= {"note": file.waiting.proposal.note if file.waiting else "", **typed}
    if not reason and len(str(context["text"])) <= MAX_FILE_TEXT:
        context |= _preview(frame, file, str(context["text"]), str(context["to"]))
    return frame.render("edit", "editor", **context)


def _since(frame: Frame, file: OpenFile) -> tuple[str, str] | None:
    """The page as the editor was opened with it, and as it is now."""
    opened = frame.request.POST.get("version", "")
    if not (file.revision and opened.isdecimal() and int(opened) <= file.asset.version):
        return None
    then = open_wiki(frame.places.actor, file.asset, int(opened))
    old = then.at(file.path)
    return (then.text(old) if old else "").replace("\r\n", "\n"), text_of(file.draft) or ""


def _refused(frame: Frame, path: str, error: HubError) -> HttpResponse:
    request, asset = frame.request, frame.wiki.asset
    is_stale = isinstance(error, Conflict) and error.field == "version"
    if "HX-Request" in request.headers and not is_stale:
        raise error  # its message shows over the form, which stays
    try:
        file = _open(frame, path)
    except Conflict:  # withdrawn meanwhile
        file = OpenFile(asset, "", None, None)
    form = request.POST
    typed: dict[str, Any] = {
        "to": form.get("move_to") or form.get("path") or path,
        "note": form.get("note", ""),
        "relink": "relink" in form,
        "error": error.message,
    }
    if "text" in form:
        typed["text"] = form["text"].replace("\r\n", "\n")
    if is_stale:
        typed |= {"is_stale": True, "since": _since(frame, file)}
    elif "version" in form:  # or the next try would pass over an edit made meanwhile
        typed["opened"] = form["version"]
    response = _editor(frame, file if file.revision else replace(file, path=""), **typed)
    if "HX-Request" not in request.headers:  # htmx shows no page that comes with an error status
        response.status_code = error.status
    return response


def _report(frame: Frame, outcome: Outcome, said: list[str], to: str) -> HttpResponse:
    if outcome.proposal:
        to = address(frame.places.actor, "proposal", outcome.proposal.pk)
        return done(frame.request, _("Proposed. It waits for review."), to)
    said = [_("Nothing changed.")] if outcome.repeat else said
    return done(frame.request, " ".join(said + [one.reason for one in outcome.findings]), to)


def _saved(frame: Frame, written: Written) -> HttpResponse:
    said = [_("Saved.")]
    if count := len(written.relinked):
        words = ngettext(
            "Links were updated in %(count)s page.", "Links were updated in %(count)s pages.", count
        )
        said.append(words % {"count": count})
    exists = frame.wiki.asset.revisions.current().filter(entry__path=written.path).exists()
    to = frame.places.page(written.path) if exists else frame.places.front
    return _report(frame, written.outcome, said, to)


@in_team("GET", "POST")
def new(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame = open_frame(request, actor, id)
    if request.method != "POST":
        return _editor(frame, _open(frame, ""), to=request.GET.get("to", ""))
    try:
        fields, path = read(FileIn, request.POST), request.POST.get("path", "").strip()
        text, note = fields["text"], fields.get("note", "")
        written = write_page(actor, frame.wiki.asset, path, text, note=note, only_new=True)
    except (Invalid, Conflict) as error:
        return _refused(frame, "", error)
    return _saved(frame, written)


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    frame = open_frame(request, actor, id)
    if request.method != "POST":
        if (file := _open(frame, path)).revision is None:
            raise NotFound(_("No such page."))
        return _editor(frame, file)
    try:
        fields = read(WikiPageIn, request.POST, relink="relink" in request.POST)
        written = write_page(actor, frame.wiki.asset, path, **fields)
    except (Invalid, Conflict, NotFound) as error:
        return _refused(frame, path, error)
    return _saved(frame, written)


@action
def preview(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame, form = open_frame(request, actor, id), request.POST
    file, to = _open(frame, form.get("editing", "")), form.get("move_to") or form.get("path", "")
    context = _preview(frame, file, read(FileIn, form)["text"], to)
    return render(request, "wikis/preview.html", context | {"places": frame.places})


@action
def remove(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    frame = open_frame(request, actor, id)
    outcome = remove_page(actor, frame.wiki.asset, path, **read(FileChangeIn, request.POST))
    return _report(frame, outcome, [_("Removed. Earlier versions keep it.")], frame.places.front)
