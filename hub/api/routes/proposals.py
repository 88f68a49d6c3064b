from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assets.kinds.skill.bodies import MOST_CHARS
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.routes.memories import draft_fields
from hub.api.shapes.fields import (
    FaultOut,
    Input,
    NoteIn,
    Output,
    PageIn,
    ScopeIn,
    Text,
    agent_name,
    optional,
    username,
)
from hub.api.shapes.memories import EvidenceOut, FindingOut, MemoryChangeIn, RevisionOut
from hub.api.shapes.skills import CardIn, ScriptOut
from hub.text.secrets import mask
from reviews.absences import gone_code
from reviews.actions.amending import RESOLUTIONS, Resolution
from reviews.actions.proposals import find_proposal, findings_of, offered_revisions, steps_of
from reviews.actions.reasons import proposed_reasons
from reviews.actions.undoing import undo
from reviews.actions.verdicts import approve, cancel, decide_all, reject
from reviews.gates import CAUSES
from reviews.models import Absence, Proposal
from reviews.queue import ORDERS, queue, surroundings
from reviews.scripts import scripts_in


class QueueIn(Input):
    q = optional(200, "Words in the memory, or in the asset's name")
    kind = serializers.ChoiceField(Proposal.Kind.choices, required=False)
    origin = serializers.ChoiceField(Proposal.Origin.choices, required=False)
    finding = serializers.ChoiceField(["any", *CAUSES], required=False)
    asset = optional(100)
    group = optional(100)
    author = optional(64)
    agent = optional(64)
    assignee = optional(64)
    older_than = serializers.IntegerField(
        min_value=0, max_value=36_500, required=False, help_text="Days"
    )
    sort = serializers.ChoiceField(list(ORDERS), default="oldest")


class ProposalsIn(PageIn, QueueIn):
    state = serializers.ChoiceField(Proposal.State.choices, required=False)
    waiting = serializers.BooleanField(default=False, help_text="Only where it is your move")


class SettlementIn(Input):
    action = serializers.ChoiceField(RESOLUTIONS)
    entry = Text(max_length=100, help_text="The live memory, in the same asset")
    version = serializers.IntegerField(required=False, help_text="Its `version` when you read it")
    scope = ScopeIn(required=False, help_text="For `narrow`: its new scope")

    def validate(self, attrs: Data) -> Resolution:
        return Resolution(**attrs)


class SkillEditsIn(Input):
    files = serializers.DictField(
        child=Text(max_length=MOST_CHARS, allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="For a skill: the whole new text of files, by path",
    )
    card = CardIn(required=False, help_text="For a skill: fields of its card")


class ApprovalIn(NoteIn, MemoryChangeIn, SkillEditsIn):
    version = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="With `files` or `card`: the skill's version when you read them",
    )
    resolution = SettlementIn(required=False)


class ChangeOut(Output):
    id = serializers.CharField(source="entry_id")
    before = RevisionOut(source="base", allow_null=True)
    after = RevisionOut(
        source="revision", allow_null=True, help_text="In a `change`, null if it goes"
    )
    original = RevisionOut(allow_null=True, help_text="As proposed, if its reviewer edited it")


class GoneOut(Output):
    kind = serializers.ChoiceField(Absence.Kind.choices, source="absence.kind")
    name = serializers.CharField(source="absence.name", help_text="As the memory writes it")
    path = serializers.CharField(source="absence.path", help_text="A file that had it")
    moved_to = serializers.CharField(help_text="A guess, or empty")
    graph = serializers.CharField(source="absence.graph_id")
    version = serializers.IntegerField(source="absence.version", help_text="The first without it")
    branch = serializers.CharField(source="checkout.branch")
    commit = serializers.CharField(source="checkout.commit")


class ProposalOut(Output):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Proposal.Kind.choices)
    state = serializers.ChoiceField(Proposal.State.choices)
    origin = serializers.ChoiceField(Proposal.Origin.choices)
    asset = serializers.CharField(source="asset_id")
    asset_name = serializers.CharField(source="asset.name")
    visibility = serializers.CharField(help_text="What a share asks for")
    tier = serializers.CharField(help_text="What a change of trust asks for")
    evidence = EvidenceOut(many=True, help_text="For that tier")
    risk = serializers.IntegerField()
    group = serializers.CharField(help_text="The same for near-duplicates")
    assignee = username("assignee")
    changes_requested = serializers.BooleanField()
    author = username("author")
    agent = agent_name()
    note = serializers.CharField()
    changes = ChangeOut(many=True)
    findings = serializers.SerializerMethodField()
    scripts = serializers.SerializerMethodField(
        help_text="The scripts, executables and binary files that it adds to a skill, or changes"
    )
    gone = serializers.SerializerMethodField(
        help_text="With origin `code`: what the memory names and a graph that you may read has lost"
    )
    created_at = serializers.DateTimeField()
    decided_by = username("decider")
    decided_at = serializers.DateTimeField(allow_null=True)
    verdict_note = serializers.CharField()
    version = serializers.IntegerField(allow_null=True, help_text="That its approval published")
    replaced_by = serializers.CharField(source="replaced_by_id", allow_null=True)

    @extend_schema_field(FindingOut(many=True))
    def get_findings(self, proposal: Proposal) -> Any:
        return FindingOut(findings_of(proposal), many=True).data

    @extend_schema_field(GoneOut(many=True))
    def get_gone(self, proposal: Proposal) -> Any:
        return GoneOut(gone_code(self.context["actor"], proposal), many=True).data

    @extend_schema_field(ScriptOut(many=True))
    def get_scripts(self, proposal: Proposal) -> Any:
        return ScriptOut(scripts_in(proposal), many=True).data


@operation(query=ProposalsIn, returns=ProposalOut)
def list_proposals(actor: Actor, data: Data) -> QuerySet[Proposal]:
    """List the proposals that you made or may judge."""
    filters = {name: value for name, value in data.items() if name not in ("cursor", "limit")}
    return queue(actor, **filters).for_display()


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

    With a memory's fields, or a skill's `files` or `card`, edit and approve. `resolution` settles
    a conflict: `supersede` the other memory, `merge` both into `text`, or `narrow` their scopes
    until they no longer overlap.
    If the team requires a second person, new text comes back as a pending proposal of yours.
    409 if it is already decided, or stale.
    """
    approved = approve(actor, find_proposal(actor, id), **draft_fields(actor, data))
    return Proposal.objects.for_display().get(pk=approved.pk)


@operation(body=NoteIn, returns=ProposalOut)
def reject_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Reject a proposal. Its author can read the note."""
    return reject(actor, find_proposal(actor, id), **data)


@operation(returns=ProposalOut)
def cancel_proposal(actor: Actor, data: Data, id: str) -> Proposal:
    """Take back a proposal of your own."""
    return cancel(actor, find_proposal(actor, id))


@operation(returns=ProposalOut)
def undo_verdict(actor: Actor, data: Data, id: str) -> Proposal:
    """Take back your verdict. What an approval published is reverted by a new version."""
    undo(actor, find_proposal(actor, id))
    return Proposal.objects.for_display().get(pk=id)


class VerdictsIn(NoteIn):
    verdict = serializers.ChoiceField(["approve", "reject"])
    proposals = serializers.ListField(child=Text(max_length=100), min_length=1, max_length=200)


class VerdictOut(Output):
    id = serializers.CharField()
    error = FaultOut(allow_null=True)


class VerdictsOut(Output):
    results = VerdictOut(many=True)


@operation(body=VerdictsIn, returns=VerdictsOut)
def decide_proposals(actor: Actor, data: Data) -> Data:
    """Give one verdict on many proposals. Each succeeds or fails alone."""
    refusals = decide_all(actor, data["verdict"], data["proposals"], data.get("note", ""))
    return {"results": [{"id": mask(id), "error": error} for id, error in refusals.items()]}


class ReceiverOut(Output):
    agent = agent_name()
    mode = serializers.CharField(source="binding.mode", allow_null=True, help_text="If bound")
    pinned = serializers.BooleanField(help_text="It stays on an earlier version")


class ReasonOut(Output):
    id = serializers.CharField(help_text="The memory that it explains")
    reason = RevisionOut(source="reason.revision")


class SurroundingsOut(Output):
    reasons = ReasonOut(many=True, help_text="Links that an approval publishes too")
    conflicts = RevisionOut(many=True)
    similar = RevisionOut(many=True)
    duplicates = ProposalOut(many=True)
    waiting_rivals = ProposalOut(many=True, help_text="Pending proposals that contradict it")
    receivers = ReceiverOut(many=True)


@operation(returns=SurroundingsOut)
def read_surroundings(actor: Actor, data: Data, id: str) -> Data:
    """See what a proposal conflicts with, resembles and repeats, and which agents it reaches."""
    proposal = find_proposal(actor, id)
    around = surroundings(actor, proposal, steps_of(proposal))
    return vars(around) | {"reasons": proposed_reasons(actor, proposal)}
