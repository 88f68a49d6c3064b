"""Find secrets in HTML, where tags and entities may cut them up."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from hub.text.secrets import mask

_INLINE = frozenset("a b code del em i kbd q s samp span strike strong sub sup tt".split())  # noqa: SIM905
_RAW = re.compile(r"<(?:script|!--)(.*?)(?:</script|-->|\Z)", re.IGNORECASE | re.DOTALL)


def mask_source(html: str) -> str:
    """Tag by tag and text by text, so that no mask swallows the markup after a secret."""
    return html if mask(html) == html else re.sub(r"[^<>]{8,}", lambda part: mask(part[0]), html)


def hides_secret(html: str) -> bool:
    """One that `mask_source` missed: spelt with entities, or in a script and with a `<` in it."""
    parts = [unescape(re.sub("[<>]", "\n", html)), *_RAW.findall(html)]
    return any(mask(part) != part for part in parts)


def _block(node: PageElement) -> Tag:
    return next(tag for tag in node.parents if tag.name not in _INLINE)


def _line(node: PageElement) -> int:
    """Cells count with their row, as a secret's name may be in the cell before it."""
    block = _block(node)
    cells = [tag for tag in (block, block.parent) if tag and tag.name in ("td", "th")]
    return id(cells[0].parent if cells else block)


def _pieces(nodes: list[PageElement]) -> Iterator[str]:
    for node, following in zip(nodes, [*nodes[1:], nodes[-1]], strict=True):
        text = node if isinstance(node, NavigableString) else "\n"
        yield text + (" " if _block(node) is not _block(following) else "")


def _alike(one: str, other: str) -> int:
    """How many characters both start with."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def mask_tree(soup: BeautifulSoup) -> bool:
    """Masks each line as it is shown, and tells whether any held a secret."""
    found = False
    shown = [node for node in soup.descendants if not isinstance(node, Tag) or node.name == "br"]
    for nodes in [list(line) for _key, line in groupby(shown, _line)]:
        pieces = list(_pieces(nodes))
        text = "".join(pieces)
        if (masked := mask(text)) == text:
            continue
        found = True
        start = _alike(text, masked)
        kept = _alike(text[start:][::-1], masked[start:][::-1])
        end, middle = len(text) - kept, masked[start : len(masked) - kept]
        for node, piece in zip(nodes, pieces, strict=True):
            if start < len(piece) and end > 0:
                node.replace_with(piece[: max(start, 0)] + middle + piece[end:])
                middle = ""
            start, end = start - len(piece), end - len(piece)
    return found
