"""A skill on the review page: what comes first, and the form that edits it as it is approved."""

import hashlib
from typing import Any

from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest
from django.utils.translation import gettext as _

from assets.actions.versions import Step
from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.cards import CARD_PATH, read_card
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.resources import describe_files
from assets.models import Entry, Revision
from hub.api.routes.proposals import SkillEditsIn
from hub.errors import Conflict
from hub.web.pages import read
from reviews.actions.rewriting import as_proposed, is_rewritable, proposed_card
from reviews.models import Proposal
from reviews.scripts import Script

MOST_FILES, MOST_BYTES = 20, 300_000  # in the form, which sends them all back


def _mark(text: str) -> str:
    """The same once a browser has made every line end alike."""
    return hashlib.sha256("\n".join(text.splitlines()).encode()).hexdigest()


def riskiest_first(
    steps: list[Step], offered: QuerySet[Revision], scripts: list[Script]
) -> tuple[list[Step], QuerySet[Revision]]:
    """SKILL.md, the card, the scripts and then the rest, as the page has no room for all."""
    risky = {script.file.entry for script in scripts}
    kinds = [Entry.Kind.SKILL, Entry.Kind.CARD]
    places = [*(Q(entry__kind=kind) for kind in kinds), Q(entry__in=risky)]
    place = Case(*(When(one, at) for at, one in enumerate(places)), default=len(places))

    def key(step: Step) -> list[bool]:
        return [*(step.entry.kind != kind for kind in kinds), step.entry.pk not in risky]

    return sorted(steps, key=key), offered.order_by(place, "pk")


def edit_form(proposal: Proposal) -> dict[str, Any] | None:
    """SKILL.md, the card, and the text files that the proposal brings, its scripts first."""
    if not is_rewritable(proposal) or MANIFEST not in (shown := as_proposed(proposal)):
        return None
    brought = [path for path, revision in shown.items() if revision.added_in is None]
    paths = shown if proposal.kind == Proposal.Kind.SHARE else [MANIFEST, *brought]
    found = describe_files(Revision.objects.filter(pk__in=[shown[path].pk for path in paths]))
    files: list[dict[str, Any]] = []
    room = MOST_BYTES
    for file in sorted(found, key=lambda one: (one.path != MANIFEST, one.hazard is None)):
        if len(files) < MOST_FILES and not file.binary and file.size <= room:
            room -= file.size
            text = text_of(Draft.of(shown[file.path])) or ""
            files.append({"id": file.entry, "path": file.path, "text": text, "mark": _mark(text)})
    opened = next((one["path"] for one in files if one["path"] in brought), None)
    return {
        "files": files,
        "opened": opened if brought else MANIFEST,
        "card": proposed_card(shown),
        "card_open": CARD_PATH in brought,
    }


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
    card = was.changed(edits.get("card", {})).differences_from(was)
    return edits | {"card": card, "version": proposal.asset.version}
