"""Pi sessions: the branch that leads to the last entry.

Messages are known by their words, not by their entries' ids: version 1 has none, and Pi makes some
up when it opens such a file again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hub.importers.formats.faults import Fault
from hub.importers.formats.fields import Record, identifier, objects, part, spoken, string
from hub.importers.formats.recording import Recording
from hub.importers.formats.source import Source
from hub.importers.formats.transcript import Conversation

# Summaries repeat what was said, and extensions are not the person.
_PASSED_OVER = {
    *("compaction", "branch_summary", "custom", "custom_message", "label"),
    *("model_change", "thinking_level_change"),
}
_UNSPOKEN_ROLES = {"custom", "hookMessage", "branchSummary", "compactionSummary", "system"}


@dataclass
class _Tree:
    recording: Recording
    entries: dict[str, int] = field(default_factory=dict)  # by id, the place in `nodes`
    nodes: list[tuple[int, int]] = field(default_factory=list)  # line, and the parent's place


def is_own(record: Record) -> bool:
    if record.get("type") == "session":
        return record.keys() >= {"id", "cwd"}
    return record.get("type") == "message" and "role" in part(record, "message")


def read(source: Source) -> Iterator[Conversation]:
    tree = _Tree(Recording(source.faults))
    for line, record, _envelope in source:
        kind, id = string(record.get("type")), identifier(record.get("id"))
        if kind == "session":
            if id != tree.recording.id:
                yield from _finish(tree)
                tree = _Tree(Recording(source.faults, id, cwd=string(record.get("cwd"))))
        elif id not in tree.entries:
            _link(tree, record, id, line)
            if kind == "message":
                _take_message(tree.recording, record, line)
            elif kind == "session_info":
                tree.recording.title = string(record.get("name"))
            elif kind not in _PASSED_OVER:
                source.faults.add_unknown_type(kind)
    yield from _finish(tree)


def _link(tree: _Tree, record: Record, id: str, line: int) -> None:
    """An entry with no parent named, or whose parent was a bad line, follows the one before."""
    previous = len(tree.nodes) - 1
    if not id and previous >= 0 and tree.entries:
        return  # nothing can name it as a parent, so it must not look like a dead branch
    is_root = id and record.get("parentId", "") is None
    parent = -1 if is_root else tree.entries.get(identifier(record.get("parentId")), previous)
    tree.nodes.append((line, parent))
    if id:
        tree.entries[id] = previous + 1


def _take_message(recording: Recording, record: Record, line: int) -> None:
    message = part(record, "message")
    role, content = string(message.get("role")), message.get("content")
    if role == "toolResult":
        failed = message.get("isError")
        recording.answer(
            message.get("toolCallId"), content, None if failed is None else bool(failed)
        )
    elif role == "bashExecution":
        recording.call(line, "", "bash", message)
        recording.answer("", message)
    elif role in ("user", "assistant") and isinstance(content, str | list):
        stamp = record.get("timestamp") or message.get("timestamp")
        recording.say(line, role, spoken(content, role), stamp)
        # The calls of a reply that broke off were never run.
        if message.get("stopReason") not in ("aborted", "error"):
            for block in objects(content):
                if block.get("type") == "toolCall":
                    recording.call(line, block.get("id"), block.get("name"), block.get("arguments"))
    elif role in ("user", "assistant", ""):
        recording.faults.add(Fault.NO_CONTENT, line)
    elif role not in _UNSPOKEN_ROLES:
        recording.faults.add_unknown_type(role)


def _finish(tree: _Tree) -> Iterator[Conversation]:
    dead = {line for line, _parent in tree.nodes}
    place = len(tree.nodes) - 1
    while place >= 0:
        line, place = tree.nodes[place]
        dead.discard(line)
    tree.recording.undo(dead)
    yield from tree.recording.finish()
