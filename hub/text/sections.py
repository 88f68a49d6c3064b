"""Cut Markdown at its headings."""

from collections.abc import Iterable
from dataclasses import dataclass

from hub.text.blocks import Block, read_blocks


@dataclass(frozen=True)
class Section:
    trail: tuple[str, ...]  # the headings above it and its own, as written; none before the first
    level: int
    text: str  # from its heading up to the next, of any level


def split_sections(markdown: str, blocks: Iterable[Block] | None = None) -> list[Section]:
    """Their texts, joined, are the input. Headings in code, quotes and lists do not count.

    `blocks` are the text's, for a caller that has read them already.
    """
    starts: list[tuple[int, int, tuple[str, ...]]] = [(0, 0, ())]
    above: list[tuple[int, str]] = []
    for block in read_blocks(markdown) if blocks is None else blocks:
        if level := block.level:
            heading = " ".join(block.text.split())
            above = [*(one for one in above if one[0] < level), (level, heading)]
            starts.append((block.start, level, tuple(name for _level, name in above)))
    ends = [start for start, _level, _trail in starts[1:]] + [len(markdown)]
    return [
        Section(trail, level, markdown[start:end])
        for (start, level, trail), end in zip(starts, ends, strict=True)
        if start < end
    ]
