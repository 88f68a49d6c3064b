from django.db.models import QuerySet
from rest_framework import serializers

from hub.accounts.actions.agents import find_agent
from hub.accounts.actions.keys import create_key, keys, revoke_key
from hub.accounts.actors import Actor
from hub.accounts.models import Key
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import Input, Output, PageIn, Time, agent_name, optional, username
from hub.db.queries import find


class KeyIn(Input):
    name = optional(200)
    agent = optional(64, "Make it a key for this agent, acting for you")
    read_only = serializers.BooleanField(default=False)  # type: ignore[assignment]
    expires_at = Time(required=False)


class KeyOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    ending = serializers.CharField()
    user = username("membership.user")
    agent = agent_name()
    read_only = serializers.BooleanField()  # type: ignore[assignment]
    expires_at = serializers.DateTimeField(allow_null=True)
    revoked_at = serializers.DateTimeField(allow_null=True)
    last_used_at = serializers.DateTimeField(allow_null=True)
    last_door = serializers.CharField(help_text="rest, mcp, hook or adapter; empty before a call")
    last_client = serializers.CharField(help_text="What that caller called itself")


class NewKeyOut(KeyOut):
    key = serializers.CharField(help_text="Shown this once")

    def to_representation(self, instance: tuple[Key, str]) -> Data:
        return {**KeyOut(instance[0]).data, "key": instance[1]}


@operation(query=PageIn, returns=KeyOut)
def list_keys(actor: Actor, data: Data) -> QuerySet[Key]:
    """List your keys; as an admin, the team's."""
    return keys(actor).order_by("-created_at", "pk")


@operation(body=KeyIn, returns=NewKeyOut, statuses=(201,), secret=True)
def add_key(actor: Actor, data: Data) -> tuple[Key, str]:
    """Make a key for yourself, or for an agent acting for you."""
    agent = find_agent(actor.team, data["agent"], "agent") if data.get("agent") else None
    return create_key(actor, agent, data.get("name", ""), data["read_only"], data.get("expires_at"))


@operation(statuses=(204,))
def remove_key(actor: Actor, data: Data, id: str) -> None:
    """Revoke a key."""
    revoke_key(actor, find(keys(actor), pk=id))
