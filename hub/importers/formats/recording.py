"""Gather the messages and tool calls of one conversation as its records go by."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from assets.kinds.chat.calls import short_command, short_output
from assets.kinds.chat.messages import Call, Event, Message
from hub.importers.formats.faults import Fault, Faults
from hub.importers.formats.fields import MAX_FIELD, digest, identifier, shorten, string
from hub.importers.formats.identity import chain
from hub.importers.formats.transcript import Conversation
from hub.text.times import parse_written_time
from hub.text.tools import read_call, read_result

_MAX_MADE_TITLE = 80
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?: \S+)?")  # such as "/model opus", which names no topic
# A time outside these was a counter, a day number or a program's stand-in for none.
FIRST_YEAR, _LAST_YEAR = 1980, 2999


@dataclass
class Step:
    event: Event
    number: int  # of the line or item that it came from


@dataclass
class Recording:
    faults: Faults
    id: str = ""
    title: str = ""
    cwd: str = ""
    repo: str = ""
    branch: str = ""
    steps: list[Step] = field(default_factory=list)
    # By call id, the steps of each call that has no result yet. Some clients reuse ids.
    waiting: defaultdict[str, deque[list[Step]]] = field(default_factory=lambda: defaultdict(deque))
    _uses: Counter[str] = field(default_factory=Counter)

    def say(
        self, number: int, role: str, text: str, stamp: object, id: str = "", name: str = ""
    ) -> None:
        """Without an id, a message is known by its words and how often they came before."""
        if text:
            id = id or self._unused(digest(role, text))
            time = read_time(stamp, number, self.faults)
            message = Message(
                role, text, id, shorten(name, MAX_FIELD), time, self.repo, self.branch
            )
            self.steps.append(Step(message, number))

    def call(self, number: int, id: object, name: object, arguments: object) -> None:
        id = identifier(id)
        steps = [
            Step(Call(self._unused(id or digest(text)), kind, short_command(text)), number)
            for kind, text in read_call(string(name), arguments)
        ]
        self.steps += steps
        self.waiting[id].append(steps)

    def has_call(self, id: object) -> bool:
        return identifier(id) in self._uses

    def answer(self, id: object, output: object, is_error: bool | None = None) -> None:
        id = identifier(id)
        if id not in self.waiting:
            return
        steps = self.waiting[id].popleft()
        if not self.waiting[id]:
            del self.waiting[id]
        ok, text = read_result(output, is_error) if steps else (None, "")
        for step in steps:
            assert isinstance(step.event, Call)
            kept = short_output(text) if step.event.kind == "command" else ""
            step.event = replace(step.event, ok=ok, output=kept)

    def undo(self, numbers: Container[int]) -> None:
        """Drop what came from these lines, as the person took it back."""
        for step in self.steps:
            if step.number in numbers and isinstance(step.event, Message):
                self.faults.add(Fault.REWOUND, step.number)
        self.steps = [step for step in self.steps if step.number not in numbers]

    def finish(self, seed: str = "") -> Iterator[Conversation]:
        """The conversation, if anything was said. `seed` sets apart those that have no id."""
        events = [step.event for step in self.steps]
        if not self.id:
            events = chain(events, seed)
        if messages := [event for event in events if isinstance(event, Message)]:
            title = shorten(self.title, MAX_FIELD) or _made_title(messages)
            yield Conversation(self.id or messages[0].id, title, self.cwd, events)

    def _unused(self, id: str) -> str:
        self._uses[id] += 1
        return id if self._uses[id] == 1 else f"{id}~{self._uses[id]}"


def _made_title(messages: list[Message]) -> str:
    prompts = [message.text for message in messages if message.role == "user"]
    worded = (prompt for prompt in prompts if not _SLASH_COMMAND.fullmatch(prompt))
    first = next(worded, prompts[0] if prompts else messages[0].text)
    return shorten(first.partition("\n")[0], _MAX_MADE_TITLE)


def read_time(stamp: object, number: int, faults: Faults) -> datetime | None:
    time = parse_written_time(stamp) if stamp else None
    if time and FIRST_YEAR <= time.year <= _LAST_YEAR:
        return time
    if stamp:
        faults.add(Fault.NO_TIME, number)
    return None
