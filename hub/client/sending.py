"""Send the files of one import, in as many requests as it takes."""

import json
from dataclasses import dataclass
from typing import Any

from hub.client import checkouts, http, multipart, waiting, walking
from hub.client.http import ClientError, Hub
from hub.client.report import Report
from hub.client.walking import File, Unit

MAX_REQUEST_FILES = 5_000


@dataclass(frozen=True)
class Run:
    hub: Hub
    id: str
    panel: str  # the address of the team's pages
    report: Report
    files: int


def start(hub: Hub, options: dict[str, str], report: Report, files: int) -> Run:
    """With no files yet, so that there is an id to follow while the first are read."""
    answer = http.request(hub, "POST", "/imports", multipart.encode(options | {"more": "true"}, []))
    try:
        return Run(hub, str(answer["id"]), f"{hub.url}/t/{answer['team']}", report, files)
    except KeyError:
        raise http.not_a_hub(hub) from None


def send(run: Run, batch: list[Unit], more: bool) -> None:
    """Without `more`, a last request ends the import, even if no file is left for it."""
    files = [file for unit in batch for file in unit]
    while files or not more:
        try:
            _post(run, files, more)
        except multipart.Unreadable as lost:
            left_out = walking.unreadable(lost.file.path, lost.error)
            run.report.file(left_out.path, left_out.result, left_out.detail)
            files = [file for file in files if file.path != lost.file.path]
            continue
        except ClientError as error:
            if error.status != 413 or not files:
                raise
            _send_in_halves(run, walking.units(files), more, str(error))
        return


def _post(run: Run, files: list[File], more: bool) -> None:
    if len(files) > MAX_REQUEST_FILES:
        raise ClientError(f"Its skill has more than {MAX_REQUEST_FILES:,} files.", 413)
    fields = {"import": run.id} | ({"more": "true"} if more else {})
    if repos := checkouts.remotes(file.source for file in files):
        fields["repos"] = json.dumps(repos)
    upload = waiting.Upload(run.hub, run.id, run.report, run.files)
    answer = upload.send(multipart.encode(fields, files))
    try:
        for file in _untold(run) if answer is None else answer["files"]:
            run.report.answered(file)
    except (KeyError, TypeError):
        raise http.not_a_hub(run.hub) from None


def _untold(run: Run) -> list[dict[str, Any]]:
    report = http.request(run.hub, "GET", waiting.address(run.id))
    return [file for file in report["files"] if file["path"] not in run.report.paths]


def _send_in_halves(run: Run, batch: list[Unit], more: bool, refusal: str) -> None:
    """The hub, or a proxy before it, may take less than a batch. Only what cannot fit fails."""
    if middle := len(batch) // 2:
        send(run, batch[:middle], more=True)
        send(run, batch[middle:], more)
        return
    for file in batch[0]:
        hint = " Unpack it and import the folder." if file.path.lower().endswith(".zip") else ""
        run.report.file(file.path, "failed", refusal + hint)
    send(run, [], more)
