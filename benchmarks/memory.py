"""How much memory a running hub takes."""

from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Hub
from hub.local.home import DATA, chosen_home


def _children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for one in lists for child in one.read_text().split()]


def megabytes(pid: int) -> float:
    """PSS, with descendants: a page that several processes share counts once in their sum."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[:1]
        return sum(map(int, own)) / 1024 + sum(map(megabytes, _children(pid)))
    except (FileNotFoundError, ProcessLookupError):  # it has just ended
        return 0


def processes(hub: Hub) -> dict[str, int]:
    found = {}
    for pid in _children(hub.pid):
        command = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        if "hub.local.services" in command:
            found[command[command.index("hub.local.services") + 1]] = pid
    postgres = (chosen_home() / DATA / "postmaster.pid").read_text().split()[0]
    return found | {"Postgres": int(postgres)}


def note_peaks(peaks: defaultdict[str, float], parts: dict[str, int]) -> None:
    now = {name: megabytes(pid) for name, pid in parts.items()}
    for name, size in (now | {"together": sum(now.values())}).items():
        peaks[name] = max(peaks[name], size)
