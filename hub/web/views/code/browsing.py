"""A graph's first tab: its folders and files."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework import serializers

from assets.actions.permissions import may
from assets.actions.versions import read_version
from assets.kinds.code.facts import FILE
from assets.kinds.code.finding import symbols_in
from assets.kinds.code.graphs import View
from assets.kinds.code.parsing import lines_of
from assets.models import Asset, CodeFile, Revision, Symbol
from hub.accounts.actors import Actor
from hub.api.shapes.fields import MAX_INT, Input, Text
from hub.web.pages import read
from hub.web.views.code import overview
from hub.web.views.code.frames import Frame, frame_of
from hub.web.views.code.listings import listing, split_parts
from hub.web.views.code.missing import missing_place
from hub.web.views.code.notes import notes
from hub.web.views.wikis.frames import is_fragment
from hub.web.views.wikis.tree import crumbs, list_folder

MOST_OUTLINED, MOST_WITHDRAWN = 300, 50


class PlaceIn(Input):
    path = Text(max_length=2000, default="", allow_blank=True, trim_whitespace=False)
    start = serializers.IntegerField(min_value=0, max_value=MAX_INT, default=0)
    line = serializers.IntegerField(min_value=1, max_value=MAX_INT, default=1)


def _outline(symbols: list[Symbol]) -> list[tuple[Symbol, bool]]:
    """Each with whether it is a member. Where there are too many, the lesser ones go."""
    top = {one.position for one in symbols if one.parent == FILE}
    kept = [one for one in symbols if one.parent == FILE or one.parent in top]
    if len(kept) > MOST_OUTLINED:
        kept = [one for one in kept if one.kind != Symbol.Kind.VARIABLE]
    if len(kept) > MOST_OUTLINED:
        kept = [one for one in kept if one.parent == FILE]
    kept.sort(key=lambda one: one.line)
    return [(one, one.parent != FILE) for one in kept[:MOST_OUTLINED]]


def _file(frame: Frame, view: View, file: CodeFile, paths: list[str], line: int) -> HttpResponse:
    revision, places = Revision.objects.for_display().get(pk=file.pk), frame.places
    lines, symbols = lines_of(revision.text), symbols_in(view, [file.pk])
    parts = split_parts(lines, symbols)
    at = next((at for at, part in enumerate(parts) if line in part), len(parts) - 1)
    outline = [
        (one, is_member, f"#L{one.line}" if one.line in parts[at] else places.line(file, one.line))
        for one, is_member in _outline(symbols)
    ]
    return frame.render(
        "file",
        file=file,
        revision=revision,
        language_name=overview.language_name(file.language),
        listing=revision.text and listing(view, places, file, lines, parts[at]),
        parts=[(part.start, part.stop - 1, part is parts[at]) for part in parts],
        outline=outline,
        powers={name: may(view.actor, name, view.asset) for name in ("withdraw", "purge")},
        has_symbol=bool(symbols),
        tree=list_folder(paths, "", file.path),
        current=file.path,
        crumbs=crumbs(file.path),
        name=file.path.rpartition("/")[2],
        **notes(view, symbols[:1], [], file.path),
    )


def _folder(frame: Frame, view: View, paths: list[str], path: str, start: int) -> HttpResponse:
    folder = list_folder(paths, path, start=start)
    if path and not folder.total:
        return missing_place(frame, view, path)
    shown = view.files().filter(path__in=[row.path for row in folder.rows if not row.count])
    files = {one.path: one for one in shown}
    context: dict[str, Any] = {
        "folder": folder,
        "rows": [(row, files.get(row.path)) for row in folder.rows],
    }
    if path:
        name = path.removesuffix("/").rpartition("/")[2]
        tree = list_folder(paths, "", path)
        return frame.render("folder", name=name, crumbs=crumbs(path), tree=tree, **context)
    gone = read_version(view.actor, view.asset, view.version).exclude(entry__withdrawn_at=None)
    context["withdrawn"] = gone.defer("text").order_by("entry__path")[:MOST_WITHDRAWN]
    return frame.render("overview", **context, **overview.about(view), **overview.syncing(frame))


def content(request: HttpRequest, actor: Actor, asset: Asset, number: int | None) -> HttpResponse:
    """As a page, or as what the tree or the progress asks for."""
    frame, asked = frame_of(request, actor, asset, number), read(PlaceIn, request.GET)
    if is_fragment(request) and "seen" in request.GET:
        return overview.progress(frame)
    if (view := frame.view) is None:
        return frame.render("unready", **overview.syncing(frame))
    paths = list(view.files().values_list("path", flat=True))
    if asked["path"] in paths:
        return _file(frame, view, view.files().get(path=asked["path"]), paths, asked["line"])
    path = asked["path"].strip("/")
    path = path and f"{path}/"
    if not is_fragment(request):
        return _folder(frame, view, paths, path, asked["start"])
    context = {"folder": list_folder(paths, path, start=asked["start"]), "places": frame.places}
    return render(request, "wikis/branch.html", context | {"way": request.GET.get("way")})
