"""Measure a pack before dulwich opens it, which holds each object in memory, however large."""

import os
import zlib
from typing import BinaryIO

from django.conf import settings
from django.utils.translation import gettext as _
from dulwich.pack import OFS_DELTA, REF_DELTA, read_pack_header

from hub.sources.git import failures
from hub.sources.git.budgets import Budget
from hub.sources.git.failures import FetchFailed

ENTRIES_PER_FILE = 3  # folders count too, in a pack and in a walk


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first; and where it ends."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def _header(pack: BinaryIO) -> tuple[bool, int]:
    """Whether the next object is a delta, and the size that it declares."""
    start, data = pack.tell(), pack.read(40)
    kind, size, at = data[0] >> 4 & 7, data[0] & 0xF, 1
    if data[0] & 0x80:
        high, at = _number(data, at)
        size |= high << 4
    if kind == OFS_DELTA:
        at = _number(data, at)[1]
    pack.seek(start + at + (20 if kind == REF_DELTA else 0))
    return kind in (OFS_DELTA, REF_DELTA), size


def _skip(pack: BinaryIO, size: int) -> bytes:
    """Past the object's compressed bytes. Gives the first few of its own."""
    inflater, start = zlib.decompressobj(), b""
    while not inflater.eof:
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


def check_pack(pack: BinaryIO, budget: Budget) -> None:
    """Leaves the file at its end."""
    pack.seek(0)
    _version, count = read_pack_header(pack.read)
    if count > ENTRIES_PER_FILE * settings.HUB_MAX_FILES:
        raise failures.too_many()
    total = 0
    for _index in range(count):
        budget.left()
        is_delta, size = _header(pack)
        _require_room(size, total)
        start = _skip(pack, size)
        if is_delta:  # it starts with the size of its base, and then that of its result
            size = max(size, _number(start, _number(start, 0)[1])[0])
            _require_room(size, total)
        total += size
    pack.seek(0, os.SEEK_END)
