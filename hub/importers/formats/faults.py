"""Keep count of what was wrong with a file, in warnings that stay a few lines long."""

from collections import Counter, defaultdict
from enum import Enum

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from hub.importers.formats.fields import shorten

_SHOWN = 10
_MAX_TYPES = 1000


class Fault(Enum):
    NOT_AN_OBJECT = gettext_noop("Skipped, not a JSON object: %(places)s.")
    NO_CONTENT = gettext_noop("Skipped, a message without content: %(places)s.")
    NO_MESSAGES = gettext_noop("Skipped, not a conversation: %(places)s.")
    NO_MEMORY = gettext_noop("Skipped, a memory without text: %(places)s.")
    NO_EXPIRY = gettext_noop("Skipped, a memory whose expiry date is unreadable: %(places)s.")
    NOT_TO_REMEMBER = gettext_noop("Left out, marked as not to be remembered: %(places)s.")
    REWOUND = gettext_noop("Left out, undone by a rewind: %(places)s.")
    UNFINISHED = gettext_noop("Left out, a last reply that was still being written: %(places)s.")
    NO_TIME = gettext_noop(
        "Kept without a time, as the timestamp is unreadable or ambiguous: %(places)s."
    )


class Faults:
    def __init__(self) -> None:
        self._counts: Counter[Fault] = Counter()
        self._numbers: defaultdict[Fault, list[int]] = defaultdict(list)
        self._types: Counter[str] = Counter()
        self._latest: dict[Fault, int] = {}
        self.notes: list[str] = []

    def add(self, fault: Fault, number: int) -> None:
        if self._latest.get(fault) != number:  # one line may hold a whole conversation
            self._latest[fault] = number
            self._counts[fault] += 1
            if self._counts[fault] <= _SHOWN:
                self._numbers[fault].append(number)

    def add_unknown_type(self, name: str) -> None:
        name = shorten(name, 40) or _("(none)")
        self._types[name if name in self._types or len(self._types) < _MAX_TYPES else "…"] += 1

    def warnings(self, by_line: bool) -> list[str]:
        """The numbers are those of lines, or else of the items of a JSON document."""
        warnings = []
        for fault, count in self._counts.items():
            numbers = _listed([str(number) for number in self._numbers[fault]], count)
            places = (
                ngettext("line %(numbers)s", "lines %(numbers)s", count)
                if by_line
                else ngettext("item %(numbers)s", "items %(numbers)s", count)
            )
            warnings.append(_(fault.value) % {"places": places % {"numbers": numbers}})
        if self._types:
            types = [f"{name} ({count:,})" for name, count in self._types.most_common(_SHOWN)]
            warning = _("Skipped, unknown type: %(types)s.")
            warnings.append(warning % {"types": _listed(types, len(self._types))})
        return warnings + self.notes


def _listed(shown: list[str], total: int) -> str:
    items = ", ".join(shown)
    if more := total - len(shown):
        return _("%(items)s and %(count)s more") % {"items": items, "count": f"{more:,}"}
    return items
