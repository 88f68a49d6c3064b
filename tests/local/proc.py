"""What Linux's /proc says about the processes that a test started."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from tests.local.hubs import wait_for

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _status(pid: int) -> tuple[str, int]:
    """The state and the parent."""
    fields = _read(pid, "stat").rpartition(")")[2].split()
    return (fields[0], int(fields[1])) if fields else ("X", 0)


def descendants(ancestor: int) -> list[int]:
    parents = {int(name.name): _status(int(name.name))[1] for name in Path("/proc").glob("[0-9]*")}
    found = [ancestor]
    for parent in found:
        found.extend(pid for pid in parents if parents[pid] == parent)
    return found[1:]


def find(ancestor: int, words: str) -> int | None:
    """The first descendant with these words in its command line."""
    pids = descendants(ancestor)
    return next((pid for pid in pids if words in _read(pid, "cmdline").replace("\0", " ")), None)


def alive(pids: Iterable[int]) -> list[int]:
    return [pid for pid in pids if _status(pid)[0] not in "XZ"]


def wait_until_gone(pids: list[int]) -> None:
    wait_for(lambda: not alive(pids), f"processes {pids} to end")


def kill_together(pids: list[int]) -> None:
    """None gets to notice the death of another, as in a power cut."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    wait_until_gone(pids)
