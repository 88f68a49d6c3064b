"""The files of a commit, read from its tree. None is written to disk under its own name."""

import functools
import stat
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _
from dulwich.object_store import BaseObjectStore
from dulwich.objects import S_ISGITLINK, ObjectID, parse_tree

from hub.errors import Invalid
from hub.sources.git import failures
from hub.sources.git.budgets import Budget
from hub.sources.git.failures import FetchFailed
from hub.sources.git.packs import ENTRIES_PER_FILE
from hub.text.cleaning import clean
from hub.text.decoding import decode

MAX_PATH = 1000
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True)
class File:
    path: str
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: str


@dataclass(frozen=True)
class Wanted:
    """Which files are worth reading. The others are listed all the same."""

    path: Callable[[str], bool]  # from the repository's root; if not, its size is given as 0
    size: int  # at most; a larger file may be given as one byte larger


class _Node(NamedTuple):
    name: str
    mode: int
    id: ObjectID


def _text(name: bytes) -> str:
    try:
        text = name.decode()
    except UnicodeError:
        try:
            text = decode(name)
        except Invalid:
            text = name.decode(errors="replace")
    return unicodedata.normalize("NFC", clean(text))


def _why_not(node: _Node) -> str:
    """A link is never followed: it could bring in files from outside the chosen folder."""
    if "\ufffd" in node.name:
        return _("Its name is not UTF-8. Rename it.")
    if stat.S_ISLNK(node.mode):
        return _("It is a symbolic link.")
    if S_ISGITLINK(node.mode):
        return _("It is a submodule. Import that repository by itself.")
    return ""


class Tree:
    def __init__(
        self, store: BaseObjectStore, root: ObjectID, budget: Budget, wanted: Wanted | None
    ) -> None:
        self._store, self._budget, self._wanted = store, budget, wanted
        self._root = _Node("", stat.S_IFDIR, root)

    def _read(self, id: ObjectID) -> bytes:
        return self._store.get_raw(id)[1]

    def _children(self, folder: _Node) -> Iterator[_Node]:
        if stat.S_ISDIR(folder.mode):
            for name, mode, child in parse_tree(self._read(folder.id), 20):
                yield _Node(_text(name), mode, ObjectID(child))

    def _find(self, path: str) -> _Node:
        node, names = self._root, unicodedata.normalize("NFC", path).split("/") if path else []
        for name in names:
            found = next((child for child in self._children(node) if child.name == name), None)
            if found is None:
                reason = _("The repository has no folder “%(folder)s”.")
                raise FetchFailed(reason % {"folder": path})
            if reason := _why_not(node := found):
                raise FetchFailed(f"{name}: {reason}")
        return node

    def _entry(self, top: str, path: str, node: _Node) -> File | LeftOut:
        if reason := _why_not(node):
            return LeftOut(path, reason)
        read = functools.partial(self._read, node.id)
        if self._wanted and not self._wanted.path(f"{top}/{path}".lstrip("/")):
            return File(path, 0, read)
        if self._wanted and node.id not in self._store:
            return File(path, self._wanted.size + 1, read)
        data = self._read(node.id)
        if len(data) < 1024 and data.startswith(_LFS_POINTER):
            return LeftOut(path, _("It is kept in Git LFS. Import a local checkout to get it."))
        return File(path, len(data), read)

    def _walk(self, top: str, start: _Node) -> Iterator[File | LeftOut | None]:
        """None for each folder, so that the caller can count those too."""
        folders = [("", start)]
        while folders:
            prefix, folder = folders.pop()
            for node in self._children(folder):
                if len(path := prefix + node.name) > MAX_PATH:
                    yield LeftOut(path[:MAX_PATH], _("Its path is too long."))
                elif stat.S_ISDIR(node.mode) and not _why_not(node):
                    folders.append((f"{path}/", node))
                    yield None
                else:
                    yield self._entry(top, path, node)

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._find(path).mode)

    def entries(self, folder: str) -> list[File | LeftOut]:
        """By their path in the folder. If that is a file, it alone, by its name."""
        start = self._find(folder)
        if not stat.S_ISDIR(start.mode):
            return [self._entry("", start.name, start)]
        found: list[File | LeftOut] = []
        size, most = 0, settings.HUB_MAX_FILES
        # A small pack can name the same folder a billion times.
        for count, entry in enumerate(self._walk(folder, start), 1):
            self._budget.left()
            found += [entry] if entry else []
            size += entry.size if isinstance(entry, File) else 0
            if len(found) > most or count > ENTRIES_PER_FILE * most:
                raise failures.too_many()
            if size > settings.HUB_MAX_UNPACKED:
                raise failures.unpacks_too_large()
        return sorted(found, key=lambda entry: entry.path)
