"""A reply in each protocol that the clients speak, as the events of a stream."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

Event = tuple[str, object]  # its name, if the protocol has names, and its data


@dataclass
class ToolCall:
    name: str
    arguments: dict = field(default_factory=dict)
    namespace: str = ""  # only Responses has them


Reply = str | ToolCall


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _pieces(text: str) -> list[str]:
    return [text[start : start + 16] for start in range(0, len(text), 16)]


def _event(kind: str, **data: object) -> Event:
    return kind, {"type": kind, **data}


def messages(reply: Reply, model: str) -> Iterator[Event]:
    if isinstance(reply, str):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(reply)]
    else:
        block = {"type": "tool_use", "id": _id("toolu"), "name": reply.name, "input": {}}
        reason = "tool_use"
        pieces = _pieces(json.dumps(reply.arguments))
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": model}
    yield _event("message_start", message=message | {"content": [], "usage": usage})
    yield _event("content_block_start", index=0, content_block=block)
    for delta in deltas:
        yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    yield _event("message_delta", delta={"stop_reason": reason, "stop_sequence": None}, usage=usage)
    yield _event("message_stop")


def responses(reply: Reply, model: str) -> Iterator[Event]:
    response = {"id": _id("resp"), "object": "response", "created_at": 0, "model": model}
    yield _event("response.created", response=response | {"status": "in_progress", "output": []})
    if isinstance(reply, str):
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": []}
        part = {"type": "output_text", "text": "", "annotations": []}
        place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        yield _event("response.output_item.added", output_index=0, item=item)
        yield _event("response.content_part.added", **place, part=part)
        for piece in _pieces(reply):
            yield _event("response.output_text.delta", **place, delta=piece)
        item = item | {"content": [part | {"text": reply}], "status": "completed"}
    else:
        item = {"type": "function_call", "id": _id("fc"), "call_id": _id("call"), "arguments": ""}
        item |= {"name": reply.name} | ({"namespace": reply.namespace} if reply.namespace else {})
        place = {"item_id": item["id"], "output_index": 0}
        yield _event("response.output_item.added", output_index=0, item=item)
        for piece in _pieces(json.dumps(reply.arguments)):
            yield _event("response.function_call_arguments.delta", **place, delta=piece)
        item = item | {"arguments": json.dumps(reply.arguments), "status": "completed"}
    yield _event("response.output_item.done", output_index=0, item=item)
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response |= {"status": "completed", "output": [item], "usage": usage}
    yield _event("response.completed", response=response)


def chat(reply: Reply, model: str) -> Iterator[Event]:
    if isinstance(reply, str):
        deltas, reason = [{"content": piece} for piece in _pieces(reply)], "stop"
    else:
        function = {"name": reply.name, "arguments": ""}
        calls = [{"id": _id("call"), "type": "function", "function": function}]
        calls += [{"function": {"arguments": p}} for p in _pieces(json.dumps(reply.arguments))]
        deltas, reason = [{"tool_calls": [{"index": 0, **call}]} for call in calls], "tool_calls"
    chunk = {"id": _id("chatcmpl"), "object": "chat.completion.chunk", "created": 0, "model": model}
    for delta in [{"role": "assistant"}, *deltas]:
        yield "", chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    last = {"index": 0, "delta": {}, "finish_reason": reason}
    yield "", chunk | {"choices": [last], "usage": usage}
    yield "", "[DONE]"


def encode(event: Event) -> bytes:
    name, data = event
    text = data if isinstance(data, str) else json.dumps(data)
    return (f"event: {name}\ndata: {text}\n\n" if name else f"data: {text}\n\n").encode()
