"""How one state of an entry differs from another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from assets.contents import text_of
from assets.drafts import Draft
from hub.text.diffs import Run, word_runs


def fields_of(draft: Draft) -> dict[str, Any]:
    """What is compared and merged beside the text, each on its own."""
    return {
        "type": draft.type,
        **vars(draft.scope),
        "valid_from": draft.valid_from,
        "valid_to": draft.valid_to,
        "confidence": draft.confidence,
    }


class FieldChange(NamedTuple):
    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Difference:
    entry: str | None
    before: Draft | None
    after: Draft | None
    withdrawn: bool = False

    @property
    def change(self) -> str:
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    @property
    def subject(self) -> Draft:
        subject = self.after or self.before
        assert subject is not None
        return subject

    @cached_property
    def texts(self) -> tuple[str, str] | None:
        """Before and after; None if either is binary."""
        old, new = (text_of(side) if side else "" for side in (self.before, self.after))
        return None if old is None or new is None else (old, new)

    @property
    def binary(self) -> bool:
        return self.texts is None

    @property
    def bytes_differ(self) -> bool:
        return (self.before and self.before.data) != (self.after and self.after.data)

    @property
    def runs(self) -> list[Run]:
        return word_runs(*self.texts) if self.texts else []

    @cached_property
    def fields(self) -> list[FieldChange]:
        old, new = (fields_of(side or Draft("")) for side in (self.before, self.after))
        return [FieldChange(name, old[name], new[name]) for name in old if old[name] != new[name]]
