"""The manifest of an import: every path with its hash, so the hub asks only for what is new."""

import hashlib
import os
import socket

from hub.client import walking
from hub.client.report import Report, counted
from hub.client.walking import File

# The hub reads these whole each time, and they can be gigabytes.
_UNHASHED = (".jsonl", ".ndjson", ".zst")


def source_of(path: str) -> str:
    """Tells a folder from others of its name. The hub keeps only a hash of it."""
    return f"{socket.gethostname()}:{os.path.realpath(path)}"[-2000:]


def manifest(files: list[File], report: Report) -> dict[str, str | None]:
    """What was left out is in it too, or the hub would take it for deleted."""
    hashes: dict[str, str | None] = {}
    for unit in walking.units(files):
        for file in unit:
            report.progress(f"Comparing {len(hashes) + 1:,} of {counted(len(files), 'file')}")
            try:
                skip = len(unit) == 1 and file.path.lower().endswith(_UNHASHED)
                hashes[file.path] = "" if skip else sha256(file)
            except OSError as error:
                report.leave_out(walking.unreadable(file.path, error))
    return hashes | dict.fromkeys(report.left_out)


def sha256(file: File) -> str:
    with file.source.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
