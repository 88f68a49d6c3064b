from django.db.models import QuerySet
from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.routes.proposals import ProposalOut
from hub.api.shapes.fields import Input, Output, PageIn, Text, agent_name, username
from reviews.actions.discussion import assign, comment, comments, request_changes
from reviews.actions.proposals import find_proposal
from reviews.models import Comment, Proposal


class CommentIn(Input):
    text = Text(max_length=4000)


class CommentOut(Output):
    id = serializers.CharField()
    text = serializers.CharField()
    author = username("author")
    agent = agent_name()
    requests_changes = serializers.BooleanField()
    created_at = serializers.DateTimeField()


@operation(query=PageIn, returns=CommentOut)
def list_comments(actor: Actor, data: Data, id: str) -> QuerySet[Comment]:
    """Read the discussion of a proposal."""
    return comments(find_proposal(actor, id))


@operation(body=CommentIn, returns=CommentOut, statuses=(201,))
def add_comment(actor: Actor, data: Data, id: str) -> Comment:
    """Comment on a proposal."""
    return comment(actor, find_proposal(actor, id), data["text"])


@operation(body=CommentIn, returns=CommentOut, statuses=(201,))
def ask_for_changes(actor: Actor, data: Data, id: str) -> Comment:
    """Hand a proposal back to its author.

    It returns to the reviewers when the author edits the memory, or answers.
    """
    return request_changes(actor, find_proposal(actor, id), data["text"])


class AssignmentIn(Input):
    assignee = Text(max_length=64, allow_null=True, allow_blank=True)


@operation(body=AssignmentIn, returns=ProposalOut)
def assign_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Assign a proposal to a reviewer, or with null to nobody."""
    return assign(actor, find_proposal(actor, id), data["assignee"])
