"""Ways to a page other than the tree: search, tags, dangling links and the graph."""

import re
from collections import Counter
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse

from assets.kinds.wiki.headings import TRAIL_JOINT, fold
from assets.kinds.wiki.links import tag_name
from assets.kinds.wiki.properties import split_front
from assets.kinds.wiki.structure import Dangling, Page
from assets.models import Entry, Revision
from assets.search import queries
from assets.search.pools import Query
from hub.accounts.actors import Actor
from hub.web.pages import page, paged
from hub.web.views.library import HITS, WORTH_SHOWING
from hub.web.views.wikis import maps
from hub.web.views.wikis.frames import Frame, open_frame
from hub.web.views.wikis.rendering import is_attachment_name
from hub.web.views.wikis.syntax import running_text
from hub.web.views.wikis.tree import name_of

MAX_QUERY, MAX_NAMED, SNIPPET, BEFORE = 2000, 8, 260, 70
MAX_TAGS, MAX_ASKERS, MAX_FOLDERS = 300, 5, 100


@dataclass(frozen=True)
class Found:
    hit: queries.Hit
    address: str
    pieces: list[str]  # every second one is a word of the query

    @property
    def section(self) -> str:
        """Without a first heading that is the page's title."""
        trail = self.hit.section.split(TRAIL_JOINT)
        return " › ".join(trail[trail[0] == getattr(self.hit.source, "title", "") :])


def _snippet(passage: str, query: str) -> list[str]:
    text = running_text(split_front(passage)[1])
    words = sorted(re.findall(r"\w{2,}|[^\W\x00-\u2e7f]", query)[:20], key=len, reverse=True)
    if not words:
        return [text[:SNIPPET]]
    # Scripts that have no spaces match anywhere; others at the start of a word.
    either = "|".join(rf"\b{word}" if word.isascii() else word for word in words)
    marked = re.compile(f"({either})", re.IGNORECASE)
    start = max(first.start() - BEFORE, 0) if (first := marked.search(text)) else 0
    if start and (space := text.find(" ", start, start + BEFORE)) >= 0:
        start = space + 1
    end = start + SNIPPET
    return marked.split("…" * bool(start) + text[start:end] + "…" * (end < len(text)))


def _named(frame: Frame, query: str) -> list[Page]:
    """Shortest first, as that is the closest."""
    wanted = fold(query)
    found = [
        one
        for one in (*frame.wiki.pages, *frame.wiki.attachments)
        if any(wanted in fold(name) for name in (name_of(one.path), one.title, *one.aliases))
    ]
    return sorted(found, key=lambda one: len(one.title or one.path))[:MAX_NAMED]


@page
def search(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame, text = open_frame(request, actor, id), request.GET.get("q", "").strip()[:MAX_QUERY]
    if not text:
        return frame.render("search", "search")
    places = frame.places
    asset, number = places.asset, places.number
    pins = {} if number is None else {asset.pk: number}
    hits = queries.search(actor, Query(text, [Entry.Kind.WIKI], asset, limit=HITS, pins=pins))
    found = [
        Found(hit, places.page(hit.source.entry.path, hit.anchor), _snippet(hit.passage, text))
        for hit in hits
        if isinstance(hit.source, Revision)
        and (hit.match.keyword or (hit.match.cosine or 0) >= WORTH_SHOWING)
    ]
    return frame.render("search", "search", q=text, found=found, named=_named(frame, text))


@page
def tags(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame, tag = open_frame(request, actor, id), tag_name(request.GET.get("tag", ""))
    counts = list(frame.wiki.tags().items())
    if not tag:
        return frame.render("tags", "tags", rows=paged(request, counts, MAX_TAGS))
    below = [pair for pair in counts if pair[0].rpartition("/")[0] == tag][:MAX_TAGS]
    rows = paged(request, frame.wiki.tagged(tag))
    return frame.render("tags", "tagged", tag=tag, below=below, rows=rows)


@page
def dangling(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """Pages and files apart: a vault that came without its pictures lacks hundreds of those."""
    frame, files = open_frame(request, actor, id), request.GET.get("show") == "files"
    missing = frame.wiki.dangling()
    if target := request.GET.get("target"):
        askers = next((one.pages for one in missing if one.target == target), [])
        return frame.render("dangling", "wanted", target=target, rows=paged(request, askers))
    kinds: dict[bool, list[Dangling]] = {False: [], True: []}
    for one in missing:
        kinds[is_attachment_name(one.target)].append(one)
    rows, places = paged(request, kinds[files]), frame.places
    return frame.render(
        "dangling",
        "dangling",
        rows=rows,
        files=files,
        counts={"pages": len(kinds[False]), "files": len(kinds[True])},
        missing=[
            (one, one.pages[:MAX_ASKERS], places.new_page(one.target, one.pages[0].path))
            for one in rows
        ],
    )


@page
def graph(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    frame = open_frame(request, actor, id)
    wiki, folder = frame.wiki, request.GET.get("folder", "")
    focus = wiki.page(path) if (path := request.GET.get("path")) else None
    near = None
    if focus:  # its neighbours' own links give their dots a size
        near = {end for edge in wiki.edges([focus]) for end in (edge.source, edge.target)}
    edges = [(edge.source.path, edge.target.path) for edge in wiki.edges(near)]
    # A title that several pages have would not tell their dots apart.
    uses = Counter(one.title for one in wiki.pages)
    titles = {
        one.path: one.title if uses[one.title] == 1 else _with_folder(one.path)
        for one in wiki.pages
    }
    if focus:
        drawn = maps.around(focus.path, edges, titles)
        return frame.render("graph", "graph", focus=focus, map=drawn)
    inside = [edge for edge in edges if edge[0].startswith(folder) and edge[1].startswith(folder)]
    sizes = Counter(
        "/".join(names[:depth]) + "/"
        for names in (path.split("/") for path in titles)
        for depth in range(1, min(len(names), 4))
    )
    folders = sorted(name for name, size in sizes.most_common(MAX_FOLDERS) if size > 1)
    drawn = maps.overview(inside, titles)
    return frame.render("graph", "graph", map=drawn, folders=folders, folder=folder)


def _with_folder(path: str) -> str:
    folder = path.rpartition("/")[0].rpartition("/")[2]
    return f"{name_of(path)} ({folder})" if folder else name_of(path)
