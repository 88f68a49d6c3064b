"""MCP messages to the hub's `/mcp`, over streamable HTTP."""

from __future__ import annotations

import base64
import json
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException, HTTPResponse
from typing import Any

from hub.client import http
from hub.client.http import ClientError, Hub
from hub.client.version import version

Message = dict[str, Any]

# Those that begin with `initialize`. Later ones name their version in each request.
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


def params(message: Message) -> Message:
    found = message.get("params")
    return found if isinstance(found, dict) else {}


def own_version(message: Message) -> str:
    meta = params(message).get("_meta")
    return str(meta.get(_VERSION_KEY, "")) if isinstance(meta, dict) else ""


def send(
    hub: Hub, message: Message, headers: dict[str, str], timeout: float | None
) -> Iterator[Message]:
    """What comes back, as it arrives. An HTTP error is raised unless it is an MCP answer."""
    headers = {
        "Authorization": f"Bearer {hub.key}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "User-Agent": "memory-hub",
        **headers,
        **_routing(message),
    }
    request = urllib.request.Request(f"{hub.url}/mcp", json.dumps(message).encode(), headers)
    try:
        with http.opener(hub).open(request, timeout=timeout) as response:
            if response.headers.get_content_type() == "text/event-stream":
                yield from _events(response)
            elif answer := _answer(hub, response):
                yield answer
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        reason = getattr(cause, "strerror", None) or cause
        raise ClientError(f"No answer from the hub at {hub.url}: {reason}.") from error


def handshake(hub: Hub, timeout: float) -> dict[str, Message]:
    """The results of `initialize` and `tools/list`, by method."""
    hello = {
        "protocolVersion": VERSIONS[-1],
        "capabilities": {},
        "clientInfo": {"name": "memory-hub-connect", "version": version()},
    }
    results: dict[str, Message] = {}
    headers: dict[str, str] = {}
    for method, given, needed in (
        ("initialize", hello, "protocolVersion"),
        ("tools/list", {}, "tools"),
    ):
        request = {"jsonrpc": "2.0", "id": method, "method": method, "params": given}
        answers = [one for one in send(hub, request, headers, timeout) if one.get("id") == method]
        result = answers[0].get("result") if answers else None
        if not isinstance(result, dict) or needed not in result:
            raise ClientError(f"{hub.url}/mcp does not answer {method} as an MCP server does.")
        results[method] = result
        headers = {"MCP-Protocol-Version": str(results["initialize"]["protocolVersion"])}
    return results


def _routing(message: Message) -> dict[str, str]:
    if not own_version(message):
        return {}
    found = {"MCP-Protocol-Version": own_version(message), "Mcp-Method": message.get("method")}
    if name := params(message).get("name") or params(message).get("uri"):
        found["Mcp-Name"] = name
    return {header: _header_value(str(value)) for header, value in found.items()}


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip() and text[:2] != "=?":
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _parsed(data: bytes) -> Message:
    try:
        found = json.loads(data)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def _answer(hub: Hub, response: HTTPResponse) -> Message | None:
    answer, status = _parsed(response.read()), response.status
    if "jsonrpc" in answer and status not in (401, 403) and status < 429:
        return answer
    if status in (202, 204):
        return None
    error = answer.get("error")
    said = error.get("message") if isinstance(error, dict) else None
    cause = said or f"{hub.url}/mcp answered {status} {response.reason}, and not as MCP does."
    raise ClientError(str(cause), status)


def _events(response: HTTPResponse) -> Iterator[Message]:
    data = b""
    for line in response:
        if line.startswith(b"data:"):
            data += line[5:]
        elif not line.strip():
            if message := _parsed(data):
                yield message
            data = b""
