"""Refusals that an adapter gets before any of its routes is reached, in a form that it reads."""

import secrets

from hub.errors import HubError

_ADAPTER_ROOTS = ("v2", "v3", "recall", "capture", "search", "session", "seed")


def is_adapter_path(path: str) -> bool:
    return path.lstrip("/").partition("/")[0] in _ADAPTER_ROOTS


def request_id() -> str:
    return f"req-{secrets.token_hex(8)}"


def adapter_refusal(error: HubError) -> dict[str, object]:
    """The gateway's clients read `error`, and the others the envelope."""
    envelope = {"code": error.status, "message": error.message, "request_id": request_id()}
    return {"error": error.message, **envelope}
