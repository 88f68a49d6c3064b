"""Cut a page into parts that fit a question."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from assets.kinds.wiki.headings import TRAIL_JOINT, anchors, plain
from assets.kinds.wiki.links import parse_page
from assets.models import Revision
from hub.text.splitting import split
from hub.text.tokens import estimate_tokens

HEADINGS = 2  # of those above a section, its own included: more would crowd out its text


@dataclass(frozen=True)
class Piece:
    """A section, or some of a long one."""

    heading: str
    anchor: str
    text: str

    def described(self) -> dict[str, str]:
        return {"heading": self.heading, "text": self.text}

    def fits(self, room: int) -> bool:
        return len(self.text) <= 4 * room and self.tokens() <= room

    def tokens(self) -> int:
        return estimate_tokens(json.dumps(self.described(), ensure_ascii=False)) + 1


@dataclass(frozen=True)
class Part:
    pieces: list[Piece]
    is_last: bool

    @property
    def length(self) -> int:
        return sum(len(piece.text) for piece in self.pieces)


def _pieces_from(page: Revision, offset: int) -> Iterator[Piece]:
    sections = parse_page(page.text, page.entry.path).sections
    names = iter(anchors(section.trail[-1] for section in sections if section.trail))
    for section in sections:
        anchor = next(names) if section.trail else ""
        if offset < len(section.text):
            trail = [plain(heading) for heading in section.trail[-HEADINGS:]]
            below = trail[1:] if trail[:1] == [page.title] else trail
            yield Piece(TRAIL_JOINT.join(below), anchor, section.text[max(offset, 0) :])
        offset -= len(section.text)


def _start_of(piece: Piece, room: int) -> Piece:
    """Never empty, however little room its heading leaves."""
    length = 4 * room
    while True:
        head = piece.text[: length + 1]
        first = next(split(head, length), "")
        end = head.index(first) + len(first) if first else len(head)
        start = replace(piece, text=head[:end])
        if start.fits(room) or length <= room // 4:
            return start
        length = length * 3 // 4


def part_at(page: Revision, offset: int, room: int) -> Part:
    """Whole sections from `offset` on, as many as fit; or else the start of one."""
    pieces: list[Piece] = []
    for piece in _pieces_from(page, offset):
        if not piece.fits(room):
            return Part(pieces or [_start_of(piece, room)], is_last=False)
        pieces.append(piece)
        room -= piece.tokens()
    return Part(pieces, is_last=True)
