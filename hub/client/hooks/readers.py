"""The messages in one record of a client. They agree with `hub.importers.formats` on who spoke.

A user message without content stands for a prompt that no person wrote.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hub.client.hooks.messages import Record, answered, called, objects, part, said, string, text_of

_UNSPOKEN_FLAGS = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_CODEX_ROLES = {
    **dict.fromkeys(("user_message", "UserMessage"), "user"),
    **dict.fromkeys(("agent_message", "AgentMessage"), "assistant"),
}


def _is_spoken(record: Record) -> bool:
    # Notifications and other agents write user lines too, under another origin.
    from_person = part(record, "origin").get("kind") in (None, "human", "cli")
    return from_person and not any(record.get(flag) for flag in _UNSPOKEN_FLAGS)


def claude_code(record: Record) -> Iterator[Record]:
    role, stamp = record.get("type"), record.get("timestamp")
    message, queued = part(record, "message"), part(record, "attachment")
    content = message.get("content")
    if record.get("isSidechain") or message.get("model") == "<synthetic>":
        return
    if queued.get("type") == "queued_command" and queued.get("commandMode") in (None, "prompt"):
        role, content = "user", queued.get("prompt")
    if role not in ("user", "assistant"):
        return
    if not (_is_spoken(record) and _is_spoken(queued)):
        if role == "user":
            yield said("user", "")
        return
    if plan := string(record.get("planContent")):  # handed back as a prompt, once it is approved
        yield said("user", "")
        role, content = "assistant", plan
    if text_of(content):
        yield said(role, content, stamp)
    for block in objects(content):
        if block.get("type") == "tool_use":
            yield from called(block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            failed = bool(block.get("is_error"))  # the flag is left out where it is false
            yield answered(block.get("tool_use_id"), block.get("content"), failed)


def codex(record: Record) -> Iterator[Record]:
    """Words are taken from its events: its items also hold what Codex tells the model."""
    item = part(record, "payload")
    if item.get("type") == "item_completed":
        item = part(item, "item")
    kind, id = string(item.get("type")), item.get("call_id") or item.get("id")
    if record.get("type") == "response_item":
        if kind in ("function_call", "custom_tool_call"):
            yield from called(id, item.get("name"), item.get("arguments", item.get("input")))
        elif kind == "local_shell_call":
            yield from called(id, "shell", item.get("action"))
        elif kind.endswith("_call_output"):
            yield answered(id, item.get("output"))
    elif role := _CODEX_ROLES.get(kind):
        yield said(role, item.get("message", item.get("content")), record.get("timestamp"))
    elif kind in ("CommandExecution", "FileChange"):
        # What a script of the model's did shows only here.
        patch = "\n".join(f"*** Update File: {path}" for path in part(item, "changes"))
        yield from called(id, "apply_patch", patch) if patch else called(id, "shell", item)
        failed = item.get("status") in ("failed", "declined") or bool(item.get("exit_code"))
        is_over = failed or item.get("status") == "completed"
        yield answered(id, item.get("aggregated_output"), failed if is_over else None)


def pi(record: Record) -> Iterator[Record]:
    message = part(record, "message")
    role, content = message.get("role"), message.get("content")
    if role == "toolResult":
        yield answered(message.get("toolCallId"), content, message.get("isError"))
    elif role in ("user", "assistant"):
        yield said(role, content, record.get("timestamp"))
        # The calls of a reply that broke off were never run.
        if message.get("stopReason") not in ("aborted", "error"):
            for block in objects(content):
                if block.get("type") == "toolCall":
                    yield from called(block.get("id"), block.get("name"), block.get("arguments"))


READERS: dict[str, Callable[[Record], Iterator[Record]]] = {
    "claude-code": claude_code,
    "codex": codex,
    "pi": pi,
}
