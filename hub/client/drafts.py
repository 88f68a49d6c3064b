"""A file is written beside its place and then renamed, so that it is there whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafted(draft: Path, data: bytes, mode: int = 0o600) -> Iterator[Path]:
    """The draft is on disk when the block begins, and is deleted unless the block renames it."""
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)
