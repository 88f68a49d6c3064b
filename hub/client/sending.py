"""Send the files of one import, in as many requests as it takes."""

import json
from dataclasses import dataclass, replace
from typing import Any

from hub.client import checkouts, http, listing, multipart, waiting, walking
from hub.client.http import ClientError, Hub
from hub.client.report import Report
from hub.client.walking import File, LeftOut, Unit

MANIFEST_TIMEOUT = 300  # seconds


@dataclass(frozen=True)
class Run:
    hub: Hub
    id: str
    panel: str  # the address of the team's pages
    report: Report
    files: int  # that are to have a result
    needed: list[File]
    pruning: bool


def start(hub: Hub, options: dict[str, str], report: Report, files: list[File]) -> Run:
    """With no files yet, so that there is an id to follow while the first are read."""
    manifest = listing.manifest(files, report)
    fields = options | {"more": "true", "manifest": json.dumps(manifest, ensure_ascii=False)}
    answer = http.request(hub, "POST", "/imports", multipart.encode(fields, []), MANIFEST_TIMEOUT)
    try:
        wanted = set(answer["needed"])
        needed = [file for file in files if file.path in wanted]
        for file in answer["files"]:
            report.answered(file)
        results = len(answer["files"]) + len(walking.units(needed))
        panel = f"{hub.url}/t/{answer['team']}"
        return Run(hub, str(answer["id"]), panel, report, results, needed, "prune" in options)
    except (KeyError, TypeError):
        raise http.not_a_hub(hub) from None


def send(run: Run, batch: list[Unit], more: bool) -> None:
    """Without `more`, a last request ends the import, even if no file is left for it."""
    files = [file for unit in batch for file in unit]
    while files or not more:
        try:
            _post(run, files, more)
        except multipart.Unreadable as lost:
            left_out, units = walking.unreadable(lost.file.path, lost.error), walking.units(files)
            [its] = [unit for unit in units if any(f.path == left_out.path for f in unit)]
            # Sent without it, its skill would seem to have lost the file, which pruning removes.
            rest = " Its skill was not sent." if len(its) > 1 else ""
            run.report.leave_out(replace(left_out, detail=left_out.detail + rest))
            files = [file for unit in units if unit is not its for file in unit]
            continue
        except ClientError as error:
            if error.status != 413 or not files:
                raise
            _send_in_halves(run, walking.units(files), more, str(error))
        return


def _post(run: Run, files: list[File], more: bool) -> None:
    fields = {"import": run.id} | ({"more": "true"} if more else {})
    if repos := checkouts.remotes(file.source for file in files):
        fields["repos"] = json.dumps(repos)
    upload = waiting.Upload(run.hub, run.id, run.report, run.files)
    answer = upload.send(multipart.encode(fields, files), last=not more)
    try:
        answer = _untold(run) if answer is None else answer
        for file in answer["files"]:
            run.report.answered(file)
        if not more:
            run.report.ended(answer, run.pruning)
    except (KeyError, TypeError):
        raise http.not_a_hub(run.hub) from None


def _untold(run: Run) -> dict[str, Any]:
    report = http.request(run.hub, "GET", waiting.address(run.id))
    return report | {"files": [f for f in report["files"] if f["path"] not in run.report.paths]}


def _send_in_halves(run: Run, batch: list[Unit], more: bool, refusal: str) -> None:
    """The hub, or a proxy before it, may take less than a batch. Only what cannot fit fails."""
    if middle := len(batch) // 2:
        send(run, batch[:middle], more=True)
        send(run, batch[middle:], more)
        return
    for file in batch[0]:
        hint = " Unpack it and import the folder." if file.path.lower().endswith(".zip") else ""
        run.report.leave_out(LeftOut(file.path, "failed", refusal + hint))
    send(run, [], more)
