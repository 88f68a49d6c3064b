"""The graph of linked atoms, as far as one reader may read it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q

from assets.kinds.chat.mentions import mentions, named_entries
from assets.models import Asset, Entry, EntryLink, Revision
from assets.models.entries import RevisionQuerySet
from hub.accounts.actors import Actor

Kind = EntryLink.Kind
MENTIONS = "mentions"
LINKS = (Kind.SUPERSEDES, Kind.BECAUSE_OF, Kind.CONFLICTS_WITH, Kind.RELATES_TO)
BOTH_WAYS = (Kind.CONFLICTS_WITH, Kind.RELATES_TO)
MAX_NODES = 60
MAX_READ = 2000  # of the newest links, and as many of the newest atoms with a wiki link
STEPS = 2  # around one memory


@dataclass(frozen=True)
class Node:
    id: str
    kind: str  # "atom", "wiki", or "name" for one that several atoms mention
    label: str
    asset: str
    revision: Revision | None = None


@dataclass(frozen=True, order=True)
class Edge:
    source: str
    target: str
    kind: str


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    left_out: int  # nodes past MAX_NODES
    incomplete: bool  # there were more than MAX_READ, so `left_out` is a lower bound


def _node(revision: Revision) -> Node:
    is_atom = revision.entry.kind == Entry.Kind.ATOM
    label = revision.text[:300] if is_atom else revision.title
    return Node(revision.entry_id, revision.entry.kind, label, revision.asset_id, revision)


def _readable(actor: Actor) -> RevisionQuerySet:
    found = Revision.objects.restrict(actor).filter(entry__kind=Entry.Kind.ATOM)
    return found.filter(entry__withdrawn_at=None).select_related("entry").defer("data")


def _links(actor: Actor, touching: Q) -> list[Edge]:
    readable = _readable(actor).values("entry")
    links = EntryLink.objects.filter(touching, kind__in=LINKS)
    links = links.filter(source__in=readable, target__in=readable).order_by("-pk")
    return [Edge(*row) for row in links.values_list("source", "target", "kind")[:MAX_READ]]


def _holds(edge: Edge, nodes: dict[str, Node]) -> bool:
    """A supersession shows while it is in effect, and a conflict while both sides are live."""
    ends = [nodes[end].revision for end in (edge.source, edge.target)]
    live = [end is not None and end.removed_in is None for end in ends]
    if edge.kind == Kind.SUPERSEDES:
        return not live[1]
    return all(live) or edge.kind != Kind.CONFLICTS_WITH


def _mentioned(actor: Actor, atoms: Iterable[Revision]) -> tuple[dict[str, Node], set[Edge]]:
    writers: dict[str, dict[str, Revision]] = defaultdict(dict)
    spelling = {}
    for atom in atoms:
        for mention in mentions(atom.text):
            writers[mention.key][atom.entry_id] = atom
            spelling[mention.key] = mention.name
    named, edges = named_entries(actor, writers.keys()), set()
    nodes: dict[str, Node] = {}
    for key, found in writers.items():
        if key in named:
            target = _node(named[key])
        elif len(found) > 1 and not key.startswith("mem_"):
            target = Node(f"name:{key}", "name", spelling[key], next(iter(found.values())).asset_id)
        else:
            continue
        nodes |= {target.id: target} | {one: _node(atom) for one, atom in found.items()}
        edges |= {Edge(one, target.id, MENTIONS) for one in found if one != target.id}
    return nodes, edges


def _reached(edges: Collection[Edge], starts: Iterable[str], steps: int) -> list[str]:
    """Breadth first from each start in turn, so that a cut leaves whole neighbourhoods."""
    near = defaultdict(list)
    for edge in edges:
        near[edge.source].append(edge.target)
        near[edge.target].append(edge.source)
    found: dict[str, None] = {}
    for start in starts:
        layer = [] if start in found else [start]
        for _step in range(steps + 1):
            if not layer:
                break
            found |= dict.fromkeys(layer)
            layer = list(dict.fromkeys(n for one in layer for n in near[one] if n not in found))
    return list(found)


def _graph(actor: Actor, asset: Asset, links: list[Edge], focus: str = "") -> Graph:
    atoms = _readable(actor).live().filter(asset=asset, text__contains="[[")
    writers = list(atoms.order_by("-pk")[:MAX_READ])
    incomplete = MAX_READ in (len(writers), len(links))
    if focus:
        writers += atoms.filter(entry=focus)
    nodes, mentioned = _mentioned(actor, writers)
    ends = {end for edge in links for end in (edge.source, edge.target)} | {focus}
    newest = _readable(actor).filter(entry__in=ends).order_by("entry_id", "-added_in")
    nodes |= {revision.entry_id: _node(revision) for revision in newest.distinct("entry_id")}
    for edge in links:
        if {edge.source, edge.target} <= nodes.keys() and _holds(edge, nodes):
            turned = edge.kind in BOTH_WAYS and edge.source > edge.target
            mentioned.add(Edge(edge.target, edge.source, edge.kind) if turned else edge)
    edges = sorted(mentioned)
    if focus:
        reached = _reached(edges, {focus} & nodes.keys(), STEPS)
    else:
        linked = [nodes[end].revision for edge in edges for end in (edge.source, edge.target)]
        latest = sorted(filter(None, linked), key=lambda one: -one.pk)
        reached = _reached(edges, [revision.entry_id for revision in latest], len(nodes))
    kept = set(reached[:MAX_NODES])
    edges = [edge for edge in edges if edge.source in kept and edge.target in kept]
    joined = {end for edge in edges for end in (edge.source, edge.target)} | {focus}
    shown = [nodes[one] for one in reached[:MAX_NODES] if one in joined]
    return Graph(shown, edges, len(reached) - len(shown), incomplete)


def asset_graph(actor: Actor, asset: Asset) -> Graph:
    """Its atoms that have links, the newest first, and what they link to in any asset."""
    return _graph(actor, asset, _links(actor, Q(source__asset=asset) | Q(target__asset=asset)))


def memory_graph(actor: Actor, entry: Entry) -> Graph:
    """What lies within two steps. Wiki links count from the atoms of its own asset."""
    near = _links(actor, Q(source=entry) | Q(target=entry))
    ids = {end for edge in near for end in (edge.source, edge.target)} - {entry.pk}
    further = _links(actor, Q(source__in=ids) | Q(target__in=ids))
    return _graph(actor, entry.asset, list(dict.fromkeys(near + further))[:MAX_READ], entry.pk)
