"""Approve, reject or cancel a proposal."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assets.actions.assets import store_visibility
from assets.actions.entries import withdraw
from assets.actions.permissions import lock_assets, may, require
from assets.actions.trust import store_trust, validate
from assets.actions.versions import Step, publish_version
from assets.drafts import Citation
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor, require_person, require_writer
from hub.errors import Conflict, Forbidden, HubError, Invalid
from reviews.actions.amending import Resolution, amend, hand_over, needs_second_look
from reviews.actions.judging import (
    is_author,
    needs_another,
    refuse_twin,
    require_judge,
    stale,
    take,
)
from reviews.actions.proposals import (
    close_proposal,
    find_proposal,
    findings_of,
    renew_share,
    steps_of,
    warn_waiting,
)
from reviews.actions.rechecks import rechecked_since
from reviews.actions.rewriting import hand_over_rewritten, rewrite, rewrite_shared, rewrites_of
from reviews.likeness import mark_conflicts
from reviews.models import Proposal

Kind = Proposal.Kind

STANDING = ("tier", "validated_at", "review_by", "withdrawn_at")


def _entries(proposal: Proposal) -> QuerySet[Entry]:
    if proposal.kind == Kind.SHARE:
        current = proposal.asset.revisions.current().values("entry")
        return Entry.objects.filter(pk__in=current, tier=Entry.Tier.HINT)
    return Entry.objects.filter(pk__in=proposal.changes.values("entry"))


def _note_before(proposal: Proposal) -> None:
    """What a verdict changes besides revisions, for an undo to put back."""
    entries = list(_entries(proposal).values("id", *STANDING))
    proposal.before = {"visibility": proposal.asset.visibility, "entries": entries}


def _carry_out(actor: Actor, proposal: Proposal, steps: list[Step], amended: bool) -> None:
    asset = proposal.asset
    if proposal.kind == Kind.CHANGE or amended:
        recheck = proposal.kind == Kind.RECHECK
        proposer = (actor.user, None) if recheck else (proposal.author, proposal.agent)
        cards = [s.revision for s in steps if s.revision and s.entry.kind == Entry.Kind.CARD]
        rechecked = rechecked_since(cards[0]) if cards else None
        proposal.version = publish_version(actor, asset, steps, proposal.note, proposer).number
        if rechecked:  # the card's date has been answered, so the next one stays
            rechecked.save(update_fields=["review_by"])
        renew_share(actor, asset)
        mark_conflicts(actor, steps)
    elif proposal.kind == Kind.SHARE:
        store_visibility(actor, asset, proposal.visibility)
        validate(_entries(proposal))
    elif proposal.kind == Kind.WITHDRAW:
        withdraw(actor, steps[0].entry)
        renew_share(actor, asset)
    elif proposal.kind == Kind.RECHECK:
        validate(_entries(proposal))
    else:
        assert steps[0].base is not None
        evidence = [Citation(**cited) for cited in proposal.evidence]
        store_trust(actor, steps[0].base, evidence, tier=proposal.tier)


def _require_possible(actor: Actor, proposal: Proposal) -> None:
    if stale(proposal):
        raise Conflict(_("This proposal is stale: what it was based on has since changed."))
    if proposal.kind != Kind.SHARE:
        require(actor, "publish", proposal.asset)


@contextmanager
def as_if_approved(actor: Actor, proposal: Proposal) -> Iterator[None]:
    """Inside, the proposal is carried out. All is rolled back, so it needs no second person."""
    with transaction.atomic():
        proposal = find_proposal(actor, proposal.pk)  # the caller's copy stays as it is
        require_judge(actor, proposal)
        take(proposal)
        _require_possible(actor, proposal)
        steps = steps_of(proposal)
        refuse_twin(proposal, steps)
        _carry_out(actor, proposal, steps, amended=False)
        yield
        transaction.set_rollback(True)


@transaction.atomic
def approve(
    actor: Actor,
    proposal: Proposal,
    note: str = "",
    resolution: Resolution | None = None,
    files: Mapping[str, str] | None = None,
    card: Mapping[str, Any] | None = None,
    version: int | None = None,
    **changes: Any,
) -> Proposal:
    """`changes` are fields of a Draft. On a withdrawal or a recheck, they correct the memory.

    For a skill, `files` has new texts by path, and `card` fields of its card. `version`
    is the skill's when they were read; by default, when the proposal was made.
    Returns the proposal; or, if the edit needs a second person, the one that replaces it.
    """
    require_judge(actor, proposal)
    take(proposal)
    if needs_another(actor, proposal):
        raise Forbidden(_("This team requires a second person to approve what you proposed."))
    _require_possible(actor, proposal)
    rewrites = rewrites_of(proposal, files or {}, card or {}, version)
    if proposal.asset.kind == Asset.Kind.SKILL and (changes or resolution):
        raise Invalid(_("To edit a skill as you approve it, give `files` or `card`."), "text")
    if rewrites and proposal.for_team and actor.team.require_second_person:
        return hand_over_rewritten(actor, proposal, rewrites)
    if proposal.kind == Kind.CHANGE:
        rewrite(actor, proposal, rewrites)
    if needs_second_look(actor, proposal, changes):
        return hand_over(actor, proposal, changes, resolution)
    if amended := bool(changes or resolution):
        amend(actor, proposal, changes, resolution)
    steps = steps_of(proposal)
    refuse_twin(proposal, steps)
    _note_before(proposal)
    _carry_out(actor, proposal, steps, amended)
    if rewrites and proposal.kind == Kind.SHARE:
        rewrite_shared(actor, proposal, rewrites)
    close_proposal(actor, proposal, Proposal.State.APPROVED, note)
    warn_waiting(proposal.asset, steps)
    return proposal


@transaction.atomic
def reject(actor: Actor, proposal: Proposal, note: str = "") -> Proposal:
    """To reject a withdrawal vouches for the entry; to reject a recheck withdraws it."""
    require_judge(actor, proposal)
    take(proposal)
    proposal.before = {}
    has_effect = proposal.kind in (Kind.WITHDRAW, Kind.RECHECK) and not stale(proposal)
    if has_effect and may(actor, "publish", proposal.asset):
        _note_before(proposal)
        if proposal.kind == Kind.WITHDRAW:
            validate(_entries(proposal))
        else:
            withdraw(actor, steps_of(proposal)[0].entry)
            renew_share(actor, proposal.asset)
    close_proposal(actor, proposal, Proposal.State.REJECTED, note)
    return proposal


def _approve_plain(actor: Actor, proposal: Proposal, note: str) -> Proposal:
    require_judge(actor, proposal)
    rivals = [found.other for found in findings_of(proposal) if found.cause == "conflict"]
    if proposal.state == Proposal.State.PENDING and rivals:
        live = Revision.objects.live().filter(entry__in=rivals)
        if live.exists():
            raise Conflict(_("It conflicts with a live memory, so it is decided on its own."))
    return approve(actor, proposal, note)


def decide_all(
    actor: Actor, verdict: str, ids: Sequence[str], note: str = ""
) -> dict[str, HubError | None]:
    """Each succeeds or fails alone. Returns what refused each, if anything."""
    require_person(actor)
    decide = {"approve": _approve_plain, "reject": reject}[verdict]
    if transaction.get_connection().in_atomic_block:  # then no lock is let go before the end
        concerned = Proposal.objects.restrict(actor).filter(pk__in=ids).values("asset")
        lock_assets(Asset.objects.filter(pk__in=concerned))
    refusals: dict[str, HubError | None] = dict.fromkeys(ids)
    for proposal_id in refusals:
        try:
            decide(actor, find_proposal(actor, proposal_id), note)
        except HubError as error:
            refusals[proposal_id] = error
    return refusals


@transaction.atomic
def cancel(actor: Actor, proposal: Proposal, state: str = Proposal.State.CANCELLED) -> Proposal:
    require_writer(actor)
    if not is_author(actor, proposal):
        raise Forbidden(_("Only its author may change or cancel a proposal."))
    take(proposal)
    close_proposal(actor, proposal, state)
    return proposal
