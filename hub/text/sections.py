"""Cut Markdown at its headings."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt().disable("inline")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # as the parser counts lines


@dataclass(frozen=True)
class Section:
    trail: tuple[str, ...]  # the headings above it and its own, as written; none before the first
    level: int
    text: str  # from its heading up to the next, of any level


def split_sections(markdown: str) -> list[Section]:
    """Their texts, joined, are the input. Headings in code, quotes and lists do not count."""
    lines, tokens = _LINE.findall(markdown), _BLOCKS.parse(markdown)
    starts: list[tuple[int, int, tuple[str, ...]]] = [(0, 0, ())]
    above: list[tuple[int, str]] = []
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level, heading = int(token.tag[1]), " ".join(tokens[at + 1].content.split())
            above = [*(one for one in above if one[0] < level), (level, heading)]
            starts.append((token.map[0], level, tuple(name for _level, name in above)))
    ends = [start for start, _level, _trail in starts[1:]] + [len(lines)]
    return [
        Section(trail, level, "".join(lines[start:end]))
        for (start, level, trail), end in zip(starts, ends, strict=True)
        if start < end
    ]
