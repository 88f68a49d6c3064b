"""What every reader of chat files gives back."""

from dataclasses import dataclass
from datetime import datetime

from assets.kinds.chat.messages import Event


@dataclass(frozen=True)
class Conversation:
    id: str  # store it under `identity.session_id`, as files without ids can share this one
    title: str
    cwd: str
    events: list[Event]  # at least one message; each call has its result folded in


@dataclass(frozen=True)
class Fact:
    """A memory that another product has already extracted."""

    id: str
    text: str
    user_id: str
    time: datetime | None
    expires: datetime | None
