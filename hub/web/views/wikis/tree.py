"""The folders of a wiki. Only those on the way to the open page are sent; the others on demand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from assets.contents import WRITTEN

AT_ONCE, A_FEW = 100, 10  # rows of one folder


@dataclass(frozen=True)
class Row:
    name: str
    path: str  # a folder's ends in a slash
    count: int = 0  # of the files in a folder
    inside: Folder | None = None
    first: tuple[str, ...] = ()  # the names of a few of those files


@dataclass(frozen=True)
class Folder:
    path: str
    rows: list[Row]
    start: int
    total: int

    @property
    def earlier(self) -> int:
        return max(self.start - AT_ONCE, 0)

    @property
    def end(self) -> int:
        return self.start + len(self.rows)

    @property
    def later(self) -> int:
        return self.total - self.end


def name_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return (name.rpartition(".")[0] or name) if name.lower().endswith(WRITTEN) else name


def _order(name: str) -> tuple[bool, str, str]:
    """Folders first, and "Step 2" before "Step 10"."""
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name_of(name).casefold())
    return not name.endswith("/"), padded, name


def list_folder(paths: Iterable[str], folder: str, current: str = "", start: int = 0) -> Folder:
    """From row `start`, or else the stretch that holds `current`, whose folders are opened."""
    inside: dict[str, list[str]] = {}
    for path in paths:
        if path.startswith(folder):
            name, slash, _rest = path[len(folder) :].partition("/")
            inside.setdefault(name + slash, []).append(path)
    names = sorted(inside, key=_order)
    start = start if start < len(names) else 0
    opened = "".join(current.removeprefix(folder).partition("/")[:2])
    if current and opened in inside:
        start = names.index(opened) // AT_ONCE * AT_ONCE
    rows = []
    for name in names[start : start + AT_ONCE]:
        path = folder + name
        if not name.endswith("/"):
            rows.append(Row(name_of(name), path))
            continue
        # Deeper than this, a path is no one's filing, and templates would nest without end.
        shown = name == opened and path.count("/") <= 12
        below = list_folder(inside[name], path, current) if shown else None
        first = tuple(map(name_of, inside[name][:A_FEW]))
        rows.append(Row(name[:-1], path, len(inside[name]), below, first))
    return Folder(folder, rows, start, len(names))


def crumbs(path: str) -> list[Row]:
    """The folders that lead to a file or a folder."""
    names = path.removesuffix("/").split("/")[:-1]
    return [Row(name, "/".join(names[: at + 1]) + "/") for at, name in enumerate(names)]
