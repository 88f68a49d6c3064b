"""Read one section or block of a page."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from assets.kinds.wiki.headings import TRAIL_JOINT, anchor, spelling, trail_of
from assets.kinds.wiki.links import is_plain
from assets.kinds.wiki.pieces import placed
from assets.kinds.wiki.properties import split_front
from hub.text.blocks import Block, read_blocks
from hub.text.sections import split_sections


class Heading(NamedTuple):
    section: str  # `Upper > Lower`
    anchor: str
    level: int
    text: str  # up to the next heading, of any level
    trail: tuple[str, ...]  # the headings above it and its own, as written


def _letters(name: str) -> str:
    return anchor(name).replace("-", "")


class Contents:
    """A page's text, which is parsed once however many of its sections are asked for."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self._body = "" if is_plain(path) else split_front(text)[1]
        # `C#` is not `C++`, so the very name is looked for before one that is like it.
        self._keys: list[Callable[[str], str]] = [cache(spelling), cache(_letters)]

    @cached_property
    def _blocks(self) -> list[Block]:
        return read_blocks(self._body)

    @cached_property
    def headings(self) -> list[Heading]:
        sections = split_sections(self._body, self._blocks)
        return [
            Heading(piece.section, piece.anchor, section.level, piece.text, section.trail)
            for section, piece in zip(sections, placed(sections), strict=True)
            if section.trail
        ]

    def _block(self, name: str) -> str | None:
        """A paragraph or list item that ends in `^name`. Alone, the mark names what is above it."""
        mark = re.compile(rf"(?:^|\s){re.escape(name)}$", re.IGNORECASE)
        for block in self._blocks:
            if "^" in block.lines[-1] and (found := mark.search(block.text)):
                if own := block.text[: found.start()].strip():
                    return own
                above = re.split(r"\n[ \t\r]*+\n", self._body[: block.start].rstrip())[-1]
                return split_sections(above)[-1].text if above else None
        return None

    def _called(self, name: str) -> Iterator[int]:
        """The places of the headings that it may mean, the likeliest first."""
        yield from (at for at, one in enumerate(self.headings) if one.anchor == name)
        readings = ([name], name.split(TRAIL_JOINT), trail_of(name))
        trails = dict.fromkeys(tuple(filter(str.strip, names)) for names in readings)
        for key in self._keys:
            for *upper, last in (map(key, trail) for trail in trails if trail):
                for at, one in enumerate(self.headings):
                    above = map(key, one.trail[:-1])  # used up as it is searched, so order counts
                    if key(one.trail[-1]) == last and all(step in above for step in upper):
                        yield at

    def section(self, name: str) -> str | None:
        """By a heading, `Upper > Lower`, an anchor or `^block`, with the sections below it."""
        name = name.strip().removeprefix("#")
        if name.startswith("^"):
            return self._block(name)
        if (at := next(self._called(name), None)) is None:
            return None
        first, *following = self.headings[at:]
        below = takewhile(lambda one: one.level > first.level, following)
        return "".join(one.text for one in (first, *below))
