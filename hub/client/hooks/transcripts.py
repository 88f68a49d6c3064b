"""Read what a client has added to its transcript since the last event."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path

from hub.client.hooks.messages import Record, string
from hub.client.hooks.readers import READERS
from hub.client.hooks.sessions import Session

MAX_LINE = 16 * 2**20  # a longer one is passed over
LOOK_BACK = 4 * 2**20


def size(transcript: str) -> int:
    """-1 if there is none to read."""
    with suppress(OSError, ValueError):
        if transcript and Path(transcript).is_file():
            return Path(transcript).stat().st_size
    return -1


def read_on(session: Session, until: float) -> tuple[list[Record], bool]:
    """Moves the session's offset. Also tells whether the end was reached in time."""
    reader, end = READERS.get(session.client), size(session.transcript)
    found: list[Record] = []
    if reader is None or end < 0:
        return found, True
    session.offset = min(session.offset, end)  # it was cut, or written anew
    with suppress(OSError), Path(session.transcript).open("rb") as stream:
        stream.seek(session.offset)
        while line := stream.readline(MAX_LINE):
            record = _parsed(line)
            if record is None and not line.endswith(b"\n") and len(line) < MAX_LINE:
                break  # it is still being written
            session.offset += len(line)
            if record and (string(record.get("timestamp")) or session.since) >= session.since:
                found += reader(record)
            if time.monotonic() > until:
                return found, session.offset >= end
    return found, True


def last_turn(session: Session, until: float) -> list[Record]:
    """For a session that is first seen at the end of a turn. Earlier ones are for an import."""
    session.offset = max(size(session.transcript) - LOOK_BACK, 0)
    found, is_whole = read_on(session, until)
    session.offset = session.offset if is_whole else size(session.transcript)
    prompts = [at for at, one in enumerate(found) if one["role"] == "user" and one["content"]]
    return found[prompts[-1] :] if prompts and is_whole else []


def _parsed(line: bytes) -> Record | None:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line.decode("utf-8-sig", "replace")), dict):
            return record
    return None
