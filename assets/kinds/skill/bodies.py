"""Hand out a skill's body in parts of a size that an agent can take."""

from dataclasses import dataclass
from itertools import accumulate

from django.utils.translation import gettext as _

from hub.errors import Conflict, Invalid, NotFound
from hub.text.sections import split_sections

PART_LENGTH = 20_000  # characters: about the 5,000 tokens that the specification advises
SMALLEST_PART, MOST_CHARS = 200, 1_000_000
MOST_HEADINGS, LONGEST_HEADING = 200, 200


@dataclass(frozen=True)
class Heading:
    id: str
    title: str
    level: int
    start: int
    size: int  # with the sections under it


@dataclass(frozen=True)
class Part:
    text: str
    next_offset: int | None
    outline: list[Heading]


def headings_of(body: str) -> list[Heading]:
    sections = split_sections(body)
    starts = [0, *accumulate(len(section.text) for section in sections)]
    ends = [len(body)] * len(sections)
    unended: list[int] = []
    for at, section in enumerate(sections):
        while unended and sections[unended[-1]].level >= section.level:
            ends[unended.pop()] = starts[at]
        unended.append(at)
    headed = [(at, section) for at, section in enumerate(sections) if section.level]
    return [
        Heading(
            f"s{n}", one.trail[-1][:LONGEST_HEADING], one.level, starts[at], ends[at] - starts[at]
        )
        for n, (at, one) in enumerate(headed, 1)
    ]


def _outline(headings: list[Heading]) -> list[Heading]:
    """The deepest levels give way first: their section's own outline has them."""
    for deepest in sorted({one.level for one in headings}, reverse=True):
        higher = [one for one in headings if one.level < deepest]
        if len(headings) <= MOST_HEADINGS or len(higher) < 2:
            break
        headings = higher
    return headings[:MOST_HEADINGS]


def _plain(title: str) -> str:
    return " ".join(title.translate(str.maketrans("", "", "#*`")).casefold().split())


def _find(headings: list[Heading], wanted: str) -> Heading:
    found = [one for one in headings if one.id == wanted]
    found = found or [one for one in headings if one.title == wanted]
    found = found or [one for one in headings if _plain(one.title) == _plain(wanted)]
    if not found:
        raise NotFound(_("No such section. Give an id or a title from the outline."), "section")
    if len(found) > 1:
        ids = ", ".join(one.id for one in found[:20])
        raise Conflict(_("Several sections have this title. Ask for one of: %s.") % ids, "section")
    return found[0]


def piece_of(text: str, offset: int, limit: int) -> tuple[str, int | None]:
    """Up to the end of a line if one is near, and where the next piece starts."""
    if offset > len(text):
        raise Invalid(_("The offset is past the end, which is at %s.") % len(text), "offset")
    end = offset + limit
    if end >= len(text):
        return text[offset:], None
    end = text.rfind("\n", offset + limit // 2, end) + 1 or end
    return text[offset:end], end


def part_of(body: str, section: str = "", offset: int = 0, limit: int = PART_LENGTH) -> Part:
    """All of the body or section if it fits. If not, its opening and an outline of the rest."""
    start, text, headings = 0, body, None
    if section:
        headings = headings_of(body)
        chosen = _find(headings, section)
        start, text = chosen.start, body[chosen.start : chosen.start + chosen.size]
    if offset or len(text) <= limit:
        return Part(*piece_of(text, offset, limit), [])
    inside = [one for one in headings or headings_of(body) if 0 <= one.start - start < len(text)]
    # A heading over all of it leads nowhere new.
    inside = [one for one in inside if one.size < len(text.strip())]
    opening = next((one.start - start for one in inside if one.start > start), limit)
    if opening < limit:
        return Part(text[:opening], opening, _outline(inside))
    return Part(*piece_of(text, 0, limit), _outline(inside))
