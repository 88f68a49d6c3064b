"""Read the values of an export's history. Anyone may have written them, so each is checked."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.text.cleaning import clean
from hub.text.secrets import mask

MOST = 2**31 - 2  # of a column of integers, with room for one more version
KEY_LENGTH = 600  # characters of a text that an index holds

_ID = re.compile(r"[a-z]{3}_[a-z2-7]{16}")


class Fields:
    """One JSON object. What is missing is empty, as the export leaves out what is empty."""

    def __init__(self, values: object, place: str) -> None:
        if not isinstance(values, dict):
            raise Invalid(_("%(place)s is not a JSON object.") % {"place": place})
        self.values: dict[str, Any] = values
        self.place = place

    def fault(self, name: str) -> Invalid:
        reason = _("%(place)s has no valid “%(name)s”.")
        return Invalid(reason % {"place": self.place, "name": name})

    def _get(self, name: str, kind: type, default: Any = None) -> Any:
        value = self.values.get(name)
        if value is not None and type(value) is not kind:
            raise self.fault(name)
        return default if value is None else value

    def text(self, name: str, most: int | None = None) -> str:
        """With secrets masked."""
        value = self._get(name, str, "")
        if most and len(value) > most:
            raise self.fault(name)
        return mask(clean(value))

    def texts(self, name: str) -> list[str]:
        return [Fields({name: one}, self.place).text(name) for one in self._get(name, list, [])]

    def choice(self, name: str, choices: Collection[str]) -> str:
        value: str = self._get(name, str, "")
        if value not in choices:
            raise self.fault(name)
        return value

    def id(self, name: str, prefix: str) -> str:
        value: str = self._get(name, str, "")
        if not (_ID.fullmatch(value) and value.startswith(prefix)):
            raise self.fault(name)
        return value

    def flag(self, name: str) -> bool:
        return bool(self._get(name, bool))

    def number(self, name: str, least: int = 0, most: int = MOST) -> int:
        value: int = self._get(name, int, 0)
        if not least <= value <= most:
            raise self.fault(name)
        return value

    def fraction(self, name: str) -> float | None:
        value = self.values.get(name)
        if value is not None and not (type(value) in (int, float) and 0 <= value <= 1):
            raise self.fault(name)
        return value

    def time(self, name: str) -> datetime | None:
        if not self.has(name):
            return None
        try:
            moment = datetime.fromisoformat(self._get(name, str))
            if moment.tzinfo:
                return moment.astimezone(UTC)
        except (ValueError, OverflowError):
            pass
        raise self.fault(name)

    def past(self, name: str) -> datetime:
        """When the hub did something, which cannot be later than now."""
        now = timezone.now()
        return min(self.time(name) or now, now)

    def has(self, name: str) -> bool:
        return self.values.get(name) is not None

    def inner(self, name: str) -> "Fields":
        return Fields(self._get(name, dict, {}), self.place)

    def each(self, name: str) -> "list[Fields]":
        return [Fields(one, self.place) for one in self._get(name, list, [])]
