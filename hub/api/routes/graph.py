from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.kinds.chat.graph import LINKS, MENTIONS, Graph, asset_graph, memory_graph
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Output
from reviews.actions.memories import find_memory, require_atom


class NodeOut(Output):
    id = serializers.CharField()
    kind = serializers.CharField(help_text="atom, wiki, or a name that several memories mention")
    text = serializers.CharField(source="label", help_text="A memory's start, a title or a name")
    asset = serializers.CharField()
    type = serializers.CharField(source="revision.type", default="")
    state = serializers.CharField(source="revision.state", default="", help_text="live or retired")


class EdgeOut(Output):
    source = serializers.CharField()  # type: ignore[assignment]
    target = serializers.CharField()
    kind = serializers.CharField(help_text=", ".join([*LINKS, MENTIONS]))


class GraphOut(Output):
    nodes = NodeOut(many=True)
    edges = EdgeOut(many=True)
    left_out = serializers.IntegerField(help_text="How many more nodes there are")
    incomplete = serializers.BooleanField(
        help_text="Only the newest links were read, so `left_out` is a lower bound"
    )


@operation(returns=GraphOut)
def read_asset_graph(actor: Actor, data: Data, id: str) -> Graph:
    """Read the graph of an asset's linked memories.

    It has at most 60 nodes, from the newest memories on, and only what you may read.
    """
    return asset_graph(actor, find_asset(actor, id))


@operation(returns=GraphOut)
def read_memory_graph(actor: Actor, data: Data, id: str) -> Graph:
    """Read the graph within two links of a memory."""
    memory = find_memory(actor, id)
    require_atom(memory)
    return memory_graph(actor, memory.entry)


ROUTES = {
    "assets/<str:id>/graph": endpoint(get=read_asset_graph),
    "memories/<str:id>/graph": endpoint(get=read_memory_graph),
}
