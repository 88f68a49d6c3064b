from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from assets.actions.versions import read_version
from assets.contents import is_editable, text_of, with_text
from assets.differences import Difference
from assets.drafts import Draft
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.manifest import read_manifest
from assets.merging import merge
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.files import MAX_FILE_TEXT, FileChangeIn, FileIn
from hub.errors import Conflict, Invalid, NotFound
from hub.text.decoding import is_text
from hub.text.encoding import encoding_of
from hub.web.pages import action, address, done, in_team, read
from hub.web.views.assets import render_asset
from hub.web.views.wikis.parts import split_parts
from reviews.actions.files import OpenFile, edited, open_file, remove_file, write_file
from reviews.actions.submitting import Outcome, skips_review
from reviews.models import Change, Proposal


def _encoding(draft: Draft) -> str:
    return encoding_of(draft.data) if draft.data and is_text(draft.data) else "utf-8"


def _preview(file: OpenFile, text: str) -> dict[str, Any]:
    try:
        draft = edited(file, text)
    except Invalid as error:
        return {"warnings": [error.message]}
    saved = text_of(draft) or ""
    warnings = read_manifest(saved, draft.title).warnings if file.path == MANIFEST else []
    if saved != text.removeprefix("\ufeff"):
        warnings.append(_("It holds a secret, which will be masked."))
    if not saved.isascii() and _encoding(file.draft) not in ("utf-8", _encoding(draft)):
        warnings.append(_("The text does not fit the file's encoding, so it is saved as UTF-8."))
    parts = split_parts(draft.text)
    return {
        "opening": parts[0].text,
        "parts": len(parts),
        "draft": draft,
        "warnings": warnings,
        "is_markdown": file.path.lower().endswith((".md", ".markdown")),
        "difference": Difference(None, Draft.of(file.live) if file.live else None, draft),
    }


def _editor(
    request: HttpRequest, actor: Actor, file: OpenFile, text: str | None = None, **given: Any
) -> HttpResponse:
    if text is None and file.path == MANIFEST and file.revision is None:
        text = f"---\nname: {file.asset.name}\ndescription: \n---\n\n"
    elif text is None:
        text = text_of(file.draft)
    note = file.waiting.proposal.note if file.waiting else ""
    context: dict[str, Any] = {"file": file, "direct": skips_review(actor, file.asset)}
    context |= {"note": note, **given}
    if text is not None and len(text) <= MAX_FILE_TEXT:
        context |= {"editable": True, "text": text, **_preview(file, text)}
    return render_asset(request, actor, file.asset, "edit", **context)


def shown_again(request: HttpRequest, form: HttpResponse) -> HttpResponse:
    """A form whose subject changed while it was open. htmx would not show a refusal's page."""
    form.status_code = 200 if "HX-Request" in request.headers else 409
    return form


def _starting_point(actor: Actor, file: OpenFile, fields: dict[str, Any]) -> Draft | None:
    """What the editor's text and the file as it is now both came from."""
    # A waiting edit that went no further is not in the file, so it counts as part of this one.
    states = [Proposal.State.APPROVED, Proposal.State.REPLACED]
    taken = file.asset.proposals.made_by(actor).filter(pk=fields.get("proposal"), state__in=states)
    change = Change.objects.filter(proposal__in=taken, entry__path=file.path).first()
    opened = read_version(actor, file.asset, fields.get("version")).filter(entry__path=file.path)
    kept = change and (change.proposal.version or file.waiting) and not change.entry.purged_at
    then = (change.original or change.revision) if change and kept else opened.first()
    return Draft.of(then) if then else None


def _catch_up(
    request: HttpRequest, actor: Actor, file: OpenFile, fields: dict[str, Any]
) -> HttpResponse:
    """The editor again, with the person's changes made to the file as it is now."""
    text, current, base = fields["text"], file.draft, _starting_point(actor, file, fields)
    if base and file.revision and is_editable(base):
        text = text_of(merge(base, current, with_text(base, text), "fork").draft) or text
    meanwhile = (base and text_of(base)) or "", text_of(current) or ""
    again = _editor(request, actor, file, text, note=fields.get("note", ""), meanwhile=meanwhile)
    return shown_again(request, again)


def report(
    request: HttpRequest, actor: Actor, outcome: Outcome, message: str, path: str = MANIFEST
) -> HttpResponse:
    if outcome.proposal:
        to = address(actor, "proposal", outcome.proposal.pk)
        return done(request, _("Proposed. It waits for review."), to)
    message = _("Nothing changed.") if outcome.repeat else message
    warnings = [finding.reason for finding in outcome.findings]
    to = address(actor, "asset", outcome.asset.pk)
    to += f"?{urlencode({'path': path})}" if path != MANIFEST else ""
    return done(request, " ".join([message, *warnings]), to)


@in_team("GET", "POST")
def new(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method != "POST":
        return _editor(request, actor, open_file(actor, asset, ""))
    path, fields = request.POST.get("path", "").strip(), read(FileIn, request.POST)
    outcome = write_file(actor, asset, path, fields["text"], fields.get("note", ""), only_new=True)
    return report(request, actor, outcome, _("Saved."), path)


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str, path: str) -> HttpResponse:
    asset = find_asset(actor, id)
    if request.method == "POST":
        fields = read(FileIn, request.POST)
        try:
            outcome = write_file(actor, asset, path, **fields)
        except Conflict as error:
            if error.field != "version":
                raise
            return _catch_up(request, actor, open_file(actor, asset, path), fields)
        exists = open_file(actor, asset, path).live is not None
        return report(request, actor, outcome, _("Saved."), path if exists else MANIFEST)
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
    return report(request, actor, outcome, _("Removed."))
