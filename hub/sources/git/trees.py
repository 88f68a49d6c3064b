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
from hub.text.decoding import decode

MAX_LINKS = 40  # followed for one path, as Linux does
MAX_PATH = 4096
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True)
class File:
    """`origin` is where its bytes are in the repository, once links are followed."""

    path: str
    origin: str
    linked: bool
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: str


class _Node(NamedTuple):
    name: str
    mode: int
    id: ObjectID


_Trail = tuple[_Node, ...]  # from the root to an entry


class _Unreadable(Exception):
    pass


def _text(name: bytes) -> str:
    try:
        text = name.decode()
    except UnicodeError:
        try:
            text = decode(name)
        except Invalid:
            text = name.decode(errors="replace")
    return unicodedata.normalize("NFC", text)


class Tree:
    def __init__(self, store: BaseObjectStore, root: ObjectID, budget: Budget) -> None:
        self._store, self._budget = store, budget
        self._root: _Trail = (_Node("", stat.S_IFDIR, root),)
        self._children = functools.cache(self._list)

    def _read(self, id: ObjectID) -> bytes:
        return self._store.get_raw(id)[1]

    def _list(self, id: ObjectID) -> dict[str, _Node]:
        nodes = (
            _Node(_text(name), mode, ObjectID(child))
            for name, mode, child in parse_tree(self._read(id), 20)
        )
        return {node.name: node for node in nodes}

    def _find(self, trail: _Trail, path: str) -> _Trail | None:
        """From a folder, through any links. None if there is nothing there."""
        ahead, links = path.split("/")[::-1], 0
        while ahead:
            self._budget.left()
            if S_ISGITLINK(trail[-1].mode):
                return trail
            if not stat.S_ISDIR(trail[-1].mode):
                return None
            name = ahead.pop()
            if name == "..":
                if not (trail := trail[:-1]):
                    raise _Unreadable(_("It is a symbolic link that leaves the repository."))
            elif name not in ("", "."):
                if (node := self._children(trail[-1].id).get(name)) is None:
                    return None
                if not stat.S_ISLNK(node.mode):
                    trail += (node,)
                    continue
                target, links = _text(self._read(node.id)[:MAX_PATH]), links + 1
                if links > MAX_LINKS:
                    raise _Unreadable(_("It is a symbolic link that leads in a circle."))
                if target.startswith("/"):
                    raise _Unreadable(_("It is a symbolic link that leaves the repository."))
                ahead += target.split("/")[::-1]
        return trail

    def _step(self, folder: _Trail, node: _Node, above: frozenset[ObjectID]) -> _Trail:
        if not stat.S_ISLNK(node.mode):
            return (*folder, node)
        trail = self._find(folder, node.name)
        if trail is None:
            raise _Unreadable(_("It is a symbolic link that leads nowhere."))
        if trail[-1].id in above:
            raise _Unreadable(_("It is a symbolic link that leads in a circle."))
        return trail

    def _entry(self, path: str, trail: _Trail, linked: bool) -> File | LeftOut:
        node = trail[-1]
        if S_ISGITLINK(node.mode):
            return LeftOut(path, _("It is a submodule. Import that repository by itself."))
        data = self._read(node.id)
        if len(data) < 1024 and data.startswith(_LFS_POINTER):
            return LeftOut(path, _("It is kept in Git LFS. Import a local checkout to get it."))
        origin = "/".join(step.name for step in trail[1:])
        return File(path, origin, linked, len(data), functools.partial(self._read, node.id))

    def _walk(self, start: _Trail) -> Iterator[File | LeftOut | None]:
        """None for each folder, so that the caller can count those too."""
        folders = [("", start, frozenset(node.id for node in start), False)]
        while folders:
            prefix, folder, above, through_link = folders.pop()
            for node in self._children(folder[-1].id).values():
                path, linked = prefix + node.name, through_link or stat.S_ISLNK(node.mode)
                try:
                    if len(path) > MAX_PATH:
                        raise _Unreadable(_("Its path is too long."))
                    trail = self._step(folder, node, above)
                except _Unreadable as fault:
                    yield LeftOut(path[:MAX_PATH], str(fault))
                    continue
                if stat.S_ISDIR(trail[-1].mode):
                    inside = above.union(step.id for step in trail)
                    folders.append((f"{path}/", trail, inside, linked))
                    yield None
                else:
                    yield self._entry(path, trail, linked)

    def _start(self, folder: str) -> _Trail:
        try:
            trail = self._find(self._root, unicodedata.normalize("NFC", folder))
        except _Unreadable as fault:
            raise FetchFailed(f"{folder}: {fault}") from None
        if trail is None:
            raise FetchFailed(_("The repository has no folder “%(folder)s”.") % {"folder": folder})
        return trail

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._start(path)[-1].mode)

    def entries(self, folder: str) -> list[File | LeftOut]:
        """By their path in the folder. If that is a file, it alone, by its name."""
        start = self._start(folder)
        if not stat.S_ISDIR(start[-1].mode):
            return [self._entry(folder.rpartition("/")[2], start, False)]
        found: list[File | LeftOut] = []
        size, most = 0, settings.HUB_MAX_FILES
        # A small pack can name the same folder a billion times.
        for count, entry in enumerate(self._walk(start), 1):
            self._budget.left()
            found += [entry] if entry else []
            size += entry.size if isinstance(entry, File) else 0
            if len(found) > most or count > ENTRIES_PER_FILE * most:
                raise failures.too_many()
            if size > settings.HUB_MAX_UNPACKED:
                raise failures.unpacks_too_large()
        return sorted(found, key=lambda entry: entry.path)
