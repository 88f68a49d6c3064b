"""Refuse an oversized request as it arrives: Django would first read all of it to disk."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.conf import settings

from hub.errors import HubError, TooLarge
from hub.serving import rooms
from hub.serving.refusals import early_refusal

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[..., Awaitable[None]]
SenderCheck = Callable[[dict[str, Any]], Awaitable[None]]

# How many of the largest a process reads at once. Uploads are apart, as one may take minutes.
BODIES_AT_ONCE, UPLOADS_AT_ONCE = 2, 8
_bodies, _uploads = rooms.Room(), rooms.Room()


def body_too_large(limit: int, setting: str) -> TooLarge:
    return TooLarge(f"The request is larger than the limit of {limit >> 20:,} MB ({setting}).")


class _Arrival:
    """Stands between the server and the application for one request."""

    def __init__(
        self, scope: dict[str, Any], receive: Receive, send: Send, check: SenderCheck | None
    ) -> None:
        self._scope, self._path, self._headers = scope, scope["path"], dict(scope["headers"])
        self._receive, self._send, self._check_sender = receive, send, check
        form = self._headers.get(b"content-type", b"").lower().startswith(b"multipart/")
        self._upload = bool(check) and form and self._path.endswith(("/imports", "/restores"))
        self._room = _uploads if self._upload else _bodies
        self._size = self._weight = self._share = 0

    async def _check(self, size: int) -> None:
        if self._upload and size > settings.HUB_MAX_UPLOAD:
            raise body_too_large(settings.HUB_MAX_UPLOAD, "HUB_MAX_UPLOAD_MB")
        if not self._upload and size > settings.HUB_MAX_BODY:
            raise body_too_large(settings.HUB_MAX_BODY, "HUB_MAX_BODY_MB")
        if self._check_sender and size > settings.HUB_MAX_BODY:
            await self._check_sender(self._scope)
            self._check_sender = None

    async def _take(self, chunk: bytes, last: bool) -> None:
        self._size += len(chunk)
        await self._check(self._size)
        if self._upload:  # its files stay on disk, and its fields have the limit of a body
            self._weight = min(self._size, settings.HUB_MAX_BODY)
        else:
            self._weight += rooms.weight(chunk, b"content-encoding" in self._headers)
        if last:  # and no sooner, so that a slow sender keeps nobody waiting
            at_once = UPLOADS_AT_ONCE if self._upload else BODIES_AT_ONCE
            self._share = await self._room.enter(self._weight, at_once * settings.HUB_MAX_BODY)

    async def _refuse(self, error: HubError) -> None:
        headers, body = early_refusal(self._path, self._headers, error)
        await self._send(
            {"type": "http.response.start", "status": error.status, "headers": headers}
        )
        await self._send({"type": "http.response.body", "body": body})

    def _leave(self) -> None:
        self._room.leave(self._share)
        self._share = 0

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            try:
                await self._take(message.get("body", b""), not message.get("more_body"))
            except HubError as error:
                await self._refuse(error)
                return {"type": "http.disconnect"}
        return message

    async def send(self, message: Message) -> None:
        self._leave()  # nor does a slow reader
        await self._send(message)

    async def serve(self, application: Application) -> None:
        try:
            await self._check(int(self._headers.get(b"content-length") or 0))
        except HubError as error:
            return await self._refuse(error)
        try:
            return await application(self._scope, self.receive, self.send)
        finally:
            self._leave()


def limit_body(application: Application, uploader: SenderCheck | None = None) -> Application:
    """An upload may be larger than a body, if `uploader` raises nothing."""

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        await _Arrival(scope, receive, send, uploader).serve(application)

    return limited
