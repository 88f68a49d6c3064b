"""Parse HTML as a browser would, into a tree that is shallow enough to walk."""

import re
from itertools import accumulate

import nh3
from bs4 import BeautifulSoup

from assets.kinds.wiki.converters.escaping import visible
from hub.isolation.causes import Unreadable

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]

_TAGS = """a article aside b blockquote br caption center code dd del details div dl dt em
figcaption figure footer header hr i img input kbd li main nav ol p pre q s samp section span
strike strong sub summary sup table tbody td tfoot th thead title tr tt ul address fieldset"""
_UNSEEN = """script style noscript template iframe object embed svg canvas select textarea xml
dialog noembed annotation annotation-xml rp"""
_ATTRIBUTES = """id class style role hidden href name src alt colspan rowspan start type checked
rel data-syntaxhighlighter-params"""
_TAG = re.compile(r'<(/?)(\w+)(?>(?:"[^"]*+"|[^">]++)*)>')
_VOID = ("br", "hr", "img", "input")
_WRAPPERS = ("div", "span", "section", "center", "b", "i", "em", "strong", "blockquote")
_INLINE = ("span", "b", "i", "em", "strong", "a", "code")
_NESTING = re.compile(r"<(/?)(?:div|section|article|center|blockquote|[uod]l)\b", re.IGNORECASE)
_DEEP, _DEEPEST = 60, 120
_TOO_DEEP = 10_000  # parsing takes time by the square of the depth


def _flatten(html: str) -> str:
    """Pages that never close a wrapper nest without end. Their words and headings are kept."""
    kept: list[bool] = []
    depth = 0

    def keep(tag: re.Match[str]) -> str:
        nonlocal depth
        if tag[2] in _VOID:
            return tag[0]
        if tag[1]:
            stays = kept.pop() if kept else False
            depth -= stays
        else:
            stays = depth < (_DEEP if tag[2] in _WRAPPERS else _DEEPEST)
            kept.append(stays)
            depth += stays
        return tag[0] if stays else "" if tag[2] in _INLINE else " "

    return _TAG.sub(keep, html)


def parse(html: str) -> BeautifulSoup:
    """Python's own parser knows no implied end tags, so it gets the page well-formed."""
    steps = (-1 if closing else 1 for closing in _NESTING.findall(html))
    if max(accumulate(steps, lambda depth, step: max(0, depth + step)), default=0) > _TOO_DEEP:
        raise Unreadable("nesting")
    # XHTML closes these in the opening tag; as HTML, they would swallow the rest of the page.
    html = re.sub(r"(?i)<(?:script|title|textarea|iframe|style)\b[^<>]{0,999}/>", "", html)
    html = nh3.clean(
        html,
        tags={*_TAGS.split(), *HEADINGS},
        clean_content_tags=set(_UNSEEN.split()),
        attributes={"*": set(_ATTRIBUTES.split())},
        url_schemes={"http", "https", "mailto", "ftp"},
        link_rel=None,
    )
    return BeautifulSoup(_flatten(visible(html.replace("&nbsp;", " "))), "html.parser")
