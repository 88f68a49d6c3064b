"""Draw what a change reaches: a column for each step, and a line to what each was reached by."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.kinds.code.facts import FILE
from assets.kinds.code.walking import Impact, Reached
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
    return Box(str(symbol.pk), holder or file, symbol.name, places.symbol(symbol), style, title)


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


def draw_impact(places: CodePlaces, focus: Symbol, impact: Impact) -> Drawing:
    leading = Counter(one.via.pk for one in impact.reached)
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
            label = _("and at least %(count)s more") if impact.more else _("and %(count)s more")
            boxes.append(Box(f"more{depth}", "", label % {"count": left}, f"#step-{depth}", "rest"))
        columns.append((step_name(depth), boxes))
        nearer = [one.symbol.pk for one in shown]
    return draw_columns(columns, links)
