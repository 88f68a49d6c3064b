"""Open and close proposals. The callers hold the asset's lock."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import QuerySet
from django.utils import timezone

from assets.actions.versions import Step
from assets.models import Asset, Passage, Revision
from assets.search.passages import drop_passages
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.db.queries import find
from reviews.gates import Finding, check_wording
from reviews.models import Backer, Change, Proposal

_KEPT_ON_RENEWAL = ("kind", "origin", "for_team", "author", "agent", "visibility", "created_at")


def find_proposal(actor: Actor, proposal_id: str) -> Proposal:
    return find(Proposal.objects.restrict(actor).for_display(), pk=proposal_id)


def steps_of(proposal: Proposal) -> list[Step]:
    changes = proposal.changes.select_related("entry__asset", "base__entry", "revision__entry")
    return [Step(row.entry, row.base, row.revision) for row in changes.order_by("pk")]


def findings_of(proposal: Proposal) -> list[Finding]:
    return [Finding(**finding) for finding in proposal.findings]


def back(actor: Actor, proposal: Proposal) -> None:
    Backer.objects.get_or_create(proposal=proposal, user=actor.user, agent=actor.agent)


def open_proposal(
    actor: Actor,
    asset: Asset,
    kind: str,
    steps: Sequence[Step] = (),
    findings: Sequence[Finding] = (),
    **values: object,
) -> Proposal:
    proposal = Proposal.objects.create(
        team=actor.team,
        asset=asset,
        kind=kind,
        for_team=asset.shared or kind == Proposal.Kind.SHARE,
        author=actor.user,
        agent=actor.agent,
        findings=[asdict(finding) for finding in findings],
        base_version=asset.version,
        **values,
    )
    Change.objects.bulk_create(Change(proposal=proposal, **vars(step)) for step in steps)
    back(actor, proposal)
    record(actor, "proposal.open", proposal.pk, asset.name, asset=asset.pk, kind=kind)
    return proposal


def close_proposal(actor: Actor, proposal: Proposal, state: str, note: str = "") -> None:
    proposal.state, proposal.verdict_note = state, note
    proposal.decider, proposal.decided_at = actor.user, timezone.now()
    proposal.save()
    if state != Proposal.State.APPROVED:
        drop_passages(
            proposal.team_id, Passage.objects.filter(revision__changes__proposal=proposal)
        )
    asset = proposal.asset
    record(actor, f"proposal.{state}", proposal.pk, asset.name, asset=asset.pk)


def pending_share(asset: Asset) -> Proposal | None:
    return asset.proposals.pending().filter(kind=Proposal.Kind.SHARE).first()


def offered_revisions(proposal: Proposal) -> QuerySet[Revision]:
    """What a share would show the team. Its reviewers read it only while it waits."""
    waiting = proposal.kind == Proposal.Kind.SHARE and proposal.state == Proposal.State.PENDING
    revisions = proposal.asset.revisions.current().for_display().prefetch_related("evidence")
    return (revisions if waiting else revisions.none()).order_by("pk")


def share_findings(asset: Asset) -> list[Finding]:
    revisions = asset.revisions.current().for_display().iterator()
    return [finding for revision in revisions for finding in check_wording(revision)]


def renew_share(actor: Actor, asset: Asset) -> None:
    """An asset that changes while it waits to be shared is proposed afresh, as it now is."""
    if (old := pending_share(asset)) is None:
        return
    close_proposal(actor, old, Proposal.State.REPLACED)
    new = Proposal.objects.create(
        team=actor.team,
        asset=asset,
        findings=[asdict(finding) for finding in share_findings(asset)],
        base_version=asset.version,
        **{name: getattr(old, name) for name in _KEPT_ON_RENEWAL},
    )
    old.backers.update(proposal=new)
    Backer.objects.create(proposal=old, user=old.author, agent=old.agent)
    Proposal.objects.filter(pk=old.pk).update(replaced_by=new)
