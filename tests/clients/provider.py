"""A scripted model provider. It streams Messages, Responses and Chat, and keeps every request.

with scripted_provider() as provider:
    provider.script(ToolCall("recall", {"query": "deploys"}), "On Tuesdays.")
    ...  # a client runs against provider.url
    first, second = provider.requests
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.clients import streams
from tests.clients.streams import Reply, ToolCall
from tests.servers import in_background

UPSTREAM_KEY = "the-provider-s-own-key"
PROTOCOLS = {
    "/v1/messages": streams.messages,
    "/v1/responses": streams.responses,
    "/v1/chat/completions": streams.chat,
}


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: dict

    @property
    def text(self) -> str:
        """All that the model is given to read, wherever it stands."""
        return "\n".join(strings(self.body))

    @property
    def tools(self) -> list[ToolCall]:
        """Those on offer, without arguments."""
        offered = []
        for tool in self.body.get("tools") or []:
            if tool.get("type") == "namespace":
                offered += [ToolCall(t["name"], namespace=tool["name"]) for t in tool["tools"]]
            elif name := tool.get("function", tool).get("name"):
                offered.append(ToolCall(name))
        return offered

    @property
    def tool_results(self) -> list[str]:
        results = []
        for item in self.body.get("messages") or self.body["input"]:
            if item.get("role") == "tool":
                results.append(item["content"])
            elif item.get("type") == "function_call_output":
                results.append(item["output"])
            elif isinstance(blocks := item.get("content"), list):
                results += [b["content"] for b in blocks if b.get("type") == "tool_result"]
        return ["\n".join(strings(result)) for result in results]


class Provider:
    def __init__(self, url: str) -> None:
        self.url = url  # without /v1
        self.requests: list[Request] = []
        # Those that offer no tools, as for a title. They use up no reply.
        self.side_requests: list[Request] = []
        self._replies: list[Reply] = []

    def script(self, *replies: Reply) -> None:
        """One for each request to come. A tool is named by the end of its name, which is the
        part that all clients keep."""
        self._replies = list(replies)

    def reply_to(self, request: Request) -> Reply:
        if not request.tools:
            self.side_requests.append(request)
            return "A short conversation."
        self.requests.append(request)
        reply = self._replies.pop(0) if self._replies else "The script has ended."
        if isinstance(reply, str):
            return reply
        for tool in request.tools:
            if tool.name.endswith(reply.name):
                return replace(tool, arguments=reply.arguments)
        return f"No tool is named {reply.name}: {[tool.name for tool in request.tools]}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        if path not in PROTOCOLS:
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(path, headers, json.loads(content))
        if not request.body.get("stream"):
            self.send_error(400, "This provider only streams")
            return
        reply = self.server.provider.reply_to(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in PROTOCOLS[path](reply, request.body["model"]):
            self.wfile.write(streams.encode(event))

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def scripted_provider() -> Iterator[Provider]:
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), _Handler)) as server:
        server.provider = Provider(f"http://127.0.0.1:{server.server_port}")
        yield server.provider
