"""What `connect` has changed for a client, and the backups, so that it can be undone.

They are kept apart from the settings: a backup holds their secrets, and their folder may be in git.
"""

from __future__ import annotations

import hashlib
import json
import shutil
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hub.client import credentials
from hub.client.connecting import files


@dataclass
class Record:
    """Of one file."""

    path: str
    what: str
    backup: str | None  # of the file before its first change; None if there was no file
    written: str  # the digest of what was written; empty once the person has changed it
    python: str  # that the file names
    folders: list[str] = field(default_factory=list)  # that were made for it, the deepest first


def folder(client: str) -> Path:
    return credentials.own_folder("XDG_STATE_HOME", ".local/state") / "connections" / client


def path(client: str) -> Path:
    return folder(client) / "record.json"


def answers_path(client: str) -> Path:
    """What the hub last said of itself and its tools, for the relay to start without it."""
    return folder(client) / "answers.json"


def load(client: str) -> list[Record]:
    """Without a record, undoing still finds what is ours in the usual places."""
    try:
        return [Record(**one) for one in json.loads(path(client).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def encoded(records: list[Record]) -> bytes:
    return json.dumps([asdict(record) for record in records], indent=2).encode()


def digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def backup_for(client: str, file: Path, data: bytes) -> Path:
    return folder(client) / f"{time.strftime('%Y%m%d-%H%M%S')}-{digest(data)[:6]}-{file.name}"


def forget(client: str, *, keep_backups: bool) -> None:
    path(client).unlink(missing_ok=True)
    answers_path(client).unlink(missing_ok=True)
    if not keep_backups:
        shutil.rmtree(folder(client), ignore_errors=True)
    files.remove_if_empty(folder(client), *list(folder(client).parents)[:2])
