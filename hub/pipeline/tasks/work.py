"""A run of a session's turns, with the tool calls among them."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Self

from django.db.models import Case, TextField, Value, When
from django.db.models.functions import Left

from assets.kinds.chat.sessions import PURGED
from assets.models import Session, ToolCall
from hub.text.anchors import Place, relative

READ_UP_TO = 6000  # characters of a turn


@dataclass(frozen=True)
class Said:
    id: str
    position: int
    role: str
    text: str
    repo: str
    branch: str
    time: datetime


@dataclass(frozen=True)
class Work:
    session: Session
    turns: list[Said]
    calls: list[ToolCall]
    after: Said | None = None  # the next turn, which may open with a verdict on this work

    @classmethod
    def load(cls, session: Session, start: int, end: int) -> Self:
        rows = session.turns.filter(position__gte=start, position__lte=end).order_by("position")
        said = When(withdrawn_at=None, then=Left("text", READ_UP_TO))
        text = Case(said, default=Value(PURGED), output_field=TextField())
        columns = ("pk", "position", "role", text, "repo", "branch")
        turns = [
            Said(*values, time=occurred or recorded)  # type: ignore[misc]
            for *values, occurred, recorded in rows.values_list(
                *columns, "occurred_at", "recorded_at"
            )
        ]
        calls = session.calls.standing().filter(place__gt=start, place__lte=end)
        return cls(session, turns, list(calls)).between(start, end)

    def is_stale(self) -> bool:
        """Whether a purge has changed its turns since they were read."""
        return self.load(self.session, self.start, self.end).turns != self.turns

    def between(self, start: int, end: int) -> Self:
        first = self.turns[0].position
        turns, rest = self.turns[start - first : end - first], self.turns[end - first :]
        low, high = (bisect_right(self.calls, at, key=attrgetter("place")) for at in (start, end))
        calls = self.calls[low:high]
        return type(self)(self.session, turns, calls, rest[0] if rest else self.after)

    @property
    def start(self) -> int:
        return self.turns[0].position

    @property
    def end(self) -> int:
        return self.turns[-1].position + 1

    @property
    def began_at(self) -> datetime:
        # Turns that came in one capture have one time, and their order must still tell.
        return self.turns[0].time + timedelta(microseconds=self.start)

    @property
    def ended_at(self) -> datetime:
        return self.turns[-1].time + timedelta(microseconds=self.end)

    def by(self, role: str) -> list[Said]:
        return [turn for turn in self.turns if turn.role == role]

    def rounds(self) -> list[Self]:
        """Each of the person's turns, with what answered it."""
        starts = [turn.position for turn in self.by("user")]
        return [self.between(*pair) for pair in zip(starts, [*starts[1:], self.end], strict=False)]

    @property
    def place(self) -> Place:
        repo = next((turn.repo for turn in self.turns if turn.repo), "")
        return Place(repo, self.session.folder)

    @property
    def changed_files(self) -> list[str]:
        done = (c for c in self.calls if c.kind == ToolCall.Kind.EDIT and c.ok is not False)
        return list(dict.fromkeys(relative(call.text, self.session.folder) for call in done))
