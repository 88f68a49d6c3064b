"""The user that Postgres runs as. It refuses to run as root."""

import os
import pwd
from contextlib import suppress
from pathlib import Path

from hub.errors import HubError


def postgres_account() -> pwd.struct_passwd | None:
    """Nobody else, unless we are root."""
    if os.geteuid() != 0:
        return None
    for name in ("memory-hub", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise HubError("PostgreSQL cannot run as root: create a user named memory-hub for it.")


def hand_over(folder: Path) -> None:
    """Makes a folder private to the user that Postgres runs as."""
    folder.chmod(0o700)
    account = postgres_account()
    if account is None or folder.stat().st_uid == account.pw_uid:
        return
    for _, folders, files, parent in os.fwalk(folder):
        for name in folders + files:
            os.chown(name, account.pw_uid, account.pw_gid, dir_fd=parent, follow_symlinks=False)
    os.chown(folder, account.pw_uid, account.pw_gid)  # last, so that half a job is redone
