"""How a hit in a wiki's page reads."""

import re
from dataclasses import dataclass

from assets.kinds.wiki.headings import TRAIL_JOINT, below_title
from assets.kinds.wiki.links import is_plain
from assets.kinds.wiki.properties import split_front
from assets.models import Entry, Revision
from assets.search.queries import Hit
from hub.web.views.wikis.syntax import running_text

LENGTH, BEFORE = 260, 70  # characters: in all, and before the first word of the query

_ROW = re.compile(r"^[ \t]*\|.*", re.MULTILINE)
_CELL_WALL = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class Snippet:
    section: str
    pieces: list[str]  # every second one is a word of the query


def _cells(row: re.Match[str]) -> str:
    """A passage may start below a table's head, and its rows are then no table to the parser."""
    cells = [cell.strip() for cell in _CELL_WALL.split(row[0]) if cell.strip(" \t\r:-")]
    return " · ".join(cells) + ";" * bool(cells)


def _pieces(text: str, query: str) -> list[str]:
    words = sorted(re.findall(r"\w{2,}|[^\W\x00-\u2e7f]", query)[:20], key=len, reverse=True)
    if not words:
        return [text[:LENGTH]]
    # Scripts that have no spaces match anywhere; others at the start of a word.
    either = "|".join(rf"\b{word}" if word.isascii() else word for word in words)
    marked = re.compile(f"({either})", re.IGNORECASE)
    start = max(first.start() - BEFORE, 0) if (first := marked.search(text)) else 0
    if start and (space := text.find(" ", start, start + BEFORE)) >= 0:
        start = space + 1
    end = start + LENGTH
    return marked.split("…" * bool(start) + text[start:end] + "…" * (end < len(text)))


def snippet_of(hit: Hit, query: str) -> Snippet | None:
    """None if it is no page."""
    page = hit.source
    if not isinstance(page, Revision) or page.entry.kind != Entry.Kind.WIKI:
        return None
    text = hit.passage
    if not is_plain(page.entry.path):
        text = running_text(_ROW.sub(_cells, split_front(text)[1]))
    section = below_title(hit.section, page.title).replace(TRAIL_JOINT, " › ")
    return Snippet(section, _pieces(text, query[:2000]))
