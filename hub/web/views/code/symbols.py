"""A symbol's page. Definitions of one name in one file, such as overloads, share it."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.kinds.code import neighbours
from assets.kinds.code.facts import FILE
from assets.kinds.code.finding import symbols_in
from assets.kinds.code.graphs import View
from assets.kinds.code.impact import Impact, impact_of
from assets.kinds.code.implicit import is_implicit
from assets.kinds.code.parsing import lines_of
from assets.models import Edge, Revision, Symbol
from hub.accounts.actors import Actor
from hub.api.shapes.fields import Input, Text
from hub.web.drawing import Drawing
from hub.web.pages import page, read
from hub.web.views.code.frames import open_frame
from hub.web.views.code.impact import draw_impact, step_name
from hub.web.views.code.listings import listing
from hub.web.views.code.missing import missing
from hub.web.views.code.notes import notes
from hub.web.views.code.places import CodePlaces
from hub.web.views.wikis.tree import crumbs

DEPTHS = (1, 2, 3, 4)
A_FEW, MANY = 10, 500  # rows of a list: at first, and when all are asked for
IN_A_STEP, MOST_LINES, MOST_DEFINITIONS, MOST_MEMBERS = 25, 80, 10, 100


class SymbolIn(Input):
    path = Text(max_length=2000, default="", allow_blank=True, trim_whitespace=False)
    name = Text(max_length=2000, default="", allow_blank=True, trim_whitespace=False)
    depth = serializers.IntegerField(min_value=DEPTHS[0], max_value=DEPTHS[-1], default=2)
    all = serializers.BooleanField(default=False)


def _sources(view: View, places: CodePlaces, symbols: Sequence[Symbol]) -> list[dict[str, Any]]:
    """A file's own source has its own page."""
    if symbols[0].position == FILE:
        return []
    file = symbols[0].file
    lines = lines_of(Revision.objects.values_list("text", flat=True).get(pk=file.pk))
    sources, after = [], 1
    for one in symbols[:MOST_DEFINITIONS]:
        shown = range(
            max(one.first_line, after), min(one.last_line + 1, one.first_line + MOST_LINES)
        )
        if shown:
            html = listing(view, places, file, lines, shown, excerpt=True)
            left = one.last_line + 1 - shown.stop
            sources.append({"html": html, "left": left, "rest": places.line(file, shown.stop)})
            after = shown.stop
    return sources


def _relations(view: View, symbols: Sequence[Symbol], limit: int) -> list[dict[str, Any]]:
    """Those of other kinds than calls and uses that it has."""
    kinds = (
        ("bases", _("Extends"), Edge.Kind.EXTENDS, False),
        ("subtypes", _("Extended by"), Edge.Kind.EXTENDS, True),
        ("overrides", _("Overrides"), Edge.Kind.OVERRIDES, False),
        ("overriders", _("Overridden by"), Edge.Kind.OVERRIDES, True),
        ("imports", Edge.Kind.IMPORTS.label, Edge.Kind.IMPORTS, False),
        ("importers", _("Imported by"), Edge.Kind.IMPORTS, True),
    )
    return [
        {"id": id, "heading": heading, "incoming": incoming, "found": found}
        for id, heading, kind, incoming in kinds
        if (found := neighbours.neighbours(view, symbols, [kind.value], incoming, limit)).items
    ]


def _steps(impact: Impact, drawing: Drawing, limit: int) -> list[dict[str, Any]]:
    """The drawing as lists, which start with what it shows."""
    drawn = {one.box.id for one in drawing.boxes}
    ordered = sorted(impact.reached, key=lambda one: str(one.symbol.pk) not in drawn)
    levels = {depth: [one for one in ordered if one.depth == depth] for depth in DEPTHS}
    return [
        {
            "id": f"step-{depth}",
            "heading": step_name(depth),
            "rows": level[:limit],
            "more": len(level[limit:]),
        }
        for depth, level in levels.items()
        if level
    ]


@page
def symbol(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame, asked = open_frame(request, actor, id), read(SymbolIn, request.GET)
    if (view := frame.view) is None or not asked["path"]:
        return HttpResponseRedirect(frame.places.to("asset"))
    path, name, places = asked["path"], asked["name"], frame.places
    inside = symbols_in(view, list(view.files().filter(path=path).values_list("pk", flat=True)))
    symbols = [one for one in inside[1:] if one.qualified == name] if name else inside[:1]
    if not symbols:
        return missing(frame, view, path, name)
    first, positions = symbols[0], {one.position for one in symbols}
    limit = MANY if asked["all"] else A_FEW
    impact = impact_of(view, symbols, asked["depth"], MANY, limit)
    drawing = draw_impact(places, first, impact)
    members = {one.qualified: one for one in inside if one.parent in positions}
    return frame.render(
        "symbol",
        symbol=first,
        file=first.file,
        crumbs=crumbs(path),
        name=path.rpartition("/")[2],
        holder=next((one for one in inside[1:] if one.position == first.parent), None),
        signatures=list(dict.fromkeys(one.signature for one in symbols if one.signature)),
        doc=next((one.doc for one in symbols if one.doc), ""),
        sources=_sources(view, places, symbols),
        members=list(members.values())[:MOST_MEMBERS],
        more_members=max(len(members) - MOST_MEMBERS, 0),
        callers=neighbours.callers(view, symbols, limit),
        possible=impact.unresolved and neighbours.possible_callers(view, symbols, limit),
        callees=neighbours.callees(view, symbols, limit),
        relations=_relations(view, symbols, limit),
        impact=impact,
        affected=len(impact.reached) + impact.more,
        tested=len(impact.tests) + impact.more_tests,
        is_called_by_test=any(one.depth == 1 for one in impact.tests),
        is_implicit=any(map(is_implicit, symbols)),
        drawing=drawing,
        steps=_steps(impact, drawing, MANY if asked["all"] else IN_A_STEP),
        depths=DEPTHS,
        asked=asked,
        **notes(view, symbols, list(impact.paths), path),
    )
