from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.routes.memories import draft_fields
from hub.api.shapes.fields import NoteIn, Output, PageIn, agent_name, optional, username
from hub.api.shapes.memories import FindingOut, MemoryChangeIn, RevisionOut
from reviews.actions.proposals import find_proposal, findings_of, offered_revisions
from reviews.actions.verdicts import approve, cancel, reject
from reviews.models import Proposal


class ProposalsIn(PageIn):
    state = serializers.ChoiceField(Proposal.State.choices, required=False)
    asset = optional(100)


class ApprovalIn(NoteIn, MemoryChangeIn):
    pass


class ChangeOut(Output):
    id = serializers.CharField(source="entry_id")
    before = RevisionOut(source="base", allow_null=True)
    after = RevisionOut(source="revision", allow_null=True, help_text="Null if it is to go")


class ProposalOut(Output):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Proposal.Kind.choices)
    state = serializers.ChoiceField(Proposal.State.choices)
    origin = serializers.ChoiceField(Proposal.Origin.choices)
    asset = serializers.CharField(source="asset_id")
    asset_name = serializers.CharField(source="asset.name")
    visibility = serializers.CharField(help_text="What a share asks for")
    author = username("author")
    agent = agent_name()
    note = serializers.CharField()
    changes = ChangeOut(many=True)
    findings = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()
    decided_by = username("decider")
    decided_at = serializers.DateTimeField(allow_null=True)
    verdict_note = serializers.CharField()
    version = serializers.IntegerField(allow_null=True, help_text="That its approval published")
    replaced_by = serializers.CharField(source="replaced_by_id", allow_null=True)

    @extend_schema_field(FindingOut(many=True))
    def get_findings(self, proposal: Proposal) -> Any:
        return FindingOut(findings_of(proposal), many=True).data


@operation(query=ProposalsIn, returns=ProposalOut)
def list_proposals(actor: Actor, data: Data) -> QuerySet[Proposal]:
    """List the proposals that you made or may judge, oldest first."""
    filters = {name: data[name] for name in ("state", "asset") if data.get(name)}
    found = Proposal.objects.restrict(actor).filter(**filters).for_display()
    return found.order_by("created_at", "pk")


@operation(returns=ProposalOut)
def read_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Read a proposal, with its verdict and the reason."""
    return find_proposal(actor, id)


@operation(query=PageIn, returns=RevisionOut)
def list_offered_entries(actor: Actor, data: Data, id: str) -> QuerySet[Any]:
    """Read the asset that a pending proposal of kind `share` offers."""
    return offered_revisions(find_proposal(actor, id))


@operation(body=ApprovalIn, returns=ProposalOut)
def approve_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Approve a proposal.

    With a memory's fields, edit and approve. 409 if it is already decided, or stale.
    """
    approve(actor, find_proposal(actor, id), **draft_fields(actor, data))
    return Proposal.objects.for_display().get(pk=id)


@operation(body=NoteIn, returns=ProposalOut)
def reject_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Reject a proposal. Its author can read the note."""
    return reject(actor, find_proposal(actor, id), **data)


@operation(returns=ProposalOut)
def cancel_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Take back a proposal of your own."""
    return cancel(actor, find_proposal(actor, id))
