"""Read and correct single memories."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset
from assets.drafts import Draft, Edit
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid, NotFound
from reviews.actions.judging import editable_step
from reviews.actions.proposals import continue_in, steps_of
from reviews.actions.submitting import Outcome, submit
from reviews.actions.verdicts import cancel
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


def _is_candidate_again(change: Change, newest: Revision) -> bool:
    """After an undo, though it was published for a moment."""
    later = (change.revision_id or 0) > newest.pk
    return later and change.proposal.origin != Proposal.Origin.ROLLBACK


def find_memories(actor: Actor, entry_ids: Collection[str]) -> dict[str, Memory]:
    """Those of the entries that the actor may read, by id."""
    published = Revision.objects.restrict(actor).for_display().filter(entry__in=entry_ids)
    newest = published.order_by("entry_id", "-added_in").distinct("entry_id")
    found = {revision.entry_id: Memory(revision) for revision in newest}
    rest = [one for one in entry_ids if one not in found or found[one].revision.removed_in]
    if not rest:
        return found
    proposed = Change.objects.filter(
        entry__in=rest,
        entry__withdrawn_at=None,
        revision__isnull=False,
        revision__added_in=None,
        base=None,
        proposal__in=Proposal.objects.restrict(actor),
    )
    latest = proposed.order_by("entry_id", "-pk").distinct("entry_id")
    for change in latest.select_related("revision__entry", "proposal"):
        old = found.get(change.entry_id)
        if old is None or _is_candidate_again(change, old.revision):
            assert change.revision is not None
            found[change.entry_id] = Memory(change.revision, change.proposal)
    return found


def find_memory(actor: Actor, entry_id: str, field: str | None = None) -> Memory:
    if memory := find_memories(actor, [entry_id]).get(entry_id):
        return memory
    raise NotFound(_("No such memory."), field)


def require_live(memory: Memory, field: str | None = None) -> None:
    if memory.state != "live":
        raise Conflict(_("This memory is not live."), field)


def require_atom(memory: Memory, field: str | None = None) -> None:
    if memory.revision.is_document:
        raise Invalid(_("This is a scenario or a persona, not a memory."), field)
    if memory.revision.asset.kind == Asset.Kind.CODE:
        raise Invalid(_("A code graph mirrors its repository. Change the file there."), field)
    if memory.entry.kind != Entry.Kind.ATOM:
        raise Invalid(_("This is a skill's file, not a memory."), field)


def _correct(actor: Actor, memory: Memory, changes: dict[str, Any]) -> Outcome:
    """A second correction builds on the actor's first, if that still waits, and replaces it."""
    require_live(memory)
    asset, live = memory.revision.asset, Draft.of(memory.revision)
    lock_asset(asset)
    own = asset.proposals.pending().filter(origin=Proposal.Origin.WRITE, author=actor.user)
    own = own if actor.in_person else own.filter(agent=actor.agent)
    earlier = Change.objects.filter(proposal__in=own, base=memory.revision)
    first = earlier.exclude(revision=None).first()
    draft = replace(Draft.of(first.revision) if first and first.revision else live, **changes)
    if first:
        cancel(actor, first.proposal, Proposal.State.REPLACED)
    if draft == live:
        return Outcome(asset, memory.entry, repeat=True)
    outcome = submit(actor, asset, [Edit(draft, memory.revision)])
    if first:
        continue_in(first.proposal, outcome.proposal)
    return outcome


@transaction.atomic
def edit_memory(actor: Actor, memory: Memory, **changes: Any) -> Outcome:
    """`changes` are fields of a Draft. Editing one's own candidate replaces its proposal."""
    require_writer(actor)
    # Scope and validity suit a file too. A document has its atoms', and a card its skill's.
    unscoped = memory.revision.is_document or memory.entry.kind == Entry.Kind.CARD
    unscoped |= memory.revision.asset.kind == Asset.Kind.CODE
    if unscoped or changes.keys() - {"scope", "valid_from", "valid_to"}:
        require_atom(memory)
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
    continue_in(old, outcome.proposal)
    return outcome
