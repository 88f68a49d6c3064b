"""The review queue, and all that a verdict on one proposal needs."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from assets.actions.audience import Receiver, receivers
from assets.actions.versions import Step
from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.db.queries import named
from reviews.absences import Gone, gone_code
from reviews.actions.judging import editable_step, shared_namesakes
from reviews.actions.proposals import findings_of
from reviews.likeness import contradict, find_similar, judged_rivals, linked_rivals
from reviews.models import Change, Proposal, ProposalQuerySet

# Near-duplicates share `group_at`, which keeps them together.
ORDERS = {
    "oldest": ("group_at", "group", "created_at", "pk"),
    "newest": ("-group_at", "group", "created_at", "pk"),
    "risk": ("-risk", "group_at", "group", "created_at", "pk"),
}
SHOWN_DUPLICATES = 20


def _condition(actor: Actor, name: str, value: Any, pending: bool) -> Q:
    if name == "q":
        new = Change.objects.filter(revision__text__icontains=value)
        if pending:  # then it is a candidate, and an index leads to those
            open_ones = Proposal.objects.pending().filter(team=actor.team)
            assets = list(open_ones.values_list("asset", flat=True).distinct())
            new = new.filter(revision__added_in__isnull=True, revision__asset__in=assets)
        old = Change.objects.filter(base__text__icontains=value, base__isnull=False).values(
            "proposal"
        )
        named_so = Asset.objects.filter(team=actor.team, name__icontains=value)
        in_named = Proposal.objects.filter(asset__in=named_so).values("pk")
        return Q(pk__in=new.values("proposal").union(old, in_named, all=True))
    if name in ("author", "assignee"):
        return named(value, f"{name}__username")
    if name == "agent":
        return named(value, "agent__name")
    if name == "finding":
        return Q(findings__contains=[{} if value == "any" else {"cause": value}])
    if name == "older_than":
        return Q(created_at__lte=timezone.now() - timedelta(days=value))
    return Q(**{name: value})


def queue(
    actor: Actor, waiting: bool = False, sort: str = "oldest", **filters: Any
) -> ProposalQuerySet:
    """A filter is a column, someone's name, `finding`, `older_than` or `q`."""
    found = Proposal.objects.waiting_for(actor) if waiting else Proposal.objects.restrict(actor)
    pending = waiting or filters.get("state") == Proposal.State.PENDING
    conditions = [
        _condition(actor, name, value, pending) for name, value in filters.items() if value
    ]
    return found.filter(*conditions).order_by(*ORDERS[sort])


@dataclass(frozen=True)
class Surroundings:
    conflicts: list[Revision]
    similar: list[Revision]
    duplicates: list[Proposal]
    waiting_rivals: list[Proposal]
    receivers: list[Receiver]
    gone: list[Gone]


def surroundings(actor: Actor, proposal: Proposal, steps: list[Step]) -> Surroundings:
    """As things stand now, which may not be as they stood when it was proposed."""
    if proposal.state != Proposal.State.PENDING:
        return Surroundings([], [], [], [], [], gone_code(actor, proposal))
    own = [step.entry.pk for step in steps]
    flagged = [finding.other for finding in findings_of(proposal) if finding.other]
    others: list[Revision] = []
    if flagged:
        others += Revision.objects.restrict(actor).live().for_display().filter(entry__in=flagged)
    step = editable_step(steps)
    if step and (subject := step.revision or step.base):
        others += find_similar(actor, subject, own + flagged)
    written = [step.revision for step in steps if step.revision]
    judged = set(judged_rivals(step.revision)) if flagged and step and step.revision else set()
    conflicts = [
        other
        for other in others
        if other in judged or any(contradict(one, other) for one in written)
    ]
    twins = Proposal.objects.filter(group=proposal.group).exclude(pk=proposal.pk)
    rivals = linked_rivals(step.revision) if step and step.revision else []
    return Surroundings(
        conflicts,
        [other for other in others if other not in conflicts] + list(shared_namesakes(proposal)),
        _pending_of(actor, twins),
        _pending_of(actor, Proposal.objects.filter(changes__revision__in=rivals)) if rivals else [],
        receivers(proposal.asset, proposal.visibility or proposal.asset.visibility),
        gone_code(actor, proposal),
    )


def _pending_of(actor: Actor, proposals: ProposalQuerySet) -> list[Proposal]:
    # There are seldom any, and that is much quicker to learn than who may see them.
    ids = list(proposals.pending().values_list("pk", flat=True)[:SHOWN_DUPLICATES])
    return list(queue(actor).filter(pk__in=ids).for_display()) if ids else []
