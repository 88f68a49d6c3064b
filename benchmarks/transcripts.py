"""Made-up sessions in the files of five clients, for the import benchmark."""

import json
import random
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MEAN_ROUNDS = 48  # two turns each
_SYLLABLES = [c + v for c in "bcdfghklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "er")]
_COMMON = """the to and of a in is it that for this with on we file test error when not from as be
    function value request change run so if now can add should config build returns data update call
    handler query cache user fails check missing type new remove module before after response field
    schema retry timeout queue worker migration index branch deploy log client server path"""
_STATED = (
    "We decided to use {0} for the {1} service because {2} was too slow.",
    "We must never call {0} from the {1} worker.",
    "We tried {0} for the {1} cache, but it didn't work because {2} lost writes.",
)
_COMMANDS = ("pytest -q tests/test_{}.py", "rg -n {} src", "git diff -- src/{}.py", "make {}")


@dataclass(frozen=True)
class Round:
    time: datetime
    prompt: str
    calls: list[tuple[str, str]]  # each command and its output
    reply: str


class Writer:
    """Words follow Zipf's law over 60,000 of them, so the index grows as with real text."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        rare = ("".join(self.random.choices(_SYLLABLES, k=3)) for _ in range(60_000))
        self._words = [*_COMMON.split(), *rare]
        self._weights = list(accumulate(1 / rank for rank in range(2, len(self._words) + 2)))

    def words(self, count: int) -> list[str]:
        return self.random.choices(self._words, cum_weights=self._weights, k=count)

    def prose(self, median: int) -> str:
        left, sentences = min(int(median * self.random.lognormvariate(0, 1)) + 2, 3000), []
        while left > 0:
            words = self.words(min(left, self.random.randint(6, 22)))
            if self.random.random() < 0.3:
                shape = self.random.choice(["`src/{}/{}.py`", "`{}_{}()`", "{}.{}"])
                words.insert(1, shape.format(*self.words(2)))
            sentences.append(
                " ".join(words).capitalize() + self.random.choice([". "] * 3 + [".\n\n"])
            )
            left -= len(words)
        return "".join(sentences).strip()

    def rounds(self, number: int) -> list[Round]:
        count = max(round(self.random.gammavariate(2, MEAN_ROUNDS / 2)), 1)
        start = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=3 * number)
        made = []
        for place in range(count):
            prompt = self.prose(18)
            if self.random.random() < 0.03:
                stated = self.random.choice(_STATED)
                prompt += " " + stated.format(*self.random.choices(self._words[100:5000], k=3))
            if place == count - 1:
                prompt += f" See {marker(number)}."
            calls = [
                (self.random.choice(_COMMANDS).format(*self.words(1)), self.prose(80))
                for _ in range(self.random.choice([0, 0, 1, 1, 2, 4]))
            ]
            made.append(Round(start + timedelta(minutes=place), prompt, calls, self.prose(55)))
        return made


def marker(number: int) -> str:
    """A word that only the last round of that session has."""
    return f"ticket{number}x"


def _claude_code(id: str, cwd: str, rounds: list[Round]) -> Iterator[Json]:
    parent = None
    for place, one in enumerate(rounds):
        said: list[tuple[str, object]] = [("user", one.prompt)]
        for number, (command, output) in enumerate(one.calls):
            call = f"toolu_{place}_{number}"
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            said += [("assistant", [use]), ("user", [result | {"is_error": False}])]
        said.append(("assistant", [{"type": "text", "text": one.reply}]))
        for number, (role, content) in enumerate(said):
            own = f"{id[:24]}{place:08}{number:04}"
            line = {"type": role, "uuid": own, "parentUuid": parent, "sessionId": id, "cwd": cwd}
            message = {"id": f"msg_{own}", "role": role, "content": content}
            yield line | {
                "gitBranch": "main",
                "timestamp": one.time.isoformat(),
                "message": message,
            }
            parent = own


def _codex(id: str, cwd: str, rounds: list[Round]) -> Iterator[Json]:
    git = {"repository_url": f"git@example.com:acme/{Path(cwd).name}.git", "branch": "main"}
    yield {"type": "session_meta", "payload": {"id": id, "cwd": cwd, "git": git}}

    def say(role: str, part: str, event: str, text: str) -> list[tuple[str, Json]]:
        item = {"type": "message", "role": role, "content": [{"type": part, "text": text}]}
        return [("response_item", item), ("event_msg", {"type": event, "message": text})]

    for place, one in enumerate(rounds):
        lines = say("user", "input_text", "user_message", one.prompt)
        for number, (command, output) in enumerate(one.calls):
            call = {"call_id": f"call_{place}_{number}"}
            asked = {"name": "shell_command", "arguments": json.dumps({"command": command})}
            result = {"type": "function_call_output", "output": f"Exit code: 0\nOutput:\n{output}"}
            lines.append(("response_item", call | asked | {"type": "function_call"}))
            lines.append(("response_item", call | result))
        for kind, payload in lines + say("assistant", "output_text", "agent_message", one.reply):
            yield {"timestamp": one.time.isoformat(), "type": kind, "payload": payload}


def _pi(id: str, cwd: str, rounds: list[Round]) -> Iterator[Json]:
    start = rounds[0].time.isoformat()
    yield {"type": "session", "version": 3, "id": id, "cwd": cwd, "timestamp": start}
    parent = None
    for place, one in enumerate(rounds):
        said: list[Json] = [{"role": "user", "content": one.prompt}]
        for number, (command, output) in enumerate(one.calls):
            call = f"call_{place}_{number}"
            use = {
                "type": "toolCall",
                "id": call,
                "name": "bash",
                "arguments": {"command": command},
            }
            result = {"role": "toolResult", "toolCallId": call, "isError": False}
            said.append({"role": "assistant", "content": [use]})
            said.append(result | {"content": [{"type": "text", "text": output}]})
        said.append({"role": "assistant", "content": [{"type": "text", "text": one.reply}]})
        for number, message in enumerate(said):
            own = f"{place:05x}{number:03x}"
            entry = {"type": "message", "id": own, "parentId": parent, "message": message}
            yield entry | {"timestamp": one.time.isoformat()}
            parent = own


def _spoken(rounds: list[Round]) -> Iterator[tuple[str, str, datetime]]:
    for one in rounds:
        yield from [("user", one.prompt, one.time), ("assistant", one.reply, one.time)]


def _openai(id: str, cwd: str, rounds: list[Round]) -> Iterator[Json]:
    yield {"messages": [{"role": role, "content": text} for role, text, _time in _spoken(rounds)]}


def _chatgpt(id: str, rounds: list[Round]) -> Json:
    mapping, parent = {}, None
    for place, (role, text, time) in enumerate(_spoken(rounds)):
        own, content = f"{id[:24]}{place:012}", {"content_type": "text", "parts": [text]}
        message = {"id": own, "author": {"role": role}, "create_time": time.timestamp()}
        mapping[own] = {"id": own, "parent": parent, "message": message | {"content": content}}
        parent = own
    return {"id": id, "title": rounds[0].prompt[:40], "current_node": parent, "mapping": mapping}


def write_sessions(folder: Path, numbers: range) -> int:
    """Of ten: four Claude Code, two Codex, one Pi, one OpenAI, two in one ChatGPT export.

    Returns the number of turns.
    """
    writer, turns = Writer(numbers.start), 0
    formats = [*[_claude_code] * 4, _codex, _codex, _pi, _openai, None, None]
    folder.mkdir(parents=True)
    with (folder / "conversations.json").open("w") as export:
        export.write("[")
        for number in numbers:
            id, rounds = str(uuid.UUID(int=writer.random.getrandbits(128))), writer.rounds(number)
            turns += 2 * len(rounds)
            if write := formats[number % 10]:
                lines = write(id, f"/nowhere/project-{number % 7}", rounds)
                text = "".join(json.dumps(line) + "\n" for line in lines)
                (folder / f"session-{number:06}.jsonl").write_text(text)
            else:
                export.write("," * (export.tell() > 1) + json.dumps(_chatgpt(id, rounds)))
        export.write("]")
    return turns
