"""ChatGPT exports: of each conversation, the branch that was last on the screen."""

import re
from collections.abc import Iterator

from hub.importers.formats.faults import Fault
from hub.importers.formats.fields import Record, identifier, part, spoken, string
from hub.importers.formats.recording import Recording
from hub.importers.formats.source import Source
from hub.importers.formats.transcript import Conversation
from hub.text.times import parse_time

_SPOKEN_TYPES = ("text", "multimodal_text", "code")
_UNSPOKEN_TYPES = {
    *("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context"),
    *("execution_output", "tether_quote", "tether_browsing_display", "system_error"),
}
_HIDDEN_FLAGS = ("is_visually_hidden_from_conversation", "is_user_system_message")
# Private-use characters frame citations and widgets. That of an entity stands for its name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*+)"[^\ue200\ue201]*+\ue201')
_CITATION = re.compile(
    " ?(?:【[^【】†]*+†[^【】]*+】|\ue200[^\ue200\ue201]*+\ue201)|[\ue200-\ue206]"
)


def is_own(record: Record) -> bool:
    nodes = part(record, "mapping").values()
    return any(isinstance(node, dict) and "message" in node for node in nodes)


def read(source: Source) -> Iterator[Conversation]:
    for number, record, _envelope in source:
        if not isinstance(record.get("mapping"), dict):
            source.faults.add(Fault.NO_MESSAGES, number)
        elif record.get("is_do_not_remember"):
            source.faults.add(Fault.NOT_TO_REMEMBER, number)
        else:
            id = identifier(record.get("conversation_id") or record.get("id"))
            recording = Recording(source.faults, id, string(record.get("title")))
            _take(recording, _branch(record), number)
            yield from recording.finish()


def _branch(record: Record) -> dict[str, Record]:
    """The messages from the root to the current node, by node."""
    nodes = {id: node for id, node in record["mapping"].items() if isinstance(node, dict)}
    id = record.get("current_node")
    if not isinstance(id, str) or id not in nodes:
        parents = {string(node.get("parent")) for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        id = max(leaves, key=lambda leaf: _written(nodes[leaf]), default="")
    upwards = {}
    while id in nodes and id not in upwards:
        upwards[id] = part(nodes[id], "message")
        id = string(nodes[id].get("parent"))
    return dict(reversed(upwards.items()))


def _written(node: Record) -> float:
    time = parse_time(part(node, "message").get("create_time"))
    return time.timestamp() if time else 0


def _take(recording: Recording, branch: dict[str, Record], number: int) -> None:
    last = next(reversed(branch), None)
    for id, message in branch.items():
        role, content = part(message, "author").get("role"), part(message, "content")
        kind = string(content.get("content_type")) or "text"
        if role not in ("user", "assistant") or kind in _UNSPOKEN_TYPES or not _is_shown(message):
            continue
        if kind not in _SPOKEN_TYPES:
            recording.faults.add_unknown_type(kind)
        elif id == last and role == "assistant" and message.get("status") == "in_progress":
            # A later export has the whole of it under the same id, which would then be taken.
            recording.faults.add(Fault.UNFINISHED, number)
        else:
            text = spoken(content.get("parts", content.get("text")), role)
            if role == "assistant":
                text = _CITATION.sub("", _ENTITY.sub(r"\1", text)).strip()
            recording.say(number, role, text, message.get("create_time"), identifier(id))


def _is_shown(message: Record) -> bool:
    """A message to another recipient is a tool call, such as a write to ChatGPT's own memory."""
    return (
        message.get("recipient") in (None, "all")
        and message.get("channel") != "analysis"
        and not any(part(message, "metadata").get(flag) for flag in _HIDDEN_FLAGS)
    )
