"""Follow an import of code until its graph is ready, and say what came of it."""

import time
from collections import Counter
from typing import Any

from hub.client import http, waiting
from hub.client.http import ClientError, Hub
from hub.client.report import Report, counted

FIRST_POLL = 0.1  # seconds; later ones wait a twentieth of the time so far
CHANGES_SHOWN = 20  # of each result

_CAUSES = {"other": "not source", "huge": "too large"}


def _doing(graph: dict[str, Any]) -> str:
    if graph["step"] == "reading":
        return f"Parsed {graph['done']:,} of {counted(graph['total'], 'file')}"
    return "Linking calls and imports" if graph["step"] == "linking" else "Waiting for the hub"


def _wait(hub: Hub, import_id: str, report: Report) -> None:
    start = moved_at = time.monotonic()
    last = ""
    while True:
        answer = waiting.read_status(hub, import_id)
        if answer and answer["graph"]["state"] in ("ready", "failed"):
            return
        line, now = _doing(answer["graph"]) if answer else last, time.monotonic()
        if line != last:
            last, moved_at = line, now
        elif now - moved_at >= waiting.STALL_TIMEOUT:
            minutes = waiting.STALL_TIMEOUT // 60
            raise ClientError(f"The import has not moved for {minutes} minutes. See the Jobs page.")
        report.progress(line)
        time.sleep(min(max(FIRST_POLL, (now - start) / 20), 2 * waiting.POLL_INTERVAL))


def _list(files: list[dict[str, Any]], report: Report) -> None:
    shown: Counter[str] = Counter()
    unshown: Counter[str] = Counter()
    for file in files:
        plain = file["result"] not in ("skipped", "failed") and not file["warnings"]
        shown[file["result"]] += plain
        if plain and shown[file["result"]] > CHANGES_SHOWN:
            unshown[file["result"]] += 1
        else:
            report.answered(file)
    for result, count in unshown.items():
        report.unnamed(result, count)


def _describe(answer: dict[str, Any], panel: str, report: Report) -> None:
    graph = answer["graph"]
    if skipped := graph["skipped"]:
        causes = (
            f"{count:,} {_CAUSES.get(cause, cause)}" for cause, count in sorted(skipped.items())
        )
        report.remark(f"Skipped: {', '.join(causes)}.")
    if answer["dry_run"]:
        return
    if graph["version"]:
        sizes = ", ".join(counted(graph[f"{noun}s"], noun) for noun in ("file", "symbol", "edge"))
        report.remark(f"Graph {graph['name']}, version {graph['version']}, is ready: {sizes}.")
    if graph["in_review"]:
        report.remark(f"A change to {graph['name']} waits for review: {panel}/review")
    report.remark(f"{panel}/assets/{graph['asset']}")


def finish(hub: Hub, import_id: str, report: Report) -> None:
    """Then it is searchable by keyword too. Its vectors follow in the background."""
    try:
        _wait(hub, import_id, report)
        answer = http.request(hub, "GET", waiting.address(import_id))
        _list(answer["files"], report)
        report.ended(answer, pruning=True)
        report.summary()
        if answer["graph"]["state"] == "failed":
            raise ClientError(answer["graph"]["error"])
        _describe(answer, f"{hub.url}/t/{answer['team']}", report)
    except (KeyError, TypeError):
        raise http.not_a_hub(hub) from None
