"""Unpack a tar.gz into a temporary folder. Unlike a ZIP, it can be read only from the start."""

import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from hub.errors import Invalid

_PIECE = 1024 * 1024


@dataclass(frozen=True)
class Member:
    name: str
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None
    fault: str = ""


class _Unzipped(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _PIECE:  # tarfile reads a header whole, however long
            raise tarfile.ReadError
        return super().read(size)


def _open(folder: "tempfile.TemporaryDirectory[str]", name: str) -> IO[bytes]:
    """The folder lasts as long as any of its members does."""
    return Path(folder.name, name).open("rb")


def members(stream: IO[bytes], spend: Callable[[int], None]) -> Iterator[Member]:
    """Raises Invalid where it cannot go on: at damage, or past what `spend` allows."""
    folder = tempfile.TemporaryDirectory(prefix="hub-import-")
    try:
        with tarfile.open(fileobj=_Unzipped(fileobj=stream), mode="r:") as archive:
            for number, entry in enumerate(archive):
                try:
                    spend(entry.size)
                except Invalid as error:
                    yield Member(entry.name, fault=error.message)
                    raise Invalid(_("The rest of the archive was not read.")) from None
                if entry.isdir():
                    yield Member(f"{entry.name}/")
                elif entry.issym() or entry.islnk():
                    yield Member(entry.name, fault=_("It is a symbolic or hard link."))
                elif not (entry.isreg() and (content := archive.extractfile(entry))):
                    yield Member(entry.name, fault=_("It is not a regular file."))
                else:
                    with Path(folder.name, str(number)).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    yield Member(entry.name, entry.size, partial(_open, folder, str(number)))
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError):
        raise Invalid(_("The archive is damaged or incomplete.")) from None
