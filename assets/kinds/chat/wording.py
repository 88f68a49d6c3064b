"""What a person or a model made of a scenario or persona. This is all that its revision holds.

A line that only repeats an atom is stored as a citation, and read from the atom each time.
"""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from assets.drafts import Draft
from assets.models import Revision

CITATION = re.compile(r"\[\[(mem_[a-z2-7]{16})\]\]")
_HEADING = re.compile(r"(#{1,6}) ")
_MARKER = re.compile(r" {0,12}(?:[-*+]|\d{1,4}[.)]) ")


def stamp_of(atom: Revision) -> str:
    """Differs once the atom claims something else, or claims it for another scope."""
    return f"{atom.type}:{atom.digest[:16]}"


def cited(text: str, ids: list[str]) -> str:
    return " ".join([text, *(f"[[{one}]]" for one in ids)])


@dataclass(frozen=True)
class Line:
    text: str = ""  # Markdown without its citations; empty where it repeats its atom
    stamps: dict[str, str] = field(default_factory=dict)  # of the atoms that it was written from
    by_model: bool = False
    by_agent: bool = False  # in an edit of its own; such a line is treated as a person's

    @property
    def level(self) -> int:
        """Of a heading; 0 for any other line."""
        found = None if self.stamps else _HEADING.match(self.text)
        return len(found[1]) if found else 0

    @property
    def claim(self) -> str:
        """Its own words, if it is no heading."""
        marker = _MARKER.match(self.text)
        return "" if self.level else self.text[marker.end() if marker else 0 :].strip()


@dataclass(frozen=True)
class Wording:
    lines: list[Line] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)  # atoms whose lines a person has arranged
    dropped: list[str] = field(default_factory=list)  # those of them whose lines they deleted
    by_model: bool = False  # whether a model made the last change

    @classmethod
    def of(cls, data: bytes | memoryview | None) -> Self:
        stored = json.loads(bytes(data)) if data else {"lines": []}
        return cls(**stored | {"lines": [Line(**line) for line in stored["lines"]]})

    @property
    def text(self) -> str:
        """For the gates and the review queue: its own words, and then its headings."""
        headings = [line.text for line in self.lines if line.level]
        return "\n".join([*(line.claim for line in self.lines if line.claim), *headings])

    @property
    def data(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False).encode()

    def draft(self, base: Revision, title: str = "") -> Draft:
        draft = replace(Draft.of(base), title=title or base.title, occurred_at=None)
        return replace(draft, text=self.text, data=self.data)
