"""Plain OpenAI messages: an array of them, an object around one, or either of these a line."""

from collections.abc import Iterable, Iterator

from hub.importers.formats.faults import Fault
from hub.importers.formats.fields import Record, identifier, objects, part, spoken, string
from hub.importers.formats.recording import Recording
from hub.importers.formats.source import Item, Source
from hub.importers.formats.transcript import Conversation

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_CONVERSATION_KEYS = ("conversation_id", "session_id", "thread_id")
_TIME_KEYS = ("timestamp", "created_at", "create_time", "created")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = tuple(f"{call}_output" for call in _CALLS)


def is_own(record: Record) -> bool:
    return any(
        _role(message) in _ROLES and ("content" in message or "tool_calls" in message)
        for message in [record, *objects(record.get("messages"))]
    )


def read(source: Source) -> Iterator[Conversation]:
    around: Record | None = None
    recordings: dict[str, Recording] = {}
    name = ""
    for number, message, envelope in _messages(source):
        if envelope is not around:
            yield from _finish(recordings, around or {})
            around, recordings, name = envelope, {}, ""
        # A log with a message a line may name the conversation in each, or only where it changes.
        name = _name(message, _CONVERSATION_KEYS) or name
        if name not in recordings:
            recordings[name] = Recording(source.faults)
        _take(recordings[name], message, number)
    yield from _finish(recordings, around or {})


def take_tool_item(recording: Recording, item: Record, number: int) -> bool:
    """A call or its output as the Responses API has them. False if the item is neither."""
    kind, id = item.get("type"), item.get("call_id") or item.get("id")
    if kind == "local_shell_call":
        recording.call(number, id, "shell", item.get("action"))
    elif kind in _CALLS:
        recording.call(number, id, item.get("name"), item.get("arguments", item.get("input")))
    elif kind in _OUTPUTS:
        recording.answer(id, item.get("output"))
    else:
        return False
    return True


def _messages(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        if inner := objects(item.record.get("messages")):
            yield from (Item(item.number, message, item.record) for message in inner)
        else:
            yield item


def _role(message: Record) -> str:
    return string(message.get("role")).strip().lower()


def _name(record: Record, keys: tuple[str, ...]) -> str:
    return next((identifier(record[key]) for key in keys if record.get(key) is not None), "")


def _finish(recordings: dict[str, Recording], envelope: Record) -> Iterator[Conversation]:
    # A given id only sets conversations apart: two files may both count theirs from 1.
    given = _name(envelope, (*_CONVERSATION_KEYS, "id"))
    for name, recording in recordings.items():
        recording.title = string(envelope.get("title"))
        yield from recording.finish(seed=name or given)


def _take(recording: Recording, message: Record, number: int) -> None:
    role, content = _role(message), message.get("content")
    kind = role or string(message.get("type"))
    if role in ("user", "assistant"):
        _say(recording, message, role, number)
    elif role in ("tool", "function"):
        recording.answer(message.get("tool_call_id"), content)
    elif kind not in (*_ROLES, "reasoning") and not take_tool_item(recording, message, number):
        recording.faults.add_unknown_type(kind)


def _say(recording: Recording, message: Record, role: str, number: int) -> None:
    content = message.get("refusal") or message.get("content")
    calls = objects(message.get("tool_calls"))
    if legacy := part(message, "function_call"):
        calls.append({"function": legacy})
    text = spoken(content, role)
    if not (text or calls or isinstance(content, str | list)):
        recording.faults.add(Fault.NO_CONTENT, number)
    stamp = next((message[key] for key in _TIME_KEYS if message.get(key)), None)
    recording.say(number, role, text, stamp, name=string(message.get("name")))
    if calls:
        recording.waiting.clear()  # or a result could go to an earlier call that had the same id
    for call in calls:
        tool = part(call, "function") or part(call, "custom")
        arguments = tool.get("arguments", tool.get("input"))
        recording.call(number, call.get("id"), tool.get("name"), arguments)
