"""What a hook remembers of a session from one event to the next."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hub.client.hooks import spool

KEPT_FOR = 30 * 86400  # seconds


class Session:
    def __init__(self, file: Path) -> None:
        self.id = self.client = self.task = self.cwd = ""
        self.is_muted = False  # its latest prompt came while hooks were off
        self.scope: dict[str, str] = {}
        self.packs: list[str] = []  # those that reached the model since it last lost its context
        self.opened = False  # it has had what a session gets at its start
        self.transcript = ""
        self.offset = -1  # up to here the transcript is read; -1 if it has not been seen
        self.since = ""  # records older than this time were copied from another session
        self.turn = ""  # a message's id is made of this and its words
        self.prompt = self.prompt_time = ""  # until the transcript shows it
        self.last = ""  # the id of the latest message
        self.ahead: dict[str, str] = {}  # ids of what was sent before the transcript had it
        self.calls: list[str] = []  # ids of those that have no result yet
        self.unflushed = False
        self.stamp = 0  # the next place in the spool, should the clock go back
        for name, value in spool.read(file).items():
            if type(value) is type(vars(self).get(name)):
                setattr(self, name, value)


def path(own: Path, client: str, id: str) -> Path:
    return own / "sessions" / f"{spool.digest(client, id)}.json"


def save(file: Path, session: Session) -> None:
    with suppress(OSError):  # on a full disk, recall still works
        spool.write(file, json.dumps(vars(session)).encode())


@contextmanager
def locked(file: Path, patience: float) -> Iterator[bool]:
    """Whether the lock was had in time. Without it, ids still keep a message from doubling."""
    with ExitStack() as stack:
        held = False
        with suppress(OSError):
            if not file.parent.is_dir():
                spool.make_folder(file.parent)
            lock = os.open(file.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            until = time.monotonic() + patience
            while not (held := _take(lock)) and time.monotonic() < until:
                time.sleep(0.01)
        yield held


def _take(lock: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def mark_working(file: Path, working: bool) -> None:
    """A turn has begun, and its end is not captured. A file, so that finding these reads none."""
    with suppress(OSError):
        if working:
            file.with_suffix(".working").touch(0o600)
        else:
            file.with_suffix(".working").unlink()


def unfinished(own: Path) -> list[Path]:
    return [file.with_suffix(".json") for file in own.glob("sessions/*.working")]


def forget(file: Path) -> None:
    for ending in (file.suffix, ".working", ".lock"):
        with suppress(OSError):
            file.with_suffix(ending).unlink()


def forget_session(client: str, id: str, but: Path | None = None) -> None:
    """Under every key but that one, so that none catches up on what is said from here on."""
    with suppress(OSError):
        for own in set(spool.root().iterdir()) - {but}:
            forget(path(own, client, id))


def forget_client(own: Path, client: str) -> None:
    for file in own.glob("sessions/*.json"):
        if Session(file).client == client:
            forget(file)


def forget_old() -> None:
    """Of every key; and the drafts that killed hooks have left."""
    for pattern in ("*/sessions/*.json", "**/.*.tmp"):
        for file in spool.root().glob(pattern):
            if idle_for(file) > KEPT_FOR:
                forget(file)


def idle_for(file: Path) -> float:
    try:
        return time.time() - file.stat().st_mtime
    except OSError:
        return KEPT_FOR
