"""Write and remove single files of a skill. A wiki's pages take the same steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset, lock_asset
from assets.actions.versions import check_version
from assets.contents import text_of, with_text
from assets.drafts import Draft, Edit
from assets.kinds.skill.cards import CARD_PATH
from assets.kinds.skill.files import MANIFEST
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid, NotFound
from hub.text.secrets import mask
from reviews.actions.judging import clashes_with_folder
from reviews.actions.proposals import continue_in, findings_of
from reviews.actions.submitting import Outcome, submit
from reviews.actions.verdicts import cancel
from reviews.models import Change, Proposal

MAX_PATH = 1000
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f-\x9f]|^[A-Za-z]:|(^|/)(\.{0,2}|\.git)(/|$)", re.IGNORECASE)


@dataclass(frozen=True)
class OpenFile:
    asset: Asset
    path: str
    live: Revision | None
    waiting: Change | None  # the actor's own earlier edit, which the next one builds on

    @property
    def revision(self) -> Revision | None:
        return (self.waiting and self.waiting.revision) or self.live

    @property
    def draft(self) -> Draft:
        if self.revision:
            return Draft.of(self.revision)
        if self.asset.kind == Asset.Kind.WIKI:
            return Draft("", Entry.Kind.WIKI, path=self.path, data=b"")
        if self.path == MANIFEST:
            return Draft("", Entry.Kind.SKILL, title=self.asset.name, path=MANIFEST, data=b"")
        return Draft("", Entry.Kind.FILE, path=self.path, data=b"")


def require_skill(asset: Asset) -> None:
    if asset.kind != Asset.Kind.SKILL:
        raise Invalid(_("Only a skill has files to edit."))


def open_file(actor: Actor, asset: Asset, path: str) -> OpenFile:
    require_skill(asset)
    return open_path(actor, asset, path)


def _files(asset: Asset) -> QuerySet[Revision]:
    return asset.revisions.current().exclude(entry__kind=Entry.Kind.CARD)


def open_path(actor: Actor, asset: Asset, path: str) -> OpenFile:
    """Of an asset that the actor may read. The file need not exist."""
    live = _files(asset).select_related("entry").filter(entry__path=path).first()
    if live and live.entry.withdrawn_at:
        raise Conflict(_("This file is withdrawn. Restore it first."))
    own = asset.proposals.pending().filter(
        kind=Proposal.Kind.CHANGE,
        origin=Proposal.Origin.WRITE,
        author=actor.user,
        agent=actor.agent,
    )
    earlier = Change.objects.filter(proposal__in=own, entry__path=path, base=live)
    # Replacing a proposal that changes other files too, such as a move, would lose those changes.
    others = Change.objects.filter(proposal=OuterRef("proposal")).exclude(pk=OuterRef("pk"))
    earlier = earlier.exclude(Exists(others)).exclude(entry__kind=Entry.Kind.CARD)
    return OpenFile(asset, path, live, earlier.select_related("proposal", "entry").first())


def is_safe_path(path: str) -> bool:
    return not _UNSAFE.search(path) and len(path) <= MAX_PATH and mask(path) == path


def _check_new_path(asset: Asset, path: str) -> None:
    if not is_safe_path(path) or path == CARD_PATH:
        raise Invalid(_("Give a path inside the skill, such as references/api.md."), "path")
    if path != MANIFEST and path.rpartition("/")[2].lower() == MANIFEST.lower():
        raise Invalid(_("A skill has one SKILL.md, at its top and spelt so."), "path")
    check_folders(asset, path)


def check_folders(asset: Asset, path: str) -> None:
    if clashes_with_folder(asset, path):
        raise Invalid(_("A file and a folder cannot have the same name."), "path")


def take_file(
    actor: Actor, asset: Asset, path: str, version: int | None, proposal: str | None
) -> OpenFile:
    require_writer(actor)
    lock_asset(asset)
    find_asset(actor, asset.pk)
    file = open_path(actor, asset, path)
    changed = False
    if version is not None:
        check_version(actor, asset, version)
        since = Q(added_in__gt=version) | Q(removed_in__gt=version)
        changed = asset.revisions.filter(since, entry__path=path).exists()
    if changed or (file.waiting and proposal not in (None, file.waiting.proposal_id)):
        raise Conflict(_("This file changed after you opened it. Reload to see how."), "version")
    return file


def save_file(actor: Actor, file: OpenFile, draft: Draft | None, note: str) -> Outcome:
    asset, first = file.asset, file.waiting
    entry = first.entry if first else file.live.entry if file.live else None
    if draft == (file.live and Draft.of(file.live)):
        if first:
            cancel(actor, first.proposal)
        return Outcome(asset, entry, repeat=True)
    if first is None:
        return submit(actor, asset, [Edit(draft, file.live)], note)
    if draft == (first.revision and Draft.of(first.revision)) and note in ("", first.proposal.note):
        return Outcome(asset, entry, first.proposal, findings_of(first.proposal), repeat=True)
    return submit_over(actor, file, [Edit(draft, file.live, entry)], note)


def submit_over(actor: Actor, file: OpenFile, edits: Sequence[Edit], note: str) -> Outcome:
    """In place of the actor's waiting edit of the file, if there is one."""
    if (first := file.waiting) is None:
        return submit(actor, file.asset, edits, note)
    cancel(actor, first.proposal, Proposal.State.REPLACED)
    outcome = submit(actor, file.asset, edits, note or first.proposal.note)
    continue_in(first.proposal, outcome.proposal)
    return outcome


def edited(file: OpenFile, text: str) -> Draft:
    draft = file.draft
    if text_of(draft) is None:
        raise Invalid(_("This file is not text. Import the skill again to replace it."), "text")
    try:
        return with_text(draft, text)
    except Invalid as error:
        raise Invalid(error.message, "text") from None


@transaction.atomic
def write_file(
    actor: Actor,
    asset: Asset,
    path: str,
    text: str,
    note: str = "",
    version: int | None = None,
    proposal: str | None = None,
    only_new: bool = False,
) -> Outcome:
    """`version` and `proposal` are the asset's and the actor's own, when the file was opened."""
    require_skill(asset)
    file = take_file(actor, asset, path, version, proposal)
    if file.revision is None:
        _check_new_path(asset, path)
    elif only_new:
        raise Conflict(_("The skill already has a file at this path."), "path")
    return save_file(actor, file, edited(file, text), note)


@transaction.atomic
def remove_file(
    actor: Actor,
    asset: Asset,
    path: str,
    note: str = "",
    version: int | None = None,
    proposal: str | None = None,
) -> Outcome:
    require_skill(asset)
    file = take_file(actor, asset, path, version, proposal)
    if file.revision is None:
        raise NotFound(_("No such file."))
    if path == MANIFEST and file.live:
        raise Invalid(
            _("A skill needs its SKILL.md. Withdraw it to stop serving the skill."), "path"
        )
    return save_file(actor, file, None, note)
