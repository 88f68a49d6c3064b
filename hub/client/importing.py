"""`memory-hub import`: send a file, folder or ZIP to the hub, and wait until it is searchable."""

import argparse
import os
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hub.client import http, multipart, walking
from hub.client.http import ClientError, Hub
from hub.client.report import Report, counted
from hub.client.walking import File, Unit

MAX_REQUEST_FILES = 5_000
# Seconds. The hub stores a batch before it answers.
UPLOAD_TIMEOUT = 900
STALL_TIMEOUT = 300
POLL_INTERVAL = 0.5

_INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a file, a folder or a ZIP")
    parser.add_argument("--kind", help="import only chat, skill or wiki (default: detect)")
    parser.add_argument("--name", help="a name for what is imported")
    parser.add_argument("--share", action="store_true", help="share it with the team")
    parser.add_argument(
        "--no-agents", action="store_true", help="do not open the import to your own agents"
    )


def run(args: argparse.Namespace) -> int:
    report = Report()
    try:
        _import(args, report)
    except ClientError as error:
        report.summary()
        report.error(str(error))
        return 1
    except KeyboardInterrupt:
        report.summary()
        report.error("Interrupted. What was sent is kept; run the command again for the rest.")
        return _INTERRUPTED
    report.summary()
    return 1 if report.results["failed"] else 0


def _import(args: argparse.Namespace, report: Report) -> None:
    hub = http.from_environment()
    files = _find(args.path, report)
    fields = {
        "share": "true" if args.share else "false",
        "open_to_agents": "false" if args.no_agents else "true",
    }
    fields |= {name: value for name in ("kind", "name") if (value := getattr(args, name))}
    if not args.kind and walking.is_wiki(files):
        fields["kind"] = "wiki"
    if fields.get("kind") == "wiki":  # the last answer tells of sharing, through its pages
        files.sort(key=walking.is_page)
    sent = 0
    for batch in walking.batches(walking.units(files)):
        sent += sum(map(len, batch))
        report.progress(f"Sending {sent:,} of {counted(len(files), 'file')}")
        _send(hub, batch, fields, report, more=sent < len(files))
    if not report.imported:
        pages = "kind" not in fields and any(map(walking.is_page, files))
        hint = " To import its pages as a wiki, add --kind wiki." if pages else ""
        raise ClientError(f"Nothing was imported from {args.path}.{hint}")
    if failed := _wait(hub, fields["import"], report):
        raise ClientError(f"{counted(failed, 'background job')} failed. The panel says why.")


def _find(path: str, report: Report) -> list[File]:
    # Not Path(path).exists(): an empty variable in a script would import the current folder.
    if not os.path.lexists(path):
        raise ClientError(f'There is no file or folder "{path}".')
    files = []
    for found in walking.walk(Path(path)):
        if isinstance(found, File):
            files.append(found)
        else:
            report.file(found.path, found.result, found.detail)
    return files


def _send(hub: Hub, batch: list[Unit], fields: dict[str, str], report: Report, more: bool) -> None:
    """Send one batch. The first answer adds the import's id to `fields`, for the next ones."""
    files = [file for unit in batch for file in unit]
    while files:
        try:
            answer = _post(hub, fields | {"more": "true"} if more else fields, files)
        except multipart.Unreadable as lost:
            left_out = walking.unreadable(lost.file.path, lost.error)
            report.file(left_out.path, left_out.result, left_out.detail)
            files = [file for file in files if file.path != lost.file.path]
            continue
        except ClientError as error:
            if error.status != 413:
                raise
            _send_in_halves(hub, walking.units(files), fields, report, more, str(error))
        else:
            fields["import"] = _take_answer(hub, answer, report)
        return


def _post(hub: Hub, fields: dict[str, str], files: list[File]) -> dict[str, Any]:
    if len(files) > MAX_REQUEST_FILES:
        raise ClientError(f"Its skill has more than {MAX_REQUEST_FILES:,} files.", 413)
    return http.request(hub, "POST", "/imports", multipart.encode(fields, files), UPLOAD_TIMEOUT)


def _send_in_halves(
    hub: Hub, batch: list[Unit], fields: dict[str, str], report: Report, more: bool, refusal: str
) -> None:
    """The hub, or a proxy before it, may take less than a batch. Only what cannot fit fails."""
    if middle := len(batch) // 2:
        pages = any(walking.is_page(unit[0]) for unit in batch[:middle])  # not yet a whole wiki
        _send(hub, batch[:middle], fields, report, more or pages)
        _send(hub, batch[middle:], fields, report, more)
    else:
        for file in batch[0]:
            report.file(file.path, "failed", refusal)


def _take_answer(hub: Hub, answer: dict[str, Any], report: Report) -> str:
    try:
        for file in answer["files"]:
            report.file(
                file["path"],
                file["result"],
                file.get("detail") or "",
                file.get("warnings") or (),
                file.get("proposal"),
            )
        return str(answer["id"])
    except (KeyError, TypeError):
        raise http.not_a_hub(hub) from None


def _wait(hub: Hub, import_id: str, report: Report) -> int:
    """Wait until the import has no pending job, and return how many failed."""
    last = None
    moved_at = time.monotonic()
    while True:
        try:
            jobs = _jobs(hub, import_id)
        except ClientError as error:
            # The hub may be restarting; its jobs outlive that.
            if error.status is not None and error.status < 500 and error.status != 429:
                raise
            trouble = str(error)
        else:
            pending, failed = jobs
            if not pending:
                return failed
            if jobs != last:
                last, moved_at = jobs, time.monotonic()
            report.progress(f"Indexing: {counted(pending, 'job')} to go")
            trouble = f"{counted(pending, 'job')} pending; check that the hub's worker is running."
        if time.monotonic() - moved_at >= STALL_TIMEOUT:
            raise ClientError(
                f"The files are stored, but indexing has not moved for {STALL_TIMEOUT // 60} "
                f"minutes. {trouble}"
            )
        time.sleep(POLL_INTERVAL)


def _jobs(hub: Hub, import_id: str) -> tuple[int, int]:
    answer = http.request(hub, "GET", f"/imports/{quote(import_id, safe='')}/status")
    try:
        return int(answer["jobs"]["pending"]), int(answer["jobs"]["failed"])
    except (KeyError, TypeError, ValueError):
        raise http.not_a_hub(hub) from None
