"""Messages as `POST /capture` takes them, cut down to what the hub keeps."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import datetime, timezone

TYPE_CHECKING = False  # as typing's, without the time to import that
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

MAX_TEXT = 500_000
# The hub masks secrets and then keeps far less of each end, so it never keeps half of one.
EACH_END = 8000
_SHELLS = ("bash", "powershell", "shell", "shell_command", "exec_command", "local_shell")
_WRITERS = ("edit", "multiedit", "write", "notebookedit")
_TEXT_BLOCKS = ("text", "input_text", "output_text", "Text")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): .+"
_REASONING = r"(?s)\A\s*<(think|thinking)>.*?(?:</\1>|\Z)"


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def part(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: object) -> str:
    blocks = [one for one in objects(content) if one.get("type") in _TEXT_BLOCKS]
    return string(content) or "\n\n".join(filter(None, (string(one.get("text")) for one in blocks)))


def without_blocks(text: str, tag: str) -> str:
    """A tag that is only mentioned has no closing one, or does not end its line, and stays."""
    first, *rest = text.split(f"<{tag}>\n")
    kept = [first]
    for piece in rest:
        _inside, closing, after = piece.partition(f"</{tag}>")
        kept.append(after if closing else f"<{tag}>\n{piece}")
    return "".join(kept)


def local_time(stamp: object = None) -> str:
    """With this machine's offset, which tells the hub what "yesterday" was. By default, now."""
    moment = datetime.now(timezone.utc)
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(stamp, str):
            moment = datetime.fromisoformat(stamp.replace("Z", "+00:00")).astimezone()
    return moment.astimezone().isoformat()


def said(role: str, content: object, stamp: object = None) -> Record:
    """The hub takes the client's own wrappers out of a prompt. Our packs never leave here."""
    text = without_blocks(text_of(content), "team_memory")
    if role == "assistant":
        text = re.sub(_REASONING, "", text)
    return {"role": role, "content": text.strip()[:MAX_TEXT], "timestamp": local_time(stamp)}


def called(id: object, name: object, arguments: object) -> list[Record]:
    """A command, or the paths of changed files. What files hold, and other tools, are not sent."""
    tool, given = string(name).lower(), arguments
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(arguments)
    given = given if isinstance(given, dict) else {"input": arguments}
    command = given.get("command") or given.get("cmd")
    if isinstance(command, list):
        command = [string(word)[:MAX_TEXT] for word in command]
    patch = string(given.get("input") or given.get("patch"))
    if tool in _SHELLS and "*** Begin Patch\n" in (whole := _joined(command)):
        tool, patch = ("apply_patch", whole) if "apply_patch" in whole[:200] else (tool, "")
    kept: Record
    if tool == "apply_patch":
        kept = {"input": "\n".join(re.findall(_PATCHED, patch)[:100])}
    elif tool in _SHELLS:
        kept = {"command": command if isinstance(command, list) else string(command)[:EACH_END]}
    elif tool in _WRITERS:
        path = given.get("file_path") or given.get("path") or given.get("notebook_path")
        kept = {"path": string(path)[:EACH_END]}
    else:
        return []
    call = {"id": string(id)[:200], "function": {"name": tool, "arguments": kept}}
    return [{"role": "assistant", "content": "", "tool_calls": [call]}] if call["id"] else []


def _joined(command: object) -> str:
    return "\n".join(command) if isinstance(command, list) else string(command)


def answered(id: object, output: object, failed: object = None) -> Record:
    text = without_blocks(text_of(output), "team_memory")
    if len(text) > 2 * EACH_END:
        text = f"{text[:EACH_END]}\n…\n{text[-EACH_END:]}"
    result = {"role": "tool", "content": "", "tool_call_id": string(id)[:200], "tool_output": text}
    return result if failed is None else {**result, "is_error": bool(failed)}
