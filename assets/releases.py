"""Ranges of software versions, as pairs of integer lists that Postgres can compare."""

import re

from django.utils.translation import gettext as _

from hub.errors import Invalid

Release = list[int]

_PARTS = 4
_FIRST, _PAST_LAST = [0] * _PARTS, [2**31 - 1] * _PARTS
_NUMBER = r"v?(\d{1,9}(?:\.\d{1,9}){0,3})"
_VERSION = re.compile(rf"{_NUMBER}(?:[-+]?[a-z][\w.+-]*)?", re.IGNORECASE)
_SPAN = re.compile(rf"{_NUMBER}(?:\s*\.\.\s*|\s+-\s+|-(?=v?\d+\.)){_NUMBER}")
_CLAUSE = re.compile(rf"(>=|<=|==|~=|[<>=^~])?\s*{_NUMBER}(?:\.[x*])*(\+)?(?:[,\s]+|$)")


def _parts(number: str) -> list[int]:
    return [int(part) for part in number.split(".")]


def _padded(parts: list[int]) -> Release:
    return parts + [0] * (_PARTS - len(parts))


def _after(parts: list[int]) -> Release:
    """The first release that does not start with these parts: 1.4 gives 1.5."""
    return _padded([*parts[:-1], parts[-1] + 1])


def parse_version(text: str) -> Release | None:
    found = _VERSION.fullmatch(text)
    return _padded(_parts(found[1])) if found else None


def _bounds(operator: str, parts: list[int]) -> tuple[Release, Release]:
    start = _padded(parts)
    significant = next((i for i, part in enumerate(parts) if part), len(parts) - 1) + 1
    return {
        ">=": (start, _PAST_LAST),
        ">": (_after(start), _PAST_LAST),
        "<": (_FIRST, start),
        "<=": (_FIRST, _after(parts)),
        "^": (start, _after(parts[:significant])),
        "~": (start, _after(parts[:2])),
        "~=": (start, _after(parts[:-1] or parts)),
    }.get(operator, (start, _after(parts)))


def parse_range(text: str) -> tuple[Release, Release] | None:
    """The first release in the range and the first past it; None for a name such as `beta`."""
    low, high = _FIRST, _PAST_LAST
    if span := _SPAN.fullmatch(text):
        low, high = _padded(_parts(span[1])), _after(_parts(span[2]))
    else:
        clauses = list(_CLAUSE.finditer(text))
        if not clauses or "".join(clause[0] for clause in clauses) != text:
            if not re.search(r"[<>=^~|]", text):
                return None
            raise Invalid(
                _("Write a release range as 1.4, 1.4.x, ^1.4, 1.4..2.0 or >=1.4,<2."),
                "scope.release",
            )
        for clause in clauses:
            start, end = _bounds(">=" if clause[3] else clause[1], _parts(clause[2]))
            low, high = max(low, start), min(high, end)
    if low >= high:
        raise Invalid(_("No release lies in this range."), "scope.release")
    return low, high


def ranges_overlap(one: str, other: str) -> bool:
    mine, theirs = parse_range(one), parse_range(other)
    if mine is None or theirs is None:
        return one.lower() == other.lower()
    return mine[0] < theirs[1] and theirs[0] < mine[1]
