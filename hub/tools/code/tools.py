"""A code graph's tools. Their names, parameters and answers are as TDAI's clients expect."""

import json
from collections.abc import Callable

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.graphs import View, ready_view
from assets.kinds.skill.finding import named_task
from assets.models import Asset, Symbol, Task
from hub.accounts.actors import Actor
from hub.importers.code.status import Status, status_of
from hub.tools.code import files, questions, symbols
from hub.tools.code.answers import Answer, Call
from hub.tools.code.writing import origin
from hub.tools.definitions import Data, Param, Tool, wire_time
from hub.tools.tasks import TASK, pinned_version

MAX_QUERY = 100_000
_KIND = Asset.Kind.CODE.value
_GUESSES = "[guess]: matched by name alone, so check it."


def _open(actor: Actor, asset: Asset, params: Data) -> tuple[View | None, Task | None]:
    task = named_task(actor, params["task"])
    return ready_view(actor, asset, pinned_version(actor, asset, task)), task


def _state(view: View | None, newest: Status) -> str:
    """A client asks nothing of a graph that is not `ready`, so a later sync does not count."""
    if view:
        return "ready"
    return "pending" if newest.state == "ready" else newest.state


def _get_info(actor: Actor, asset: Asset, params: Data) -> Data:
    view, _task = _open(actor, asset, params)
    newest, checkout = status_of(actor, asset), view.checkout if view else Checkout()
    stats = view and {
        "files": view.size["files"],
        "nodes": view.size["symbols"],
        "edges": view.edge_counts["edges"],
    }
    return {
        "code_graph_id": asset.pk,
        "team_id": actor.team.slug,
        "repo_name": asset.name,
        "repo_url": checkout.url or None,
        "branch": checkout.branch or None,
        "commit_hash": checkout.commit or None,
        "status": _state(view, newest),
        "internal_status": newest.state,
        "sync_error": newest.error or None,
        "stats_json": json.dumps(stats) if stats else None,
        "service_url": None,
        "summary": asset.description or None,
        "version": view.version if view else 0,
        "owner_user_id": asset.owner.username if asset.owner else None,
        "last_sync_at": wire_time(newest.synced_at) if newest.synced_at else None,
        "created_at": wire_time(asset.created_at),
        "updated_at": wire_time(asset.updated_at),
    }


def _tool(answer: Callable[[Call], Answer], description: str, *params: Param) -> Tool:
    def run(actor: Actor, asset: Asset, given: Data) -> Data:
        view, task = _open(actor, asset, given)
        if view is None:
            return {"text": "", "isError": False, "status": _state(None, status_of(actor, asset))}
        found = answer(Call(view, task, given))
        text = "\n\n".join(filter(None, found.paragraphs))
        footer = [_GUESSES] * ("[guess]" in text) + [f"From {origin(view)}."]
        served = {
            "status": "ready",
            "version": view.version,
            "commit": view.checkout.commit or None,
        }
        return {"text": "\n".join([text, "", *footer]), "isError": False} | served | found.fields

    return Tool(answer.__name__, _KIND, description, run, (*params, TASK))


def _number(name: str, description: str, default: int, maximum: int) -> Param:
    return Param(name, "integer", description, default=default, minimum=1, maximum=maximum)


_QUERY = Param(
    "query", "string", "A name, part of one, or a question in words.", True, maximum=MAX_QUERY
)
_SYMBOL = Param(
    "symbol",
    "string",
    "Such as total, Cart.total, shop/cart.py:total, shop/cart.py:12, a file, or a folder/.",
    required=True,
)
_KINDS = tuple(kind for kind in Symbol.Kind.values if kind != "file")
_LIMIT = _number("limit", "How many at most.", 20, 200)
_MEMORIES = Param(
    "memoriesOnly",
    "boolean",
    "Give more memories, and nothing else.",
    default=False,
    advertised=False,
)

TOOLS = (
    Tool("get_info", _KIND, "Get the graph's repository, commit and status.", _get_info, (TASK,)),
    _tool(
        questions.search,
        "Find symbols by name or by what they do. Gives their places, without source.",
        _QUERY,
        Param("kind", "string", "Only symbols of this kind.", enum=_KINDS),
        _number("limit", "How many at most.", 10, 100),
    ),
    _tool(
        questions.explore,
        "Get the source that bears on a question, by file, and how its symbols call each other.",
        _QUERY,
        _number("maxFiles", "How many files at most.", 12, 200),
    ),
    _tool(symbols.callers, "List what calls or uses a symbol, with call sites.", _SYMBOL, _LIMIT),
    _tool(symbols.callees, "List what a symbol calls or uses.", _SYMBOL, _LIMIT),
    _tool(
        symbols.impact,
        "Before changing a symbol or file: what the change reaches, the tests that reach it, "
        "and the team's constraints, decisions and skills for that code.",
        _SYMBOL,
        _number("depth", "How many steps to follow.", 2, 10),
        _MEMORIES,
    ),
    _tool(
        symbols.node,
        "Describe a symbol: its place, signature, callers, callees, tests and the team's memories "
        "about it. Gives all definitions of that name unless narrowed.",
        _SYMBOL,
        Param("includeCode", "boolean", "Add its source.", default=False),
        Param("file", "string", "Only the definitions in this file."),
        Param("line", "integer", "Only the definition at this line.", minimum=1),
        _MEMORIES,
    ),
    _tool(files.status, "Count the graph's files, symbols and edges."),
    _tool(
        files.files,
        "List the graph's files, with their languages and how many symbols each has.",
        Param("path", "string", "Only paths that start with this."),
        Param("pattern", "string", "Only paths that match this glob, such as src/**/*.ts."),
        Param("format", "string", "The layout.", default="tree", enum=("tree", "flat", "grouped")),
        Param("includeMetadata", "boolean", "Add the counts.", default=True, advertised=False),
        Param("maxDepth", "integer", "Levels of a tree.", minimum=1, advertised=False),
    ),
)
