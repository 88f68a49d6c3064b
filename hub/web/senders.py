"""Who sends a large upload, asked before it is stored. Its route checks what they may do."""

from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest

from hub.accounts.actions.keys import valid_key
from hub.api.authentication import bearer_token
from hub.errors import Unauthorized
from hub.serving.limits import UPLOADS_AT_ONCE
from hub.serving.threads import Threads
from hub.web.session_store import SessionStore

_threads = Threads(UPLOADS_AT_ONCE, "sender")


def _check(scope: dict[str, Any]) -> None:
    headers = [one for one in scope["headers"] if one[0] in (b"authorization", b"cookie")]
    request = ASGIRequest(scope | {"headers": headers}, BytesIO())
    if request.path.startswith("/api/"):
        valid_key(bearer_token(request))
        return
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    if not get_user(request).is_authenticated:
        raise Unauthorized("Sign in, and then upload the files again.")


async def require_sender(scope: dict[str, Any]) -> None:
    """A valid key for the API, or a person who is signed in for the panel."""
    await _threads.run(_check, scope)
