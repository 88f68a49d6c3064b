"""Lay out any small graph as labelled boxes, for `library/drawing.html` to draw as SVG.

Each connected part has a column for each breadth-first layer. A link then joins two columns or
stays within one, so it runs through the gaps and never behind a box.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx as nx

WIDTH, HEIGHT = 196, 72  # of a box
ACROSS, DOWN = WIDTH + 58, HEIGHT + 14  # from one box to the next
MARGIN, ARC, APART = 14, 30, 16
COLUMNS = 4  # that fit beside the navigation
LINES, LINE_WIDTH = 3, WIDTH - 20
_BREAKS = re.compile(r"\s*(?:[!-~\u00a1-\u052f]+|\S)")


@dataclass(frozen=True)
class Box:
    id: str
    caption: str
    label: str
    address: str
    style: str = ""  # CSS classes


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    name: str
    style: str
    directed: bool = True


@dataclass(frozen=True)
class PlacedBox:
    box: Box
    x: int
    y: int
    lines: list[str]


@dataclass(frozen=True)
class PlacedLink:
    link: Link
    source: Box
    target: Box
    path: str


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[PlacedBox]
    links: list[PlacedLink]
    box_width: int = WIDTH
    box_height: int = HEIGHT

    @property
    def legend(self) -> list[Link]:
        return sorted({one.link.style: one.link for one in self.links}.values(), key=_style)


def _style(link: Link) -> str:
    return link.style


def text_width(text: str) -> float:
    """In pixels at 12 px, on the high side: the reader's font is not known."""

    def width(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%…—":
            return 12
        return 4.4 if letter in " iljft.,:;'!|()/" else 8.8 if letter.isupper() else 7.4

    return sum(map(width, text))


def _unbroken(text: str) -> Iterator[str]:
    """Words with the space before them; the letters of CJK, and of a word too long for a line."""
    for word in _BREAKS.findall(" ".join(text.split())):
        yield from word if text_width(word) > LINE_WIDTH else [word]


def wrap(text: str) -> list[str]:
    lines = [""]
    for piece in _unbroken(text):
        if text_width(lines[-1] + piece) <= LINE_WIDTH:
            lines[-1] += piece
        elif len(lines) < LINES:
            lines.append(piece.lstrip())
        else:
            while text_width(lines[-1] + "…") > LINE_WIDTH:
                lines[-1] = lines[-1][:-1]
            lines[-1] += "…"
            break
    return lines


def _columns(graph: nx.Graph[str], part: list[str], focus: str) -> list[list[str]]:
    import networkx as nx

    # From one end if it then fits, as a chain reads best; else from the middle.
    reach = {one: max(nx.shortest_path_length(graph, one).values()) for one in part}
    fitting = [one for one in part if reach[one] < COLUMNS]
    hubs = [one for one in fitting if graph.degree[one] > 2]
    if focus in part:
        root = focus
    elif fitting and not hubs:
        root = max(fitting, key=reach.__getitem__)
    else:
        root = min(part, key=reach.__getitem__)
    return list(nx.bfs_layers(graph, root))


def _places(parts: list[list[list[str]]]) -> dict[str, tuple[int, int]]:
    """Parts stand side by side while they fit. Each column is centred on its part."""
    places, used, top, bottom = {}, 0, MARGIN, MARGIN
    for columns in parts:
        if used and used + len(columns) > COLUMNS:
            used, top = 0, bottom + APART
        tallest = max(map(len, columns))
        for across, column in enumerate(columns, used):
            for down, one in enumerate(column):
                y = top + down * DOWN + (tallest - len(column)) * DOWN // 2
                places[one] = MARGIN + across * ACROSS, y
        used, bottom = used + len(columns), max(bottom, top + tallest * DOWN)
    return places


def _path(start: tuple[int, int], end: tuple[int, int], shifts: tuple[int, int]) -> str:
    (x1, y1), (x2, y2) = start, end
    y1, y2 = y1 + HEIGHT // 2 + shifts[0], y2 + HEIGHT // 2 + shifts[1]
    if x1 == x2:
        side = x1 + WIDTH
        return f"M{side} {y1}C{side + ARC} {y1} {side + ARC} {y2} {side} {y2}"
    x1, x2 = (x1 + WIDTH, x2) if x1 < x2 else (x1, x2 + WIDTH)
    middle = (x1 + x2) // 2
    return f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"


def _shifts(
    links: Sequence[Link], places: dict[str, tuple[int, int]]
) -> dict[tuple[int, str], int]:
    """Spreads the links that meet one side of a box, in the order of their other ends."""
    sides: dict[tuple[str, bool], list[tuple[int, int]]] = {}
    for number, link in enumerate(links):
        for one, other in ((link.source, link.target), (link.target, link.source)):
            on_left = places[other][0] < places[one][0]
            sides.setdefault((one, on_left), []).append((places[other][1], number))
    shifts = {}
    for (one, _on_left), ends in sides.items():
        step = min(14, (HEIGHT - 16) / len(ends))
        for rank, (_y, number) in enumerate(sorted(ends)):
            shifts[number, one] = round((rank - (len(ends) - 1) / 2) * step)
    return shifts


def draw(boxes: Sequence[Box], links: Sequence[Link], focus: str = "") -> Drawing:
    """The same input gives the same drawing. Earlier boxes come higher; `focus` is on the left."""
    import networkx as nx  # slow to import, and few pages need it

    by_id = {box.id: box for box in boxes}
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(by_id)
    graph.add_edges_from((link.source, link.target) for link in links)
    parts = [[one for one in by_id if one in part] for part in nx.connected_components(graph)]
    places = _places([_columns(graph, part, focus) for part in parts])
    shifts, placed = _shifts(links, places), []
    for number, link in enumerate(links):
        source, target = link.source, link.target
        path = _path(
            places[source], places[target], (shifts[number, source], shifts[number, target])
        )
        placed.append(PlacedLink(link, by_id[source], by_id[target], path))
    return Drawing(
        width=max((x for x, _y in places.values()), default=0) + WIDTH + ARC,
        height=max((y for _x, y in places.values()), default=0) + HEIGHT + MARGIN,
        boxes=[
            PlacedBox(by_id[one], x, y, wrap(by_id[one].label)) for one, (x, y) in places.items()
        ],
        links=placed,
    )
