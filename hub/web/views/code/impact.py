"""Draw what a change reaches: a column for each step, and a line to what each was reached by."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from statistics import mean

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.kinds.code.facts import FILE
from assets.kinds.code.impact import Impact, Reached
from assets.models import Edge, Symbol
from hub.web.drawing import Box, Drawing, Link, draw_columns
from hub.web.views.code.places import CodePlaces

IN_A_COLUMN = 9


def step_name(depth: int) -> str:
    if depth == 1:
        return _("Directly")
    return ngettext("%(count)s step away", "%(count)s steps away", depth) % {"count": depth}


def _box(places: CodePlaces, symbol: Symbol, style: str) -> Box:
    path = symbol.file.path
    folder, _slash, file = path.rpartition("/")
    if symbol.position == FILE:
        return Box(str(symbol.pk), folder, file, places.symbol(symbol), style, path)
    holder = symbol.qualified.removesuffix(symbol.name).removesuffix(".")
    title = f"{path}: {symbol.qualified}"
    # Many files are called `__init__.py` or `index.ts`.
    above = holder or "/".join(path.split("/")[-2:])
    return Box(str(symbol.pk), above, symbol.name, places.symbol(symbol), style, title)


def _chosen(groups: Sequence[list[Reached]], leading: Counter[int]) -> list[Reached]:
    """From each group in turn, the sure ones and those that lead on first. They stay in their
    groups, so that no lines cross."""
    ranked = [
        sorted(group, key=lambda one: (one.guess, -leading[one.symbol.pk])) for group in groups
    ]
    turns = [one for one in chain.from_iterable(zip_longest(*ranked)) if one]
    kept = {one.symbol.pk for one in sorted(turns, key=lambda one: one.guess)[:IN_A_COLUMN]}
    return [one for group in ranked for one in group if one.symbol.pk in kept]


def _link(one: Reached, target: int) -> Link:
    name, style = (_("Guess"), "guess") if one.guess else (Edge.Kind(one.kind).label, one.kind)
    return Link(str(one.symbol.pk), str(target), str(name), style)


def _levelled(first: list[Box], second: list[Box], links: list[Link]) -> list[Box]:
    """The first column, with those that lead on moved level with what they lead to."""
    targets = {link.source: link.target for link in links}
    rows = defaultdict(list)
    for row, box in enumerate(second):
        if box.id in targets:
            rows[targets[box.id]].append(row + (len(first) - len(second)) / 2)
    column, at = [box for box in first if box.id not in rows], -1
    for box in first:
        if box.id in rows:
            lowest = sum(one.id in targets for one in column)  # above "and N more"
            at = min(max(at + 1, round(mean(rows[box.id]))), lowest)
            column.insert(at, box)
    return column


def draw_impact(places: CodePlaces, focus: Symbol, impact: Impact) -> Drawing:
    leading = Counter(one.via.pk for one in impact.reached)
    is_exact = impact.complete and not impact.more
    columns, links, nearer = [("", [_box(places, focus, "focus")])], [], [focus.pk]
    for depth in sorted({one.depth for one in impact.reached}):
        level = [one for one in impact.reached if one.depth == depth]
        # The first step may start at a member or a namesake, which the focus stands for.
        parents = {one.symbol.pk: focus.pk if depth == 1 else one.via.pk for one in level}
        groups = [[one for one in level if parents[one.symbol.pk] == pk] for pk in nearer]
        shown = _chosen(groups, leading)
        boxes = [_box(places, one.symbol, "guessed" if one.guess else "") for one in shown]
        links += [_link(one, parents[one.symbol.pk]) for one in shown]
        if left := len(level) - len(shown):
            label = _("and %(count)s more") if is_exact else _("and at least %(count)s more")
            boxes.append(Box(f"more{depth}", "", label % {"count": left}, f"#step-{depth}", "rest"))
        columns.append((step_name(depth), boxes))
        nearer = [one.symbol.pk for one in shown]
    if len(columns) > 2:
        columns[1] = columns[1][0], _levelled(columns[1][1], columns[2][1], links)
    return draw_columns(columns, links)
