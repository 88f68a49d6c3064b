"""`memory-hub import` of an export: send its history, and wait until that is searchable."""

import argparse
import hashlib
import os
import tempfile
import time
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hub.client import http, multipart
from hub.client.exporting import CHECKSUMS, HISTORY, MARKER, listed
from hub.client.http import ClientError
from hub.client.report import Report, counted
from hub.client.waiting import BACKLOG, PATIENCE, POLL_INTERVAL
from hub.client.walking import File

_TOPS = (HISTORY, "memory", "skills", "wikis", "code", "agents")
_ALLOWED = ("path", "dry_run", "run")


def is_export(path: str) -> bool:
    """Also one that has lost its marker, which must not be taken for a wiki."""
    if path and Path(path).is_dir():
        rest = (CHECKSUMS, f"{HISTORY}/team.json")
        return Path(path, MARKER).is_file() or all(Path(path, one).is_file() for one in rest)
    if not Path(path).is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(MARKER in (name, name.partition("/")[2]) for name in archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def run(args: argparse.Namespace) -> int:
    report = Report(args.dry_run)
    try:
        _check_options(args)
        hub = http.from_environment()
        counts = _tell(hub, _send(hub, Path(args.path), args.dry_run, report), report)
        if not args.dry_run and (counts["added"] or counts["proposed"]):
            _settle(hub, report)
    except ClientError as error:
        report.error(str(error))
        return 1
    return 1 if counts["failed"] or counts["diverged"] else 0


def _check_options(args: argparse.Namespace) -> None:
    for name, value in vars(args).items():
        if value and name not in _ALLOWED:
            raise ClientError(
                f"{args.path} is an export, which is restored as it was: "
                f"--{name.replace('_', '-')} does not apply. "
                "To import a part of it anew, name that part's folder."
            )


def _fail(error: OSError) -> None:
    raise error


def _files(root: Path) -> Iterator[tuple[str, Path]]:
    """Links are not followed: a cloned folder must not send what lies outside it."""
    found = [root / MARKER]
    for top in (root / name for name in _TOPS):
        if top.is_dir() and not top.is_symlink():
            for folder, inner, names in os.walk(top, onerror=_fail):
                inner[:] = [name for name in inner if name != ".git"]
                found += [Path(folder, name) for name in names]
    for file in sorted(found):
        path = unicodedata.normalize("NFC", file.relative_to(root).as_posix())
        if file.is_file() and not file.is_symlink():
            yield path.encode(errors="replace").decode(), file


def _pack(root: Path, target: Path) -> None:
    """The history, and of the rest only what was edited or added, for the hub to warn of."""
    files = dict(_files(root))
    sums = listed(files[CHECKSUMS].read_bytes()) if CHECKSUMS in files else {}
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for path, file in files.items():
            if path == MARKER or path.startswith(f"{HISTORY}/"):
                wanted = True
            elif path in sums:
                wanted = hashlib.sha256(file.read_bytes()).hexdigest() not in sums[path]
            else:
                wanted = path.endswith(".md")
            if wanted:
                # Not every file, as the hub distrusts an archive that unpacks to very much more.
                method = zipfile.ZIP_DEFLATED if path.endswith(".jsonl") else zipfile.ZIP_STORED
                archive.write(file, path, method)


def _send(hub: http.Hub, source: Path, dry_run: bool, report: Report) -> dict[str, Any]:
    report.progress("Checking the export" if dry_run else "Restoring")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if source.is_dir():
                _pack(source, packed := Path(scratch, "export.zip"))
                source = packed
            fields = {"dry_run": "true" if dry_run else "false"}
            body = multipart.encode(fields, [File("export.zip", source, 0)])
            return http.request(hub, "POST", "/restores", body, timeout=3600)
        except (OSError, multipart.Unreadable) as error:
            cause = error.error if isinstance(error, multipart.Unreadable) else error
            raise ClientError(
                f"Cannot read {cause.filename or source}: {cause.strerror}."
            ) from None
        except ClientError as error:
            if error.status == 504:
                hint = "The hub may still be restoring. Run the command again to see."
                raise ClientError(f"{error} {hint}") from None
            raise


def _tell(hub: http.Hub, answer: dict[str, Any], report: Report) -> Counter[str]:
    try:
        for item in answer["items"]:
            report.file(item["path"], item["result"], item["detail"], item["warnings"])
        for warning in answer["warnings"]:
            report.remark(f"warning: {warning}")
        counts = Counter(item["result"] for item in answer["items"])
        ending = " This was a dry run: nothing was stored." if answer["dry_run"] else ""
    except (KeyError, TypeError):
        raise http.not_a_hub(hub) from None
    told = ", ".join(f"{count:,} {result}" for result, count in sorted(counts.items()))
    report.remark(f"Assets, agents and roles: {told or 'none'}.{ending}")
    return counts


def _settle(hub: http.Hub, report: Report) -> None:
    """Wait for the background work of a small restore. That of a large one goes on without us."""
    deadline = time.monotonic() + PATIENCE
    while pending := http.request(hub, "GET", "/status").get("jobs", {}).get("pending"):
        left = f"{counted(pending, 'job')} to go"
        if pending > BACKLOG or time.monotonic() >= deadline:
            report.remark(f"Everything is searchable by keyword. Embedding goes on, with {left}.")
            return
        report.countdown(f"Embedding: {left}")
        time.sleep(POLL_INTERVAL)
