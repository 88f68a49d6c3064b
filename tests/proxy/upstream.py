"""A model provider that speaks all three protocols, and says what a test tells it to."""

import json
import select
import socket
import threading
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.proxy.wire import PATHS, Call, Turn, events, whole
from tests.servers import in_background

KEY = "sk-of-the/upstream-0123456789"
SSE = {"Content-Type": "text/event-stream"}
DROP = object()  # as a chunk: the connection breaks here
HOLD = object()  # as a chunk or a reply: nothing more comes, until the proxy hangs up


@dataclass
class Raw:
    """A whole HTTP response. The body is bytes, JSON, or an iterator of chunks."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})


def stream(*chunks):
    return Raw(iter(chunks), headers=SSE)


@dataclass
class Received:
    method: str
    path: str  # with its query
    headers: Message
    raw: bytes
    port: int  # tells connections apart
    connection: socket.socket

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def history(self):
        body = self.body
        return body["messages"] if "messages" in body else body["input"]


def _rendered(reply, received):
    path = received.path.partition("?")[0].removeprefix("/v1/")
    if path.startswith("models"):
        model = {"id": "scripted", "object": "model", "type": "model"}
        return Raw({"data": [model], "has_more": False} if path == "models" else model)
    if path.endswith("_tokens"):
        return Raw({"object": "response.input_tokens", "input_tokens": len(received.raw) // 4})
    if path == "responses/compact":
        item = {"type": "compaction", "id": "cmp_1", "encrypted_content": "c2hvcnQ="}
        return Raw(whole("responses", Turn()) | {"object": "response.compaction", "output": [item]})
    protocol = next(name for name, known in PATHS.items() if known == path)
    if not isinstance(reply, Turn):
        reply = Turn(calls=[reply]) if isinstance(reply, Call) else Turn(reply)
    if received.body.get("stream"):
        return stream(*events(protocol, reply))
    return Raw(whole(protocol, reply))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        port = self.client_address[1]
        received = Received(self.command, self.path, self.headers, raw, port, self.connection)
        reply = self.server.upstream.reply_to(received)
        if reply is HOLD or reply is DROP:
            return self._stop(reply)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if isinstance(reply.body, dict | bytes):
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_header("Content-Length", len(body))
            self.end_headers()
            return self.wfile.write(body)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        return self._stream(reply.body)

    do_GET = do_POST

    def _stream(self, chunks: Iterable):
        for chunk in chunks:
            if chunk is HOLD or chunk is DROP:
                return self._stop(chunk)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        return self.wfile.write(b"0\r\n\r\n")

    def _stop(self, how):
        self.close_connection = True
        if how is HOLD:
            self.server.upstream.holding.set()
            if select.select([self.connection], [], [], 30)[0]:
                self.server.upstream.hung_up.set()
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)

    def log_message(self, *args):
        pass


class Upstream:
    def __init__(self, url):
        self.url, self.key = url, KEY
        self.reset()

    def reset(self):
        self.received, self._replies = [], []
        self.holding, self.hung_up = threading.Event(), threading.Event()
        # Gets each request first, and may answer it with a `Raw`.
        self.objects_to = lambda received: None

    @property
    def last(self):
        return self.received[-1]

    def reply(self, *replies):
        """One for each request to come: a str, `Call`, `Turn` or `Raw`, or a function from the
        `Received` to one of these. After them it says "Noted."."""
        self._replies += replies

    def reply_to(self, received):
        self.received.append(received)
        if objection := self.objects_to(received):
            return objection
        reply = self._replies.pop(0) if self._replies else "Noted."
        if callable(reply):
            reply = reply(received)
        return _rendered(reply, received) if isinstance(reply, str | Call | Turn) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def scripted_upstream():
    with in_background(_Server(("127.0.0.1", 0), _Handler)) as server:
        server.upstream = Upstream(f"http://127.0.0.1:{server.server_port}/v1")
        yield server.upstream
