"""Runs a home's Postgres for as long as any command holds its users' lock, then stops it.

Because that lock is all it goes by, commands share one server whichever of them came first, and
the server stops cleanly even when the last of them is killed. `keeper HOME SOCKETS LOCK_FD`."""

import ctypes
import locale
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hub.errors import HubError
from hub.local.account import hand_over, postgres_account
from hub.local.binaries import programs_folder
from hub.local.home import DATA, USERS_LOCK
from hub.local.locks import locked_if_free
from hub.local.processes import POLL, Process, describe_exit
from hub.local.sockets import PORT, remove_socket_folder

NAME = "hub"  # of the role and of the database
PR_SET_PDEATHSIG = 1

# Written to postgresql.conf once, where an operator can change them.
SETTINGS = {
    "jit": "off",  # compiling takes longer than our queries do
    "random_page_cost": "1.1",
    "timezone": "UTC",
    "log_checkpoints": "off",
    # Statements and the details of errors quote people's private memories.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


def _shared_buffers() -> str:
    """An eighth of the memory. It is taken only as data fills it, and holds a vector index."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):  # a container's
        with suppress(OSError, ValueError):
            memory = min(memory, int(Path("/sys/fs/cgroup", limit).read_text()))
    return f"{min(max(memory // 8 >> 20, 128), 4096)}MB"


def _stop_with_keeper() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGINT))


def _launch(command: Sequence[str], data: Path, lock: int) -> Process:
    account = postgres_account()
    # We enter the folder before giving up root. Named this way, it then needs no access to its
    # parents, such as /root.
    address = "/proc/self/cwd" if account and sys.platform == "linux" else str(data)
    try:
        return subprocess.Popen(
            [programs_folder() / command[0], *command[1:]],
            cwd=data,
            env={"PGDATA": address, "PATH": os.defpath, "LC_ALL": "C"},
            user=account.pw_uid if account else None,
            group=account.pw_gid if account else None,
            extra_groups=[] if account else None,
            stdin=subprocess.PIPE,
            pass_fds=[lock],
            preexec_fn=_stop_with_keeper,
        )
    except PermissionError as error:
        who = f"the user {account.pw_name}" if account else "this user"
        raise HubError(
            f"{who} may not run programs in {programs_folder()}. Set HUB_CACHE to a folder "
            "where it may."
        ) from error


def _run(command: Sequence[str], data: Path, home: Path, lock: int, script: bytes = b"") -> None:
    """Returns when the program has finished. Exits instead once the last user has gone."""
    process = _launch(command, data, lock)
    assert process.stdin is not None
    with process.stdin:
        process.stdin.write(script)
    while process.poll() is None:
        # Holding the lock makes a newcomer wait until this server is gone.
        with locked_if_free(home / USERS_LOCK) as unused:
            if unused:
                _stop(process)
                remove_socket_folder(home)
                sys.exit()
        time.sleep(2 * POLL)
    if process.returncode != 0:
        raise HubError(f"{command[0]} ended with {describe_exit(process.returncode)}.")


def _stop(process: Process) -> None:
    process.send_signal(signal.SIGINT)  # Postgres's fast shutdown
    try:
        process.wait(30)
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGQUIT)  # the next start recovers from the write-ahead log
        process.wait()


def _character_classes() -> str:
    """Under plain C, pg_trgm and text search take only ASCII for letters."""
    try:
        return locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    except locale.Error:
        return "C"


def _create(home: Path, lock: int) -> None:
    draft = home / f"{DATA}.new"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    hand_over(draft)
    initdb = [
        "initdb",
        f"--username={NAME}",
        "--auth-local=trust",  # the socket's folder is the lock
        "--auth-host=reject",
        "--encoding=UTF8",
        # The builtin provider keeps indexes valid across upgrades of the system's C library.
        "--locale-provider=builtin",
        "--builtin-locale=C.UTF-8",
        f"--lc-ctype={_character_classes()}",
        "--no-instructions",
        *(f"--set={name}={value}" for name, value in SETTINGS.items()),
        f"--set=shared_buffers={_shared_buffers()}",
    ]
    _run(initdb, draft, home, lock)
    single = ["postgres", "--single", "-c", "exit_on_error=on", "postgres"]
    _run(single, draft, home, lock, script=f"CREATE DATABASE {NAME}\n".encode())
    draft.rename(home / DATA)


def main(home: Path, sockets: str, lock: int) -> None:
    if not (home / DATA).exists():
        _create(home, lock)
    hand_over(home / DATA)
    _run(["postgres", "-h", "", "-k", sockets, "-p", str(PORT)], home / DATA, home, lock)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    except (HubError, OSError) as error:
        sys.exit(f"keeper: {error}")
