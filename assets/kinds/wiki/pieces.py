"""Cut a page into what the index holds of it: runs of text that each know their section."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from assets.kinds.wiki.headings import TRAIL_JOINT, anchors, fold, plain
from assets.kinds.wiki.links import Parsed
from assets.kinds.wiki.properties import listed, split_front
from assets.models import Revision
from hub.text.sections import Section
from hub.text.splitting import PASSAGE_LENGTH, split

# A page with more than so many sections this short has them indexed several to a passage.
TINY, MANY_TINY, PACKED = 120, 20, 600
# Characters of a page's other names and tags: on its first passage, and on each other one.
ALL_NAMES, SOME_NAMES = 2000, 100
LONGEST_TRAIL = 300

_MARKUP = re.compile(
    r"<!--.*?-->|\]\([^\s()]*+\)|https?://\S++|</?[a-z][^<>\n]{0,300}+>"
    r"|[-=_]{2,}+|(?<![CF])#++|[*`|>\[\]~]++",
    re.DOTALL,
)


class Piece(NamedTuple):
    text: str
    # Of several sections in one piece, a line for each.
    section: str = ""
    anchor: str = ""
    context: str = ""


def placed(sections: list[Section]) -> list[Piece]:
    """Each section with its name, such as `Upper > Lower`, and its anchor."""
    names = {heading: plain(heading) for one in sections for heading in one.trail[-1:]}
    found = iter(anchors(one.trail[-1] for one in sections if one.trail))
    return [
        Piece(one.text, TRAIL_JOINT.join(map(names.__getitem__, one.trail)), next(found))
        if one.trail
        else Piece(one.text)
        for one in sections
    ]


def _with_text(sections: list[Section]) -> Iterator[Piece]:
    """A heading with nothing but a lower one under it is found through that one's trail."""
    following = [one.level for one in sections[1:]] + [0]
    for section, piece, level in zip(sections, placed(sections), following, strict=False):
        text = piece.text.strip()
        bare = section.trail and "\n" not in text and "\r" not in text
        if text and not (bare and level > section.level and len(text) <= TINY):
            yield piece._replace(text=text)


def _is_tiny(piece: Piece) -> bool:
    return bool(piece.anchor) and len(piece.text) <= TINY


def _packed(pieces: list[Piece]) -> Iterator[Piece]:
    for tiny, run in groupby(pieces, _is_tiny):
        packs: list[list[Piece]] = []
        size = PACKED
        for piece in run:
            size += len(piece.text)
            if not tiny or size > PACKED:
                packs.append([])
                size = len(piece.text)
            packs[-1].append(piece)
        for pack in packs:
            texts, sections, places, _contexts = zip(*pack, strict=True)
            yield Piece("\n\n".join(texts), "\n".join(sections), "\n".join(places))


def _evenly(text: str, length: int) -> Iterator[str]:
    """So that the last piece is no scrap."""
    share = len(text) / math.ceil(len(text) / length)
    return split(text, min(length, math.ceil(share * 1.25)))


def without_markup(text: str) -> str:
    """For the embedder, which would spend a third of its time, and of its window, on the marks."""
    return " ".join(_MARKUP.sub(" ", text).split()) or text


def page_names(revision: Revision, parsed: Parsed) -> list[str]:
    return [revision.title, PurePosixPath(revision.entry.path).stem, *parsed.aliases]


def _other_names(revision: Revision, parsed: Parsed) -> str:
    distinct = {fold(name): name for name in [*page_names(revision, parsed), *parsed.tags]}
    return ", ".join(name for key, name in distinct.items() if key != fold(revision.title))


def page_pieces(revision: Revision, parsed: Parsed) -> list[Piece]:
    """At least one, so that an empty page is found by its name."""
    sections = list(_with_text(parsed.sections)) or [Piece(revision.title or revision.entry.path)]
    if sum(map(_is_tiny, sections)) > MANY_TINY:
        sections = list(_packed(sections))
    names = _other_names(revision, parsed)
    described = listed(split_front(revision.text)[0], "summary", "description")
    pieces: list[Piece] = []
    for whole in sections:
        trail = whole.section.partition("\n")[0].split(TRAIL_JOINT)
        for number, text in enumerate(_evenly(whole.text, PASSAGE_LENGTH)):
            # A section's first piece has the heading in its text.
            above = dict.fromkeys([revision.title, *(trail if number else trail[:-1])])
            lines = [TRAIL_JOINT.join(filter(None, above))[:LONGEST_TRAIL]]
            lines.append(names[: SOME_NAMES if pieces else ALL_NAMES])
            lines.append(revision.summary if described and not pieces else "")
            pieces.append(whole._replace(text=text, context="\n".join(filter(None, lines))))
    return pieces
