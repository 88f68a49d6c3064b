"""Read, write, correct and share single memories."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from assets.actions.assets import personal_memory, team_memory
from assets.actions.entries import link
from assets.actions.permissions import lock_asset, require
from assets.actions.trust import store_trust
from assets.drafts import Citation, Draft, Edit
from assets.models import Asset, Entry, EntryLink, Evidence, Revision
from hub.accounts.actors import Actor, require_writer
from hub.errors import Conflict, Invalid, NotFound
from hub.text.secrets import mask
from reviews.actions.judging import editable_step, is_author, stale
from reviews.actions.proposals import back, continue_in, findings_of, steps_of
from reviews.actions.submitting import Outcome, skips_review, submit
from reviews.actions.verdicts import cancel
from reviews.gates import check_text
from reviews.likeness import say_the_same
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


def find_memory(actor: Actor, entry_id: str, field: str | None = None) -> Memory:
    published = Revision.objects.restrict(actor).for_display().filter(entry=entry_id)
    newest = published.order_by("-added_in").first()
    if newest and newest.removed_in is None:
        return Memory(newest)
    proposed = Change.objects.filter(
        entry=entry_id,
        entry__withdrawn_at=None,
        revision__isnull=False,
        revision__added_in=None,
        base=None,
        proposal__in=Proposal.objects.restrict(actor),
    )
    change = proposed.select_related("revision__entry", "proposal").order_by("-pk").first()
    if change and (newest is None or _is_candidate_again(change, newest)):
        assert change.revision is not None
        return Memory(change.revision, change.proposal)
    if newest:
        return Memory(newest)
    raise NotFound(_("No such memory."), field)


def require_live(memory: Memory, field: str | None = None) -> None:
    if memory.state != "live":
        raise Conflict(_("This memory is not live."), field)


def _require_atom(memory: Memory, field: str | None = None) -> None:
    if memory.entry.kind != Entry.Kind.ATOM:
        raise Invalid(_("This is a skill's file, not a memory."), field)


def _cited(evidence: Iterable[Citation | Evidence]) -> set[tuple[str, str, str | None]]:
    return {(cited.kind, mask(cited.ref), cited.turn_id) for cited in evidence}


def _repeat_of_live(actor: Actor, asset: Asset, draft: Draft) -> Outcome | None:
    """It adds its evidence, where that needs no review."""
    live = asset.revisions.live().for_display().filter(digest=draft.digest()).first()
    if live is None:
        return None
    known = _cited(live.evidence.all())
    fresh = [cited for cited in draft.evidence if not _cited([cited]) <= known]
    words = "\n".join(f"{cited.ref}\n{cited.quote}" for cited in fresh)
    if fresh and skips_review(actor, asset) and not check_text(words, live.entry_id, holds=True):
        store_trust(actor, live, fresh)
    return Outcome(asset, live.entry, repeat=True)


def _repeat_of_waiting(actor: Actor, asset: Asset, draft: Draft) -> Outcome | None:
    """One's own candidate is brought up to date. Another's is joined, if it is the very same."""
    # What was held while the asset was private is still for its owner alone.
    waiting = Change.objects.filter(
        revision__in=asset.revisions.filter(digest=draft.digest()),
        proposal__in=asset.proposals.pending().filter(for_team=asset.shared),
    )
    for change in waiting.select_related("entry", "proposal__asset", "revision"):
        proposal, old = change.proposal, change.revision
        assert old is not None
        if stale(proposal):
            continue
        same = _cited(old.evidence.all()) == _cited(draft.evidence)
        if is_author(actor, proposal):
            if not change.base and not (same and old.confidence == draft.confidence):
                evidence = tuple(dict.fromkeys(Draft.of(old).evidence + draft.evidence))
                changes = {"type": draft.type, "confidence": draft.confidence, "evidence": evidence}
                return replace(edit_memory(actor, Memory(old, proposal), **changes), repeat=True)
        elif not same or (actor.in_person and skips_review(actor, asset)):
            continue
        back(actor, proposal)
        return Outcome(asset, change.entry, proposal, findings_of(proposal), repeat=True)
    return None


def _rejected(actor: Actor, asset: Asset, draft: Draft) -> Outcome | None:
    """The rejection of this claim, unless the draft brings evidence that it did not have."""
    if actor.in_person and skips_review(actor, asset):
        return None
    cited = _cited(draft.evidence)
    alike = Q(pk__in=asset.revisions.filter(digest=draft.digest()))
    if cited:  # in other words too, if it rests on the same
        same = Q(turn__in=[c[2] for c in cited if c[2]]) | Q(ref__in=[c[1] for c in cited if c[1]])
        alike |= Q(pk__in=Evidence.objects.filter(same).values("revision"))
    rejections = Change.objects.filter(
        revision__in=asset.revisions.filter(alike, added_in=None),
        base=None,
        proposal__state=Proposal.State.REJECTED,
        proposal__for_team=asset.shared,
    ).select_related("entry", "proposal", "revision")
    for change in rejections.prefetch_related("revision__evidence").order_by("-pk")[:20]:
        old = change.revision
        assert old is not None
        reworded = old.scope == draft.scope and say_the_same(old.text, draft.text)
        known = _cited(old.evidence.all())
        if (old.digest == draft.digest() or reworded) and cited <= known:
            back(actor, change.proposal)
            return Outcome(asset, change.entry, change.proposal, repeat=True)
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
    repeat = _repeat_of_live(actor, asset, draft) or _repeat_of_waiting(actor, asset, draft)
    if not (repeat or removals) and (rejected := _rejected(actor, asset, draft)):
        return rejected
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
    if changes.keys() - {"scope", "valid_from", "valid_to"}:  # those suit any entry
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
    continue_in(old, outcome.proposal)
    return outcome


def share_memory(actor: Actor, memory: Memory) -> Outcome:
    """Propose a copy to Team memory. It carries the quotes, and nothing else of their session."""
    _require_atom(memory)
    require_live(memory)
    if memory.revision.asset.shared:  # or any reader could carry a restricted memory out
        require(actor, "manage", memory.revision.asset)
    return remember(actor, Draft.of(memory.revision), team_memory(actor.team))
