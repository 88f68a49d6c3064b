"""Read one section or block of a page."""

import re
from itertools import takewhile
from typing import NamedTuple

from assets.kinds.wiki.headings import find_anchor
from assets.kinds.wiki.links import is_plain
from assets.kinds.wiki.pieces import placed
from assets.kinds.wiki.properties import split_front
from hub.text.blocks import read_blocks
from hub.text.sections import split_sections


class Heading(NamedTuple):
    section: str  # `Upper > Lower`
    anchor: str
    level: int
    text: str  # up to the next heading, of any level


def headings_of(text: str, path: str) -> list[Heading]:
    sections = [] if is_plain(path) else split_sections(split_front(text)[1])
    return [
        Heading(piece.section, piece.anchor, section.level, piece.text)
        for section, piece in zip(sections, placed(sections), strict=True)
        if section.trail
    ]


def _block(body: str, name: str) -> str | None:
    """A paragraph or list item that ends in `^name`. Alone, the mark names what stands above it."""
    mark = re.compile(rf"(?:^|\s){re.escape(name)}$", re.IGNORECASE)
    for block in read_blocks(body):
        if found := mark.search(block.text):
            if own := block.text[: found.start()].strip():
                return own
            above = re.split(r"\n[ \t\r]*+\n", body[: block.start].rstrip())[-1]
            return split_sections(above)[-1].text if above else None
    return None


def section_text(text: str, path: str, name: str) -> str | None:
    """By a heading, `Upper > Lower`, an anchor or `^block`. It includes the sections below it."""
    name = name.strip().removeprefix("#")
    if name.startswith("^"):
        return None if is_plain(path) else _block(split_front(text)[1], name)
    headings = headings_of(text, path)
    anchors = [one.anchor for one in headings]
    if not (anchor := find_anchor(anchors, name)):
        return None
    first, *following = headings[anchors.index(anchor) :]
    below = takewhile(lambda one: one.level > first.level, following)
    return "".join(one.text for one in (first, *below))
