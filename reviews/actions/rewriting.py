"""What a reviewer changes in a skill's files and card as they approve a proposal."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from assets.actions.versions import publish_version, store_candidates
from assets.contents import is_editable, text_of, with_text
from assets.drafts import Draft, Edit
from assets.kinds.skill.cards import CARD_PATH, Card, read_card
from assets.kinds.skill.dates import review_day
from assets.kinds.skill.files import MANIFEST, card_draft
from assets.models import Asset, Revision
from assets.models.tasks import Stretch
from assets.search.passages import drop_passages, index_revisions
from hub.accounts.actors import Actor
from hub.errors import Conflict, Invalid
from reviews.actions.amending import take_over
from reviews.actions.proposals import close_proposal, open_proposal, steps_of
from reviews.actions.rechecks import waiting_card
from reviews.models import Change, Proposal


def is_rewritable(proposal: Proposal) -> bool:
    kinds = (Proposal.Kind.CHANGE, Proposal.Kind.SHARE)
    return proposal.asset.kind == Asset.Kind.SKILL and proposal.kind in kinds


def as_proposed(proposal: Proposal) -> dict[str, Revision]:
    """By path, the skill as an approval would leave it. Texts and bytes load when they are read."""
    live = proposal.asset.revisions.live().select_related("entry").defer("data", "text")
    found = {revision.entry.path: revision for revision in live}
    for path in proposal.changes.values_list("entry__path", flat=True):
        found.pop(path, None)
    brought = Revision.objects.filter(changes__proposal=proposal).select_related("entry")
    return found | {revision.entry.path: revision for revision in brought.defer("data", "text")}


def proposed_card(shown: Mapping[str, Revision]) -> Card:
    revision = shown.get(CARD_PATH)
    if revision and revision.added_in is None:
        return waiting_card(revision)
    card = read_card(revision.text if revision else "")
    if MANIFEST not in shown:
        return card
    return replace(card, review_by=review_day(shown[MANIFEST].entry.review_by))


def _reworded(shown: Mapping[str, Revision], path: str, text: str) -> Draft | None:
    draft = Draft.of(shown[path]) if path in shown and path != CARD_PATH else None
    if draft is None or not is_editable(draft):
        raise Invalid(_("The skill has no text file at %(path)r.") % {"path": path[:200]}, "files")
    # A browser's form makes every line end the same, which is no edit.
    if text.splitlines() == (text_of(draft) or "").splitlines():
        return None
    try:
        return with_text(draft, text)
    except Invalid as error:
        raise Invalid(error.message, "files") from None


def _require_read(proposal: Proposal, edits: list[Edit], version: int | None) -> None:
    """An edit of what is live must not overwrite a change that the reviewer has not seen."""
    read = proposal.base_version if version is None else version
    if read > proposal.asset.version:
        raise Invalid(_("This asset has no version %(number)s.") % {"number": read}, "version")
    for base in (edit.base for edit in edits):
        if base and (base.added_in or 0) > read:
            message = _("%(path)s changed in version %(number)s. Read it, and give that `version`.")
            raise Conflict(message % {"path": base.entry.path, "number": base.added_in}, "version")


def rewrites_of(
    proposal: Proposal, files: Mapping[str, str], card: Mapping[str, Any], version: int | None
) -> list[Edit]:
    """Of those that differ from what is proposed. Each has that as its base, candidate or not."""
    if not (files or card):
        return []
    if not is_rewritable(proposal):
        message = _("Only a change to a skill, or a request to share one, has files to edit.")
        raise Invalid(message, "files" if files else "card")
    shown = as_proposed(proposal)
    drafts = [_reworded(shown, path, text) for path, text in files.items()]
    if card and (new := (old := proposed_card(shown)).changed(card)) != old:
        cards = proposal.asset.revisions.current().filter(entry__path=CARD_PATH)
        if MANIFEST not in shown or (CARD_PATH not in shown and cards.exists()):
            raise Conflict(_("The skill or its card is withdrawn, or is to be removed."), "card")
        drafts.append(card_draft(new))
    edits = [Edit(draft, shown.get(draft.path)) for draft in drafts if draft]
    _require_read(proposal, edits, version)
    return edits


def rewrite(actor: Actor, proposal: Proposal, edits: list[Edit]) -> None:
    """Put the reviewer's revisions into a proposal of kind `change`."""
    for edit in edits:
        change = proposal.changes.filter(revision=edit.base).first() if edit.base else None
        if change is None:
            [step] = store_candidates(actor, proposal.asset, [edit])
            proposal.changes.create(**vars(step), source=Change.Source.ADDED)
            continue
        assert change.revision is not None
        [step] = store_candidates(
            actor, proposal.asset, [Edit(edit.draft, change.base, change.entry)]
        )
        drop_passages(proposal.team_id, change.revision.passages.all())
        Stretch.objects.filter(skill=change.revision).update(skill=step.revision)  # found in a task
        change.original, change.revision = change.revision, step.revision
        change.source = Change.Source.AMENDED
        change.save()


def hand_over_rewritten(actor: Actor, proposal: Proposal, edits: list[Edit]) -> Proposal:
    """Replace the proposal by the reviewer's own, for someone else to approve."""
    if proposal.kind == Proposal.Kind.SHARE:
        message = _("Your edit would need a second person. Request changes from the skill's owner.")
        raise Conflict(message, "files")
    steps = steps_of(proposal)
    close_proposal(actor, proposal, Proposal.State.REPLACED)
    kept: dict[str, Any] = {"note": proposal.note, "origin": proposal.origin}
    new = open_proposal(actor, proposal.asset, Proposal.Kind.CHANGE, steps, **kept)
    # Closing the old one took them out of the index.
    index_revisions(proposal.asset, [step.revision for step in steps if step.revision])
    rewrite(actor, new, edits)
    return take_over(actor, proposal, new)


def rewrite_shared(actor: Actor, proposal: Proposal, edits: list[Edit]) -> None:
    """Right after a share. What the reviewer took out stays out of what others can read."""
    asset = proposal.asset
    was_private = proposal.before["visibility"] == Asset.Visibility.PRIVATE
    steps = store_candidates(actor, asset, edits)
    proposal.version = publish_version(actor, asset, steps, _("Edited in review")).number
    if was_private:
        asset.shared_from = proposal.version
        asset.save(update_fields=["shared_from"])
