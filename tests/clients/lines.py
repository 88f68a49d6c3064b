"""The network between a laptop and the hub, which a test can break and listen to."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self
from urllib.parse import urlsplit


class Line:
    def __init__(self, hub_url: str) -> None:
        self._hub = ("127.0.0.1", urlsplit(hub_url).port)
        self._answering = True
        self._port = 0
        self.connections = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    def __enter__(self) -> Self:
        self._listen()
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """As if the hub were down."""
        self._close()
        try:
            yield
        finally:
            self._listen()

    @contextmanager
    def silent(self) -> Iterator[None]:
        """The hub gets each request and acts on it, but no answer comes back."""
        self._answering = False
        try:
            yield
        finally:
            self._answering = True

    def _listen(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", self._port))
        self._port = self._listener.getsockname()[1]
        self._acceptor = _in_background(self._accept, self._listener)

    def _close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)  # wakes `accept`
        self._acceptor.join()
        self._listener.close()

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                laptop, _ = listener.accept()
                self.connections += 1
                _in_background(self._carry, laptop, self._answering)

    def _carry(self, laptop: socket.socket, answering: bool) -> None:
        with laptop, socket.create_connection(self._hub) as hub:
            if answering:
                answers = _in_background(_copy, hub, laptop)
            _copy(laptop, hub)
            if answering:
                answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def _in_background(function, *arguments) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
