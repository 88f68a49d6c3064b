"""Measure a pack before dulwich opens it, which holds each object in memory, however large."""

import hashlib
import os
import struct
import zlib
from typing import BinaryIO, NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _
from dulwich.pack import OFS_DELTA, REF_DELTA, read_pack_header

from hub.sources.git import failures
from hub.sources.git.budgets import Budget
from hub.sources.git.failures import FetchFailed

ENTRIES_PER_FILE = 3  # folders count too, in a pack and in a walk


class _Object(NamedTuple):
    start: int
    kind: int
    size: int
    head: bytes  # without the distance to its base
    base: int | None  # where that starts, for a delta that names it so
    body: int  # where its compressed bytes start


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first; and where it ends."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def _header(pack: BinaryIO) -> _Object:
    """Of the next object, with the size that it declares."""
    start, data = pack.tell(), pack.read(40)
    kind, size, at, base = data[0] >> 4 & 7, data[0] & 0xF, 1, None
    if data[0] & 0x80:
        high, at = _number(data, at)
        size |= high << 4
    head = data[: at + (20 if kind == REF_DELTA else 0)]
    if kind == OFS_DELTA:
        back, end = -1, _number(data, at)[1]
        for byte in data[at:end]:
            back = (back + 1) << 7 | byte & 0x7F
        base, at = start - back, end
    body = start + max(at, len(head))
    pack.seek(body)
    return _Object(start, kind, size, head, base, body)


def _distance(back: int) -> bytes:
    """To a delta's base, as `_header` reads it."""
    data = [back & 0x7F]
    while back := back >> 7:
        back -= 1
        data.insert(0, 0x80 | back & 0x7F)
    return bytes(data)


def _skip(pack: BinaryIO, size: int, budget: Budget) -> bytes:
    """Past the object's compressed bytes. Gives the first few of its own."""
    inflater, start = zlib.decompressobj(), b""
    while not inflater.eof:
        budget.left()
        chunk = pack.read(4096)  # at most 4 MB when inflated
        data = inflater.decompress(chunk)
        size -= len(data)
        if not chunk or size < 0:
            raise failures.damaged()
        start += data[: 20 - len(start)]
    pack.seek(-len(inflater.unused_data), os.SEEK_CUR)
    return start


def _require_room(size: int, total: int) -> None:
    if total + size > settings.HUB_MAX_UNPACKED:
        raise failures.unpacks_too_large()
    if size > settings.HUB_MAX_UPLOAD:
        reason = _("The repository has a file over the limit of %(limit)s (HUB_MAX_UPLOAD_MB).")
        raise FetchFailed(reason % {"limit": failures.megabytes(settings.HUB_MAX_UPLOAD)})


def _rewrite(pack: BinaryIO, kept: list[tuple[_Object, int]]) -> None:
    """With only these objects, each given with its end. None grows, so it is done in place."""
    header = b"PACK" + struct.pack(">LL", 2, len(kept))
    checksum, at, moved = hashlib.sha1(usedforsecurity=False), 0, {}

    def write(data: bytes) -> None:
        nonlocal at
        pack.seek(at)
        at += pack.write(data)
        checksum.update(data)

    write(header)
    for one, end in kept:
        moved[one.start] = at
        write(one.head + (b"" if one.base is None else _distance(at - moved[one.base])))
        for place in range(one.body, end, 2**20):
            pack.seek(place)
            write(pack.read(min(2**20, end - place)))
    pack.seek(at)
    pack.write(checksum.digest())
    pack.truncate()
    pack.flush()


def check_pack(pack: BinaryIO, budget: Budget, drop_over: int | None = None) -> None:
    """Leaves the file at its end. Objects over `drop_over` bytes are taken out of it, with those
    that are made from them, and count towards no limit but the time."""
    pack.seek(0)
    _version, count = read_pack_header(pack.read)
    if count > ENTRIES_PER_FILE * settings.HUB_MAX_FILES:
        raise failures.too_many()
    total, kept, dropped = 0, [], set[int | None]()
    for _index in range(count):
        one = _header(pack)
        if drop_over is None:
            _require_room(one.size, total)
        start, size, base_size = _skip(pack, one.size, budget), one.size, 0
        if one.kind in (OFS_DELTA, REF_DELTA):  # it starts with its base's size, then its result's
            base_size, at = _number(start, 0)
            size = max(size, _number(start, at)[0])
        if one.base in dropped or (drop_over is not None and max(size, base_size) > drop_over):
            dropped.add(one.start)
            continue
        _require_room(size, total)
        total += size
        kept.append((one, pack.tell()))
    if dropped:
        _rewrite(pack, kept)
    pack.seek(0, os.SEEK_END)
