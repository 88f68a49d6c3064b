"""Lay out linked pages as dots with labels, for `wikis/map.html` to draw as SVG.

networkx says where each dot would like to be. It then takes the nearest place where its label
touches no other.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hub.web.drawing import text_width

if TYPE_CHECKING:
    import networkx as nx

WIDTH, MARGIN = 980, 8
LABEL_WIDTH, TALL, GAP = 170, 44, 10  # TALL holds a dot and the label under it
MAX_DOTS, MAX_AROUND, COLOURS = 60, 40, 7
LINES_A_DOT = 2  # the rest show when a dot is pointed at
INTO, BOTH, OUT = 0, 1, 2  # how a neighbour is linked with the page in the middle

Edge = tuple[str, str]
Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Dot:
    path: str
    title: str
    label: str
    x: int
    y: int
    radius: int
    group: int | None
    links: int  # the pages that it is linked with, drawn or not
    near: list[Dot] = field(default_factory=list, repr=False, compare=False)

    @property
    def box(self) -> Box:
        half = (max(text_width(self.label), 24) + GAP) / 2
        return self.x - half, self.y - 14, self.x + half, self.y - 14 + TALL

    @property
    def label_y(self) -> int:
        return self.y + self.radius + 13


@dataclass(frozen=True)
class Map:
    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]
    linked: int  # the pages that it would have if all fitted
    width: int = WIDTH

    @property
    def height(self) -> int:
        return max(dot.y for dot in self.dots) + TALL

    @property
    def has_more_lines(self) -> bool:
        return sum(len(dot.near) for dot in self.dots) > 2 * len(self.lines)

    @property
    def groups(self) -> list[list[Dot]]:
        """Each with its most linked page first."""
        numbers = dict.fromkeys(dot.group for dot in self.dots)
        return [[dot for dot in self.dots if dot.group == number] for number in numbers]


def _label(title: str) -> str:
    label = " ".join(title.split())[:60]
    if text_width(label) <= LABEL_WIDTH:
        return label
    while text_width(label + "…") > LABEL_WIDTH:
        label = label[:-1]
    return label.rstrip() + "…"


def _is_free(dot: Dot, taken: Sequence[Box]) -> bool:
    left, top, right, bottom = dot.box
    if left < MARGIN or right > WIDTH - MARGIN or top < MARGIN:
        return False
    return not any(left < r and lft < right and top < b and t < bottom for lft, t, r, b in taken)


def _placed(
    wishes: Mapping[str, Point],
    groups: Mapping[str, int | None],
    titles: Mapping[str, str],
    graph: nx.Graph[str],
) -> dict[str, Dot]:
    """Earlier ones choose first. There is always room, as the map may grow downwards."""
    dots: dict[str, Dot] = {}
    taken: list[Box] = []
    most = max(graph.degree[path] for path in wishes)
    for path, (x, y) in wishes.items():
        links = graph.degree[path]
        radius = round(4 + 8 * math.sqrt(links / max(most, 12)))
        title = titles[path]
        dot = Dot(path, title, _label(title), round(x), round(y), radius, groups[path], links)
        turn = 0
        while not _is_free(dot, taken):  # outwards, as the seeds of a sunflower lie
            turn += 1
            reach, angle = 7 * math.sqrt(turn), turn * 2.39996
            dot.x, dot.y = round(x + reach * math.cos(angle)), round(y + reach * math.sin(angle))
        taken.append(dot.box)
        dots[path] = dot
    spare = min(dot.y for dot in dots.values()) - 3 * MARGIN - 4
    for dot in dots.values():
        dot.y -= spare
        dot.near = [dots[other] for other in graph[dot.path] if other in dots]
    return dots


def _graph(edges: Collection[Edge]) -> nx.Graph[str]:
    import networkx as nx  # slow to import, and few pages need it

    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(sorted(edge for edge in edges if edge[0] != edge[1]))
    return graph


def _spread(values: Mapping[str, float], low: float, high: float) -> dict[str, float]:
    """Mostly by rank, so that a far outlier does not crowd the others into a corner."""
    least, most = min(values.values()), max(values.values())
    return {
        path: low
        + (high - low)
        * (0.7 * rank / (len(values) - 1) + 0.3 * (values[path] - least) / (most - least or 1))
        for rank, path in enumerate(sorted(values, key=values.__getitem__))
    }


def _chosen(graph: nx.Graph[str]) -> list[str]:
    """The most linked pages, each with a neighbour, so that no dot stands alone."""
    ranked = sorted(graph, key=lambda path: -graph.degree[path])
    chosen: set[str] = set()
    for path in ranked:
        more = {path}
        if chosen.isdisjoint(graph[path]):
            more.add(max(graph[path], key=lambda other: graph.degree[other]))
        if len(chosen | more) > MAX_DOTS:
            break
        chosen |= more
    return [path for path in ranked if path in chosen]


def overview(edges: Collection[Edge], titles: Mapping[str, str]) -> Map | None:
    """The same links give the same map."""
    import networkx as nx

    whole = _graph(edges)
    if not (paths := _chosen(whole)):
        return None
    graph = _graph([(one, other) for one in paths for other in whole[one] if other in paths])
    for one, other, data in graph.edges(data=True):  # a link of an index page says little
        data["weight"] = 1 / math.sqrt(graph.degree[one] * graph.degree[other])
    clusters = nx.community.greedy_modularity_communities(graph, weight="weight")
    number = {path: at for at, cluster in enumerate(clusters) for path in cluster}
    for one, other, data in graph.edges(data=True):
        data["pull"] = 1 if number[one] == number[other] else 0.04
    points = nx.spring_layout(graph, weight="pull", seed=1, iterations=120)
    half, height = min(WIDTH / 2 - 90, 70 + 22 * len(paths)), 80 + 11 * len(paths)
    across = _spread({p: points[p][0] for p in paths}, WIDTH / 2 - half, WIDTH / 2 + half)
    down = _spread({p: points[p][1] for p in paths}, 30, height)
    groups = {path: number[path] if number[path] < COLOURS else None for path in paths}
    dots = _placed({p: (across[p], down[p]) for p in paths}, groups, titles, whole)
    lines = {(min(pair), max(pair)) for pair in nx.maximum_spanning_edges(graph, data=False)}
    for one in paths:
        best = sorted(graph[one], key=lambda other: -graph[one][other]["pull"])
        lines |= {(min(one, other), max(one, other)) for other in best[:LINES_A_DOT]}
    if len(graph.edges) <= LINES_A_DOT * MAX_DOTS:
        lines = set(graph.edges)
    return Map(list(dots.values()), [(dots[a], dots[b]) for a, b in sorted(lines)], len(whole))


def around(page: str, edges: Collection[Edge], titles: Mapping[str, str]) -> Map | None:
    """The page in the middle of a ring: what links to it on the left, the rest on the right."""
    whole = _graph(edges)
    if page not in whole:
        return None
    ways = Counter[str]()
    for source, target in set(edges):
        ways[source] -= target == page
        ways[target] += source == page
    groups: dict[str, int | None] = {path: BOTH + ways[path] for path in whole[page]}
    near = sorted(groups, key=lambda path: -whole.degree[path])[:MAX_AROUND]
    near.sort(key=lambda path: (ways[path], titles[path].casefold()))
    wide, tall = min(390, 190 + 14 * len(near)), 50 + 8 * len(near)
    turn = -math.pi * (sum(ways[path] < 0 for path in near) - 1) / len(near)
    wishes: dict[str, Point] = {page: (WIDTH / 2, tall + 30)}
    for at, path in enumerate(near):
        angle = math.tau * at / len(near) + turn
        wishes[path] = WIDTH / 2 - wide * math.cos(angle), tall + 30 + tall * math.sin(angle)
    dots = _placed(wishes, groups | {page: None}, titles, whole)
    return Map(list(dots.values()), [(dots[page], dots[p]) for p in near], len(groups) + 1)
