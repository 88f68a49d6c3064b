"""The tools that are given a query."""

from collections import defaultdict

from assets.kinds.code.facts import FILE
from assets.kinds.code.neighbours import calls_among
from assets.kinds.code.queries import source_lines
from assets.kinds.code.searching import search_symbols
from assets.models import Symbol
from assets.search.pools import Query, visible_assets
from hub.tools.code.answers import ROOM, Answer, Call, row
from hub.tools.code.writing import (
    defined,
    inline,
    listing,
    located,
    name,
    quoted,
    source,
    source_cost,
)

LONGEST_SIGNATURE = 160  # characters
LEAST_EXPLORED, MOST_EXPLORED = 8, 60  # symbols
IN_ONE_FILE = 4
# Lines: of the best symbol, of any other, and of a class or file, whose members have their own.
BEST_LINES, OTHER_LINES, OPENING_LINES = 120, 50, 25
LEAST_ROOM, SIDE_ROOM = 600, 2000  # characters

_NOTHING = Answer(["Nothing found."])
_UNBOUND = Answer(
    ["Not searched: this agent keeps to its bindings, and is not bound to this graph."]
)


def _may_search(call: Call) -> bool:
    """An agent that keeps to its bindings finds nothing outside them."""
    query = Query("", asset=call.view.asset, task=call.task.pk if call.task else None)
    return visible_assets(call.view.actor, query).exists()


def _search(call: Call, kind: str, limit: int) -> list[Symbol]:
    return search_symbols(call.view, call.params["query"], kind, limit)


def search(call: Call) -> Answer:
    if not _may_search(call):
        return _UNBOUND
    if not (found := _search(call, call.params["kind"] or "", call.params["limit"])):
        return _NOTHING
    lines = [
        f"- {defined(one)}" + (one.signature and f" {quoted(one.signature, LONGEST_SIGNATURE)}")
        for one in found
    ]
    return Answer([listing("Best first:", lines, ROOM)], {"symbols": [*map(row, found)]})


def _numbers(symbols: list[Symbol], best: Symbol, lines: list[str], room: int) -> set[int]:
    """The lines to show. The better symbols take their room first, wherever they stand."""
    shown: set[int] = set()
    for one in symbols:
        holds = one.kind in ("file", "class")
        most = BEST_LINES if one == best else OPENING_LINES if holds else OTHER_LINES
        for number in range(one.first_line, min(one.last_line, len(lines)) + 1)[:most]:
            if number not in shown:
                if (room := room - source_cost(lines[number - 1])) < 0:
                    return shown
                shown.add(number)
    return shown


def explore(call: Call) -> Answer:
    if not _may_search(call):
        return _UNBOUND
    most_files = call.params["maxFiles"]
    if not (found := _search(call, "", min(max(most_files, LEAST_EXPLORED), MOST_EXPLORED))):
        return _NOTHING
    by_file: dict[int, list[Symbol]] = defaultdict(list)
    for one in found:
        by_file[one.file_id].append(one)
    texts = source_lines(list(by_file)[:most_files])
    paragraphs, shown, room = [], list[Symbol](), ROOM
    for file, symbols in by_file.items():
        if file not in texts or room < LEAST_ROOM:
            continue
        path, lines = symbols[0].file.path, texts[file]
        numbers = _numbers(symbols[:IN_ONE_FILE], found[0], lines, min(room, ROOM // 2))
        symbols = [one for one in symbols if one.first_line in numbers]
        names = ", ".join(name(one) for one in symbols if one.position != FILE)
        parts = [f"## {inline(path)}{names and ': '}{inline(names)}"]
        parts.append(source(path, lines, sorted(numbers), room))
        parts += [
            f"{name(one)} is cut short: it has lines {one.first_line}-{one.last_line}."
            for one in symbols
            if not numbers.issuperset(range(one.first_line, min(one.last_line, len(lines)) + 1))
        ]
        paragraphs.append("\n".join(parts))
        shown += symbols
        room -= len(paragraphs[-1])
    calls = [
        f"- {name(caller)} calls {name(callee)}{' [guess]' * guess}"
        for caller, callee, guess in calls_among(call.view, shown)
        if caller != callee
    ]
    rest = [f"- {located(one)}" for one in found if one not in shown]
    paragraphs.append(listing("Calls among these:", calls, SIDE_ROOM))
    paragraphs.append(listing("Also relevant:", rest, SIDE_ROOM))
    return Answer(paragraphs, {"symbols": [*map(row, shown)]})
