"""`memory-hub mcp CLIENT`: an MCP server on stdin and stdout that passes everything to the hub.

It adds the key, so that no client's settings hold it, and the repo and branch being worked on.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hub.client import credentials, http, launcher
from hub.client.connecting import messages, records
from hub.client.connecting.clients import CLIENTS, SERVER, Client
from hub.client.connecting.messages import Message
from hub.client.hooks.places import scope_of
from hub.client.http import ClientError, Hub
from hub.client.version import version

# In seconds. Clients give up on a server that is slow to start, and do not try it again.
_TO_START = 3
_TO_ANSWER = 120
_KEPT = ("initialize", "tools/list")
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _FAILED = -32700, -32600, -32601, -32603


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=CLIENTS, metavar="CLIENT", help="whose key to use")
    parser.add_argument("--folder", help="the project, whose repo and branch go with each call")


def run(args: argparse.Namespace) -> int:
    client, lock = CLIENTS[args.client], threading.Lock()

    def write(message: Message) -> None:
        with lock, contextlib.suppress(BrokenPipeError):
            sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
            sys.stdout.buffer.flush()

    folder = args.folder or ("." if client.in_project else None)
    Relay(client, Path(folder) if folder else None, write).serve(sys.stdin.buffer)
    return 0


def keep_answers(client: str, results: dict[str, Message]) -> None:
    kept = _kept(client)
    if records.path(client).exists() and kept | results != kept:
        with contextlib.suppress(OSError):
            credentials.write_private(
                records.answers_path(client), json.dumps(kept | results).encode()
            )


class Relay:
    def __init__(
        self, client: Client, folder: Path | None, write: Callable[[Message], None]
    ) -> None:
        self._client, self._folder, self._write = client, "", write
        with contextlib.suppress(OSError):  # now, as a worktree may be deleted under its session
            self._folder = str(folder.absolute()) if folder else ""
        self._version = ""
        self._waiting: set[str] = set()
        self._listed_without_hub = False

    def serve(self, lines: Iterable[bytes]) -> None:
        """Each message has a thread, so that a slow call holds up no other."""
        threads: list[threading.Thread] = []
        for line in lines:
            message = self._read(line)
            if message is None:
                continue
            thread = threading.Thread(target=self._pass_on, args=(message,), daemon=True)
            thread.start()
            threads = [one for one in threads if one.is_alive()]
            if message["method"] != "subscriptions/listen":  # which never ends
                threads.append(thread)
        for thread in threads:
            thread.join()

    def _read(self, line: bytes) -> Message | None:
        """The message, if it is a request for the hub. The hub keeps no state between requests,
        so it has no use for notifications."""
        if not line.strip():
            return None
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._reply({}, _error(_PARSE_ERROR, "That is not JSON."))
            return None
        if not isinstance(message, dict):
            self._reply({}, _error(_INVALID_REQUEST, "Send one JSON-RPC message on each line."))
        elif message.get("method") == "notifications/cancelled":
            self._waiting.discard(repr(messages.params(message).get("requestId")))
        elif message.get("method") == "ping" and "id" in message:
            self._reply(message, _result(message, {}))
        elif "method" in message and "id" in message:
            self._waiting.add(repr(message["id"]))
            return message
        return None

    def _pass_on(self, request: Message) -> None:
        try:
            answer = self._ask(request)
        except ClientError as error:
            answer = self._without_hub(request, error)
        if request["method"] == "initialize" and isinstance(answer.get("result"), dict):
            self._version = str(answer["result"].get("protocolVersion", ""))
        if repr(request["id"]) in self._waiting:
            self._waiting.discard(repr(request["id"]))
            self._reply(request, answer)

    def _ask(self, request: Message) -> Message:
        method, hub = request["method"], self._hub()
        is_kept = method in _KEPT and not messages.own_version(request)
        starting = is_kept or method == "server/discover"
        timeout = None if method == "subscriptions/listen" else _TO_ANSWER
        for answer in messages.send(
            hub, request, self._headers(), _TO_START if starting else timeout
        ):
            if "method" in answer:
                self._write(answer)
                continue
            if is_kept and "result" in answer:
                keep_answers(self._client.name, {method: answer["result"]})
            if self._listed_without_hub:
                self._listed_without_hub = False
                self._write({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
            return answer
        raise ClientError(f"The hub at {hub.url} hung up before it answered.")

    def _without_hub(self, request: Message, error: ClientError) -> Message:
        method, said = request["method"], str(error)
        is_down = error.code != "invalid" and (error.status is None or error.status >= 429)
        if method == "tools/call":  # as a result, which the model gets to read
            return _result(request, {"content": [{"type": "text", "text": said}], "isError": True})
        if method == "server/discover":  # the client then tries `initialize`
            return _error(_NO_SUCH_METHOD, said)
        if not is_down or method not in _KEPT or messages.own_version(request):
            return _error(_FAILED, said)
        kept = _kept(self._client.name).get(method, {})
        if method == "tools/list":
            self._listed_without_hub = True
            return _result(request, {"tools": [], **kept})
        asked = messages.params(request).get("protocolVersion")
        hello = {
            "serverInfo": {"name": SERVER, "version": version()},
            **kept,
            "protocolVersion": asked if asked in messages.VERSIONS else messages.VERSIONS[-1],
            "capabilities": {"tools": {"listChanged": True}},
        }
        return _result(request, hello)

    def _hub(self) -> Hub:
        """Read for each request, so that a new key needs no restart."""
        name = self._client.name
        if found := credentials.find(name):
            return http.checked(*found)
        said = f"{self._client.title} is not connected. Run `{launcher.to_connect(name)}`."
        raise ClientError(said, code="invalid")

    def _headers(self) -> dict[str, str]:
        scope = scope_of(self._folder)
        found = {
            "MCP-Protocol-Version": self._version,
            "X-Hub-Client": self._client.name,
            "X-Hub-Task": os.environ.get("HUB_TASK", "").strip(),
            "X-Hub-Repo": scope.get("repo", ""),
            "X-Hub-Branch": scope.get("branch", ""),
        }
        return {
            name: quote(value, "/:@", errors="replace") for name, value in found.items() if value
        }

    def _reply(self, request: Message, answer: Message) -> None:
        self._write({**answer, "jsonrpc": "2.0", "id": request.get("id")})


def _kept(client: str) -> dict[str, Message]:
    try:
        kept = json.loads(records.answers_path(client).read_bytes())
        return {method: dict(result) for method, result in kept.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _result(request: Message, result: dict[str, Any]) -> Message:
    return {
        "result": result | ({"resultType": "complete"} if messages.own_version(request) else {})
    }


def _error(code: int, message: str) -> Message:
    return {"error": {"code": code, "message": message}}
