"""The record, kept in a folder of skills, of what `skills pull` wrote there."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hub.client import folders
from hub.client.http import ClientError

NAME = ".memory-hub-skills.json"
FORMAT = 1


@dataclass(frozen=True)
class Pulled:
    id: str
    files: dict[str, list[str]]


@dataclass
class Record:
    holder: str  # team/person/agent
    skills: dict[str, Pulled] = field(default_factory=dict)  # by folder


def read(root: Path, holder: str) -> Record:
    """It may have come with a repository, so its paths are trusted no more than the hub's."""
    path = root / NAME
    if not os.path.lexists(path):
        return Record(holder)
    try:
        stored = json.loads(path.read_bytes()) if path.is_file() else {}
        if stored["format"] != FORMAT:
            raise ClientError(f"{path} was written by another release of memory-hub.")
        record = Record(stored["holder"])
        for name, skill in stored["skills"].items():
            if "/" in name:
                raise ValueError(name)
            for one in [name, *skill["files"]]:
                folders.check_path(one)
            files = {one: list(map(str, hashes)) for one, hashes in skill["files"].items()}
            record.skills[name] = Pulled(str(skill["id"]), files)
    except (ValueError, KeyError, TypeError, AttributeError, folders.Refused):
        raise ClientError(
            f"{path} is damaged. Delete it, and move the pulled skills away, to start again."
        ) from None
    if record.skills and record.holder != holder:
        raise ClientError(
            f"{root} holds the skills of {record.holder}, and this pull is for {holder}. "
            "Give each a folder of its own."
        )
    return Record(holder, record.skills)


def note(root: Path, record: Record, name: str, pulled: Pulled | None) -> None:
    """Stores what one folder holds, if that is news. None forgets the folder."""
    if record.skills.get(name) == pulled:
        return
    if pulled:
        record.skills[name] = pulled
    else:
        del record.skills[name]
    text = json.dumps({"format": FORMAT, **vars(record)}, default=vars, sort_keys=True)
    folders.replace(root, root / NAME, f"{text}\n".encode())


@contextlib.contextmanager
def locked(root: Path) -> Iterator[None]:
    """Two pulls into one folder take turns, where the system can lock a folder."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(root, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            with contextlib.suppress(OSError):  # some network disks have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
