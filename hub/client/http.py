"""Requests to a hub's REST API. Every failure is a ClientError that reads as one line."""

import contextlib
import ipaddress
import json
import os
import ssl
import urllib.request
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

DEFAULT_URL = "http://127.0.0.1:8420"


class ClientError(Exception):
    """`status` is that of the answer, or None if there was none."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(" ".join(message.split()))
        self.status = status


@dataclass(frozen=True)
class Hub:
    url: str
    key: str = field(repr=False)


@dataclass(frozen=True)
class Body:
    content_type: str
    length: int
    chunks: Iterable[bytes]


def from_environment() -> Hub:
    url = os.environ.get("HUB_URL", "").strip() or DEFAULT_URL
    key = os.environ.get("HUB_KEY", "").strip()
    if not _is_address(url):
        raise ClientError(f"HUB_URL must be an address such as {DEFAULT_URL}.")
    if not key:
        raise ClientError("Set HUB_KEY to a key from the panel or from `memory-hub user add`.")
    if not (key.isascii() and key.isprintable()):
        raise ClientError("HUB_KEY holds characters that no key has. Copy it again.")
    return Hub(url.rstrip("/").removesuffix("/api/v1"), key)


def request(
    hub: Hub, method: str, path: str, body: Body | None = None, timeout: float | None = 30
) -> dict[str, Any]:
    """The JSON answer of a route under /api/v1."""
    with opened(hub, method, path, body, timeout) as response:
        answer = _json(response)
    if answer is None:
        raise not_a_hub(hub)
    return answer


@contextlib.contextmanager
def opened(
    hub: Hub, method: str, path: str, body: Body | None = None, timeout: float | None = 30
) -> Iterator[HTTPResponse]:
    """A successful answer, to be read. Any OSError meanwhile counts as the connection's."""
    headers = {"Authorization": f"Bearer {hub.key}", "Accept": "application/json"}
    if body:
        headers |= {"Content-Type": body.content_type, "Content-Length": str(body.length)}
    outgoing = urllib.request.Request(
        f"{hub.url}/api/v1{path}", body.chunks if body else None, headers, method=method
    )
    try:
        with _opener(hub).open(outgoing, timeout=timeout) as response:
            if response.status >= 300:
                raise _refusal(hub, response)
            yield response
    except (OSError, HTTPException, UnicodeError) as error:
        cause = getattr(error, "reason", error)
        reason = getattr(cause, "strerror", None) or cause
        raise ClientError(f"No answer from the hub at {hub.url}: {reason}.") from error


def not_a_hub(hub: Hub) -> ClientError:
    """For a successful answer that is not what the route gives."""
    return ClientError(f"{hub.url} does not answer like a hub. Check HUB_URL.", 200)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(usable) and not (parts.username or parts.query or parts.fragment)


def _opener(hub: Hub) -> urllib.request.OpenerDirector:
    """Has no redirect handler, so the key goes to HUB_URL and nowhere else."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(_Handler())
    if not _is_loopback(urlsplit(hub.url).hostname or ""):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    return opener


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _json(response: HTTPResponse) -> dict[str, Any] | None:
    try:
        answer = json.loads(response.read() or "{}")
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None


def _refusal(hub: Hub, response: HTTPResponse) -> ClientError:
    status = response.status
    if status < 400:
        target = response.headers.get("Location", "another address")
        return ClientError(f"{hub.url} redirects to {target}. Correct HUB_URL.", status)
    error = (_json(response) or {}).get("error")
    message = error.get("message") if isinstance(error, dict) else None
    message = str(message or f"{hub.url} answered {status} {response.reason}.")
    return ClientError(f"{message} Check HUB_KEY." if status == 401 else message, status)


class _Connection(HTTPConnection):
    def request(self, *args: Any, **kwargs: Any) -> None:
        self.connect()
        # A server may refuse a large body and hang up before it is sent. Its answer says why.
        with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
            super().request(*args, **kwargs)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def http_open(self, req: urllib.request.Request) -> HTTPResponse:
        return self.do_open(_Connection, req)

    def https_open(self, req: urllib.request.Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, req)
