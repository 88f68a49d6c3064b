"""Codex rollouts, with or without the envelope around each item.

A message is written twice, as an item and as an event, but some files have only one of the two.
Both are read, and whichever comes first stands, so a file may be cut between them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from assets.kinds.chat.messages import Message
from assets.scopes import normalise_repo
from hub.importers.formats.faults import Fault
from hub.importers.formats.fields import Record, digest, identifier, part, spoken, string
from hub.importers.formats.openai import take_tool_item
from hub.importers.formats.recording import Recording
from hub.importers.formats.source import Source
from hub.importers.formats.transcript import Conversation

_ENVELOPES = {"session_meta", "response_item", "event_msg", "turn_context", "compacted"}
# What `compacted` holds has been said before.
_PASSED_OVER = {
    *("turn_context", "compacted", "state", "reasoning", "ghost_snapshot", "web_search_call"),
    *("tool_search_call", "tool_search_output", "image_generation_call", "compaction"),
    *("token_usage_record", "world_state"),
}
_EVENT_ROLES = {
    **dict.fromkeys(("user_message", "UserMessage"), "user"),
    **dict.fromkeys(("agent_message", "AgentMessage"), "assistant"),
}
# Each release adds such items. Had the person typed one, it would come as an event as well.
_CONTEXT = re.compile(r"<([a-z]++_[a-z_]++)(?: [^<>]*+)?>.*</\1>", re.DOTALL)


@dataclass
class _Rollout:
    recording: Recording
    headers: set[str] = field(default_factory=set)  # their ids
    is_subagent: bool = False
    started: object = None  # the only time that a file without envelopes has
    # How often each message has come, in each stream.
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    unpaired: tuple[str, str, str] | None = None  # role, stream and text of the one just taken
    prompts: list[int] = field(default_factory=list)  # their places among the steps


def is_own(record: Record) -> bool:
    if "payload" in record:
        return string(record.get("type")) in _ENVELOPES
    return record.get("record_type") == "state" or _is_early_header(record)


def read(source: Source) -> Iterator[Conversation]:
    rollout = _Rollout(Recording(source.faults))
    for line, record, _envelope in source:
        kind = string(record.get("type") or record.get("record_type"))
        item = part(record, "payload") or record
        if kind == "session_meta" or _is_early_header(record):
            # A fork opens with its own header and then its parent's, and either may come again.
            # Any other is that of a joined file.
            if rollout.recording.steps and identifier(item.get("id")) not in rollout.headers:
                yield from rollout.recording.finish()
                rollout = _Rollout(Recording(source.faults))
            _take_header(rollout, item)
            rollout.started = None if kind else record["timestamp"]
        elif kind == "event_msg":
            _take_event(rollout, item, line, record.get("timestamp"))
        elif kind not in _PASSED_OVER:
            kind = string(item.get("type")) if kind == "response_item" else kind
            _take_item(rollout, kind, item, line, record.get("timestamp", rollout.started))
    yield from rollout.recording.finish()


def _is_early_header(record: Record) -> bool:
    return (
        "type" not in record
        and record.keys() >= {"id", "timestamp"}
        and ("instructions" in record or "git" in record)
    )


def _take_header(rollout: _Rollout, header: Record) -> None:
    recording, id = rollout.recording, identifier(header.get("id"))
    rollout.headers.add(id)
    if recording.id not in ("", id):
        return
    recording.id, recording.cwd = id, recording.cwd or string(header.get("cwd"))
    if git := part(header, "git"):
        recording.repo = normalise_repo(string(git.get("repository_url"))[:2000])
        recording.branch = string(git.get("branch"))
    source = part(header, "source")
    if header.get("parent_thread_id") or (source and "custom" not in source):
        rollout.is_subagent = True


def _take_item(rollout: _Rollout, kind: str, item: Record, line: int, stamp: object) -> None:
    recording = rollout.recording
    if kind == "message":
        if item.get("role") in ("user", "assistant"):
            _say(rollout, kind, item["role"], item.get("content"), line, stamp)
    elif kind not in _PASSED_OVER and not take_tool_item(recording, item, line):
        recording.faults.add_unknown_type(kind)


def _take_event(rollout: _Rollout, event: Record, line: int, stamp: object) -> None:
    if event.get("type") == "item_completed":
        event = part(event, "item")
    kind = string(event.get("type"))
    if role := _EVENT_ROLES.get(kind):
        _say(rollout, kind, role, event.get("message", event.get("content")), line, stamp)
    elif kind in ("CommandExecution", "FileChange"):
        _take_work(rollout.recording, event, line)
    elif kind == "thread_name_updated":
        rollout.recording.title = string(event.get("thread_name"))
    elif kind == "thread_rolled_back" and isinstance(turns := event.get("num_turns"), int):
        _roll_back(rollout, turns)


def _take_work(recording: Recording, item: Record, line: int) -> None:
    """What a script of the model's did shows only here; a plain call has come as an item too."""
    id, failed = item.get("id"), item.get("status") in ("failed", "declined")
    if not recording.has_call(id):
        if paths := part(item, "changes"):
            patch = "\n".join(f"*** Update File: {path}" for path in paths)
            recording.call(line, id, "apply_patch", patch)
        else:
            recording.call(line, id, "shell", item)
    result = {"output": item.get("aggregated_output"), "exit_code": item.get("exit_code")}
    recording.answer(id, result, failed if failed or item.get("status") == "completed" else None)


def _say(
    rollout: _Rollout, stream: str, role: str, content: object, line: int, stamp: object
) -> None:
    if not isinstance(content, str | list):
        rollout.recording.faults.add(Fault.NO_CONTENT, line)
        return
    text = spoken(content, role)
    is_context = stream == "message" and _CONTEXT.fullmatch(text)
    if not text or (role == "user" and (rollout.is_subagent or is_context)):
        return
    # A twin may differ by what was attached to it.
    speaker, other, earlier = rollout.unpaired or ("", "", "")
    rollout.unpaired = None
    if speaker == role and other != stream and (text in earlier or earlier in text):
        text = earlier
    counts = rollout.counts[digest(role, text)]
    is_new = counts[stream] == max(counts.values(), default=0)
    counts[stream] += 1
    if is_new:
        rollout.unpaired = role, stream, text
        if role == "user":
            rollout.prompts.append(len(rollout.recording.steps))
        rollout.recording.say(line, role, text, stamp)


def _roll_back(rollout: _Rollout, turns: int) -> None:
    if turns > 0 and rollout.prompts:
        recording, start = rollout.recording, rollout.prompts[-turns:][0]
        for step in recording.steps[start:]:
            if isinstance(step.event, Message):
                recording.faults.add(Fault.REWOUND, step.number)
        del recording.steps[start:], rollout.prompts[-turns:]
