"""A skill's card: its structured fields, as text that people can diff and merge line by line."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from typing import Any, Self

# A card is no file. It has a path so that, like a file, there is one of it in each version and in
# a merge. No file may take this one.
CARD_PATH = "SKILL.md#card"
MOST_CASES, LONGEST_CASE, LONGEST_NAME = 30, 500, 200
EXCLUSIONS_FROM = 1000  # in the index, the position of the first case where it does not apply

LISTS = ("applies", "does_not_apply", "evidence")
_BULLET = re.compile(r"^[-*•]\s+")
_FRONT_MATTER = {
    "applies": ("when_to_use", "applies"),
    "does_not_apply": ("when_not_to_use", "does_not_apply"),
    "verify": ("verify", "verification"),
    "maintainer": ("maintainer", "owner"),
}


def _cases(given: Iterable[str]) -> tuple[str, ...]:
    lines = (_BULLET.sub("", line.strip()) for text in given for line in text.splitlines())
    return tuple(dict.fromkeys(" ".join(line.split()) for line in lines if line))


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        return None


@dataclass(frozen=True)
class Card:
    applies: tuple[str, ...] = ()
    does_not_apply: tuple[str, ...] = ()
    verify: str = ""
    evidence: tuple[str, ...] = ()
    maintainer: str = ""
    review_by: date | None = None

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def changed(self, values: Mapping[str, Any]) -> Self:
        """With these fields, in the form that reads back from `text`."""
        tidy: dict[str, Any] = {
            name: _cases(one) if name in LISTS else one for name, one in values.items()
        }
        card = replace(self, **tidy)
        verify = "\n".join(line.rstrip() for line in card.verify.strip().splitlines())
        return replace(card, verify=verify, maintainer=" ".join(card.maintainer.split()))

    def differences_from(self, other: Self) -> dict[str, Any]:
        return {name: one for name, one in vars(self).items() if one != getattr(other, name)}

    @property
    def due(self) -> datetime | None:
        return datetime.combine(self.review_by, time.min, UTC) if self.review_by else None

    @property
    def text(self) -> str:
        """Every name is always there, so that changes to different fields merge cleanly."""
        lines = []
        for name, value in vars(self).items():
            own = [f"- {one}" for one in value] if name in LISTS else str(value or "").splitlines()
            lines += [f"{name}:", *(f"  {line}".rstrip() for line in own)]
        return "\n".join(lines) + "\n"


def read_card(text: str) -> Card:
    """Never fails, as a person may have written it to settle a merge."""
    found: dict[str, list[str]] = {field.name: [] for field in fields(Card)}
    current: list[str] = []
    for line in text.splitlines():
        name, colon, rest = line.partition(":")
        if colon and name in found:
            current, line = found[name], rest.strip()
        current.append(line.removeprefix("  "))
    values: dict[str, Any] = {
        name: lines if name in LISTS else "\n".join(lines) for name, lines in found.items()
    }
    return Card().changed(values | {"review_by": _day(values["review_by"])})


def suggested_card(front_matter: Mapping[str, Any]) -> Card:
    """What like-named fields of SKILL.md say, at its top level or under `metadata`."""
    nested = front_matter.get("metadata")
    given = {**(nested if isinstance(nested, dict) else {}), **front_matter}
    given = {key.lower().replace("-", "_"): value for key, value in given.items()}
    values: dict[str, Any] = {}
    for name, keys in _FRONT_MATTER.items():
        value: Any = next((given[key] for key in keys if given.get(key)), [])
        texts = [one for one in (value if isinstance(value, list) else [value]) if type(one) is str]
        values[name] = texts if name in LISTS else "\n".join(texts)
    return Card().changed(values)


def card_pieces(text: str) -> list[tuple[int, str]]:
    """What the index holds of a card: each case on its own, by position."""
    card = read_card(text)
    return [
        (position, case[:LONGEST_CASE])
        for start, cases in ((0, card.applies), (EXCLUSIONS_FROM, card.does_not_apply))
        for position, case in enumerate(cases[:MOST_CASES], start)
    ]
