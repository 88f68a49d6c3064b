"""File locks. The kernel drops one when its last holder ends, however that happens, so a lock
tells what a process id cannot: whether something of ours is still alive."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)  # never LOCK_UN, which would unlock it for children too


@contextmanager
def locked(path: Path, *, shared: bool = False) -> Iterator[int]:
    """Waits for the lock. A child that inherits the yielded descriptor holds it as well."""
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield descriptor


@contextmanager
def locked_if_free(path: Path, *, shared: bool = False) -> Iterator[bool]:
    with _opened(path) as descriptor:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            free = False
        else:
            free = True
        yield free


def is_locked(path: Path) -> bool:
    """Whether someone holds the lock exclusively."""
    with locked_if_free(path, shared=True) as free:
        return not free


def is_shared(path: Path) -> bool:
    with locked_if_free(path) as free:
        return not free and not is_locked(path)
