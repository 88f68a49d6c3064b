"""A load balancer with no memory of its clients: each connection goes to the next web server."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from itertools import cycle
from urllib.parse import urlsplit

from tests.servers import in_background


def _pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def balancing(urls):
    """Yields its own URL."""
    ports = cycle(urlsplit(url).port for url in urls)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", next(ports))) as web:
                threading.Thread(target=_pass_on, args=[self.request, web], daemon=True).start()
                _pass_on(web, self.request)

    with in_background(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)) as server:
        server.daemon_threads = True
        yield f"http://127.0.0.1:{server.server_address[1]}"
