"""Source as numbered, coloured lines, in which the names that the graph knows are links."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import View
from assets.models import CodeFile, Edge, Symbol
from hub.web.tags import unhidden
from hub.web.views.code.places import PART, CodePlaces
from hub.web.views.skills.colouring import LONGEST_TEXT, Piece, colour, spans

_PART_TEXT = LONGEST_TEXT * 3 // 4  # characters
_DEEPEST = 6  # as in hub.css


class Mark(NamedTuple):
    """A name that is a link."""

    name: str
    column: int | None  # in bytes, where it is known
    tag: str


def split_parts(lines: Sequence[str], symbols: Sequence[Symbol]) -> list[range]:
    """Of line numbers. A part starts at a definition if one is near, where a lexer can start."""
    openings = {one.first_line for one in symbols}
    starts, size = [1], 0
    for number, line in enumerate(lines, 1):
        count = number - starts[-1]
        is_full = count >= PART or size >= _PART_TEXT
        is_over = count >= PART * 4 // 3 or size + len(line) >= LONGEST_TEXT
        if count and (is_over or (is_full and number in openings)):
            starts.append(number)
            size = 0
        size += len(line) + 1
    return [range(*pair) for pair in zip(starts, [*starts[1:], len(lines) + 1], strict=True)]


def _tag(address: str, title: str, style: str = "") -> str:
    style = style and f' class="{style}"'
    return f'<a href="{escape(address)}" title="{escape(title)}"{style}>'


def _marks(view: View, places: CodePlaces, file: CodeFile, shown: range) -> dict[int, list[Mark]]:
    within = {"line__gte": shown.start, "line__lt": shown.stop}
    edges = view.edges().filter(source__file=file, target__isnull=False, **within)
    rows = edges.exclude(kind=Edge.Kind.OVERRIDES).values_list(
        "line", "column", "name", "guess", "target"
    )
    known = view.symbols().defer("doc", "signature")
    targets = known.in_bulk({row[-1] for row in rows})
    sites: dict[tuple[int, int, str, bool], dict[str, Symbol]] = defaultdict(dict)
    for line, column, name, guess, pk in sorted(rows):
        if pk in targets:
            sites[line, column, name, guess][places.symbol(targets[pk])] = targets[pk]
    marks = defaultdict(list)
    for one in known.filter(file=file, position__gt=FILE, **within):
        marks[one.line].append(Mark(one.name, None, _tag(places.symbol(one), one.qualified)))
    guessed, several = _("Guess"), _("Several symbols have this name.")
    for (line, column, name, guess), found in sites.items():
        address, target = next(iter(found.items()))
        title = target.file.path + ("" if target.position == FILE else f": {target.qualified}")
        if guess and len(found) > 1:
            address, title = places.to("code-search", q=name), several
        elif guess:
            title = f"{guessed} · {title}"
        marks[line].append(Mark(name, column, _tag(address, title, "guess" if guess else "")))
    return marks


def _start_of(mark: Mark, line: str) -> int | None:
    if mark.column is not None:
        start = len(line.encode()[: mark.column].decode(errors="ignore"))
        if line.startswith(mark.name, start):
            return start
    whole = re.compile(r"[\w$]")
    start = line.find(mark.name)
    while start >= 0:
        end = start + len(mark.name)
        if not (whole.match(line, end) or (start and whole.match(line, start - 1))):
            return start
        start = line.find(mark.name, end)
    return None


def _cut(pieces: list[Piece], start: int, end: int) -> Iterator[Piece]:
    at = 0
    for kind, text in pieces:
        if at < end and at + len(text) > start:
            yield kind, text[max(start - at, 0) : end - at]
        at += len(text)


def _linked(line: str, pieces: list[Piece], marks: list[Mark]) -> Iterator[str]:
    shown, at = unhidden(line), 0
    starts = [(_start_of(mark, line), mark) for mark in marks if mark.name]
    found = [(start, mark) for start, mark in starts if start is not None]
    for start, mark in sorted(found, key=lambda one: one[0]):
        start = start if shown == line else len(unhidden(line[:start]))
        if start >= at:
            yield from spans(_cut(pieces, at, start))
            at = start + len(mark.name)
            yield from (mark.tag, *spans(_cut(pieces, start, at)), "</a>")
    yield from spans(_cut(pieces, at, len(shown)))


def _level(line: str) -> int:
    """How far it is indented, in steps of four columns. What wraps hangs one step further."""
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    return min(len(indent.expandtabs(4)) // 4, _DEEPEST)


def listing(
    view: View,
    places: CodePlaces,
    file: CodeFile,
    lines: Sequence[str],
    shown: range,
    excerpt: bool = False,
) -> SafeString:
    """`shown` has the numbers of the lines. Those of an excerpt lead to the whole file."""
    marks, part = _marks(view, places, file, shown), lines[shown.start - 1 : shown.stop - 1]
    # HTML's lexer would not see that an excerpt of a component is inside its script.
    language = "typescript" if file.language == "vue" and excerpt else ""
    coloured, rows = colour(file.path, [unhidden(line) for line in part], language), []
    for n, line, pieces in zip(shown, part, coloured, strict=False):
        html = "".join(_linked(line, pieces, marks[n]) if n in marks else spans(pieces))
        to = escape(places.line(file, n)) if excerpt else f"#L{n}"
        number = f'<a href="{to}" tabindex="-1">{n}</a>'
        rows.append(f'<div id="L{n}">{number}<code class="in{_level(line)}">{html}</code></div>')
    return mark_safe("".join(rows))
