"""Read git's index, the list of the files that it tracks. See gitformat-index(5)."""

import hashlib
import os
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

SUBMODULE, LINK = 0o160000, 0o120000

_EXTENDED, _STAGES, _ABSENT = 0x4000, 0x3000, 0x4000


class Tracked(NamedTuple):
    mode: int
    size: int
    modified: tuple[int, int]  # seconds and nanoseconds
    blob: bytes
    absent: bool  # a sparse checkout leaves it out


@dataclass
class Index:
    files: dict[str, Tracked] = field(default_factory=dict)
    staged: bool = False  # it has changes that are not committed
    exact: bool = True  # false if it may name files that are no longer tracked


def _entries(data: bytes, width: int, index: Index) -> int:
    """Gives where they end."""
    signature, version, count = struct.unpack_from(">4sLL", data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("unknown format")
    head, at, name = struct.Struct(f">8xLL8xL8xL{width}sH"), 12, b""
    for _number in range(count):
        start = at
        seconds, nanoseconds, mode, size, blob, flags = head.unpack_from(data, at)
        at += head.size
        more = struct.unpack_from(">H", data, at)[0] if flags & _EXTENDED else 0
        at += 2 if flags & _EXTENDED else 0
        dropped = len(name)
        if version == 4:  # a name is the one before it, with its end replaced
            dropped = data[at] & 0x7F
            while data[(at := at + 1) - 1] & 0x80:
                dropped = (dropped + 1) << 7 | data[at] & 0x7F
        end = data.index(b"\0", at)
        name = name[: len(name) - dropped] + data[at:end]
        at = end + 1 if version == 4 else start + (end - start + 8 & ~7)
        path = name.decode(errors="surrogateescape").removesuffix("/")
        index.files[path] = Tracked(mode, size, (seconds, nanoseconds), blob, bool(more & _ABSENT))
        index.staged |= bool(flags & _STAGES)
    return at


def read_index(git: Path, algorithm: str) -> Index:
    """Empty before the first `git add`. Raises OSError or ValueError."""
    index, width = Index(), hashlib.new(algorithm).digest_size
    if not (git / "index").is_file():
        return index
    data = (git / "index").read_bytes()
    try:
        at = _entries(data, width, index)
        while at < len(data) - width:
            name, size = struct.unpack_from(">4sL", data, at)
            body, at = data[at + 8 : at + 8 + size], at + 8 + size
            if name == b"TREE":  # git marks the top folder when it stages a change
                index.staged |= body.startswith(b"\0-1")
            elif name == b"link" and any(body[:width]):  # most entries are in a second file
                _entries((git / f"sharedindex.{body[:width].hex()}").read_bytes(), width, index)
                index.exact = False
    except (struct.error, IndexError) as error:
        raise ValueError("cut short") from error
    index.files.pop("", None)
    return index


def is_modified(tracked: Tracked, file: Path, status: os.stat_result, algorithm: str) -> bool:
    """A file that git passes through a filter may seem so once it has been touched."""
    if status.st_size % 2**32 != tracked.size and tracked.size:
        return True
    if divmod(status.st_mtime_ns, 10**9) == tracked.modified and tracked.size:
        return False
    if status.st_size > 16 * 1024 * 1024:
        return not tracked.size
    data = file.read_bytes()
    return all(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(one), one)).digest() != tracked.blob
        for one in (data, data.replace(b"\r\n", b"\n"))
    )
