from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assets.actions.permissions import find_asset
from assets.kinds.chat.graph import BOTH_WAYS, Graph, Node, asset_graph, memory_graph
from hub.accounts.actors import Actor
from hub.web.drawing import Box, Drawing, Link, draw
from hub.web.mentions import entry_address, name_address
from hub.web.pages import page
from hub.web.views.assets import render_asset
from reviews.actions.memories import find_memory, require_atom

LINK_NAMES = {
    "supersedes": gettext_lazy("replaces"),
    "because_of": gettext_lazy("is because of"),
    "conflicts_with": gettext_lazy("conflicts with"),
    "relates_to": gettext_lazy("relates to"),
    "mentions": gettext_lazy("mentions"),
}


def _box(actor: Actor, node: Node, focus: str) -> Box:
    if (revision := node.revision) is None:
        to = name_address(actor, node.asset, node.label)
        return Box(node.id, _("Name"), node.label, to, "topic")
    caption = revision.get_type_display() or revision.entry.get_kind_display()
    style = "focus" if node.id == focus else "" if node.kind == "atom" else "topic"
    if revision.removed_in:
        caption, style = f"{caption} · {_('Not live')}", f"{style} faded"
    return Box(node.id, caption, node.label, entry_address(actor, revision), style)


def _drawn(actor: Actor, graph: Graph, focus: str = "") -> Drawing | None:
    links = [
        Link(one.source, one.target, str(LINK_NAMES[one.kind]), one.kind, one.kind not in BOTH_WAYS)
        for one in graph.edges
    ]
    return draw([_box(actor, node, focus) for node in graph.nodes], links, focus) if links else None


@page
def of_asset(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset = find_asset(actor, id)
    graph = asset_graph(actor, asset)
    return render_asset(request, actor, asset, "graph", graph=graph, drawing=_drawn(actor, graph))


@page
def of_memory(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    memory = find_memory(actor, id)
    require_atom(memory)
    graph = memory_graph(actor, memory.entry)
    context = {"revision": memory.revision, "graph": graph, "drawing": _drawn(actor, graph, id)}
    return render(request, "library/memory_graph.html", context)


urlpatterns = [
    path("assets/<id>/graph", of_asset, name="asset-graph"),
    path("memories/<id>/graph", of_memory, name="memory-graph"),
]
