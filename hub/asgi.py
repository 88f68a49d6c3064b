import asyncio
import gc
import os
from importlib import import_module
from typing import Any

import django
from django.conf import settings
from django.urls import get_resolver

from hub.llm.embedders import get_embedder
from hub.serving.handler import ROUTE, ThreadedHandler
from hub.serving.limits import Application, Receive, Send, limit_body
from hub.serving.refusals import is_adapter_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")

django.setup(set_prefix=False)

from hub.mcp import door  # noqa: E402 (they need the models)
from hub.monitoring import door as monitoring  # noqa: E402
from hub.monitoring.requests import observe  # noqa: E402
from hub.proxy import door as proxy  # noqa: E402
from hub.proxy.routes import pattern_of  # noqa: E402
from hub.proxy.routes import serves as is_proxied  # noqa: E402
from hub.web.senders import require_sender  # noqa: E402

_django = limit_body(ThreadedHandler(), require_sender)
_mcp = limit_body(door.application)
# By the start of the path.
_DJANGO_DOORS = {"api": "rest", "proxy": "proxy", "health": "monitoring"}


def _warm_up() -> None:
    get_embedder()
    if settings.HUB_DECISION_SERVICE == "model":  # or the first recall waits seconds for it
        import_module("openai.resources.chat.completions")
    get_resolver().reverse_dict  # noqa: B018 (imports every view)
    # What is loaded by now stays. Walking it in every full collection stalls a request for 200 ms.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


async def _lifespan(receive: Receive, send: Send) -> None:
    await receive()
    await asyncio.to_thread(_warm_up)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await proxy.stop()
    await send({"type": "lifespan.shutdown.complete"})


def _door_of(scope: dict[str, Any]) -> tuple[str, Application]:
    """Its name in logs and metrics, and what serves it."""
    path = scope["path"]
    if is_proxied(path):
        scope[ROUTE] = pattern_of(scope["raw_path"])
        return "proxy", proxy.application
    if path in monitoring.PATHS:
        scope[ROUTE] = path
        return "monitoring", monitoring.application
    if door.serves(path):
        if path in door.PATHS:
            scope[ROUTE] = "/mcp"
        return "mcp", _mcp
    if path.startswith(settings.STATIC_URL):
        scope[ROUTE] = f"{settings.STATIC_URL}<path>"
    if is_adapter_path(path):
        return "adapters", _django
    return _DJANGO_DOORS.get(path[1:].partition("/")[0], "panel"), _django


async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    elif scope["type"] == "http" or is_proxied(scope["path"]):
        await observe(*_door_of(scope), scope, receive, send)
