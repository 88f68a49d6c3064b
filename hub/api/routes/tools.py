from rest_framework import serializers

from assets.actions.permissions import find_asset
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Built, Input, Output
from hub.tools import registry


class ToolOut(Output):
    name = serializers.CharField()
    description = serializers.CharField()
    read_only = serializers.BooleanField()
    input_schema = serializers.DictField(help_text="JSON Schema of its `params`")


class ToolsOut(Output):
    results = ToolOut(many=True)
    next = serializers.URLField(allow_null=True)


class ToolCallIn(Input):
    params = serializers.DictField(default=dict)


class ToolResultOut(Built):
    result = serializers.DictField()


@operation(returns=ToolsOut)
def list_tools(actor: Actor, data: Data, id: str) -> Data:
    """List the tools that an asset offers."""
    return {"results": registry.tools_for(find_asset(actor, id).kind), "next": None}


@operation(body=ToolCallIn, returns=ToolResultOut, reads=True)
def call_tool(actor: Actor, data: Data, id: str, name: str) -> Data:
    """Call one of an asset's tools."""
    return {"result": registry.call_tool(actor, find_asset(actor, id), name, data["params"])}


ROUTES = {
    "assets/<str:id>/tools": endpoint(get=list_tools),
    "assets/<str:id>/tools/<str:name>": endpoint(post=call_tool),
}
