"""Change a skill's card, or patch one of its files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset
from assets.actions.versions import check_version, store_candidates
from assets.contents import text_of
from assets.drafts import Draft, Edit
from assets.kinds.skill.cards import CARD_PATH, Card
from assets.kinds.skill.files import card_draft
from assets.kinds.skill.finding import OpenSkill, newest_skill
from assets.models import Asset, Entry
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid, NotFound
from reviews.actions.files import OpenFile, edited, save_file, submit_over, take_file
from reviews.actions.proposals import continue_in, open_proposal
from reviews.actions.rechecks import waiting_card
from reviews.actions.submitting import Outcome, skips_review
from reviews.actions.verdicts import cancel
from reviews.gates import run_gates
from reviews.models import Change, Proposal

LONGEST_NOTE = 4000


def _after_waiting_note(file: OpenFile, note: str) -> str:
    """The change that waits stays in the new one, and so does its reason."""
    first = file.waiting.proposal.note if file.waiting else ""
    if note.startswith(first):
        return note
    if not note or f" {first}".endswith(f" {note}"):
        return first
    both = first + (" " if first[-1] in ".!?。！？" else "; ") + note
    return both if len(both) <= LONGEST_NOTE else "…" + both[1 - LONGEST_NOTE :]


def open_card(actor: Actor, skill: OpenSkill) -> tuple[OpenFile, Card]:
    """With the card that the actor's next edit builds on: their waiting one, or else the live."""
    cards = skill.asset.revisions.current().filter(entry__kind=Entry.Kind.CARD)
    live = cards.select_related("entry").first()
    if live and live.entry.withdrawn_at:
        raise Conflict(_("This card is withdrawn. Restore it first."))
    own = skill.asset.proposals.pending().filter(
        kind=Proposal.Kind.CHANGE,
        origin=Proposal.Origin.WRITE,
        author=actor.user,
        agent=actor.agent,
    )
    alone = own.annotate(size=Count("changes")).filter(size=1).values("pk")
    changes = Change.objects.filter(proposal__in=alone, entry__kind=Entry.Kind.CARD, base=live)
    waiting = changes.select_related("proposal", "entry", "revision").first()
    card = waiting_card(waiting.revision) if waiting and waiting.revision else skill.card()
    return OpenFile(skill.asset, CARD_PATH, live, waiting), card


@transaction.atomic
def write_card(
    actor: Actor,
    asset: Asset,
    values: Mapping[str, Any],
    note: str = "",
    version: int | None = None,
    whole_note: bool = False,
) -> Outcome:
    """`values` are fields of a Card. `version` is the asset's, when the card was read.

    With `whole_note`, the note replaces that of the actor's waiting edit, which they were shown.
    """
    require_writer(actor)
    lock_asset(asset)
    skill = newest_skill(actor, asset.pk)
    if version is not None:
        check_version(actor, asset, version)
        since = Q(added_in__gt=version) | Q(removed_in__gt=version)
        if asset.revisions.filter(since, entry__kind=Entry.Kind.CARD).exists():
            raise Conflict(_("The card changed after you opened it. Reload to see how."), "version")
    file, card = open_card(actor, skill)
    note = note if whole_note else _after_waiting_note(file, note)
    draft = card_draft(card.changed(values))
    if draft == card_draft(skill.card()):
        outcome = save_file(actor, file, Draft.of(file.live) if file.live else None, note)
        return replace(outcome, entry=outcome.entry or skill.manifest.entry)
    # Back to its own date, from which a recheck has moved on.
    if file.live and draft == Draft.of(file.live):
        return submit_over(actor, file, [Edit(draft, file.live)], note)
    return save_file(actor, file, draft, note)


def _patched(text: str, old: str, new: str) -> str:
    at = text.find(old)
    if at < 0:
        raise Conflict(_("The old text is not in the file's newest version. Read it again."), "old")
    if text.find(old, at + 1) >= 0:
        raise Conflict(
            _("The old text occurs more than once. Give more of what is around it."), "old"
        )
    return text[:at] + new + text[at + len(old) :]


def _waits_already(file: OpenFile, waiting: str, old: str, new: str) -> bool:
    """Whoever loads the skill gets its live text, and so may well send the same patch again."""
    live = text_of(Draft.of(file.live)) if file.live and file.waiting else None
    if file.waiting is None or live is None or old not in live:
        return False
    if live.replace(old, new, 1) == waiting or (old in new and new in waiting and new not in live):
        return True
    if old not in waiting:
        message = _("Your proposal %s waits for review, and already changes this text.")
        raise Conflict(message % file.waiting.proposal_id, "old")
    return False


@transaction.atomic
def patch_file(
    actor: Actor,
    asset: Asset,
    path: str,
    old: str,
    new: str,
    note: str = "",
    version: int | None = None,
) -> Outcome:
    """It builds on the actor's waiting edit. On a shared skill it waits, whoever sends it."""
    file = take_file(actor, asset, path, version, None)
    newest_skill(actor, asset.pk)
    if file.revision is None:
        raise NotFound(_("No such file."), "path")
    if (text := text_of(file.draft)) is None:
        raise Invalid(_("This file is not text. Import the skill again to replace it."), "path")
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    if old == new:
        raise Invalid(_("The new text is the same as the old."), "new")
    if _waits_already(file, text, old, new):
        return save_file(actor, file, file.draft, "")
    try:
        draft = edited(file, _patched(text, old, new))
    except Invalid as error:
        raise Invalid(error.message, "new") from None
    note = _after_waiting_note(file, note)
    undone = file.live is not None and draft == Draft.of(file.live)
    if undone or not (asset.shared and skips_review(actor, asset)):
        return save_file(actor, file, draft, note)
    if first := file.waiting:
        cancel(actor, first.proposal, Proposal.State.REPLACED)
    steps = store_candidates(actor, asset, [Edit(draft, file.live, first.entry if first else None)])
    findings = run_gates(actor, steps)
    proposal = open_proposal(actor, asset, Proposal.Kind.CHANGE, steps, findings, note=note)
    if first:
        continue_in(first.proposal, proposal)
    return Outcome(asset, steps[0].entry, proposal, findings)
