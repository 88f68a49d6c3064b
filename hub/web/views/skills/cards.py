"""The form for a skill's card."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.cards import read_card, suggested_card
from assets.kinds.skill.finding import OpenSkill, newest_skill
from assets.kinds.skill.manifest import read_manifest
from hub.accounts.actions.members import members
from hub.accounts.actors import Actor
from hub.api.routes.skills import CardChangeIn
from hub.errors import Conflict
from hub.web.pages import in_team, read
from hub.web.views.assets import render_asset
from hub.web.views.lifecycle.files import report, shown_again
from reviews.actions.skills import open_card, write_card
from reviews.actions.submitting import skips_review


def _form(request: HttpRequest, actor: Actor, skill: OpenSkill, **given: Any) -> HttpResponse:
    file, card = open_card(actor, skill)
    context: dict[str, Any] = {
        "file": file,
        "card": card,
        "was": card.text,
        "note": file.waiting.proposal.note if file.waiting else "",
        "direct": skips_review(actor, skill.asset),
        "people": members(actor.team).order_by("user__username"),
    }
    if not (card or file.revision):
        manifest = read_manifest(text_of(Draft.of(skill.manifest)) or "", skill.manifest.title)
        context["card"] = context["suggested"] = suggested_card(manifest.fields)
    return render_asset(
        request, actor, skill.asset, "edit", "skills/edit_card.html", **context | given
    )


@in_team("GET", "POST")
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    skill = newest_skill(actor, id)
    if request.method != "POST":
        return _form(request, actor, skill)
    values = read(CardChangeIn, request.POST)
    note, version = values.pop("note", ""), values.pop("version", None)
    # Only what was typed: a recheck, or another tab, changes the card without a new version.
    was = read_card(request.POST.get("was", ""))
    values = was.changed(values).differences_from(was)
    try:
        outcome = write_card(actor, skill.asset, values, note, version, whole_note=True)
    except Conflict as error:
        if error.field != "version":
            raise
        skill = newest_skill(actor, id)
        _file, current = open_card(actor, skill)
        card, meanwhile = current.changed(values), (was.text, current.text)
        return shown_again(
            request, _form(request, actor, skill, card=card, note=note, meanwhile=meanwhile)
        )
    return report(request, actor, outcome, _("Saved."))
