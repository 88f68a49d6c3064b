"""Change a skill's folder without leaving it, and without losing what someone else put there.

Paths are relative to the folder, with slashes. A file is known by its SHA-256.
"""

import contextlib
import hashlib
import os
import re
import secrets
import stat
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from hub.client.drafts import drafted

WINDOWS = os.name == "nt"
MANIFEST = "SKILL.md"
UNFINISHED = ".memory-hub-part-"  # how the name of a file starts while it is written

DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\..*)?", re.I)
# In a `.git` folder, a skill could plant settings that git runs.
_NEVER = re.compile(r"\.{0,2}|\.git|[a-z]:|.*[\x00-\x1f\\\ud800-\udfff].*", re.DOTALL)
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]\Z|\Agit~\d\Z')

Written = Mapping[str, list[str]]  # by path; two hashes while a file is being replaced


class Refused(Exception):
    """Why a skill's folder stays as it is."""


@dataclass(frozen=True)
class Changes:
    write: list[str]
    remove: list[str]


def folded(path: str) -> str:
    """The same for names that some disk takes for one."""
    seen = "".join(char for char in path if unicodedata.category(char) != "Cf")
    return unicodedata.normalize("NFD", seen.upper().casefold())


def check_path(path: str) -> None:
    for name in folded(path).split("/"):
        if _NEVER.fullmatch(name):
            raise Refused(f'the path "{path}" is not safe to write')
        if WINDOWS and (DEVICE.fullmatch(name) or _NOT_ON_WINDOWS.search(name)):
            raise Refused(f'Windows does not allow the name "{path}"')


def check_paths(paths: list[str]) -> None:
    seen: dict[str, str] = {}
    for path in paths:
        check_path(path)
        if max(map(len, path.encode().split(b"/"))) > 255:
            raise Refused(f'a name in "{path}" is longer than disks allow')
        for name in [*(f"{above}/" for above in _above(path)), path]:
            if (other := seen.setdefault(folded(name.rstrip("/")), name)) != name:
                raise Refused(f'"{other}" and "{name}" are one name on some disks')


def _above(path: str) -> list[str]:
    return [path[:at] for at, char in enumerate(path) if char == "/"]


def _kind(path: Path) -> int | None:
    try:
        found = path.lstat()
    except FileNotFoundError:
        return None
    junction = getattr(found, "st_reparse_tag", 0) & 0x20000000  # Windows' other kinds of link
    return stat.S_IFLNK if junction else stat.S_IFMT(found.st_mode)


def _hash(path: Path) -> str | None:
    if _kind(path) != stat.S_IFREG:
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _occupants(folder: Path, path: str) -> Iterator[str]:
    """What stands at a path, folders aside: there, in place of a folder above it, or below it."""
    for step in [*_above(path), path]:
        if (kind := _kind(folder / step)) != stat.S_IFDIR:
            yield from [step] if kind else []
            return
    for inner in (folder / path).iterdir():
        yield from _occupants(folder, f"{path}/{inner.name}")


def compare(folder: Path, written: Written, wanted: Mapping[str, str]) -> Changes:
    """What turns the files that were written into the wanted ones. Other files play no part."""
    if _kind(folder) not in (None, stat.S_IFDIR):
        raise Refused("a link or a file has taken the folder's place")
    ours = {(folded(path), one) for path, hashes in written.items() for one in hashes}
    places = {found for path in {*written, *wanted} for found in _occupants(folder, path)}
    present = {path: _hash(folder / path) for path in places}
    for path, found in sorted(present.items()):
        if found is None:
            raise Refused(f"{path} is a link, or no plain file")
        if found != wanted.get(path) and (folded(path), found) not in ours:
            how = "was edited here" if path in written else "was added here, and is in the way"
            raise Refused(f"{path} {how}")
    remove = [path for path in written if path in present and path not in wanted]
    # Where case is ignored, a file that goes may be the one that stays, under its old name.
    gone = set(map(folded, remove))
    write = [path for path in wanted if present.get(path) != wanted[path] or folded(path) in gone]
    # A client takes a folder for a skill while it has the manifest.
    write.sort(key=lambda path: path == MANIFEST)
    remove.sort(key=lambda path: path != MANIFEST)
    return Changes(write, remove)


def replace(root: Path, target: Path, data: bytes, executable: bool = False) -> None:
    """All of it or nothing. It is written in `root`, where no client takes it for a skill's."""
    part = root / f"{UNFINISHED}{secrets.token_hex(8)}"
    mode = 0o777 if executable else 0o666
    with drafted(part, data, mode):
        part.replace(target)


def apply(folder: Path, changes: Changes, contents: Mapping[str, bytes]) -> None:
    for path in changes.remove:
        (folder / path).unlink(missing_ok=True)
    for path in changes.write:
        target, data = folder / path, contents[path]
        if _kind(target) == stat.S_IFDIR:  # emptied just now
            for inner, _folders, _files in os.walk(target, topdown=False):
                Path(inner).rmdir()
        target.parent.mkdir(parents=True, exist_ok=True)
        runs = data.startswith((b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe"))
        runs = runs or (target.exists() and bool(target.stat().st_mode & stat.S_IXUSR))
        replace(folder.parent, target, data, runs)


def drop_empty(folder: Path, paths: list[str]) -> None:
    """The folders that these files were in, if nothing else is."""
    for above in sorted({"", *(one for path in paths for one in _above(path))}, reverse=True):
        with contextlib.suppress(OSError):
            (folder / above).rmdir()
