from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Built, Input, Output, optional
from hub.tools import registry


class ToolOut(Output):
    name = serializers.CharField()
    kind = serializers.CharField(help_text="Of the asset that it needs; empty if it needs none")
    description = serializers.CharField()
    read_only = serializers.BooleanField()  # type: ignore[assignment]
    input_schema = serializers.DictField(help_text="JSON Schema of its `params`")


class ToolsOut(Output):
    results = ToolOut(many=True)
    next = serializers.URLField(allow_null=True)


class ToolAssetIn(Input):
    asset = optional(100)


class ToolCallIn(ToolAssetIn):
    params = serializers.DictField(default=dict)


class ToolResultOut(Built):
    result = serializers.DictField()


def _asset(actor: Actor, data: Data) -> Asset | None:
    return find_asset(actor, data["asset"], "asset") if data.get("asset") else None


@operation(query=ToolAssetIn, returns=ToolsOut)
def list_tools(actor: Actor, data: Data) -> Data:
    """List the tools, or those of one asset."""
    asset = _asset(actor, data)
    return {"results": registry.tools_for(asset.kind) if asset else registry.TOOLS, "next": None}


@operation(body=ToolCallIn, returns=ToolResultOut, reads_if=registry.only_reads)
def call_tool(actor: Actor, data: Data, name: str) -> Data:
    """Call a tool."""
    registry.require_offered_for(actor, data.get("asset") or "", name)
    return {"result": registry.call_tool(actor, _asset(actor, data), name, data["params"])}


ROUTES = {"tools": endpoint(get=list_tools), "tools/<str:name>": endpoint(post=call_tool)}
