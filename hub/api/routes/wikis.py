from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.kinds.wiki.links import MAX_NAME, Link, tag_name
from assets.kinds.wiki.reading import Contents
from assets.kinds.wiki.structure import Dangling, Target, Wiki, open_wiki
from assets.models import Entry
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.assets import AtVersionIn
from hub.api.shapes.fields import Output, PageIn, optional, scope_out
from hub.errors import NotFound


def _strings(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def _open(actor: Actor, id: str, data: Data) -> Wiki:
    return open_wiki(actor, find_asset(actor, id), data.get("version"))


class WikiListIn(PageIn, AtVersionIn):
    pass


class WikiPagesIn(WikiListIn):
    tag = optional(MAX_NAME, "Only pages with this tag, or one nested below it")


class NamedPageOut(Output):
    id = serializers.CharField()
    path = serializers.CharField()
    title = serializers.CharField()


class ListedPageOut(NamedPageOut):
    id = serializers.CharField(source="entry_id")
    path = serializers.CharField(source="entry.path")
    summary = serializers.CharField()
    aliases = _strings(source="outline.aliases")
    tags = _strings(source="outline.tags")


@operation(query=WikiPagesIn, returns=ListedPageOut)
def list_pages(actor: Actor, data: Data, id: str) -> QuerySet[Any]:
    """List a wiki's pages, by path."""
    found = _open(actor, id, data).revisions.filter(entry__kind=Entry.Kind.WIKI)
    if data.get("tag"):
        found = found.filter(outline__filed_under__contains=[tag_name(data["tag"])])
    found = found.select_related("outline").defer("text", "outline__links", "outline__link_keys")
    return found.annotate(place=F("entry__path")).order_by("place")


class WikiSectionIn(AtVersionIn):
    section = optional(2000, "A heading, `Upper > Lower`, an anchor or `^block`: only its text")


class WikiHeadingOut(Output):
    section = serializers.CharField(help_text="Headings, as `Upper > Lower`")
    anchor = serializers.CharField()
    level = serializers.IntegerField()


class WikiLinkOut(Output):
    target = serializers.CharField(help_text="As written; empty within the page")
    fragment = serializers.CharField(help_text="As written, after the `#`")
    embed = serializers.BooleanField()
    path = serializers.CharField(allow_null=True, help_text="Where it leads; null if it dangles")
    anchor = serializers.CharField(help_text="Of the heading that it leads to, if there is one")


class WikiPageOut(NamedPageOut):
    summary = serializers.CharField()
    aliases = _strings()
    tags = _strings()
    version = serializers.IntegerField(help_text="The wiki's, that was read")
    stale = serializers.BooleanField(help_text="A model wrote it, and a source has since changed")
    scope = scope_out(None)
    valid_from = serializers.DateTimeField(allow_null=True)
    valid_to = serializers.DateTimeField(allow_null=True)
    text = serializers.CharField(help_text="Markdown, with front matter")
    sections = WikiHeadingOut(many=True)
    links = WikiLinkOut(many=True)
    backlinks = NamedPageOut(many=True)


def _link(link: Link, found: Target | None) -> Data:
    return {
        "target": link.target,
        "fragment": link.fragment,
        "embed": link.embed,
        "path": found.page.path if found else None,
        "anchor": found.anchor if found else "",
    }


@operation(query=WikiSectionIn, returns=WikiPageOut)
def read_page(actor: Actor, data: Data, id: str, path: str) -> Data:
    """Read a wiki's page or one section of it, with its links and backlinks.

    The path may lack its ending. For the bytes that were imported, get it under `files`.
    """
    wiki = _open(actor, id, data)
    page = wiki.page(path)
    contents, limited = Contents(wiki.text(page), page.path), wiki.limits([page]).get(page)
    shown = contents.section(data["section"]) if data.get("section") else contents.text
    if shown is None:
        raise NotFound(_("This page has no such section."), "section")
    links = dict.fromkeys((link._replace(label=""), found) for link, found in wiki.links(page))
    return {
        "id": page.id,
        "path": page.path,
        "title": page.title,
        "summary": page.summary,
        "aliases": page.aliases,
        "tags": page.tags,
        "version": wiki.version,
        "stale": bool(wiki.stale([page])),
        "scope": limited.scope.stated() if limited else {},
        "valid_from": limited and limited.valid_from,
        "valid_to": limited and limited.valid_to,
        "text": shown,
        "sections": contents.headings,
        "links": [_link(*pair) for pair in links],
        "backlinks": wiki.backlinks(page),
    }


class WikiTagOut(Output):
    tag = serializers.CharField()
    pages = serializers.IntegerField(help_text="With this tag, or one nested below it")


@operation(query=WikiListIn, returns=WikiTagOut)
def list_tags(actor: Actor, data: Data, id: str) -> list[Data]:
    """List a wiki's tags."""
    return [{"tag": tag, "pages": n} for tag, n in _open(actor, id, data).tags().items()]


class DanglingOut(Output):
    target = serializers.CharField()
    pages = NamedPageOut(many=True, help_text="That link to it")


@operation(query=WikiListIn, returns=DanglingOut)
def list_dangling_links(actor: Actor, data: Data, id: str) -> list[Dangling]:
    """List what a wiki's pages link to and the wiki lacks, the most wanted first."""
    return _open(actor, id, data).dangling()


# `read_page` shares its route with the writes, in `pages`.
ROUTES = {
    "assets/<str:id>/pages": endpoint(get=list_pages),
    "assets/<str:id>/tags": endpoint(get=list_tags),
    "assets/<str:id>/dangling-links": endpoint(get=list_dangling_links),
}
