"""What every reader of chat files gives back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Role = Literal["user", "assistant"]


@dataclass(frozen=True)
class Message:
    id: str  # the same each time the file is read, however much it has grown
    role: Role
    text: str
    time: datetime | None
    branch: str


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    cwd: str
    messages: list[Message]


@dataclass(frozen=True)
class Transcript:
    conversations: list[Conversation]
    warnings: list[str]
