"""Create, change and delete a skill. Each locks the skill before it compares versions."""

from collections.abc import Mapping
from dataclasses import replace

from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _

from assets.contents import text_of, with_text
from assets.drafts import Draft
from assets.kinds.skill.files import MANIFEST, edit_for
from assets.kinds.skill.finding import BYTES
from assets.models import Revision
from hub.accounts.actors import Actor
from hub.compat.shapes import state_of
from hub.compat.skills import uploads
from hub.compat.skills.codes import BAD_MANIFEST, DUPLICATE, NO_MATCH, STALE
from hub.compat.skills.extras import METADATA, as_note
from hub.compat.skills.finding import open_version, own_namesake, skill_asset, skill_id, summary
from hub.compat.wire import Data, Refusal
from hub.db.locks import lock
from hub.errors import Invalid, NotFound, TooLarge
from hub.text.decoding import decode
from reviews.actions.memories import Memory
from reviews.actions.removal import forget
from reviews.actions.submitting import Outcome
from reviews.actions.working_copies import WorkingCopy, save_copy, start_skill, take_copy


def _answer(actor: Actor, outcome: Outcome, warnings: list[str]) -> Data:
    """The skill as it is now, which a change that waits has left as it was."""
    skill = open_version(actor, outcome.asset, outcome.asset.version)
    answer = summary(actor, skill.manifest, skill.version)
    answer |= state_of(outcome.proposal)
    return answer | ({"warnings": warnings} if warnings else {})


def _check_total(drafts: Mapping[str, Draft], others: list[Revision]) -> None:
    kept = Revision.objects.filter(pk__in=[one.pk for one in others]).aggregate(size=Sum(BYTES))
    size = sum(len(one.data or b"") for one in drafts.values()) + (kept["size"] or 0)
    if size > uploads.LARGEST_SKILL:
        raise TooLarge(_("A skill takes up to %s bytes.") % f"{uploads.LARGEST_SKILL:,}")


def create(actor: Actor, data: Data) -> Data:
    name, warnings = data["name"], list[str]()
    manifest = uploads.manifest_draft(data["content"], name, warnings)
    uploads.check_manifest(manifest, name)
    drafts = {MANIFEST: replace(manifest, evidence=as_note(METADATA, data["metadata"]))}
    drafts |= uploads.file_drafts(data["resources"], warnings)
    _check_total(drafts, [])
    with transaction.atomic():
        lock("skill", actor.team.pk, name)
        if taken := own_namesake(actor, name):
            reason = _("You have a skill of this name already.")
            raise Refusal(DUPLICATE, reason, {"skill_id": skill_id(taken.pk)})
        return _answer(actor, start_skill(actor, drafts), warnings)


def _take(actor: Actor, data: Data, paths: list[str]) -> WorkingCopy:
    copy = take_copy(actor, skill_asset(actor, data["skill_id"]), paths)
    manifest, version = copy.live.get(MANIFEST), copy.asset.version
    if manifest is None or manifest.entry.withdrawn_at:
        raise NotFound(_("No such skill."))
    if data["expected_version"] != version:
        reason = _("The skill is at version %s. Read it again.") % version
        raise Refusal(STALE, reason, {"current_version": version})
    return copy


def _save_manifest(
    actor: Actor, copy: WorkingCopy, old: Draft, new: Draft, warnings: list[str]
) -> Data:
    uploads.check_manifest(new, old.title, old)
    return _answer(actor, save_copy(actor, copy, {MANIFEST: new}), warnings)


@transaction.atomic
def update(actor: Actor, data: Data) -> Data:
    copy, warnings = _take(actor, data, [MANIFEST]), list[str]()
    new = old = Draft.of(copy.files[MANIFEST])
    if data["content"] != decode(old.data or b""):
        sent = uploads.manifest_draft(data["content"], old.title, warnings)
        new = replace(old, title=sent.title, summary=sent.summary, text=sent.text, data=sent.data)
    return _save_manifest(actor, copy, old, new, warnings)


def _patched(text: str, old: str, new: str, everywhere: bool) -> str:
    if (at := text.find(old)) < 0:
        raise Refusal(NO_MATCH, _("old_string is not in SKILL.md."))
    if not everywhere and text.find(old, at + 1) >= 0:
        reason = _("old_string occurs more than once. Give more of its context, or replace_all.")
        raise Refusal(NO_MATCH, reason)
    uploads.check_size(MANIFEST, len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _waits_already(copy: WorkingCopy, waiting: str, old: str, new: str) -> bool:
    """Whoever reads the skill gets its live text, and so may well send the same patch again."""
    if MANIFEST not in copy.steps:
        return False
    live = text_of(Draft.of(copy.live[MANIFEST])) or ""
    if old not in live:
        return False
    if new in waiting and (old in new or old not in waiting) and (not new or new not in live):
        return True
    if old not in waiting and copy.waiting:
        reason = _("Your proposal %s waits for review, and already changes this text.")
        raise Refusal(NO_MATCH, reason % copy.waiting.pk)
    return False


@transaction.atomic
def patch(actor: Actor, data: Data) -> Data:
    copy = _take(actor, data, [MANIFEST])
    before = Draft.of(copy.files[MANIFEST])
    text = text_of(before) or ""
    old, new = (data[name].replace("\r\n", "\n") for name in ("old_string", "new_string"))
    if not _waits_already(copy, text, old, new):
        text = _patched(text, old, new, data["replace_all"])
    try:
        after = with_text(before, text)
        decode(after.data or b"")  # control characters would make it unreadable
    except Invalid as error:
        raise Refusal(BAD_MANIFEST, error.message) from None
    return _save_manifest(actor, copy, before, after, [])


def write_files(actor: Actor, data: Data) -> Data:
    warnings: list[str] = []
    drafts = uploads.file_drafts(data["files"], warnings)
    with transaction.atomic():
        copy = _take(actor, data, list(drafts))
        files = copy.files
        _check_total(drafts, [one for path, one in files.items() if path not in drafts])
        scoped = {path: edit_for(one, files.get(path)).draft for path, one in drafts.items()}
        return _answer(actor, save_copy(actor, copy, scoped), warnings)


@transaction.atomic
def remove_files(actor: Actor, data: Data) -> Data:
    paths = [uploads.own_path(path) for path in data["paths"]]
    copy = _take(actor, data, paths)
    known = copy.files.keys() | {path for path in copy.steps if not copy.steps[path].revision}
    if (missing := next((path for path in paths if path not in known), None)) is not None:
        raise NotFound(_("No such file: %s") % missing)
    return _answer(actor, save_copy(actor, copy, dict.fromkeys(paths)), [])


@transaction.atomic
def delete(actor: Actor, data: Data) -> Data:
    """Withdraws it, so a person can bring it back."""
    copy = _take(actor, data, [MANIFEST])
    proposal = forget(actor, Memory(copy.live[MANIFEST]))
    answer = {"skill_id": skill_id(copy.asset.pk), "archived": proposal is None}
    return answer | (state_of(proposal) if proposal else {})
