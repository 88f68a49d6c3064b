"""The files of an import: safe paths, ZIPs opened, and skills gathered by folder."""

import io
import re
import stat
import unicodedata
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.text.cleaning import clean
from hub.text.decoding import decode

MAX_PATH = 1000
MAX_ZIP_ENTRIES = 100_000

_LITTER = {"__macosx", ".ds_store", ".git", "thumbs.db", "desktop.ini"}
_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f]")
_ABSOLUTE = re.compile("/|[A-Za-z]:/")
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# Word, OpenDocument, EPUB and Java files are ZIPs too, but each is one document.
_DOCUMENT_ENTRIES = {"[Content_Types].xml", "mimetype", "META-INF/MANIFEST.MF"}
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Upload:
    """A file. Each call of `open` gives a new stream at the start, which the caller closes."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]
    zipped: bool = False


@dataclass(frozen=True)
class Refusal:
    path: str
    reason: str


@dataclass(frozen=True)
class SkillFolder:
    path: str
    manifest: Upload
    resources: dict[str, Upload]


class Allowance:
    """How many bytes one request may unpack."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def spend(self, size: int) -> None:
        if size > self._left:
            reason = _("With this file the import unpacks to more than the limit of %(size)s.")
            raise Invalid(reason % {"size": _size(self._limit)})
        self._left -= size


def unpack(uploads: Iterable[Upload], limit: int) -> tuple[list[Upload], list[Refusal]]:
    """The files to import, with each ZIP replaced by a folder of its entries, and those refused.

    Entries are unpacked only when read, so damage inside one shows then, as Invalid.
    """
    files: dict[str, Upload] = {}
    refusals = []
    allowance = Allowance(limit)
    for item in _expand(uploads):
        if isinstance(item, Refusal):
            refusals.append(item)
        elif item.path in files:
            reason = _("Another file in this import has the same path.")
            refusals.append(Refusal(item.path, reason))
        else:
            try:
                allowance.spend(item.size)
                files[item.path] = item
            except Invalid as error:
                refusals.append(Refusal(item.path, error.message))
    return list(files.values()), refusals


def group_skills(uploads: Iterable[Upload]) -> tuple[list[SkillFolder], list[Upload]]:
    """The skills, each file with the nearest SKILL.md above it, and the files in no skill."""
    uploads = list(uploads)
    skills: dict[str, SkillFolder] = {}
    # Sorted, so that SKILL.md wins over a skill.md beside it.
    for upload in sorted(uploads, key=lambda upload: upload.path):
        folder, _slash, name = upload.path.rpartition("/")
        if name.lower() == "skill.md":
            skills.setdefault(folder, SkillFolder(folder, upload, {}))
    loose = []
    for upload in uploads:
        skill = next((skills[above] for above in _folders(upload.path) if above in skills), None)
        if skill is None:
            loose.append(upload)
        elif upload is not skill.manifest:
            skill.resources[upload.path.removeprefix(f"{skill.path}/")] = upload
    return list(skills.values()), loose


def _folders(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to ""."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def _expand(uploads: Iterable[Upload]) -> Iterator[Upload | Refusal]:
    files = []
    for upload in uploads:
        try:
            if path := _safe_path(upload.path):
                files.append(Upload(path, upload.size, partial(_open_guarded, upload.open)))
        except Invalid as error:
            yield Refusal(_tidy(upload.path)[:MAX_PATH], error.message)
    loose = {upload.path for upload in group_skills(files)[1]}
    taken = {folder for upload in files for folder in _folders(upload.path)}
    for upload in files:
        try:
            archive = _open_archive(upload) if upload.path in loose else None
        except Invalid as error:
            yield Refusal(upload.path, error.message)
            continue
        if archive is None:
            yield upload
            continue
        # deploy.zip becomes deploy/, unless that would mix it with another folder.
        folder = upload.path.removesuffix(PurePosixPath(upload.path).suffix)
        if folder in taken or folder.endswith("."):
            folder = upload.path
        taken.add(folder)
        yield from _entries(archive, folder)


def _tidy(path: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub("_", clean(path))).replace("\\", "/")


def _safe_path(given: str) -> str | None:
    """The path in normal form, or None for what an operating system or git left behind."""
    path = _tidy(given)
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if _ABSOLUTE.match(path) or ".." in parts:
        raise Invalid(_("The path leads out of its folder."))
    if not parts:
        raise Invalid(_("The file has no name."))
    if len(path) > MAX_PATH:
        reason = _("The path is longer than %(limit)s characters.")
        raise Invalid(reason % {"limit": f"{MAX_PATH:,}"})
    if any(part.lower() in _LITTER or part.startswith("._") for part in parts):
        return None
    return "/".join(parts)


def _open_archive(upload: Upload) -> zipfile.ZipFile | None:
    with upload.open() as stream:
        if not stream.read(4).startswith(_ZIP_SIGNATURES):
            return None
    stream = upload.open()
    try:
        archive = zipfile.ZipFile(stream)
    except (Invalid, *_READ_ERRORS):
        stream.close()
        raise Invalid(_("The ZIP is damaged or incomplete.")) from None
    # It stays open while any entry is in use: opening it for each would read its index each time.
    weakref.finalize(archive, stream.close)
    names = archive.namelist()
    if not names:
        raise Invalid(_("The ZIP is empty."))
    if len(names) > MAX_ZIP_ENTRIES:
        reason = _("The ZIP has more than %(limit)s entries. Import it in parts.")
        raise Invalid(reason % {"limit": f"{MAX_ZIP_ENTRIES:,}"})
    return archive if _DOCUMENT_ENTRIES.isdisjoint(names) else None


def _entries(archive: zipfile.ZipFile, folder: str) -> Iterator[Upload | Refusal]:
    for entry in archive.infolist():
        name = _entry_name(entry)
        if name.endswith(("/", "\\")):
            continue
        try:
            if (inner := _safe_path(name)) and (path := _safe_path(f"{folder}/{inner}")):
                _check_entry(archive, entry)
                opener = partial(_open_guarded, partial(archive.open, entry))
                yield Upload(path, entry.file_size, opener, zipped=True)
        except Invalid as error:
            yield Refusal(f"{folder}/{_tidy(name)}"[:MAX_PATH], error.message)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names, and Chinese Windows GBK ones, without saying so."""
    if entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    try:
        raw = entry.filename.encode("cp437")
        name = decode(raw)
        # Western Windows names files in the DOS code page, which zipfile has already applied.
        return name if raw in (name.encode(), name.encode("gb18030")) else entry.filename
    except (Invalid, UnicodeError):
        return entry.filename


def _check_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Invalid(_("It is a symbolic link."))
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise Invalid(_("It is encrypted. Make the ZIP again without a password."))
    # zipfile holds only these two to the declared size while it unpacks.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid(
            _("Its compression method is not supported. Make the ZIP again with Deflate.")
        )
    with _reading():
        archive.open(entry).close()


def _size(size: int) -> str:
    megabytes, rest = divmod(size, 1024 * 1024)
    return _("%(count)s bytes") % {"count": f"{size:,}"} if rest else f"{megabytes:,} MB"


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Not the whole error, which may name a path on the server.
        cause = error.strerror or _("read error")
        raise Invalid(_("The file cannot be read: %(cause)s.") % {"cause": cause}) from error
    except _READ_ERRORS as error:
        raise Invalid(_("The file is damaged and cannot be read.")) from error


def _open_guarded(opener: Callable[[], IO[bytes]]) -> IO[bytes]:
    with _reading():
        return io.BufferedReader(_Guarded(opener()))


class _Guarded(io.RawIOBase):
    """Reports read errors as Invalid, and reads in pieces even when asked for everything."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reading():
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._stream.seek(offset, whence)
        return self._stream.tell()

    def close(self) -> None:
        self._stream.close()
        super().close()
