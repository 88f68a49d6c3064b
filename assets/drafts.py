"""What a writer hands in, before it is stored."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from assets.models import Entry, Revision
from assets.scopes import Scope
from hub.text.secrets import mask


@dataclass(frozen=True)
class Citation:
    kind: str
    ref: str = ""
    quote: str = ""
    turn_id: str | None = None


@dataclass(frozen=True)
class Draft:
    text: str
    kind: str = Entry.Kind.ATOM
    type: str = ""
    title: str = ""
    summary: str = ""
    path: str = ""
    data: bytes | None = None  # already masked: only its reader knows its encoding
    scope: Scope = field(default_factory=Scope)
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    confidence: float | None = None
    occurred_at: datetime | None = field(default=None, compare=False)  # follows from the text
    evidence: tuple[Citation, ...] = ()
    review_by: datetime | None = field(default=None, compare=False)  # of a new entry
    facts: bytes | None = field(default=None, compare=False)  # of a source file that was parsed

    @classmethod
    def of(cls, revision: Revision) -> Self:
        return cls(
            text=revision.text,
            kind=revision.entry.kind,
            type=revision.type,
            title=revision.title,
            summary=revision.summary,
            path=revision.entry.path,
            data=None if revision.data is None else bytes(revision.data),
            scope=revision.scope,
            valid_from=revision.valid_from,
            valid_to=revision.valid_to,
            confidence=revision.confidence,
            occurred_at=revision.occurred_at,
            evidence=tuple(
                Citation(row.kind, row.ref, row.quote, row.turn_id)
                for row in revision.evidence.all()
            ),
        )

    def masked(self) -> Self:
        return replace(
            self, text=mask(self.text), title=mask(self.title), summary=mask(self.summary)
        )

    def digest(self) -> str:
        """Equal for an exact repeat: a file's bytes, or the same words in the same scope."""
        if self.data is not None:
            return hashlib.sha256(self.data).hexdigest()
        window = [moment and moment.timestamp() for moment in (self.valid_from, self.valid_to)]
        claim = [mask(self.text).split(), self.scope.stated(), window]
        return hashlib.sha256(json.dumps(claim).encode()).hexdigest()


@dataclass(frozen=True)
class Edit:
    """Adds an entry (no base), changes one, or removes one (no draft)."""

    draft: Draft | None
    base: Revision | None = None
    # For an entry that exists but has no current revision: a candidate, or a removed one.
    entry: Entry | None = None
    # The revision whose author the new one keeps, as it is still their words.
    writer: Revision | None = None
