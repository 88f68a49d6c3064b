"""The hub's port, and the names by which it is reached."""

import errno
import http.client
import ipaddress
import os
import socket
from contextlib import closing
from pathlib import Path

from hub.errors import HubError
from hub.local.home import ADDRESS

DEFAULT_URL = "http://127.0.0.1:8420"


def listen(host: str, port: int) -> socket.socket:
    try:
        # IPv4 first: most clients of a name like localhost try nothing else.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return socket.create_server(
            address, family=family, backlog=2048, dualstack_ipv6=address[0] == "::"
        )
    except (socket.gaierror, UnicodeError) as error:
        raise HubError(f"Cannot listen on {host!r}: no such host.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise HubError(f"Port {port} is already in use. Choose another with --port.") from error
        cause = os.strerror(error.errno or errno.EINVAL)
        raise HubError(f"Cannot listen on {host}, port {port}: {cause}.") from error


def _listens_everywhere(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_unspecified


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def allowed_host(host: str, listener: socket.socket) -> str:
    return "*" if _listens_everywhere(listener) else _bracketed(host)


def local_url(host: str, listener: socket.socket) -> str:
    name = "127.0.0.1" if _listens_everywhere(listener) else _bracketed(host)
    return f"http://{name}:{listener.getsockname()[1]}"


def record_url(home: Path, url: str) -> None:
    draft = home / f"{ADDRESS}.new"
    draft.write_text(url)
    draft.replace(home / ADDRESS)


def public_url(home: Path) -> str:
    """What links start with."""
    if chosen := os.environ.get("HUB_PUBLIC_URL"):
        return chosen.rstrip("/")
    return (home / ADDRESS).read_text() if (home / ADDRESS).exists() else DEFAULT_URL


def is_healthy(listener: socket.socket) -> bool:
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if _listens_everywhere(listener) else host
    # Unlike urllib, http.client ignores proxy variables. The name localhost is always allowed.
    with closing(http.client.HTTPConnection(host, port, timeout=2)) as probe:
        try:
            probe.request("GET", "/health", headers={"Host": "localhost"})
            return probe.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
