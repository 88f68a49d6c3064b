"""Captures that wait for the hub: one file each, in a folder for each address and key.

A file's name is its time and its session, so sorting the names gives the order of delivery.
"""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from hub.client import credentials
from hub.client.credentials import Credentials
from hub.client.hooks import log
from hub.client.hooks.messages import Record

MAX_BYTES = 50 * 2**20  # for each key


class Full(Exception):
    pass


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:32]


def root() -> Path:
    return log.folder() / "spool"


def folder(hub: Credentials) -> Path:
    return root() / digest(hub.url, hub.key)


def make_folder(path: Path) -> None:
    """Private, as are those of ours above it."""
    if not path.is_dir():
        if path != log.folder():
            make_folder(path.parent)
        path.mkdir(0o700, parents=True, exist_ok=True)


def write(file: Path, data: bytes) -> None:
    make_folder(file.parent)
    credentials.write_private(file, data)


def read(file: Path) -> Record:
    """Empty if it is missing or damaged."""
    with suppress(OSError, ValueError):
        if isinstance(found := json.loads(file.read_bytes()), dict):
            return found
    return {}


def waiting(own: Path) -> list[Path]:
    return sorted(own.glob("[0-9]*-*.turn"))


def refused(own: Path) -> list[Path]:
    return sorted(own.glob("*.refused"))


def session_of(file: Path) -> str:
    return file.name.split("-")[1].partition(".")[0]


def keep(own: Path, stamp: int, captures: list[Record]) -> None:
    """They take the times from `stamp` on."""
    bodies = [json.dumps(capture).encode() for capture in captures]
    size = sum(map(len, bodies))
    for file in waiting(own) + refused(own):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    if size > MAX_BYTES:
        raise Full
    for number, body in enumerate(bodies):
        write(own / f"{stamp + number:020}-{digest(captures[number]['session'])}.turn", body)


def halve(file: Path) -> list[Path]:
    """Into two that take its place in the order; into none if it has a single message."""
    capture = read(file)
    messages = capture.get("messages")
    if not isinstance(messages, list) or len(messages) < 2:
        return []
    middle, stem = len(messages) // 2, file.name.partition(".")[0]
    first, second = file.with_name(f"{stem}-a.turn"), file.with_name(f"{stem}-b.turn")
    write(first, json.dumps(capture | {"messages": messages[:middle], "end": False}).encode())
    write(second, json.dumps(capture | {"messages": messages[middle:]}).encode())
    file.unlink(missing_ok=True)
    return [first, second]


def drop_task(file: Path) -> bool:
    """Whether it named one."""
    capture = read(file)
    if had := bool(capture.pop("task", "")):
        write(file, json.dumps(capture).encode())
    return had


def owner(own: Path) -> Record:
    """Whom the key acts for, once the hub has said so."""
    return read(own / "owner.json")


def note_owner(hub: Credentials, me: Record) -> None:
    who = [hub.url, me.get("team"), me.get("user"), me.get("agent")]
    noted = {"who": who, "read_only": me.get("read_only") is True}
    write(folder(hub) / "owner.json", json.dumps(noted).encode())


def folders_of_owner(hub: Credentials) -> list[Path]:
    """The key's own, and those of the keys that it replaced: same hub, team, person and agent."""
    own = folder(hub)
    who = owner(own).get("who")
    others = [one for one in root().glob("*") if one != own and owner(one).get("who") == who]
    return [own, *others] if who else [own]
