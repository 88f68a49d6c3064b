"""What a reviewer changes in a proposal as they approve it: its wording, and its rival's fate."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from assets.actions.entries import link
from assets.actions.versions import Step, store_candidates
from assets.drafts import Draft, Edit
from assets.models import EntryLink, Revision
from assets.scopes import Scope
from assets.search.passages import drop_passages
from hub.accounts.actors import Actor
from hub.errors import Conflict, Invalid
from reviews.actions.judging import editable_step, subject_of
from reviews.actions.proposals import close_proposal, continue_in, open_proposal, steps_of
from reviews.gates import risk_of, run_gates
from reviews.likeness import apply_together, contradict
from reviews.models import Change, Proposal

RESOLUTIONS = ("supersede", "merge", "narrow")


@dataclass(frozen=True)
class Resolution:
    action: str
    entry: str  # the live memory that the candidate conflicts with or repeats
    version: int | None = None  # in which the text that the reviewer saw was published
    scope: Scope | None = None  # for `narrow`: its new scope


def _rival(proposal: Proposal, resolution: Resolution, steps: list[Step]) -> Revision:
    live = proposal.asset.revisions.live().for_display().filter(entry__kind="atom")
    others = live.exclude(entry__in=[step.entry.pk for step in steps])
    rival = others.filter(entry=resolution.entry).first()
    if rival is None:
        raise Conflict(_("The other memory is not live in this asset."), "resolution.entry")
    if resolution.version not in (None, rival.added_in):
        raise Conflict(_("The other memory was edited in the meantime."), "resolution.version")
    return rival


def _settle(
    actor: Actor, proposal: Proposal, candidate: Revision, rival: Revision, resolution: Resolution
) -> None:
    narrowed = None
    if resolution.action == "narrow":
        if resolution.scope is not None and resolution.scope != rival.scope:
            edit = Edit(replace(Draft.of(rival), scope=resolution.scope), rival, writer=rival)
            narrowed = store_candidates(actor, proposal.asset, [edit])[0].revision
        if apply_together(candidate, narrowed or rival):
            raise Invalid(_("The two scopes still overlap."), "resolution.scope")
        if narrowed is None:
            return
    else:
        link(candidate.entry, EntryLink.Kind.SUPERSEDES, [rival.entry_id])
    proposal.changes.create(
        entry=rival.entry, base=rival, revision=narrowed, source=Change.Source.ADDED
    )


def _reword(
    actor: Actor, proposal: Proposal, step: Step, draft: Draft, shown: Revision
) -> Revision:
    writer = shown if draft.text == shown.text else None
    edit = Edit(draft, step.base, step.entry, writer)
    [amended] = store_candidates(actor, proposal.asset, [edit])
    proposal.changes.filter(entry=step.entry).update(
        revision=amended.revision, original=step.revision, source=Change.Source.AMENDED
    )
    if step.revision:
        drop_passages(proposal.team_id, step.revision.passages.all())
    assert amended.revision is not None
    return amended.revision


def amend(
    actor: Actor, proposal: Proposal, changes: dict[str, Any], resolution: Resolution | None
) -> None:
    """`changes` are fields of a Draft. Afterwards the proposal has a revision to publish."""
    steps = steps_of(proposal)
    step = editable_step(steps) if proposal.kind != Proposal.Kind.TRUST else None
    if step is None:
        raise Invalid(_("Only a proposal about a single memory can be edited."), "text")
    candidate = step.revision or step.base
    assert candidate is not None
    shown = Draft.of(candidate)
    draft = replace(shown, **changes)
    rival = _rival(proposal, resolution, steps) if resolution else None
    if resolution and rival and resolution.action == "merge":
        side_by_side = rival.text in draft.text and shown.text in draft.text
        if "text" not in changes or (side_by_side and contradict(candidate, rival)):
            raise Invalid(_("Write the text that replaces both."), "text")
        both = dict.fromkeys(draft.evidence + Draft.of(rival).evidence)
        draft = replace(draft, evidence=tuple(both))
    if draft != shown:
        candidate = _reword(actor, proposal, step, draft, candidate)
    elif step.revision is None:
        raise Invalid(_("Nothing was changed. Edit the memory, or give a plain verdict."), "text")
    if resolution and rival:
        _settle(actor, proposal, candidate, rival, resolution)


def needs_second_look(actor: Actor, proposal: Proposal, changes: dict[str, Any]) -> bool:
    """Where a second person is required, nobody publishes words that only they have seen."""
    shown = subject_of(steps_of(proposal)) if changes else None
    if shown is None or not (proposal.for_team and actor.team.require_second_person):
        return False
    before = Draft.of(shown)
    after = replace(before, **changes)
    reworded = (after.text, after.evidence) != (before.text, before.evidence)
    return reworded or (proposal.kind == Proposal.Kind.RECHECK and after != before)


def hand_over(
    actor: Actor, proposal: Proposal, changes: dict[str, Any], resolution: Resolution | None
) -> Proposal:
    """Replace the proposal by the reviewer's own, for someone else to approve."""
    steps = steps_of(proposal)
    close_proposal(actor, proposal, Proposal.State.REPLACED)
    if proposal.kind == Proposal.Kind.TRUST:
        raise Invalid(_("Only a proposal about a single memory can be edited."), "text")
    new = open_proposal(actor, proposal.asset, Proposal.Kind.CHANGE, steps, note=proposal.note)
    amend(actor, new, changes, resolution)
    return take_over(actor, proposal, new)


def take_over(actor: Actor, proposal: Proposal, new: Proposal) -> Proposal:
    """The reviewer's edited copy passes the gates as their own, and continues the proposal."""
    new.changes.update(source=Change.Source.PROPOSED, original=None)
    steps = steps_of(new)
    findings = run_gates(actor, steps)
    new.findings, new.risk = [asdict(found) for found in findings], risk_of(steps, findings)
    new.save(update_fields=["findings", "risk"])
    for backer in proposal.backers.all():  # its first author follows it
        new.backers.get_or_create(user=backer.user, agent=backer.agent)
    continue_in(proposal, new)
    return new
