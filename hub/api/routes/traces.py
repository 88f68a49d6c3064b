from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Output, scope_out
from hub.recall.barred import Cause
from hub.recall.models import Reason
from hub.recall.traces import Trace, find_pack, trace_of


class ScoredOut(Output):
    id = serializers.CharField(
        source="revision.entry_id", allow_null=True, help_text="Null for a whole asset"
    )
    asset = serializers.CharField(source="asset.pk")
    score = serializers.FloatField(allow_null=True)
    parts = serializers.DictField(
        child=serializers.FloatField(), help_text="What the score is the sum of"
    )


class TracedItemOut(ScoredOut):
    version = serializers.IntegerField()
    form = serializers.CharField()
    why = serializers.CharField()
    tokens = serializers.IntegerField()


class PassedOverOut(ScoredOut):
    reason = serializers.ChoiceField(Reason.choices)
    other = serializers.CharField(
        source="other.entry_id", allow_null=True, help_text="What it repeats or gives way to"
    )


class BarredOut(Output):
    id = serializers.CharField(source="revision.entry_id")
    asset = serializers.CharField(source="revision.asset_id")
    cause = serializers.ChoiceField(Cause.choices)


class TraceOut(Output):
    id = serializers.CharField(source="pack.pk")
    query = serializers.CharField(source="pack.query")
    agent = serializers.CharField(source="pack.agent.name", allow_null=True)
    session = serializers.CharField(source="pack.session")
    task = serializers.CharField(source="pack.task_id", allow_null=True)
    scope = scope_out("pack.scope")
    as_of = serializers.DateTimeField(source="pack.as_of", allow_null=True)
    budget_tokens = serializers.IntegerField(source="pack.budget_tokens")
    tokens = serializers.IntegerField(source="pack.tokens")
    resend = serializers.BooleanField(source="pack.resend")
    playground = serializers.BooleanField(source="pack.playground")
    milliseconds = serializers.FloatField(source="pack.milliseconds")
    created_at = serializers.DateTimeField(source="pack.created_at")
    plan = serializers.DictField(
        source="pack.plan", help_text="`task_kind`, `role`, and the budget's `shares` in tokens"
    )
    items = TracedItemOut(many=True)
    left_out = PassedOverOut(many=True, help_text="Candidates that did not get in")
    barred = BarredOut(many=True, help_text="What matches, but could not be a candidate")
    notices = serializers.ListField(child=serializers.CharField())


@operation(returns=TraceOut)
def read_trace(actor: Actor, data: Data, id: str) -> Trace:
    """See what one of your recalls returned, what it left out, and why.

    What you may no longer read is missing from it.
    """
    return trace_of(actor, find_pack(actor, id))


ROUTES = {"packs/<str:id>": endpoint(get=read_trace)}
