"""Reads and writes a person's settings file, keeping its links, owner and mode."""

from __future__ import annotations

import codecs
import contextlib
import errno
import os
import stat
from pathlib import Path

from hub.client.connecting.text import Unsafe
from hub.client.drafts import drafted

MAX_MEGABYTES = 100


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unsafe("it is not a file")
        if status.st_size > MAX_MEGABYTES * 2**20:
            raise Unsafe(f"it is larger than {MAX_MEGABYTES} MB")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unsafe(f"it cannot be read ({error.strerror})") from None


def decoded(data: bytes | None) -> str:
    if data and (data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data):
        raise Unsafe("it is UTF-16 or not text at all. Save it as UTF-8")
    try:
        return (data or b"").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unsafe(f"line {line}: not UTF-8. Save it as UTF-8") from None


def encoded(text: str, like: bytes | None) -> bytes:
    try:
        return text.encode("utf-8-sig" if like and like.startswith(codecs.BOM_UTF8) else "utf-8")
    except UnicodeEncodeError:
        raise Unsafe("the path of Python or of your home folder is not UTF-8") from None


def check_writable(path: Path) -> None:
    real = path.resolve()
    there = next(one for one in (real, *real.parents) if one.exists())
    # A rename would replace a read-only file all the same, and root may write to any.
    if not (os.access(there, os.W_OK) and there.stat().st_mode & 0o222):
        raise Unsafe("it is read-only" if there == real else f"{there} is read-only")


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.resolve().parents if not folder.exists()]


def write(path: Path, data: bytes | None) -> None:
    """Whole or not at all. None deletes. A symbolic link stays, and its target changes."""
    real = path.resolve()
    if data is None:
        real.unlink(missing_ok=True)
        return
    real.parent.mkdir(parents=True, exist_ok=True)
    before = real.stat() if real.exists() else None
    if before and (before.st_nlink > 1 or not os.access(real.parent, os.W_OK)):
        real.write_bytes(data)  # a rename would part it from its other names, or be refused
        return
    draft = real.with_name(f".{real.name}.{os.urandom(4).hex()}.tmp")
    with drafted(draft, data):
        if before:
            with contextlib.suppress(PermissionError, AttributeError):  # Windows has no chown
                os.chown(draft, before.st_uid, before.st_gid)
            draft.chmod(stat.S_IMODE(before.st_mode))
        try:
            draft.replace(real)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            real.write_bytes(data)  # it is mounted into a container


def remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
