"""A short record of what went wrong. It holds no key and nothing of a conversation."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from hub.client import credentials

MAX_BYTES = 32_000


def folder() -> Path:
    """Of all that the hooks keep."""
    return credentials.own_folder("XDG_STATE_HOME", ".local/state")


def path() -> Path:
    return folder() / "hooks.log"


def note(client: str, text: str) -> None:
    line = " ".join(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {client[:40]}: {text}".split())
    with suppress(OSError, RuntimeError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
        with open(path(), "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(line[:400].encode(errors="replace") + b"\n")
            is_long = stream.tell() > MAX_BYTES
        if is_long:
            credentials.write_private(path(), "".join(f"{one}\n" for one in last(40)).encode())


def last(count: int) -> list[str]:
    try:
        return path().read_text("utf-8", "replace").splitlines()[-count:]
    except OSError:
        return []
