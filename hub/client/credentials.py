"""The hub and key that each connected client uses: one file a client, for its owner's eyes only.

Every hook reads this, so it imports next to nothing.
"""

from __future__ import annotations

import json
import os
from collections import namedtuple
from pathlib import Path

from hub.client.drafts import drafted


class Credentials(namedtuple("Credentials", "url key")):
    url: str
    key: str

    def __repr__(self) -> str:
        return f"Credentials(url={self.url!r})"


def own_folder(variable: str, default: str) -> Path:
    """Ours under an XDG variable. A relative value does not count: it would be in a project."""
    base = Path(os.environ.get(variable, ""))
    return (base if base.is_absolute() else Path.home() / default) / "memory-hub"


def folder() -> Path:
    return own_folder("XDG_CONFIG_HOME", ".config")


def path(client: str) -> Path:
    return folder() / f"{client}.json"


def write_private(file: Path, data: bytes) -> None:
    """Whole or not at all, and never readable by others, even for a moment."""
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.tmp")
    with drafted(draft, data):
        draft.replace(file)


def save(client: str, url: str, key: str) -> Path:
    write_private(path(client), json.dumps({"url": url, "key": key}, indent=2).encode() + b"\n")
    return path(client)


def load(client: str) -> Credentials | None:
    """None unless the client is connected."""
    try:
        saved = json.loads(path(client).read_bytes())
        url, key = saved["url"].strip(), saved["key"].strip()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    return _given(url, key)


def find(client: str) -> Credentials | None:
    """The environment counts only without a file, even a damaged one: its key may be another's."""
    if os.path.lexists(path(client)):
        return load(client)
    url, key = (os.environ.get(name, "").strip() for name in ("HUB_URL", "HUB_KEY"))
    return _given(url or "http://127.0.0.1:8420", key)


def _given(url: str, key: str) -> Credentials | None:
    return Credentials(url.rstrip("/").removesuffix("/api/v1"), key) if url and key else None


def remove(client: str) -> None:
    path(client).unlink(missing_ok=True)
