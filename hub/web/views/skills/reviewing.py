"""The form in which a reviewer edits a skill as they approve it."""

from typing import Any

from django.http import HttpRequest

from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.cards import CARD_PATH
from assets.kinds.skill.files import MANIFEST
from hub.api.routes.proposals import SkillEditsIn
from hub.web.pages import read
from reviews.actions.proposals import steps_of
from reviews.actions.rewriting import as_proposed, is_rewritable, proposed_card
from reviews.models import Proposal

MOST_FILES, MOST_TEXT = 20, 300_000  # in the form, which sends them all back


def edit_form(proposal: Proposal) -> dict[str, Any] | None:
    """SKILL.md, the card, and the text files that the proposal brings."""
    if not is_rewritable(proposal) or MANIFEST not in (shown := as_proposed(proposal)):
        return None
    brought = [step.entry.path for step in steps_of(proposal) if step.revision]
    paths = [MANIFEST, *sorted(shown)] if proposal.kind == Proposal.Kind.SHARE else brought
    files, room = [], MOST_TEXT
    for path in dict.fromkeys([*paths[:MOST_FILES], MANIFEST]):
        text = None if path == CARD_PATH else text_of(Draft.of(shown[path]))
        if text is not None and len(text) <= room:
            room -= len(text)
            opened = path in brought[:1] or (path == MANIFEST and not brought)
            files.append({"id": shown[path].entry_id, "path": path, "text": text, "open": opened})
    return {"files": files, "card": proposed_card(shown), "card_open": CARD_PATH in brought}


def read_edits(request: HttpRequest, proposal: Proposal) -> dict[str, Any]:
    """A text's field is named by its entry, as a path may not survive a form."""
    typed = {
        name.removeprefix("file."): text.replace("\r\n", "\n")
        for name, text in request.POST.dict().items()
        if name.startswith("file.") and isinstance(text, str)
    }
    paths = proposal.asset.entries.filter(pk__in=list(typed)).values_list("pk", "path")
    return read(SkillEditsIn, request.POST, files={path: typed[pk] for pk, path in paths})
