"""Find the page or attachment that a link names, among those of one version."""

import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from assets.kinds.wiki.headings import fold

FOLDER_PAGES = ("index", "readme")  # what a link to a folder opens


@dataclass(frozen=True, eq=False, slots=True)
class Page:
    """Or an attachment. It holds no text."""

    id: str  # the entry's
    revision_id: int
    path: str
    title: str
    summary: str
    aliases: list[str]
    tags: list[str]
    is_attachment: bool = False


def _key(path: str) -> int:
    return zlib.crc32(fold(path).rpartition("/")[2].partition(".")[0].encode())


def _beside(source: str, target: str) -> str:
    """One that leaves the wiki still starts with `..`, and so is no page's path."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target)).lstrip("/")
    return "" if path == "." else path


def _above(path: str) -> list[str]:
    """The folders that hold it, from its own up to the top, which is ""."""
    folders = path.split("/")[:-1]
    return ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]


def link_keys(source: str, target: str) -> set[int]:
    """A link shares one of these with `page_keys` of any page that it could ever lead to."""
    return {_key(target), _key(_beside(source, target))}


def page_keys(page: Page) -> set[int]:
    return {_key(name) for name in (*_spellings(page), *page.aliases, *_folders(page))}


def _spellings(page: Page) -> tuple[str, ...]:
    return (page.path,) if page.is_attachment else (page.path, posixpath.splitext(page.path)[0])


def _folders(page: Page) -> list[str]:
    folder, name = posixpath.split(_spellings(page)[-1])
    return [folder] if name.lower() in FOLDER_PAGES and not page.is_attachment else []


def _preference(page: Page) -> tuple[bool, int, bool, str]:
    """What a model wrote never takes a link from a source."""
    path = page.path
    return path.startswith("_digest/"), path.count("/"), not path.lower().endswith(".md"), path


class Resolver:
    def __init__(self, pages: Iterable[Page]) -> None:
        self._pages = sorted(pages, key=_preference)
        self._exact: dict[str, Page] = {page.path: page for page in self._pages}
        self._folded: dict[str, Page] = {}
        self._by_place: dict[str, dict[str, Page]] = {}
        for page in self._pages:
            for path in _spellings(page):
                self._exact.setdefault(path, page)
                self._folded.setdefault(fold(path), page)

    @cached_property
    def _by_ending(self) -> dict[str, list[Page]]:
        """`a/b/Note.md` is under `b/note` and `note`, among others."""
        found = defaultdict(list)
        for page in self._pages:
            for path in _spellings(page):
                parts = fold(path).split("/")
                for start in range(len(parts)):
                    found["/".join(parts[start:])].append(page)
        return dict(found)

    @cached_property
    def _by_alias(self) -> dict[str, Page]:
        return {fold(alias): page for page in reversed(self._pages) for alias in page.aliases}

    @cached_property
    def _by_folder(self) -> dict[str, Page]:
        return {fold(one): page for page in reversed(self._pages) for one in _folders(page)}

    def at(self, path: str) -> Page | None:
        """By its path alone, with or without the ending."""
        return self._exact.get(path) or self._folded.get(fold(path))

    def _nearest(self, name: str, source: str) -> Page | None:
        """Of the pages whose path ends so, the one that shares most folders with the source."""
        namesakes = self._by_ending.get(name, [])
        if len(namesakes) < 2:
            return next(iter(namesakes), None)
        if name not in self._by_place:
            self._by_place[name] = {
                folder: page for page in reversed(namesakes) for folder in _above(page.path)
            }
        return next(filter(None, map(self._by_place[name].get, _above(source))))

    def _candidates(self, source: str, target: str) -> Iterator[Page | None]:
        beside, name = _beside(source, target), fold(target)
        is_address = target.startswith(("/", "./", "../"))
        rooted = None if is_address else self.at(target)
        # A note at the top has no longer name than `[[Note]]`. `Note.md` is a relative address.
        if rooted and fold(rooted.path) != name:
            yield rooted
        if not target.endswith("/"):
            yield self.at(beside)
        if not is_address:
            yield rooted
            yield self._nearest(name, source)
            yield self._by_alias.get(name.removesuffix(".md")) or self._by_alias.get(name)
            # Its folders are wrong, as after a move. Among namesakes, any choice would be a guess.
            if len(namesakes := self._by_ending.get(name.rpartition("/")[2], [])) == 1:
                yield namesakes[0]
        yield self._by_folder.get(fold(beside))
        if not is_address:
            yield self._by_folder.get(name)

    def find(self, target: str, source: str = "") -> Page | None:
        """As a link in the page at `source`: by path, base name, then alias."""
        if not target:
            return self._exact.get(source)
        return next(filter(None, self._candidates(source, target)), None)
