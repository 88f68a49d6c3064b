"""Unpack a tar.gz into a temporary folder. Unlike a ZIP, it can be read only from the start."""

import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.importers.streams import Member
from hub.text.cleaning import clean

_PIECE = 1024 * 1024
_PADDING = 16 * _PIECE  # the most that is read after the last member

Spend = Callable[[int], None]


class _Unzipped(gzip.GzipFile):
    last = b""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _PIECE:  # tarfile reads a header whole, however long
            raise tarfile.ReadError
        self.last = super().read(size)
        return self.last

    def check_end(self) -> None:
        """tarfile takes any bad header for the end, and stops short of gzip's checksum."""
        ended = self.last == bytes(tarfile.BLOCKSIZE)
        self.seek(self.tell() + _PADDING)
        if not ended:
            raise tarfile.ReadError


def _open(folder: "tempfile.TemporaryDirectory[str]", name: str) -> IO[bytes]:
    """The folder lasts as long as any of its members does."""
    return Path(folder.name, name).open("rb")


def _unpack(stream: _Unzipped, spend_bytes: Spend, spend_files: Spend) -> Iterator[Member]:
    folder = tempfile.TemporaryDirectory(prefix="hub-import-")
    with tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as archive:
        for number, entry in enumerate(archive):
            spend_files(1)
            try:
                spend_bytes(entry.size)
            except Invalid as error:
                yield Member(entry.name, fault=error.message)
                raise Invalid(_("The rest of the archive was not read.")) from None
            if entry.isdir():
                continue
            if clean(entry.name) != entry.name:
                yield Member(entry.name, fault=_("Its name is not UTF-8. Rename it."))
            elif entry.issym() or entry.islnk():
                yield Member(entry.name, fault=_("It is a symbolic or hard link."))
            elif not (entry.isreg() and (content := archive.extractfile(entry))):
                yield Member(entry.name, fault=_("It is not a regular file."))
            else:
                with Path(folder.name, str(number)).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                yield Member(entry.name, entry.size, partial(_open, folder, str(number)))
        stream.check_end()


def members(
    opener: Callable[[], IO[bytes]], spend_bytes: Spend, spend_files: Spend
) -> Iterator[Member]:
    """Raises Invalid where it cannot go on: at damage, or past what it may spend."""
    found: list[Member] = []
    fault, damaged = None, Invalid(_("The archive is damaged or incomplete."))
    try:
        with opener() as stream:
            for member in _unpack(_Unzipped(fileobj=stream), spend_bytes, spend_files):
                found.append(member)
    except (gzip.BadGzipFile, zlib.error):  # any of them may be wrong
        raise damaged from None
    except OSError:
        raise Invalid(_("The hub has no room left for temporary files.")) from None
    except (tarfile.TarError, EOFError, ValueError, RecursionError):
        fault = damaged
    except Invalid as error:
        fault = error
    yield from found
    if fault:
        raise fault
