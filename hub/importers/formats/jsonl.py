"""Stream the objects of a JSON Lines file, and keep count of what was wrong with it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import IO, Any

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


class Faults:
    """Warnings that stay a few lines long, however bad the file is."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        self._types: Counter[str] = Counter()

    def add(self, fault: str, line: int) -> None:
        self._counts[fault] += 1
        if self._counts[fault] <= _SHOWN:
            self._numbers[fault].append(line)

    def add_unknown_type(self, name: str) -> None:
        name = name[:40] or "(none)"
        self._types[name if name in self._types or len(self._types) < _MAX_TYPES else "…"] += 1

    def warnings(self) -> list[str]:
        warnings = []
        for fault, count in self._counts.items():
            numbers = _listed([str(number) for number in self._numbers[fault]], count)
            warnings.append(f"{fault}: {'line' if count == 1 else 'lines'} {numbers}.")
        if self._types:
            types = [f"{name} ({count:,})" for name, count in self._types.most_common(_SHOWN)]
            warnings.append(f"Skipped, unknown type: {_listed(types, len(self._types))}.")
        return warnings


def _listed(shown: list[str], total: int) -> str:
    more = total - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
