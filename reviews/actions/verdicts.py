from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.assets import store_visibility
from assets.actions.entries import link, withdraw
from assets.actions.permissions import lock_asset
from assets.actions.versions import Step, is_stale, publish_version, store_candidates
from assets.drafts import Draft, Edit
from assets.models import Entry, EntryLink
from assets.search.passages import drop_passages
from hub.accounts.actors import Actor, require_person, require_writer
from hub.errors import Conflict, Forbidden, Invalid
from reviews.actions.proposals import close_proposal, renew_share, steps_of
from reviews.conflicts import find_conflicts
from reviews.models import Change, Proposal


def _take(proposal: Proposal) -> None:
    """Of two verdicts at once, the second waits here and then learns of the first."""
    lock_asset(proposal.asset)
    proposal.refresh_from_db(fields=["state", "decider", "replaced_by"])
    if proposal.state == Proposal.State.REPLACED:
        raise Conflict(_("This proposal was edited in the meantime. Review the new one."))
    if proposal.state != Proposal.State.PENDING:
        raise Conflict(
            _("Already decided: %(state)s by %(name)s.")
            % {"state": proposal.get_state_display().lower(), "name": proposal.decider}
        )


def may_judge(actor: Actor, proposal: Proposal) -> bool:
    return Proposal.objects.reviewed_by(actor).filter(pk=proposal.pk).exists()


def needs_another(actor: Actor, proposal: Proposal) -> bool:
    for_team = proposal.for_team or proposal.asset.shared
    return for_team and actor.team.require_second_person and proposal.author_id == actor.user.pk


def _take_for_verdict(actor: Actor, proposal: Proposal) -> None:
    require_person(actor)
    if not may_judge(actor, proposal):
        raise Forbidden(_("Only a reviewer or an admin may give this verdict."))
    _take(proposal)


def stale(proposal: Proposal) -> bool:
    if proposal.kind == Proposal.Kind.SHARE:
        return proposal.base_version != proposal.asset.version
    steps = steps_of(proposal)
    # Editing a withdrawn entry would look like publishing, and serve nothing.
    gone = proposal.origin != Proposal.Origin.ROLLBACK and any(
        step.revision and step.entry.withdrawn_at for step in steps
    )
    return gone or is_stale(proposal.asset, steps)


def editable_step(steps: list[Step]) -> Step | None:
    """The one memory that a proposal is about, if it is about one."""
    written = [step for step in steps if step.revision] or steps
    return written[0] if len(written) == 1 and written[0].entry.kind == Entry.Kind.ATOM else None


def _amend(actor: Actor, proposal: Proposal, changes: dict[str, Any]) -> bool:
    """Put the reviewer's own revision in place of what was proposed. False if it is the same."""
    step = editable_step(steps_of(proposal))
    if step is None:
        raise Invalid(_("Only a proposal about a single memory can be edited."), "text")
    shown = step.revision or step.base
    assert shown is not None
    draft = replace(Draft.of(shown), **changes)
    if draft == Draft.of(shown):
        if step.revision is None:
            raise Invalid(_("Change the memory to correct it, or reject to keep it."), "text")
        return False
    [amended] = store_candidates(actor, proposal.asset, [Edit(draft, step.base, step.entry)])
    Change.objects.filter(proposal=proposal, entry=step.entry).update(revision=amended.revision)
    if step.revision:
        drop_passages(proposal.team_id, step.revision.passages.all())
    return True


def _publish(actor: Actor, proposal: Proposal) -> None:
    steps = steps_of(proposal)
    proposer = proposal.author, proposal.agent
    proposal.version = publish_version(actor, proposal.asset, steps, proposal.note, proposer).number
    renew_share(actor, proposal.asset)
    # Looked for again: what is live may have changed while the proposal waited.
    leaving = [step.entry.pk for step in steps]
    for step in steps:
        if step.revision and step.entry.kind == Entry.Kind.ATOM:
            conflicts = find_conflicts(actor, step.revision, leaving)
            link(step.entry, EntryLink.Kind.CONFLICTS_WITH, conflicts)


@transaction.atomic
def approve(actor: Actor, proposal: Proposal, note: str = "", **changes: Any) -> Proposal:
    """`changes` are fields of a Draft. On a withdrawal, they correct the memory instead."""
    _take_for_verdict(actor, proposal)
    if needs_another(actor, proposal):
        raise Forbidden(_("This team requires a second person to approve what you proposed."))
    if stale(proposal):
        raise Conflict(_("This proposal is stale: what it was based on has since changed."))
    amended = bool(changes) and _amend(actor, proposal, changes)
    if proposal.kind == Proposal.Kind.SHARE:
        store_visibility(actor, proposal.asset, proposal.visibility)
        proposal.version = proposal.asset.version
    elif proposal.kind == Proposal.Kind.WITHDRAW and not amended:
        withdraw(actor, steps_of(proposal)[0].entry)
    else:
        _publish(actor, proposal)
    close_proposal(actor, proposal, Proposal.State.APPROVED, note)
    return proposal


@transaction.atomic
def reject(actor: Actor, proposal: Proposal, note: str = "") -> Proposal:
    _take_for_verdict(actor, proposal)
    close_proposal(actor, proposal, Proposal.State.REJECTED, note)
    return proposal


def is_author(actor: Actor, proposal: Proposal) -> bool:
    same_agent = proposal.agent_id == (actor.agent and actor.agent.pk)
    return proposal.author_id == actor.user.pk and (actor.in_person or same_agent)


@transaction.atomic
def cancel(actor: Actor, proposal: Proposal, state: str = Proposal.State.CANCELLED) -> Proposal:
    require_writer(actor)
    if not is_author(actor, proposal):
        raise Forbidden(_("Only its author may change or cancel a proposal."))
    _take(proposal)
    close_proposal(actor, proposal, state)
    return proposal
