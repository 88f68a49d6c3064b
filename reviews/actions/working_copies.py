"""Start a skill, or change several of its files in one version or one proposal."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assets.actions.assets import create_asset
from assets.actions.permissions import find_asset, lock_asset
from assets.actions.versions import Step
from assets.drafts import Draft, Edit
from assets.kinds.skill.cards import CARD_PATH
from assets.kinds.skill.files import MANIFEST
from assets.models import Asset, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid
from reviews.actions.files import is_safe_path
from reviews.actions.judging import stale
from reviews.actions.proposals import continue_in, steps_of
from reviews.actions.submitting import Outcome, skips_review, submit
from reviews.actions.verdicts import cancel
from reviews.models import Proposal


@dataclass(frozen=True)
class WorkingCopy:
    """A skill's newest version, with the actor's waiting change laid over it."""

    asset: Asset
    live: dict[str, Revision]
    waiting: Proposal | None
    steps: dict[str, Step]

    @property
    def files(self) -> dict[str, Revision]:
        files = self.live | {path: step.revision for path, step in self.steps.items()}
        return {path: one for path, one in files.items() if one and path != CARD_PATH}


def _own_changes(actor: Actor) -> QuerySet[Proposal]:
    """What the actor has written to skills, and is waiting for a verdict on."""
    waiting = Proposal.objects.restrict(actor).pending()
    return waiting.filter(
        asset__kind=Asset.Kind.SKILL,
        kind=Proposal.Kind.CHANGE,
        origin=Proposal.Origin.WRITE,
        author=actor.user,
        agent=actor.agent,
    )


def take_copy(actor: Actor, asset: Asset, paths: list[str]) -> WorkingCopy:
    """Locks the skill. Of several waiting changes, one that touches these paths is built on."""
    require_writer(actor)
    lock_asset(asset)
    find_asset(actor, asset.pk)
    current = asset.revisions.current().select_related("entry").defer("data", "text")
    live = {revision.entry.path: revision for revision in current}
    if not skips_review(actor, asset):
        own = _own_changes(actor).filter(asset=asset).order_by("-created_at")
        for proposal in (*own.filter(changes__entry__path__in=paths).distinct(), *own):
            if not stale(proposal, steps := steps_of(proposal)):
                return WorkingCopy(asset, live, proposal, {one.entry.path: one for one in steps})
    return WorkingCopy(asset, live, None, {})


def _check_paths(copy: WorkingCopy, drafts: Mapping[str, Draft | None]) -> None:
    files = copy.files
    after = {*files, *drafts} - {path for path, draft in drafts.items() if draft is None}
    for path in drafts:
        if path in copy.live and copy.live[path].entry.withdrawn_at:
            raise Conflict(_("This file is withdrawn. Restore it first."))
    if MANIFEST not in after:
        raise Invalid(_("A skill needs its SKILL.md. Withdraw it to stop serving the skill."))
    for path in after - files.keys():
        if not is_safe_path(path) or path == CARD_PATH:
            raise Invalid(_("Give a path inside the skill, such as references/api.md."))
        if path != MANIFEST and path.rpartition("/")[2].lower() == MANIFEST.lower():
            raise Invalid(_("A skill has one SKILL.md, at its top and spelt so."))
        if any(one.startswith(f"{path}/") or path.startswith(f"{one}/") for one in after):
            raise Invalid(_("A file and a folder cannot have the same name."))


def _draft(revision: Revision | None) -> Draft | None:
    return Draft.of(revision) if revision else None


@transaction.atomic
def save_copy(actor: Actor, copy: WorkingCopy, drafts: Mapping[str, Draft | None]) -> Outcome:
    """None removes a file. Call in the transaction that took the copy."""
    _check_paths(copy, drafts)
    asset, first, files = copy.asset, copy.waiting, copy.files
    if all(draft == _draft(files.get(path)) for path, draft in drafts.items()):
        waits = first if copy.steps.keys() & drafts.keys() else None
        return Outcome(asset, proposal=waits, repeat=True)
    wanted = {path: _draft(step.revision) for path, step in copy.steps.items()} | dict(drafts)
    edits = [
        Edit(draft, copy.live.get(path), copy.steps[path].entry if path in copy.steps else None)
        for path, draft in wanted.items()
        if draft != _draft(copy.live.get(path))
    ]
    if first is None:
        return submit(actor, asset, edits)
    if not edits:
        cancel(actor, first)
        return Outcome(asset, repeat=True)
    cancel(actor, first, Proposal.State.REPLACED)
    outcome = submit(actor, asset, edits, first.note)
    continue_in(first, outcome.proposal)
    return outcome


@transaction.atomic
def start_skill(actor: Actor, drafts: Mapping[str, Draft]) -> Outcome:
    """It is private, and its writer's own."""
    unattended = actor.unattended and actor.agent is None
    asset = create_asset(actor, Asset.Kind.SKILL, drafts[MANIFEST].title, unattended=unattended)
    return save_copy(actor, WorkingCopy(asset, {}, None, {}), drafts)
