"""Search one graph: its symbols by name or by words, and its files by path."""

from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from rest_framework import serializers

from assets.kinds.code.searching import search_symbols
from assets.models import Symbol
from hub.accounts.actors import Actor
from hub.api.shapes.fields import Input, optional
from hub.web.hits import HITS
from hub.web.pages import page, read
from hub.web.views.code.frames import open_frame

MOST_FILES = 8


class SearchIn(Input):
    q = optional(2000)
    kind = serializers.ChoiceField(Symbol.Kind.choices, required=False, allow_null=True)


@page
def search(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame, asked = open_frame(request, actor, id), read(SearchIn, request.GET)
    if (view := frame.view) is None:
        return HttpResponseRedirect(frame.places.to("asset"))
    text, kind = asked.get("q") or "", asked.get("kind") or ""
    symbols = search_symbols(view, text, kind, HITS) if text else []
    files = []
    if text and kind in ("", Symbol.Kind.FILE):
        named = view.files().filter(path__icontains=text).order_by(Length("path"), "path")
        files = list(named[: HITS if kind else MOST_FILES])
    listed = {one.pk for one in files}
    symbols = [one for one in symbols if one.position or one.file_id not in listed]
    kinds = Symbol.Kind.choices
    return frame.render("search", q=text, kind=kind, kinds=kinds, files=files, symbols=symbols)
