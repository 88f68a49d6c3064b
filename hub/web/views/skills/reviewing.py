"""The form in which a reviewer edits a skill as they approve it."""

import hashlib
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.cards import CARD_PATH, read_card
from assets.kinds.skill.files import MANIFEST
from hub.api.routes.proposals import SkillEditsIn
from hub.errors import Conflict
from hub.web.pages import read
from reviews.actions.proposals import steps_of
from reviews.actions.rewriting import as_proposed, is_rewritable, proposed_card
from reviews.models import Proposal

MOST_FILES, MOST_TEXT = 20, 300_000  # in the form, which sends them all back


def _mark(text: str) -> str:
    """The same once a browser has made every line end alike."""
    return hashlib.sha256("\n".join(text.splitlines()).encode()).hexdigest()


def edit_form(proposal: Proposal) -> dict[str, Any] | None:
    """SKILL.md, the card, and the text files that the proposal brings."""
    if not is_rewritable(proposal) or MANIFEST not in (shown := as_proposed(proposal)):
        return None
    brought = [step.entry.path for step in steps_of(proposal) if step.revision]
    paths = [MANIFEST, *sorted(shown)] if proposal.kind == Proposal.Kind.SHARE else brought
    files: list[dict[str, Any]] = []
    room = MOST_TEXT
    for path in dict.fromkeys([*paths[:MOST_FILES], MANIFEST]):
        text = None if path == CARD_PATH else text_of(Draft.of(shown[path]))
        if text is not None and len(text) <= room:
            room -= len(text)
            opened = path in brought[:1] or (path == MANIFEST and not brought)
            file: dict[str, Any] = {
                "id": shown[path].entry_id,
                "path": path,
                "text": text,
                "mark": _mark(text),
            }
            files.append(file | {"open": opened})
    return {"files": files, "card": proposed_card(shown), "card_open": CARD_PATH in brought}


def _edited_files(request: HttpRequest, proposal: Proposal) -> dict[str, str]:
    """A text's field is named by its entry, as a path may not survive a form."""
    form = {name: str(text).replace("\r\n", "\n") for name, text in request.POST.dict().items()}
    typed = {name[5:]: text for name, text in form.items() if name.startswith("file.")}
    edited = {pk: text for pk, text in typed.items() if _mark(text) != form.get(f"was.{pk}")}
    shown = {one.entry_id: one for one in as_proposed(proposal).values()} if edited else {}
    for pk in edited:
        if pk not in shown or _mark(text_of(Draft.of(shown[pk])) or "") != form.get(f"was.{pk}"):
            raise Conflict(_("This file changed after you opened it. Reload to see how."), "files")
    return {shown[pk].entry.path: text for pk, text in edited.items()}


def read_edits(request: HttpRequest, proposal: Proposal) -> dict[str, Any]:
    """Only what the reviewer changed: the rest of the form may since have become out of date."""
    edits = read(SkillEditsIn, request.POST, files=_edited_files(request, proposal))
    was = read_card(request.POST.get("was.card", ""))
    return edits | {"card": was.changed(edits.get("card", {})).differences_from(was)}
