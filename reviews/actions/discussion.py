"""Comments, requests for changes, and who is to decide."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from hub.accounts.actions.members import find_member
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.errors import Invalid
from reviews.actions.judging import may_judge, require_judge, take
from reviews.models import Comment, Proposal


def comments(proposal: Proposal) -> QuerySet[Comment]:
    return proposal.comments.select_related("author", "agent").order_by("created_at", "pk")


def _add(actor: Actor, proposal: Proposal, text: str, requests_changes: bool) -> Comment:
    action = "proposal.request_changes" if requests_changes else "proposal.comment"
    record(actor, action, proposal.pk, proposal.asset.name, asset=proposal.asset_id)
    return proposal.comments.create(
        author=actor.user, agent=actor.agent, text=text, requests_changes=requests_changes
    )


@transaction.atomic
def comment(actor: Actor, proposal: Proposal, text: str) -> Comment:
    """Anyone who sees the proposal may. Its author's answer hands it back to the reviewers."""
    require_writer(actor)
    Proposal.objects.made_by(actor).filter(pk=proposal.pk).update(changes_requested=False)
    return _add(actor, proposal, text, requests_changes=False)


@transaction.atomic
def request_changes(actor: Actor, proposal: Proposal, text: str) -> Comment:
    """It stays pending, but waits for its author to edit it or to answer."""
    require_judge(actor, proposal)
    take(proposal)
    if proposal.kind == Proposal.Kind.RECHECK:
        raise Invalid(_("Nobody proposed this, so there is nobody to ask."))
    Proposal.objects.filter(pk=proposal.pk).update(changes_requested=True)
    return _add(actor, proposal, text, requests_changes=True)


@transaction.atomic
def assign(actor: Actor, proposal: Proposal, username: str | None) -> Proposal:
    """It then waits for that person alone, though any reviewer can still decide it."""
    require_judge(actor, proposal)
    take(proposal)
    member = find_member(actor.team, username, "assignee") if username else None
    if member and not may_judge(Actor(member), proposal):
        raise Invalid(_("This person may not give a verdict on it."), "assignee")
    proposal.assignee = member.user if member else None
    proposal.save(update_fields=["assignee"])
    name, asset = member and member.user.username, proposal.asset
    record(actor, "proposal.assign", proposal.pk, asset.name, asset=asset.pk, assignee=name)
    return proposal
