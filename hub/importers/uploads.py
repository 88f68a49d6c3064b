"""The files of an import: safe paths, archives opened, and skills gathered by folder."""

import io
import re
import stat
import struct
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

from django.conf import settings
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.importers import tarballs
from hub.text.cleaning import clean
from hub.text.decoding import decode

MAX_PATH = 1000
TARBALLS = (".tar.gz", ".tgz")
ARCHIVES = (".zip", *TARBALLS)
# Real files do not pack a hundredfold, once there are more than a few of them.
BOMB_RATIO, BOMB_BYTES = 100, 128 * 1024 * 1024

_LITTER = {"__macosx", ".ds_store", ".git", "thumbs.db", "desktop.ini"}
_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f]")
_ABSOLUTE = re.compile("/|[A-Za-z]:/")
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# Word, OpenDocument, EPUB and Java files are ZIPs too, but each is one document.
_DOCUMENT_ENTRIES = {"[Content_Types].xml", "mimetype", "META-INF/MANIFEST.MF"}
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_UNICODE_PATH = 0x7075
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
    """How many bytes may still be taken, here and of the allowance that this is `within`."""

    def __init__(self, limit: int, reason: str, within: "Allowance | None" = None) -> None:
        self._left, self._reason, self._within = limit, reason, within

    def spend(self, size: int) -> None:
        if size > self._left:
            raise Invalid(self._reason)
        if self._within:
            self._within.spend(size)
        self._left -= size


def check_size(size: int) -> None:
    """Of a page, an attachment or a whole skill, which an archive could make any size."""
    if size > settings.HUB_MAX_UPLOAD:
        reason = _("It is larger than the limit of %(size)s (HUB_MAX_UPLOAD_MB).")
        raise Invalid(reason % {"size": _size(settings.HUB_MAX_UPLOAD)})


def too_many() -> str:
    reason = _("There are more files than the limit of %(limit)s (HUB_MAX_FILES).")
    return reason % {"limit": f"{settings.HUB_MAX_FILES:,}"}


def archive_folder(path: str) -> str:
    """deploy.zip becomes deploy/."""
    ending = ".tar.gz" if path.lower().endswith(".tar.gz") else PurePosixPath(path).suffix
    return path[: len(path) - len(ending)]


def unpack(
    uploads: Iterable[Upload], limit: int, is_whole: Callable[[str], bool] = lambda path: False
) -> tuple[list[Upload], list[Refusal]]:
    """The files to import, with a folder of its entries for each archive, and those refused.

    `is_whole` tells of a path that it is not to be opened. A ZIP's entries are unpacked only when
    read, so damage inside one shows then, as Invalid.
    """
    files: dict[str, Upload] = {}
    refusals = []
    reason = _(
        "With this file the import unpacks to more than the limit of %(size)s "
        "(HUB_MAX_UNPACKED_MB)."
    )
    allowance = Allowance(limit, reason % {"size": _size(limit)})
    for item in _expand(uploads, allowance, is_whole):
        if isinstance(item, Refusal):
            refusals.append(item)
        elif item.path in files:
            reason = _("Another file in this import has the same path.")
            refusals.append(Refusal(item.path, reason))
        else:
            files[item.path] = item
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
        skill = next(
            (skills[above] for above in folders_above(upload.path) if above in skills), None
        )
        if skill is None:
            loose.append(upload)
        elif upload is not skill.manifest:
            skill.resources[upload.path.removeprefix(f"{skill.path}/")] = upload
    return list(skills.values()), loose


def folders_above(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to ""."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def _expand(
    uploads: Iterable[Upload], allowance: Allowance, is_whole: Callable[[str], bool]
) -> Iterator[Upload | Refusal]:
    files = []
    for upload in uploads:
        try:
            if path := safe_path(upload.path):
                files.append(Upload(path, upload.size, partial(_open_guarded, upload.open)))
        except Invalid as error:
            yield Refusal(_tidy(upload.path)[:MAX_PATH], error.message)
    loose = {upload.path for upload in group_skills(files)[1] if not is_whole(upload.path)}
    taken = {folder for upload in files for folder in folders_above(upload.path)}
    bomb = _(
        "With this file the archive unpacks to more than %(ratio)s times its size. "
        "Unpack it and import the folder."
    ) % {"ratio": BOMB_RATIO}
    for upload in files:
        try:
            is_tarball = upload.path in loose and upload.path.lower().endswith(TARBALLS)
            archive = _open_archive(upload) if upload.path in loose else None
            if not (archive or is_tarball):
                allowance.spend(upload.size)
                yield upload
                continue
            folder = archive_folder(upload.path)
            if folder in taken or folder.endswith((".", "/")) or not folder:
                folder = upload.path  # or it would be mixed with another folder
            taken.add(folder)
            own = Allowance(max(BOMB_BYTES, BOMB_RATIO * upload.size), bomb, allowance)
            yield from _entries(archive, folder, own) if archive else _members(upload, folder, own)
        except Invalid as error:
            yield Refusal(upload.path, error.message)


def _tidy(path: str) -> str:
    return unicodedata.normalize("NFC", _CONTROL.sub("_", clean(path))).replace("\\", "/")


def safe_path(given: str) -> str | None:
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
    if len(names) > settings.HUB_MAX_FILES:
        raise Invalid(too_many())
    return archive if _DOCUMENT_ENTRIES.isdisjoint(names) else None


def _entries(
    archive: zipfile.ZipFile, folder: str, allowance: Allowance
) -> Iterator[Upload | Refusal]:
    for entry in archive.infolist():
        name = _entry_name(entry)
        if name.endswith(("/", "\\")):
            continue
        try:
            if (inner := safe_path(name)) and (path := safe_path(f"{folder}/{inner}")):
                _check_entry(archive, entry)
                allowance.spend(entry.file_size)
                opener = partial(_open_guarded, partial(archive.open, entry))
                yield Upload(path, entry.file_size, opener, zipped=True)
        except Invalid as error:
            yield Refusal(f"{folder}/{_tidy(name)}"[:MAX_PATH], error.message)


def _members(upload: Upload, folder: str, allowance: Allowance) -> Iterator[Upload | Refusal]:
    with upload.open() as stream:
        for number, member in enumerate(tarballs.members(stream, allowance.spend)):
            if number >= settings.HUB_MAX_FILES:
                raise Invalid(too_many())
            if not (member.open or member.fault):
                continue
            try:
                if (inner := safe_path(member.name)) and (path := safe_path(f"{folder}/{inner}")):
                    if member.open is None:
                        raise Invalid(member.fault)
                    yield Upload(path, member.size, member.open, zipped=True)
            except Invalid as error:
                yield Refusal(f"{folder}/{_tidy(member.name)}"[:MAX_PATH], error.message)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names, and Chinese Windows GBK ones, without saying so."""
    if entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    if name := _unicode_path(entry):
        return name
    try:
        raw = entry.filename.encode("cp437")
        name = decode(raw)
        # Western Windows names files in the DOS code page, which zipfile has already applied.
        return name if raw in (name.encode(), name.encode("gb18030")) else entry.filename
    except (Invalid, UnicodeError):
        return entry.filename


def _unicode_path(entry: zipfile.ZipInfo) -> str:
    """WinRAR, 7-Zip and Info-ZIP add the name in UTF-8, with a checksum of the one it is for."""
    extra, checksum = entry.extra, zlib.crc32(entry.orig_filename.encode("cp437"))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field.startswith(struct.pack("<BL", 1, checksum)):
            return field[5:].decode(errors="replace")
    return ""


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
