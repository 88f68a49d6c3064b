"""Read, write, correct and share single memories."""

from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.assets import personal_memory, team_memory
from assets.actions.entries import link
from assets.actions.permissions import lock_asset, require
from assets.drafts import Draft, Edit
from assets.models import Asset, Entry, EntryLink, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid, NotFound
from reviews.actions.proposals import back, findings_of, steps_of
from reviews.actions.submitting import Outcome, submit
from reviews.actions.verdicts import cancel, editable_step
from reviews.models import Change, Proposal


@dataclass(frozen=True)
class Memory:
    """An entry as one reader may see it: its newest revision, or else its candidate."""

    revision: Revision
    proposal: Proposal | None = None

    @property
    def entry(self) -> Entry:
        return self.revision.entry

    @property
    def state(self) -> str:
        return self.proposal.state if self.proposal else self.revision.state


def find_memory(actor: Actor, entry_id: str, field: str | None = None) -> Memory:
    published = Revision.objects.restrict(actor).for_display().filter(entry=entry_id)
    if revision := published.order_by("-added_in").first():
        return Memory(revision)
    proposed = Change.objects.filter(
        entry=entry_id,
        entry__purged_at=None,
        revision__isnull=False,
        revision__added_in=None,
        base=None,
        proposal__in=Proposal.objects.restrict(actor),
    )
    if change := proposed.select_related("revision__entry", "proposal").order_by("-pk").first():
        assert change.revision is not None
        return Memory(change.revision, change.proposal)
    raise NotFound(_("No such memory."), field)


def require_live(memory: Memory, field: str | None = None) -> None:
    if memory.state != "live":
        raise Conflict(_("This memory is not live."), field)


def _require_atom(memory: Memory, field: str | None = None) -> None:
    if memory.entry.kind != Entry.Kind.ATOM:
        raise Invalid(_("This is a skill's file, not a memory. Import the skill again."), field)


def _repeat(actor: Actor, asset: Asset, draft: Draft) -> Outcome | None:
    same = asset.revisions.filter(digest=draft.digest()).select_related("entry")
    if live := same.live().first():
        return Outcome(asset, live.entry, repeat=True)
    # What was held while the asset was private is still for its owner alone.
    proposals = asset.proposals.pending().filter(for_team=asset.shared)
    waiting = Change.objects.filter(revision__in=same, proposal__in=proposals)
    if change := waiting.select_related("entry", "proposal").first():
        back(actor, change.proposal)
        return Outcome(asset, change.entry, change.proposal, findings_of(change.proposal), True)
    return None


def _superseded(actor: Actor, entry_id: str) -> Revision:
    memory = find_memory(actor, entry_id, "supersedes")
    _require_atom(memory, "supersedes")
    require_live(memory, "supersedes")
    return memory.revision


@transaction.atomic
def remember(
    actor: Actor,
    draft: Draft,
    asset: Asset | None = None,
    supersedes: list[str] | None = None,
    origin: str = Proposal.Origin.WRITE,
) -> Outcome:
    """Goes to `asset`, else beside what it supersedes, else to the actor's private memory."""
    require_writer(actor)
    old = [_superseded(actor, entry_id) for entry_id in dict.fromkeys(supersedes or [])]
    asset = asset or (old[0].asset if old else personal_memory(actor))
    if asset.kind != Asset.Kind.CHAT:
        raise Invalid(_("Memories go in an asset of kind chat."), "asset")
    if any(revision.asset_id != asset.pk for revision in old):
        raise Invalid(_("A memory can only supersede others in its own asset."), "supersedes")
    lock_asset(asset)
    removals = [Edit(None, revision) for revision in old if revision.digest != draft.digest()]
    repeat = _repeat(actor, asset, draft)
    if repeat and (not removals or _removes(repeat.proposal, removals)):
        return repeat
    if repeat and not repeat.proposal:  # the new text is live already; only the old is to go
        outcome = replace(submit(actor, asset, removals, origin=origin), entry=repeat.entry)
    else:
        outcome = submit(actor, asset, [Edit(draft), *removals], origin=origin)
    assert outcome.entry is not None
    link(outcome.entry, EntryLink.Kind.SUPERSEDES, _entry_ids(removals))
    return outcome


def _entry_ids(removals: list[Edit]) -> set[str]:
    return {edit.base.entry_id for edit in removals if edit.base}


def _removes(proposal: Proposal | None, removals: list[Edit]) -> bool:
    touched = proposal.changes.values_list("entry", flat=True) if proposal else []
    return _entry_ids(removals) <= set(touched)


def _correct(actor: Actor, memory: Memory, changes: dict[str, Any]) -> Outcome:
    """A second correction builds on the actor's first, if that still waits, and replaces it."""
    require_live(memory)
    asset, live = memory.revision.asset, Draft.of(memory.revision)
    lock_asset(asset)
    own = asset.proposals.pending().filter(
        origin=Proposal.Origin.WRITE, author=actor.user, agent=actor.agent
    )
    earlier = Change.objects.filter(proposal__in=own, base=memory.revision)
    first = earlier.exclude(revision=None).first()
    draft = replace(Draft.of(first.revision) if first and first.revision else live, **changes)
    if first:
        cancel(actor, first.proposal, Proposal.State.REPLACED)
    if draft == live:
        return Outcome(asset, memory.entry, repeat=True)
    outcome = submit(actor, asset, [Edit(draft, memory.revision)])
    if first:
        Proposal.objects.filter(pk=first.proposal_id).update(replaced_by=outcome.proposal)
    return outcome


@transaction.atomic
def edit_memory(actor: Actor, memory: Memory, **changes: Any) -> Outcome:
    """`changes` are fields of a Draft. Editing one's own candidate replaces its proposal."""
    require_writer(actor)
    _require_atom(memory)
    asset, old = memory.revision.asset, memory.proposal
    if old is None:
        return _correct(actor, memory, changes)
    draft = replace(Draft.of(memory.revision), **changes)
    steps = steps_of(old)
    if editable_step(steps) is None:
        raise Invalid(_("Only a proposal about a single memory can be edited."))
    cancel(actor, old, Proposal.State.REPLACED)
    removals = [Edit(None, step.base) for step in steps if step.revision is None]
    edits = [Edit(draft, entry=memory.entry), *removals]
    outcome = submit(actor, asset, edits, old.note, old.origin)
    Proposal.objects.filter(pk=old.pk).update(replaced_by=outcome.proposal)
    return outcome


def share_memory(actor: Actor, memory: Memory) -> Outcome:
    """Propose a copy to Team memory. It carries the quotes, and nothing else of their session."""
    _require_atom(memory)
    require_live(memory)
    if memory.revision.asset.shared:  # or any reader could carry a restricted memory out
        require(actor, "manage", memory.revision.asset)
    return remember(actor, Draft.of(memory.revision), team_memory(actor.team))
