"""Write a memory down, unless it repeats one that is live, waiting or rejected."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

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
from hub.errors import Invalid
from hub.text.secrets import mask
from reviews.actions.judging import is_author, stale
from reviews.actions.memories import Memory, edit_memory, find_memory, require_atom, require_live
from reviews.actions.proposals import back, findings_of, renew_share
from reviews.actions.reasons import (
    find_reasons,
    missing_reasons,
    never_published,
    shared_reasons,
    store_reasons,
)
from reviews.actions.submitting import Outcome, skips_review, submit
from reviews.gates import check_evidence
from reviews.likeness import say_the_same
from reviews.models import Change, Proposal, ProposalQuerySet

LATELY = 100  # rejections


def _cited(evidence: Iterable[Citation | Evidence]) -> set[tuple[str, str, str | None]]:
    return {(cited.kind, mask(cited.ref), cited.turn_id) for cited in evidence}


def _single_claims(asset: Asset) -> ProposalQuerySet:
    """Whoever joins a proposal reads it: not a batch, nor what was held in private."""
    origins = [Proposal.Origin.WRITE, Proposal.Origin.EXTRACTION]
    return asset.proposals.filter(for_team=asset.shared, origin__in=origins)


def _repeat_of_live(
    actor: Actor, asset: Asset, draft: Draft, reasons: list[Memory]
) -> Outcome | None:
    """It adds its evidence and its reasons, where that needs no review."""
    live = asset.revisions.live().for_display().filter(digest=draft.digest()).first()
    if live is None:
        return None
    known = _cited(live.evidence.all())
    fresh = [cited for cited in draft.evidence if not _cited([cited]) <= known]
    if fresh and skips_review(actor, asset) and not check_evidence(fresh, live.entry_id):
        store_trust(actor, live, fresh)
        renew_share(actor, asset)
    if (added := missing_reasons(live.entry, reasons)) and skips_review(actor, asset):
        store_reasons(actor, live.entry, added)
    return Outcome(asset, live.entry, repeat=True)


def _repeat_of_waiting(
    actor: Actor, asset: Asset, draft: Draft, reasons: list[Memory]
) -> Outcome | None:
    """One's own candidate is brought up to date. Another's is joined, if it is the very same."""
    waiting = Change.objects.filter(
        revision__in=asset.revisions.filter(digest=draft.digest()),
        proposal__in=_single_claims(asset).pending(),
    )
    waiting = waiting.select_related("entry", "proposal__asset", "revision").order_by("pk")
    for change in sorted(waiting, key=lambda change: not is_author(actor, change.proposal)):
        proposal, old = change.proposal, change.revision
        assert old is not None
        if stale(proposal):
            continue
        same = _cited(old.evidence.all()) == _cited(draft.evidence)
        added = missing_reasons(change.entry, reasons)
        if is_author(actor, proposal):
            added = added if added and never_published(change.entry) else []
            if not change.base and (added or not same or old.confidence != draft.confidence):
                store_reasons(actor, change.entry, added)
                evidence = tuple(dict.fromkeys(Draft.of(old).evidence + draft.evidence))
                changes = {"type": draft.type, "confidence": draft.confidence, "evidence": evidence}
                return replace(edit_memory(actor, Memory(old, proposal), **changes), repeat=True)
        elif added or not same or (actor.in_person and skips_review(actor, asset)):
            continue
        back(actor, proposal)
        return Outcome(asset, change.entry, proposal, findings_of(proposal), repeat=True)
    return None


def _rejected(actor: Actor, asset: Asset, draft: Draft) -> Outcome | None:
    """The rejection of this claim, unless the draft brings evidence that it did not have."""
    if actor.in_person and skips_review(actor, asset):
        return None
    rejected = _single_claims(asset).filter(state=Proposal.State.REJECTED)
    if not rejected.exists():
        return None
    cited, digest = _cited(draft.evidence), draft.digest()
    refused = Change.objects.filter(proposal__in=rejected).values("revision")
    # In the same words, ever; in other words, if it was lately or rests on the same.
    alike = Q(digest=digest) | Q(pk__in=refused.order_by("-pk")[:LATELY])
    if cited:
        same = Q(turn__in=[c[2] for c in cited if c[2]]) | Q(ref__in=[c[1] for c in cited if c[1]])
        alike |= Q(pk__in=Evidence.objects.filter(same, revision__in=refused).values("revision"))
    rejections = Change.objects.filter(
        revision__in=asset.revisions.filter(alike, added_in=None),
        base=None,
        proposal__in=rejected,
    ).select_related("entry", "proposal", "revision")
    for change in rejections.order_by("-pk")[: 2 * LATELY]:
        old = change.revision
        assert old is not None
        reworded = old.scope == draft.scope and say_the_same(old.text, draft.text)
        if (old.digest == digest or reworded) and cited <= _cited(old.evidence.all()):
            return Outcome(asset, change.entry, change.proposal, repeat=True)
    return None


def _superseded(actor: Actor, entry_id: str) -> Revision:
    memory = find_memory(actor, entry_id, "supersedes")
    require_atom(memory, "supersedes")
    require_live(memory, "supersedes")
    return memory.revision


@transaction.atomic
def remember(
    actor: Actor,
    draft: Draft,
    asset: Asset | None = None,
    supersedes: list[str] | None = None,
    origin: str = Proposal.Origin.WRITE,
    because_of: Sequence[str] = (),
    conflicts_with: Sequence[str] = (),
) -> Outcome:
    """Goes to `asset`, else beside what it supersedes, else to the actor's private memory.

    `conflicts_with` are entries that it was judged to contradict. The gates then hold it.
    """
    require_writer(actor)
    old = [_superseded(actor, entry_id) for entry_id in dict.fromkeys(supersedes or [])]
    asset = asset or (old[0].asset if old else personal_memory(actor))
    if asset.kind != Asset.Kind.CHAT:
        raise Invalid(_("Memories go in an asset of kind chat."), "asset")
    if any(revision.asset_id != asset.pk for revision in old):
        raise Invalid(_("A memory can only supersede others in its own asset."), "supersedes")
    if any(revision.entry_id in because_of for revision in old):
        raise Invalid(_("What a memory supersedes cannot be its reason."), "because_of")
    lock_asset(asset)
    reasons = find_reasons(actor, asset, because_of)
    removals = [Edit(None, revision) for revision in old if revision.digest != draft.digest()]
    repeat = None
    if asset.revisions.filter(digest=draft.digest()).exists():  # most are new
        repeat = _repeat_of_live(actor, asset, draft, reasons)
        repeat = repeat or _repeat_of_waiting(actor, asset, draft, reasons)
    if not (repeat or removals) and (rejected := _rejected(actor, asset, draft)):
        return rejected
    if repeat and (not removals or _removes(repeat.proposal, removals)):
        return repeat
    if repeat and not repeat.proposal:  # the new text is live already; only the old is to go
        outcome = replace(submit(actor, asset, removals, origin=origin), entry=repeat.entry)
    else:
        entry = Entry.objects.create(asset=asset, kind=draft.kind) if conflicts_with else None
        if entry:
            link(entry, EntryLink.Kind.CONFLICTS_WITH, conflicts_with)
        outcome = submit(actor, asset, [Edit(draft, entry=entry), *removals], origin=origin)
        assert outcome.entry is not None
        link(outcome.entry, EntryLink.Kind.BECAUSE_OF, [reason.entry.pk for reason in reasons])
    assert outcome.entry is not None
    link(outcome.entry, EntryLink.Kind.SUPERSEDES, _entry_ids(removals))
    return outcome


def _entry_ids(removals: list[Edit]) -> set[str]:
    return {edit.base.entry_id for edit in removals if edit.base}


def _removes(proposal: Proposal | None, removals: list[Edit]) -> bool:
    touched = proposal.changes.values_list("entry", flat=True) if proposal else []
    return _entry_ids(removals) <= set(touched)


def share_memory(actor: Actor, memory: Memory) -> Outcome:
    """Propose a copy to Team memory. It carries the quotes, and nothing else of their session."""
    require_atom(memory)
    require_live(memory)
    if memory.revision.asset.shared:  # or any reader could carry a restricted memory out
        require(actor, "manage", memory.revision.asset)
    asset = team_memory(actor.team)
    reasons = shared_reasons(actor, memory, asset)
    return remember(actor, Draft.of(memory.revision), asset, because_of=reasons)
