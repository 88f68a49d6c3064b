"""The private folder of Postgres's Unix socket. It is outside the home, whose path may be too
long for a socket or closed to the user that Postgres runs as; a link in the home names it."""

import os
import re
import shutil
import socket
import stat
import tempfile
from pathlib import Path

from hub.local.account import hand_over, postgres_account

PORT = 5432
SOCKET = f".s.PGSQL.{PORT}"
LINK = "socket"


def _prefix(home: Path) -> str:
    """A copy of a home has the same link, and must not reach the original's database."""
    identity = home.stat()
    return f"memory-hub-{identity.st_dev:x}-{identity.st_ino:x}-"


def socket_folder(home: Path) -> Path | None:
    try:
        folder = (home / LINK).readlink()
        found = folder.lstat()
    except OSError:
        return None
    account = postgres_account()
    # After a reboot has emptied /tmp, anyone could have taken the name.
    ours = found.st_uid == (account.pw_uid if account else os.geteuid())
    private = found.st_mode & ~stat.S_ISGID == stat.S_IFDIR | 0o700
    return folder if ours and private and folder.name.startswith(_prefix(home)) else None


def _suits(parent: Path, prefix: str) -> bool:
    # macOS allows 103 bytes, and Postgres reads spaces, commas and quotes as list syntax.
    if not re.fullmatch(r"[\w./-]{1,103}", f"{parent}/{prefix}12345678/{SOCKET}", re.ASCII):
        return False
    return postgres_account() is None or all(
        folder.stat().st_mode & stat.S_IXOTH for folder in (parent, *parent.parents)
    )


def make_socket_folder(home: Path) -> Path:
    """Keeps the one there is, so that a restarted Postgres has the address its users know."""
    if folder := socket_folder(home):
        return folder
    preferred, prefix = Path(tempfile.gettempdir()).resolve(), _prefix(home)
    parent = preferred if _suits(preferred, prefix) else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    hand_over(folder)
    (home / LINK).unlink(missing_ok=True)
    (home / LINK).symlink_to(folder)
    return folder


def remove_socket_folder(home: Path) -> None:
    if folder := socket_folder(home):
        shutil.rmtree(folder, ignore_errors=True)
    (home / LINK).unlink(missing_ok=True)


def is_listening(home: Path) -> bool:
    folder = socket_folder(home)
    if folder is None:
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(str(folder / SOCKET)) == 0
