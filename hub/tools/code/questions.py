"""The tools that are given a query."""

from collections import defaultdict

from assets.kinds.code.facts import FILE
from assets.kinds.code.queries import source_lines
from assets.kinds.code.searching import search_symbols
from assets.kinds.code.walking import calls_among
from assets.models import Symbol
from assets.search.pools import Query, visible_assets
from hub.tools.code.answers import ROOM, Answer, Call, row
from hub.tools.code.writing import defined, inline, listing, located, name, quoted, source

LONGEST_SIGNATURE = 160  # characters
LEAST_EXPLORED, MOST_EXPLORED = 8, 60  # symbols
IN_ONE_FILE = 4
# Lines: of the best symbol, of any other, and of a class or file, whose members have their own.
BEST_LINES, OTHER_LINES, OPENING_LINES = 120, 50, 25
LEAST_ROOM, SIDE_ROOM = 600, 2000  # characters

_NOTHING = Answer(["Nothing found."])


def _search(call: Call, kind: str, limit: int) -> list[Symbol]:
    """An agent that keeps to its bindings finds nothing outside them."""
    view, text = call.view, call.params["query"]
    query = Query(text, asset=view.asset, task=call.task.pk if call.task else None)
    return search_symbols(view, text, kind, limit) if visible_assets(view.actor, query) else []


def search(call: Call) -> Answer:
    if not (found := _search(call, call.params["kind"] or "", call.params["limit"])):
        return _NOTHING
    lines = [
        f"- {defined(one)} {quoted(one.signature, LONGEST_SIGNATURE) if one.signature else ''}".rstrip()
        for one in found
    ]
    return Answer([listing("Best first:", lines, ROOM)], {"symbols": [*map(row, found)]})


def _numbers(symbols: list[Symbol], best: Symbol) -> tuple[list[int], list[Symbol]]:
    """The lines to show, and the symbols that go on past them."""
    shown: set[int] = set()
    for one in symbols:
        holds = one.kind in ("file", "class")
        most = BEST_LINES if one == best else OPENING_LINES if holds else OTHER_LINES
        shown.update(range(one.first_line, one.last_line + 1)[:most])
    cut = [one for one in symbols if not shown.issuperset(range(one.line, one.last_line + 1))]
    return sorted(shown), cut


def explore(call: Call) -> Answer:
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
        symbols, path = symbols[:IN_ONE_FILE], symbols[0].file.path
        numbers, cut = _numbers(symbols, found[0])
        numbers = [number for number in numbers if number <= len(texts[file])]
        names = ", ".join(name(one) for one in symbols if one.position != FILE)
        parts = [f"## {inline(path)}{names and ': '}{names}"]
        parts.append(source(path, texts[file], numbers, min(room, ROOM // 2)))
        parts += [f"{name(one)} goes on to line {one.last_line}." for one in cut]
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
