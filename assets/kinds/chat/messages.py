"""What a capture or a file hands in of a conversation."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    id: str = ""  # from a file: the same each time it is read, however much it has grown
    name: str = ""
    time: datetime | None = None  # in the offset that it was written with
    repo: str = ""  # normalised
    branch: str = ""


@dataclass(frozen=True)
class Call:
    """A tool call worth keeping. It stands among the messages, where it was made."""

    id: str
    kind: str  # a ToolCall.Kind
    text: str  # the command, or the path of the changed file
    ok: bool | None = None
    output: str = ""


@dataclass(frozen=True)
class Result:
    """Of a call that may have come with an earlier capture."""

    id: str
    ok: bool | None
    output: str


Event = Message | Call | Result
