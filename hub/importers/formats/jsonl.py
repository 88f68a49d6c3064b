"""Stream the objects of a JSON Lines file, and keep count of what was wrong with it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import IO, Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from hub.text.cleaning import clean
from hub.text.decoding import read_lines

Record = dict[str, Any]

_SHOWN = 10
_MAX_TYPES = 1000


def read_records(stream: IO[bytes]) -> Iterator[tuple[int, Record | None]]:
    """Each line's number and object, or None where the line is not a JSON object."""
    for number, line in read_lines(stream):
        try:
            value = json.loads(line, strict=False) if line else None
        except (ValueError, RecursionError):
            value = None
        yield number, value if isinstance(value, dict) else None


def string(value: object) -> str:
    """A field that should be a string, fit to store; "" if it is anything else."""
    return clean(value) if isinstance(value, str) else ""


class Fault(Enum):
    NOT_AN_OBJECT = auto()
    NO_CONTENT = auto()
    REWOUND = auto()
    NO_TIME = auto()


class Faults:
    """Warnings that stay a few lines long, however bad the file is."""

    def __init__(self) -> None:
        self._counts: Counter[Fault] = Counter()
        self._numbers: defaultdict[Fault, list[int]] = defaultdict(list)
        self._types: Counter[str] = Counter()

    def add(self, fault: Fault, line: int) -> None:
        self._counts[fault] += 1
        if self._counts[fault] <= _SHOWN:
            self._numbers[fault].append(line)

    def add_unknown_type(self, name: str) -> None:
        name = name[:40] or _("(none)")
        self._types[name if name in self._types or len(self._types) < _MAX_TYPES else "…"] += 1

    def warnings(self) -> list[str]:
        warnings = []
        for fault, count in self._counts.items():
            numbers = _listed([str(number) for number in self._numbers[fault]], count)
            warnings.append(_sentence(fault, count) % {"lines": numbers})
        if self._types:
            types = [f"{name} ({count:,})" for name, count in self._types.most_common(_SHOWN)]
            warning = _("Skipped, unknown type: %(types)s.")
            warnings.append(warning % {"types": _listed(types, len(self._types))})
        return warnings


def _sentence(fault: Fault, count: int) -> str:
    match fault:
        case Fault.NOT_AN_OBJECT:
            return ngettext(
                "Skipped, not a JSON object: line %(lines)s.",
                "Skipped, not a JSON object: lines %(lines)s.",
                count,
            )
        case Fault.NO_CONTENT:
            return ngettext(
                "Skipped, a message without content: line %(lines)s.",
                "Skipped, a message without content: lines %(lines)s.",
                count,
            )
        case Fault.REWOUND:
            return ngettext(
                "Left out, undone by a rewind: line %(lines)s.",
                "Left out, undone by a rewind: lines %(lines)s.",
                count,
            )
        case Fault.NO_TIME:
            return ngettext(
                "Kept without a time, as the timestamp is unreadable or ambiguous: line %(lines)s.",
                "Kept without a time, as the timestamp is unreadable or ambiguous: "
                "lines %(lines)s.",
                count,
            )


def _listed(shown: list[str], total: int) -> str:
    items = ", ".join(shown)
    if more := total - len(shown):
        return _("%(items)s and %(count)s more") % {"items": items, "count": f"{more:,}"}
    return items
