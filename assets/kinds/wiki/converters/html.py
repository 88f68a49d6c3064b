"""An HTML page as Markdown."""

import re

from bs4 import BeautifulSoup, Tag

from assets.kinds.wiki.converters.masking import hides_secret, mask_source, mask_tree
from assets.kinds.wiki.converters.parsing import HEADINGS, parse
from assets.kinds.wiki.converters.rendering import render
from assets.kinds.wiki.converters.results import Converted
from assets.kinds.wiki.converters.tidying import classes, drop_clutter, simplify, words

# What programs write when nobody gave a title, and file names.
_NO_TITLE = re.compile(
    r"untitled(?: document)?[ -]?\d*|(?:word )?document ?\d*|no title|无标题(?:文档)?|未命名"
    r"|microsoft \w+ - .*|powerpoint presentation|about:blank|.*\.(?:docx?|pdf|html?|dvi|odt|indd)",
    re.IGNORECASE,
)


def given_title(title: str) -> str:
    """The title in a file's properties, unless it is a placeholder."""
    title = " ".join(title[:1000].split())
    return "" if _NO_TITLE.fullmatch(title) else title


def _own_title(soup: BeautifulSoup) -> Tag | None:
    """The title as Confluence and Word mark it, which use h1 for the sections below."""
    if (heading := soup.find("h1", id="title-heading")) and words(heading):
        heading.string = words(heading).split(" : ", 1)[-1]  # after the name of the space
        return heading
    marked = (p for p in soup.find_all(["p", "h1"]) if classes(p) & {"MsoTitle", "page-title"})
    return next(filter(words, marked), None)


def _set_title(soup: BeautifulSoup, given: str) -> str:
    """Finds the title, and leaves it as the only heading of the first level if it is one."""
    headings = [heading for heading in soup.find_all(HEADINGS) if words(heading)]
    firsts = [heading for heading in headings if heading.name == "h1"]
    title = _own_title(soup)
    if title is None and headings:
        first = (firsts or headings)[0]
        # A site adds its name to the title, and may show that name in a heading too.
        named = [one for one in firsts or [first] if given.lower().startswith(words(one).lower())]
        alone = len(firsts) == 1 and first is headings[0]
        title = named[0] if named else first if alone else None
        site = re.escape(words(first)[:200])
        if not named and (own := re.fullmatch(rf"(?i)(.+) [-|–—·] {site}", given)):
            given, title = own[1], None
    if title is None:
        return given
    if any(heading is not title for heading in firsts):
        for heading in headings:
            heading.name = f"h{min(int(heading.name[1]) + 1, 6)}"
    title.name = "h1"
    return words(title)


def to_markdown(soup: BeautifulSoup, given: str) -> Converted:
    secret = mask_tree(soup)
    simplify(soup)
    title = _set_title(soup, given_title(given))
    for span in soup.find_all("span"):
        span.unwrap()
    soup.smooth()
    text = render(soup)
    notes = {} if text else {"no-text": ""}
    return Converted(text and text + "\n", title, secret, notes=notes)


def convert(data: bytes) -> Converted:
    html = data.decode().replace("\r\n", "\n").replace("\r", "\n")
    masked = mask_source(html)
    soup = parse(masked)
    titles = [words(title.extract()) for title in soup.find_all("title")]
    secret = mask_tree(soup) or hides_secret(masked)  # in the clutter too
    drop_clutter(soup)
    converted = to_markdown(soup, titles[0] if titles else "")
    converted.secret |= secret
    converted.masked_source = masked if masked != html else ""
    return converted
