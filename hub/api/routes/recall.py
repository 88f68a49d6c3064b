from django.db.models import prefetch_related_objects
from rest_framework import serializers

from assets.models import Feedback
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.routes.search import QueryIn
from hub.api.shapes.fields import NoteIn, Output, optional
from hub.api.shapes.memories import EvidenceOut
from hub.recall.feedback import give_feedback
from hub.recall.models import TaskKind
from hub.recall.packs import Recalled, recall
from hub.recall.requests import DEFAULT_BUDGET, RecallRequest


class RecallIn(QueryIn):
    session = optional(256, "What this session has received is not sent again, unless it changed")
    resend = serializers.BooleanField(
        default=False, help_text="The session has lost what it received, as after a compaction"
    )
    task_kind = serializers.ChoiceField(
        TaskKind.choices, required=False, help_text="Told from the query unless it is given"
    )
    task = optional(200, "A task's id or name; created on first use")
    budget_tokens = serializers.IntegerField(
        min_value=1, max_value=200_000, default=DEFAULT_BUDGET, help_text="A limit on `context`"
    )


class SourceOut(Output):
    asset_name = serializers.CharField(source="asset.name")
    visibility = serializers.CharField(source="asset.visibility")
    author = serializers.CharField(source="revision.author.username", allow_null=True)
    agent = serializers.CharField(source="revision.agent.name", allow_null=True)
    occurred_at = serializers.DateTimeField(source="revision.occurred_at", allow_null=True)
    evidence = EvidenceOut(source="revision.evidence", many=True, default=[])


class ItemOut(Output):
    id = serializers.CharField()
    kind = serializers.CharField()
    asset = serializers.CharField(source="asset.pk")
    title = serializers.CharField()
    text = serializers.CharField()
    score = serializers.FloatField(allow_null=True, help_text="Null unless the query brought it")
    version = serializers.IntegerField(help_text="The version of the asset that was read")
    why = serializers.CharField()
    source = SourceOut(source="*")  # type: ignore[assignment]
    scope = serializers.DictField(source="revision.scope.stated", default={})
    tier = serializers.CharField(allow_null=True, help_text="A hint is unverified")
    form = serializers.CharField(help_text="full, cut or summary")
    open = serializers.CharField(source="opened_by", help_text="The call that gives all of it")
    conflicts = serializers.ListField(child=serializers.CharField())
    because_of = serializers.ListField(child=serializers.CharField(), help_text="Its reasons")


class RecallOut(Output):
    pack = serializers.CharField(source="pack.pk")
    context = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    tokens = serializers.IntegerField(source="pack.tokens")
    items = ItemOut(many=True)
    task_kind = serializers.ChoiceField(TaskKind.choices, source="pack.plan.task_kind")
    notices = serializers.ListField(child=serializers.CharField())


@operation(body=RecallIn, returns=RecallOut, reads=True)
def recall_pack(actor: Actor, data: Data) -> Recalled:
    """Get a Memory Pack for a prompt.

    Bindings come first, then what matches the query well enough. `context` is empty if nothing
    applies.
    """
    recalled = recall(actor, RecallRequest(**data))
    prefetch_related_objects([i.revision for i in recalled.items if i.revision], "evidence")
    return recalled


class FeedbackIn(NoteIn):
    verdict = serializers.ChoiceField(Feedback.Verdict.choices)
    item = optional(100, "Required unless the verdict is `missed`")
    pack = optional(100)


class FeedbackOut(Output):
    id = serializers.CharField()
    proposal = serializers.CharField(allow_null=True)


@operation(body=FeedbackIn, returns=FeedbackOut, statuses=(201,))
def send_feedback(actor: Actor, data: Data) -> Data:
    """Say how an item served you.

    The first `wrong` or `outdated` proposes to withdraw it.
    """
    feedback, proposal = give_feedback(actor, **data)
    return {"id": feedback.pk, "proposal": proposal and proposal.pk}
