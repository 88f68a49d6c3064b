"""Write a ZIP whose bytes depend on its files alone.

`zipfile` keeps an object for each entry until the end, and a team has millions. Here the index
waits on disk.
"""

import hashlib
import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

CHUNK = 256 * 1024

_FULL = 0xFFFFFFFF  # in place of a number that stands in a ZIP64 field
_ZIP64, _UTF8, _DEFLATED, _FIRST_DAY, _UNIX = 45, 0x800, 8, 0x21, 3 << 8
_PLAIN_FILE = 0o100644 << 16


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(partial(stream.read, CHUNK), b"")


def _wide(*numbers: int) -> bytes:
    return struct.pack(f"<2H{len(numbers)}Q", 1, 8 * len(numbers), *numbers) if numbers else b""


class Zip:
    def __init__(self, out: IO[bytes], index: IO[bytes]) -> None:
        self._out, self._index = out, index
        self.count = 0

    def add(self, path: str, content: bytes | IO[bytes]) -> str:
        """Returns the SHA-256 of the content."""
        size = len(content) if isinstance(content, bytes) else content.seek(0, 2)
        chunks: Iterable[bytes] = [content] if isinstance(content, bytes) else chunks_of(content)
        name, start, large = path.encode(), self._out.tell(), size >= _FULL // 2
        self._out.write(bytes(30 + len(name) + 20 * large))  # the header, once its sizes are known
        packer, digest = zlib.compressobj(wbits=-15), hashlib.sha256()
        crc = packed = 0
        for chunk in chunks:
            crc = zlib.crc32(chunk, crc)
            digest.update(chunk)
            packed += self._out.write(packer.compress(chunk))
        packed += self._out.write(packer.flush())

        far = start >= _FULL
        sizes, wide = ((_FULL, _FULL), [size, packed]) if large else ((packed, size), [])
        needs = _ZIP64 if large or far else 20
        common = struct.pack(
            "<5H3IH", needs, _UTF8, _DEFLATED, 0, _FIRST_DAY, crc, *sizes, len(name)
        )
        self._out.seek(start)
        self._out.write(b"PK\3\4" + common + struct.pack("<H", 20 * large) + name + _wide(*wide))
        self._out.seek(0, 2)
        extra = _wide(*wide, *[start] * far)
        rest = struct.pack("<4H2I", len(extra), 0, 0, 0, _PLAIN_FILE, min(start, _FULL))
        made_by = struct.pack("<H", _UNIX | _ZIP64)
        self._index.write(b"PK\1\2" + made_by + common + rest + name + extra)
        self.count += 1
        return digest.hexdigest()

    def finish(self) -> None:
        start, size = self._out.tell(), self._index.tell()
        self._index.seek(0)
        shutil.copyfileobj(self._index, self._out)
        if self.count >= 0xFFFF or start + size >= _FULL:
            numbers = (44, _ZIP64, _ZIP64, 0, 0, self.count, self.count, size, start)
            self._out.write(b"PK\6\6" + struct.pack("<Q2H2I4Q", *numbers))
            self._out.write(b"PK\6\7" + struct.pack("<IQI", 0, start + size, 1))
        count, places = min(self.count, 0xFFFF), (min(size, _FULL), min(start, _FULL))
        self._out.write(b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, *places, 0))


@contextmanager
def writing_zip(out: IO[bytes]) -> Iterator[Zip]:
    with tempfile.TemporaryFile() as index:
        archive = Zip(out, index)
        yield archive
        archive.finish()
