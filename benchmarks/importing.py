"""Import made-up sessions through the command, while an agent keeps capturing.

    python -m benchmarks.importing [--sessions 2600] [--finish]

It runs at a tenth of the size and then at full size, each with a newly started hub and a team of
its own. Memory is each process's peak resident size, as Linux reports it.
"""

import re
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Client, Hub, note
from benchmarks.transcripts import marker, write_sessions

CAPTURE_EVERY = 2  # seconds
PATIENCE = 120


@dataclass
class Live:
    """Milliseconds from the start of each capture."""

    answered: list[float] = field(default_factory=list)
    searchable: list[float] = field(default_factory=list)
    embedded: list[float] = field(default_factory=list)
    extracted: list[float] = field(default_factory=list)


def _peak(pid: int) -> float:
    """In MB; 0 once the process has ended."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def _service(hub: Hub, name: str) -> int:
    tasks = Path(f"/proc/{hub.pid}/task").iterdir()
    children = [pid for task in tasks for pid in (task / "children").read_text().split()]
    [pid] = [
        pid for pid in children if name in Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    ]
    return int(pid)


def _finds(client: Client, word: str, kind: str) -> bool:
    items = client.call("/search", {"query": word, "kinds": [kind]})["items"]
    return any(word in item["text"] for item in items)


def _has_vector(session: str) -> bool:
    from assets.models import Vector

    return Vector.objects.filter(
        passage__session=session, passage__kind="turn", passage__position=0
    ).exists()


def _capture(client: Client, live: Live) -> None:
    from assets.models import Evidence, Session

    word, start = f"svc{uuid.uuid4().hex[:10]}", time.perf_counter()
    said = {"role": "user", "content": f"We must never restart {word} during a backup."}
    live.answered.append(
        client.timed("/capture", {"session": word, "messages": [said], "end": True})[1]
    )
    session = Session.objects.get(external_id=word).pk
    awaited: list[tuple[list[float], Callable[[], bool]]] = [
        (live.searchable, lambda: _finds(client, word, "turn")),
        (live.embedded, lambda: _has_vector(session)),
        (live.extracted, lambda: Evidence.objects.filter(turn__session=session).exists()),
    ]
    while awaited:
        assert time.perf_counter() - start < PATIENCE, "a live capture is stuck"
        for times, reached in list(awaited):
            if reached():
                times.append((time.perf_counter() - start) * 1000)
                awaited = [one for one in awaited if one[0] is not times]
        time.sleep(0.05)


def _import(environment: dict[str, str], folder: Path, meanwhile: Callable[[], None]) -> float:
    """Returns the command's peak memory."""
    command = [sys.executable, "-m", "hub", "import", str(folder)]
    peaks = [0.0]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:

        def watch() -> None:
            while process.poll() is None:
                peaks.append(_peak(process.pid))
                time.sleep(0.2)

        threading.Thread(target=watch).start()
        while process.poll() is None:
            meanwhile()
    assert process.returncode == 0, "the import failed"
    return max(peaks)


def _wait_for_jobs(client: Client, status: str, start: float) -> dict[str, object]:
    from hub.jobs.models import Job

    times: dict[str, object] = {}
    unfinished = Job.objects.filter(batch=status.split("/")[2]).exclude(state=Job.State.DONE)
    stages = {
        "Extracted after (s)": unfinished.filter(kind="extract"),
        "Embedded after (s)": unfinished.filter(kind="index"),
        "All jobs done after (s)": unfinished,
    }
    while len(times) < len(stages):
        assert not client.call(status)["jobs"]["failed"], "a background job failed"
        for name, jobs in stages.items():
            if name not in times and not jobs.exists():
                times[name] = time.time() - start
                note(name.removesuffix(" after (s)"))
        time.sleep(2)
    found = {"Memories found": client.call(status)["extraction"]["memories"]}
    return {name: times[name] for name in stages} | found


def measure(environment: dict[str, str], numbers: range, finish: bool) -> dict[str, object]:
    from hub.importers.models import Import
    from hub.jobs.models import Job

    team = f"import-{uuid.uuid4().hex[:8]}"
    person, agent = harness.new_keys(team, "importer")
    with tempfile.TemporaryDirectory() as scratch, harness.running(environment) as hub:
        turns = write_sessions(folder := Path(scratch) / "sessions", numbers)
        size = sum(file.stat().st_size for file in folder.iterdir()) / 2**20
        note(f"Importing {len(numbers):,} sessions, {turns:,} turns, {size:.0f} MB")
        client, capturer, live = Client(hub, person), Client(hub, agent), Live()
        _capture(capturer, Live())  # the worker loads its embedder

        def meanwhile() -> None:
            _capture(capturer, live)
            time.sleep(CAPTURE_EVERY)

        start = time.time()
        peak = _import(environment | {"HUB_URL": hub.url, "HUB_KEY": person}, folder, meanwhile)
        run = Import.objects.get(team__slug=team)
        assert run.finished_at and (run.sessions, run.turns) == (len(numbers), turns)
        assert all(_finds(client, marker(number), "turn") for number in numbers[-10:])
        figures: dict[str, object] = {
            "Sessions": f"{len(numbers):,}",
            "Turns": f"{turns:,}",
            "Files (MB)": size,
            "Searchable by keyword after (s)": run.finished_at.timestamp() - start,
            "Command returned and searches checked after (s)": time.time() - start,
        }
        if finish:
            figures |= _wait_for_jobs(client, f"/imports/{run.pk}/status", start)
        figures["Peak memory of the command (MB)"] = peak
        for name in ("web", "worker"):
            figures[f"Peak memory of the {name} process (MB)"] = _peak(_service(hub, name))
    # Or the next run would share the cores with this one's backlog.
    Job.objects.filter(team=run.team_id).exclude(state=Job.State.DONE).update(
        state=Job.State.CANCELLED
    )
    figures["Live captures"] = len(live.answered)
    for name, times in vars(live).items():
        p50, p95 = harness.spread(times)
        figures[f"Live capture {name}, p50 / p95 / max (ms)"] = (
            f"{p50:,.0f} / {p95:,.0f} / {max(times):,.0f}"
        )
    return figures


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--sessions", type=int, default=2600)
    parser.add_argument("--finish", action="store_true", help="wait for extraction and embedding")
    args = parser.parse_args()
    if args.sessions < 10:
        parser.error("--sessions takes 10 or more")
    with harness.opened(args.home) as environment:
        sizes = [range(args.sessions // 10), range(args.sessions)]
        tenth, full = (measure(environment, numbers, args.finish) for numbers in sizes)
        harness.print_table(["", "A tenth", "Full size"], [[n, tenth[n], full[n]] for n in full])
        print(harness.hardware())


if __name__ == "__main__":
    main()
