from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from assets.contents import text_of
from assets.differences import Difference
from assets.drafts import Draft
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.manifest import read_manifest
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.files import MAX_FILE_TEXT, FileChangeIn, FileIn
from hub.errors import Invalid, NotFound
from hub.web.pages import action, address, done, in_team, read
from hub.web.views.assets import render_asset
from reviews.actions.files import OpenFile, edited, open_file, remove_file, write_file
from reviews.actions.submitting import Outcome, skips_review


def _preview(file: OpenFile, text: str) -> dict[str, Any]:
    try:
        draft = edited(file, text)
    except Invalid as error:
        return {"warnings": [error.message]}
    saved = text_of(draft) or ""
    warnings = read_manifest(saved, draft.title).warnings if file.path == MANIFEST else []
    if saved != text.removeprefix("\ufeff"):
        warnings.append(_("It holds a secret, which will be masked."))
    return {
        "draft": draft,
        "warnings": warnings,
        "is_markdown": file.path.lower().endswith((".md", ".markdown")),
        "difference": Difference(None, Draft.of(file.live) if file.live else None, draft),
    }


def _editor(request: HttpRequest, actor: Actor, file: OpenFile) -> HttpResponse:
    text = text_of(file.draft)
    if file.path == MANIFEST and file.revision is None:
        text = f"---\nname: {file.asset.name}\ndescription: \n---\n\n"
    context: dict[str, Any] = {"file": file, "direct": skips_review(actor, file.asset)}
    if text is not None and len(text) <= MAX_FILE_TEXT:
        context |= {"editable": True, "text": text, **_preview(file, text)}
    return render_asset(request, actor, file.asset, "edit", **context)


def _report(request: HttpRequest, actor: Actor, outcome: Outcome, message: str) -> HttpResponse:
    if outcome.proposal:
        to = address(actor, "proposal", outcome.proposal.pk)
        return done(request, _("Proposed. It waits for review."), to)
    message = _("Nothing changed.") if outcome.repeat else message
    warnings = [finding.reason for finding in outcome.findings]
    return done(request, " ".join([message, *warnings]), address(actor, "asset", outcome.asset.pk))


@in_team("GET", "POST")
def new(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method != "POST":
        return _editor(request, actor, open_file(actor, asset, ""))
    path, fields = request.POST.get("path", "").strip(), read(FileIn, request.POST)
    outcome = write_file(actor, asset, path, fields["text"], fields.get("note", ""), only_new=True)
    return _report(request, actor, outcome, _("Saved."))


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method == "POST":
        outcome = write_file(actor, asset, path, **read(FileIn, request.POST))
        return _report(request, actor, outcome, _("Saved."))
    file = open_file(actor, asset, path)
    if file.revision is None and path != MANIFEST:
        raise NotFound(_("No such file."))
    return _editor(request, actor, file)


@action
def preview(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    file = open_file(actor, find_asset(actor, id), request.POST.get("path", ""))
    context = _preview(file, read(FileIn, request.POST)["text"])
    return render(request, "lifecycle/preview.html", context)


@action
def remove(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    outcome = remove_file(actor, find_asset(actor, id), path, **read(FileChangeIn, request.POST))
    return _report(request, actor, outcome, _("Removed."))
