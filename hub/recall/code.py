"""Code graphs in a pack: a line for one that is bound, and the symbols that a prompt names.

Source is never ranked beside memories. Among thousands of symbols, some are near any prompt.
"""

from collections import defaultdict
from dataclasses import replace

from assets.actions.audience import SUMMARY_TOKENS
from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import View, open_graph
from assets.kinds.code.mentions import Mention, mentions
from assets.models import Asset, Binding, Symbol
from assets.search.pools import Query, visible_assets
from assets.search.queries import load_revisions
from assets.search.questions import READ_AT_EACH_END
from hub.accounts.actors import Actor
from hub.db.prepared import Sql, compiled, fetch, keeping_sql
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.models import PackItem, Reason
from hub.text.tokens import cut_to_tokens

MOST_FILES, MOST_IN_FILE = 3, 3
MOST_NAMESAKES = 2  # with more, a name does not tell which is meant
MOST_MENTIONS = 12  # with more, they were pasted, and none is asked about
MOST_READ = 500  # symbols, in one graph
SYMBOL_TOKENS = 80
TOOLS = "Tools: search, explore, node, callers, callees, impact."

_DEFINING = """
    SELECT graph.id FROM ({graphs}) graph WHERE EXISTS (
        SELECT FROM assets_symbol WHERE asset_id = graph.id AND name = ANY(%(names)s::text[])
    )
"""


def _opened(assembly: Assembly, asset: Asset) -> View | None:
    """Unless it is newer than the task, or of another repository than the request states."""
    pin = assembly.query.pins.get(asset.pk)
    view = None if pin == 0 else open_graph(assembly.actor, asset, pin)
    repos = {assembly.query.scope.repo, view.checkout.repo if view else ""} - {""}
    return view if len(repos) <= 1 else None


def _on_branch(assembly: Assembly, view: View) -> bool:
    asked, own = assembly.query.scope.branch, view.checkout
    return own.branch in ("", asked) if asked else own.default


def graph_item(assembly: Assembly, binding: Binding, why: str) -> Item | None:
    """The same in either mode. None until the graph is ready."""
    view = _opened(assembly, binding.asset)
    if view is None:
        return None
    checkout = view.checkout
    origin = {"repo": checkout.repo, "folder": checkout.folder, "branch": checkout.branch}
    origin["commit"] = checkout.commit[:12]
    facts = [f"{name} {value}" for name, value in origin.items() if value]
    facts += [f"{number:,} {name}" for name, number in view.size.items()]
    item = Item.of_asset(binding.asset, {binding.asset_id: view.version}, why)
    about = cut_to_tokens(", ".join(facts), SUMMARY_TOKENS)
    return replace(item, text=f"{about}. {TOOLS} {item.text}".strip())


@keeping_sql(lambda actor, task: (actor.standing, task))
def _graphs(actor: Actor, task: str | None) -> Sql | None:
    assets = visible_assets(actor, Query("", task=task))
    return compiled(assets.filter(kind=Asset.Kind.CODE).values("id"), "graphs")


def _views(assembly: Assembly, named: list[Mention]) -> list[View]:
    """Of those that have one of the names, one for each repository, or folder of one."""
    graphs = _graphs(assembly.actor, assembly.query.task)
    names = {"names": [mention.last for mention in named]}
    rows = graphs and fetch(_DEFINING.format(graphs=graphs.text), {**graphs.params, **names})
    if not rows:
        return []
    bound = {binding.asset_id for binding in assembly.bindings}
    assets = Asset.objects.filter(pk__in=[pk for (pk,) in rows]).order_by("-updated_at")
    views = [view for asset in assets if (view := _opened(assembly, asset))]
    views.sort(key=lambda view: (not _on_branch(assembly, view), view.asset.pk not in bound))
    chosen: dict[tuple[str, str], View] = {}
    for view in views:
        if _on_branch(assembly, view) or view.asset.pk in bound:
            chosen.setdefault((view.checkout.repo or view.asset.pk, view.checkout.folder), view)
    return list(chosen.values())


def _asked_symbols(assembly: Assembly, named: list[Mention]) -> list[tuple[View, Symbol]]:
    bound, repo = {one.asset_id for one in assembly.bindings}, assembly.query.scope.repo
    meant: dict[Mention, list[tuple[View, Symbol]]] = {mention: [] for mention in named}
    for view in _views(assembly, named):
        at_work_on = view.asset.pk in bound or bool(repo and repo == view.checkout.repo)
        # Anyone may ask about `print()` or `open()`, and mean no graph's.
        own = [mention for mention in named if at_work_on or not mention.plain]
        found = view.symbols().filter(name__in=[one.last for one in own]).exclude(position=FILE)
        if as_of := assembly.query.as_of:
            found = found.filter(file__revision__occurred_at__lte=as_of)
        for symbol in found.exclude(file__revision__entry__tier="background")[:MOST_READ]:
            for mention in own:
                if mention.in_packages(view.packages).is_symbol(symbol.file.path, symbol.qualified):
                    meant[mention].append((view, symbol))
    clear = {one: found for one, found in meant.items() if 0 < len(found) <= MOST_NAMESAKES}
    # `Cart.total` asks about the method, and not about its class too.
    outer = {one.names[:end] for one in clear for end in range(1, len(one.names))}
    return [pair for one, found in clear.items() if one.names not in outer for pair in found]


def _described(symbol: Symbol) -> str:
    about = " — ".join(filter(None, [symbol.signature or symbol.qualified, symbol.doc]))
    about = cut_to_tokens(" ".join(about.split()), SYMBOL_TOKENS)
    return f"{symbol.file.path}:{symbol.line} {about}"


def symbol_items(assembly: Assembly, room: int) -> list[Item]:
    """One item for each file. They get the room that memories have left."""
    text = assembly.request.query
    named = [one for one in mentions(text[:READ_AT_EACH_END]) if one.names]
    if not 0 < len(named) <= MOST_MENTIONS:
        return []
    by_file: dict[int, dict[Symbol, View]] = defaultdict(dict)
    for view, symbol in _asked_symbols(assembly, named):
        by_file[symbol.file_id][symbol] = view
    revisions, items = load_revisions(by_file), []
    for pk, found in by_file.items():
        symbols = list(found)[:MOST_IN_FILE]
        view, names = found[symbols[0]], tuple(symbol.qualified for symbol in symbols)
        lines = "\n".join(map(_described, symbols))
        why = f"The query names {', '.join(names)}"
        form = PackItem.Form.SUMMARY
        items.append(Item(view.asset, revisions[pk], view.version, lines, why, form, symbols=names))
    placed = assembly.fitting(items[:MOST_FILES], room)
    for item in items[MOST_FILES:]:
        assembly.leave_out(item, Reason.TOO_MANY)
    return placed
