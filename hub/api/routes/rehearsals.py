from typing import Any

from django.db.models import QuerySet
from django.utils.functional import cached_property
from rest_framework import serializers

from assets.models import Revision
from hub.accounts.actions.agents import find_agent
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import (
    Input,
    Output,
    PageIn,
    ScopeIn,
    Text,
    scope_out,
    username,
)
from hub.recall.packs import KEPT_QUERY_LENGTH
from hub.rehearsals import actions, runs
from hub.rehearsals.expectations import Check, checks_of
from hub.rehearsals.models import SavedQuery
from hub.rehearsals.proposals import CHANGES, Rehearsal, rehearse
from reviews.actions.proposals import find_proposal


def _entry_ids(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=Text(max_length=100), max_length=50, required=False, help_text=help_text
    )


class SavedQueryChangeIn(Input):
    name = Text(max_length=200, required=False)
    query = Text(max_length=KEPT_QUERY_LENGTH, required=False)
    agent = Text(
        max_length=100,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="The agent to run it as. Without one, it runs as the person",
    )
    scope = ScopeIn(required=False)
    budget_tokens = serializers.IntegerField(min_value=1, max_value=200_000, required=False)
    expected = _entry_ids("Shared entries that must come")
    unwanted = _entry_ids("Shared entries that must not come")
    expects_nothing = serializers.BooleanField(
        required=False, help_text="Nothing shared may be retrieved; bindings may still come"
    )

    def validate(self, attrs: Data) -> Data:
        return attrs | {"scope": attrs["scope"].stated()} if "scope" in attrs else attrs


class SavedQueryIn(SavedQueryChangeIn):
    name = Text(max_length=200)
    query = Text(max_length=KEPT_QUERY_LENGTH)


class EntryIds(serializers.ListField):
    child = serializers.CharField()

    def to_representation(self, data: Any) -> list[str]:
        return [one.entry_id if isinstance(one, Revision) else one.id for one in data]


class SavedQueryOut(Output):
    id = serializers.CharField(source="saved.pk")
    name = serializers.CharField(source="saved.name")
    query = serializers.CharField(source="saved.query")
    agent = serializers.CharField(source="saved.agent.name", allow_null=True)
    scope = scope_out("saved.scope")
    budget_tokens = serializers.IntegerField(source="saved.budget_tokens")
    expected = EntryIds(help_text="Those that you may read")
    unwanted = EntryIds()
    expects_nothing = serializers.BooleanField(source="saved.expects_nothing")
    owner = username("saved.owner")
    created_at = serializers.DateTimeField(source="saved.created_at")

    @cached_property
    def _checks(self) -> dict[str, Check]:
        """Of a whole page at once."""
        queries: Any = self.parent.instance if self.parent else [self.instance]
        return {check.saved.pk: check for check in checks_of(self.context["actor"], queries)}

    def to_representation(self, instance: SavedQuery) -> Any:
        return super().to_representation(self._checks[instance.pk])


class CheckedOut(Output):
    passed = serializers.BooleanField(allow_null=True, help_text="Null with nothing to check")
    items = EntryIds(help_text="The ids of the pack's items")
    missing = EntryIds(help_text="Expected, and did not come")
    intruders = EntryIds(help_text="Came, and should not have")


class QueryRunOut(CheckedOut):
    id = serializers.CharField(source="check.saved.pk")
    name = serializers.CharField(source="check.saved.name")


class QueryRunsOut(Output):
    results = QueryRunOut(many=True)


class MovedItemOut(Output):
    id = serializers.CharField()
    asset = serializers.CharField(source="asset.pk")
    title = serializers.CharField()
    text = serializers.CharField()


class RehearsedQueryOut(Output):
    id = serializers.CharField(source="before.check.saved.pk")
    name = serializers.CharField(source="before.check.saved.name")
    change = serializers.ChoiceField(CHANGES)
    before = CheckedOut()
    after = CheckedOut()
    gained = MovedItemOut(many=True)
    lost = MovedItemOut(many=True)


class RehearsalOut(Output):
    results = RehearsedQueryOut(many=True)
    skipped = serializers.IntegerField(help_text="Saved queries past the limit, which did not run")
    indexed = serializers.BooleanField(help_text="False while candidates wait for their vectors")


def _with_agent(actor: Actor, data: Data) -> Data:
    if "agent" not in data:
        return data
    name = data["agent"]
    return data | {"agent": find_agent(actor.team, name, "agent") if name else None}


@operation(query=PageIn, returns=SavedQueryOut)
def list_queries(actor: Actor, data: Data) -> QuerySet[SavedQuery]:
    """List the team's saved queries. They are for people: an agent's key sees none."""
    return SavedQuery.objects.restrict(actor).order_by("created_at", "pk")


@operation(body=SavedQueryIn, returns=SavedQueryOut, statuses=(201,))
def add_query(actor: Actor, data: Data) -> SavedQuery:
    """Save a query with what it should bring. Everyone in the team can see it."""
    return actions.save_query(actor, **_with_agent(actor, data))


@operation(returns=SavedQueryOut)
def read_query(actor: Actor, data: Data, id: str) -> SavedQuery:
    """Read a saved query."""
    return actions.find_query(actor, id)


@operation(body=SavedQueryChangeIn, returns=SavedQueryOut)
def change_query(actor: Actor, data: Data, id: str) -> SavedQuery:
    """Change a saved query, as its author, a reviewer or an admin."""
    return actions.update_query(actor, actions.find_query(actor, id), **_with_agent(actor, data))


@operation(statuses=(204,))
def remove_query(actor: Actor, data: Data, id: str) -> None:
    """Delete a saved query, as its author, a reviewer or an admin."""
    actions.delete_query(actor, actions.find_query(actor, id))


@operation(returns=QueryRunOut, reads=True)
def run_query(actor: Actor, data: Data, id: str) -> runs.Run:
    """Run a saved query."""
    [check] = checks_of(actor, [actions.find_query(actor, id)])
    return runs.run(actor, check)


@operation(returns=QueryRunsOut, reads=True)
def run_queries(actor: Actor, data: Data) -> Data:
    """Run all of the team's saved queries."""
    return {"results": runs.run_all(actor)}


@operation(returns=RehearsalOut, reads=True)
def rehearse_proposal(actor: Actor, data: Data, id: str) -> Rehearsal:
    """Run the saved queries with and without a pending proposal.

    For those who may give its verdict. Nothing is changed. 409 if it is decided or stale.
    """
    return rehearse(actor, find_proposal(actor, id))


ROUTES = {
    "queries": endpoint(get=list_queries, post=add_query),
    "queries/run": endpoint(post=run_queries),
    "queries/<str:id>": endpoint(get=read_query, patch=change_query, delete=remove_query),
    "queries/<str:id>/run": endpoint(post=run_query),
    "proposals/<str:id>/rehearse": endpoint(post=rehearse_proposal),
}
