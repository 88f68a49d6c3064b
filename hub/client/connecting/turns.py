"""Turns that the hooks have not delivered yet. No change of key and no undo drops them."""

from __future__ import annotations

import contextlib
import shutil
from typing import Any

from hub.client import credentials
from hub.client.connecting import files
from hub.client.connecting.clients import CLIENTS, Client
from hub.client.credentials import Credentials
from hub.client.hooks import sessions, spool, status
from hub.client.http import Hub

_SECONDS = 20


def waiting(client: Client) -> list[str]:
    count = status.undelivered(client.name) if _key(client) else 0
    return [f"Not delivered yet: {_turns(count)}."] if count else []


def deliver(client: Client) -> list[str]:
    """With the present key, before it goes. Says what is left."""
    key = _key(client)
    if not key or not waiting(client) or not (count := status.flush(client.name, _SECONDS)):
        return []
    return [f"{_turns(count)} could not be delivered. {status.outlook(spool.folder(key))}"]


def note_owner(client: Client, hub: Hub, me: dict[str, Any]) -> None:
    """So that a later key of theirs takes over what this one could not deliver."""
    if client.hooks:
        with contextlib.suppress(OSError):
            spool.note_owner(Credentials(hub.url, hub.key), me)


def tidy(client: Client, key: Credentials | None) -> None:
    """Deletes what the hooks kept for a key that the client had, unless it is still needed."""
    if not key or key == _key(client):
        return
    own = spool.folder(key)
    # Or else another client with that key would read on in this one's transcripts.
    sessions.forget_client(own, client.name)
    if key not in map(_key, CLIENTS.values()) and not (spool.waiting(own) or spool.refused(own)):
        shutil.rmtree(own, ignore_errors=True)
        files.remove_if_empty(spool.root(), spool.root().parent)


def _turns(count: int) -> str:
    return "1 turn" if count == 1 else f"{count:,} turns"


def _key(client: Client) -> Credentials | None:
    return credentials.load(client.name) if client.hooks else None
