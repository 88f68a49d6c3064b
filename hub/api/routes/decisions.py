from functools import cached_property
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.insights import PeriodIn
from hub.api.shapes.fields import Input, NoteIn, Output, PageIn, agent_name, optional
from hub.db.queries import find
from hub.decisions import log
from hub.decisions.actions import mark_wrong, unmark
from hub.decisions.models import Decision
from hub.insights.periods import Period
from hub.recall.models import Pack

ONLY = {"wrong": log.WRONG, "fell_back": log.FELL_BACK}


class PurposeIn(Input):
    purpose = serializers.ChoiceField(Decision.Purpose.choices, default=Decision.Purpose.RECALL)


class TotalsIn(PeriodIn, PurposeIn):
    pass


class DecisionsIn(PageIn, PurposeIn):
    only = serializers.ChoiceField(list(ONLY), required=False)
    pack = optional(100)


class OfferedOut(Output):
    id = serializers.CharField()
    kind = serializers.CharField()
    name = serializers.CharField(help_text="Its title, or the start of its text, as it is now")
    confidence = serializers.FloatField(allow_null=True, help_text="Null unless it was picked")


class DecisionOut(Output):
    id = serializers.CharField()
    purpose = serializers.ChoiceField(Decision.Purpose.choices)
    pack = serializers.CharField()
    query = serializers.CharField(allow_null=True, help_text="The pack's")
    agent = agent_name()
    candidates = serializers.SerializerMethodField(help_text="Those that you may still read")
    verdict = serializers.ChoiceField(
        Decision.Verdict.choices, allow_blank=True, help_text="On rewriting a persona"
    )
    service = serializers.ChoiceField(Decision.Service.choices, help_text="The one that was asked")
    model = serializers.CharField()
    fallback = serializers.ChoiceField(Decision.Fallback.choices, allow_blank=True)
    cause = serializers.ChoiceField(Decision.Cause.choices, allow_blank=True)
    status = serializers.IntegerField(allow_null=True, help_text="If that was the cause")
    milliseconds = serializers.FloatField()
    input_tokens = serializers.IntegerField(allow_null=True)
    output_tokens = serializers.IntegerField(allow_null=True)
    cost = serializers.FloatField(allow_null=True, help_text="Dollars; null if not known")
    marked_wrong_at = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField()
    created_at = serializers.DateTimeField()

    @cached_property
    def _offers(self) -> dict[str, list[log.Offer]]:
        """Of the whole page, in one query."""
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return log.offers(self.context["actor"], shown)

    @extend_schema_field(OfferedOut(many=True))
    def get_candidates(self, decision: Decision) -> Any:
        return OfferedOut(self._offers[decision.pk], many=True).data


def _decisions(actor: Actor) -> QuerySet[Decision]:
    query = Pack.objects.restrict(actor).filter(pk=OuterRef("pack")).values("query")
    return Decision.objects.restrict(actor).select_related("agent").annotate(query=Subquery(query))


@operation(query=DecisionsIn, returns=DecisionOut)
def list_decisions(actor: Actor, data: Data) -> QuerySet[Decision]:
    """List the decisions made for your recalls or your personas, newest first."""
    found = _decisions(actor).filter(purpose=data["purpose"]).order_by("-created_at", "pk")
    if data.get("pack"):
        found = found.filter(pack=data["pack"])
    return found.filter(ONLY[data["only"]]) if "only" in data else found


@operation(returns=DecisionOut)
def read_decision(actor: Actor, data: Data, id: str) -> Decision:
    """See what a decision picked, and what it cost."""
    return find(_decisions(actor), pk=id)


@operation(body=NoteIn, returns=DecisionOut)
def mark_decision(actor: Actor, data: Data, id: str) -> Decision:
    """Mark a decision as wrong.

    Only a person may. It changes no pack and no ranking; `/feedback` does that.
    """
    mark_wrong(actor, id, **data)
    return find(_decisions(actor), pk=id)


@operation(statuses=(204,))
def unmark_decision(actor: Actor, data: Data, id: str) -> None:
    """Take the mark and its note off a decision."""
    unmark(actor, id)


class DecisionTotalsOut(Output):
    decisions = serializers.IntegerField()
    fallbacks = serializers.IntegerField()
    wrong = serializers.IntegerField()
    rewrites_saved = serializers.IntegerField(help_text="For the purpose `persona`")
    mean_milliseconds = serializers.FloatField(allow_null=True)
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True, help_text="Dollars; null if not known")


@operation(query=TotalsIn, returns=DecisionTotalsOut)
def read_decision_totals(actor: Actor, data: Data) -> Data:
    """Add up your decisions; as a reviewer or an admin, the team's."""
    return log.totals(actor, Period.recent(data["days"]).holds(), data["purpose"])


ROUTES = {
    "decisions": endpoint(get=list_decisions),
    "decisions/totals": endpoint(get=read_decision_totals),
    "decisions/<str:id>": endpoint(get=read_decision),
    "decisions/<str:id>/wrong": endpoint(put=mark_decision, delete=unmark_decision),
}
