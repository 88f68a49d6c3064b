"""Import source code through the command, change one file, and ask for impacts.

    python -m benchmarks.code [FOLDER ...]

It takes a copy of the installed Django, and then of each FOLDER, such as the `src` of a package
from npm. Each gets a newly started hub and a team of its own. An import is timed from the start of
the command until the tools answer from the new version. Memory is the peak of the summed PSS of
Postgres, the hub's processes and the command, read twice a second until then.

A change adds a function to one of the five largest files. `impact` is asked over HTTP by an agent,
at depth 3, of 300 functions, methods and classes drawn with a fixed seed, and of the 50 that have
the most edges to them. The team has 200 constraints, each scoped to a file or a folder. "Busy" is
right after the import, while its vectors are made; "idle" is after that.

Django's stored edges are then compared with jedi; benchmarks.code_accuracy has the method.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks import code_accuracy, harness, memory
from benchmarks.harness import Client, Json, note, spread

if TYPE_CHECKING:
    from assets.kinds.code.graphs import View

DRAWN, MOST_USED, CONSTRAINTS, CHANGES, SITES = 300, 50, 200, 5, 300
ADDED = {".py": "\n\ndef {}():\n    return 1\n", ".ts": "\nexport function {}() {{ return 1; }}\n"}


@dataclass(frozen=True)
class Bench:
    folder: Path
    team: str
    environment: dict[str, str]
    person: Client
    agent: Client

    def start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "hub", "import", str(self.folder), "--kind", "code"]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL)

    def view(self) -> "View":
        from assets.kinds.code.graphs import open_graph
        from assets.models import Asset
        from hub.accounts.actions.keys import authenticate

        asset = Asset.objects.get(team__slug=self.team, kind=Asset.Kind.CODE)
        view = open_graph(authenticate(self.environment["HUB_KEY"])[0], asset)
        assert view is not None, "the graph is not ready"
        return view

    def ask(self, asset: str, tool: str, **params: object) -> tuple[Json, float]:
        answer, taken = self.agent.timed(f"/tools/{tool}", {"asset": asset, "params": params})
        return answer["result"], taken


def _imported(bench: Bench, parts: dict[str, int]) -> dict[str, float]:
    idle, peaks = sum(map(memory.megabytes, parts.values())), defaultdict[str, float](float)
    start = time.time()
    with bench.start() as command:
        while command.poll() is None:
            memory.note_peaks(peaks, parts | {"command": command.pid})
            with suppress(subprocess.TimeoutExpired):
                command.wait(0.5)
    assert command.returncode == 0, "the import failed"
    view = bench.view()
    assert bench.ask(view.asset.pk, "status")[0]["status"] == "ready"
    seconds = time.time() - start
    note(", ".join(f"{name} {size:.0f} MB" for name, size in peaks.items()))
    return {
        "Files": view.graph.files,
        "Symbols": view.graph.symbols,
        "Edges": view.graph.edges,
        "Guesses among them": view.graph.guesses,
        "Ready after (s)": seconds,
        "Memory before (MB)": round(idle),
        "Memory at its peak (MB)": round(peaks["together"]),
    }


def _synced(bench: Bench, file: Path | None) -> float:
    asset, name = bench.view().asset.pk, f"added_{uuid.uuid4().hex[:8]}"
    if file:
        file.write_text(file.read_text() + ADDED[file.suffix].format(name))
    start = time.time()
    assert bench.start().wait() == 0, "the import failed"
    found = bench.ask(asset, "node", symbol=name)[0].get("symbols", [])
    seconds = time.time() - start
    assert [one["name"] for one in found] == [name] * bool(file)
    return seconds


def _write_constraints(bench: Bench, view: "View") -> None:
    paths = sorted(view.files().values_list("path", flat=True))
    for number, path in enumerate(random.Random(0).choices(paths, k=CONSTRAINTS)):
        scope = path if number % 4 else path.rpartition("/")[0] or path
        text = f"Rule {uuid.uuid4().hex[:8]} holds for every change under {scope}."
        bench.agent.call(
            "/memories", {"text": text, "type": "constraint", "scope": {"path": scope}}
        )


def _impacts(bench: Bench, view: "View", state: str) -> dict[str, float]:
    from django.db.models import Count

    symbols = view.symbols().filter(kind__in=["function", "method", "class"])
    ordered = symbols.order_by("file__path", "position")
    names = {one.pk: f"{one.file.path}:{one.qualified}" for one in ordered}
    used = view.edges().values_list("target").annotate(n=Count("*")).order_by("-n", "target")
    groups = {
        "drawn": random.Random(0).sample(list(names.values()), min(DRAWN, len(names))),
        "most used": [names[pk] for pk, _count in used if pk in names][:MOST_USED],
    }
    figures: dict[str, float] = {}
    for group, asked in groups.items():
        answers = [bench.ask(view.asset.pk, "impact", symbol=name, depth=3) for name in asked]
        for answer, _taken in answers:
            assert answer["text"].startswith("Impact of"), answer["text"]
        joined = sum(bool(answer["memories"]) for answer, _taken in answers)
        note(f"{joined} of {len(answers)} answers had memories")
        p50, p95 = spread([taken for _answer, taken in answers])
        label = f"`impact`, {group}, {state}"
        figures |= {f"{label}: p50 (ms)": p50, f"{label}: p95 (ms)": p95}
    return figures


def _stored_calls(view: "View") -> list[code_accuracy.Edge]:
    sure = view.edges().filter(kind="calls", guess=False).exclude(target=None)
    source = ("source__file__path", "line", "column")
    rows = sure.values_list(*source, "target__file__path", "target__line", "target__name")
    return [
        code_accuracy.Edge(code_accuracy.Call(*row[:3]), code_accuracy.Target(*row[3:]))
        for row in rows
    ]


def measure(environment: dict[str, str], source: Path) -> tuple[dict[str, float], "View"]:
    """The figures, and the first version."""
    team = f"code-{uuid.uuid4().hex[:8]}"
    person, agent = harness.new_keys(team, "builder")
    with tempfile.TemporaryDirectory() as scratch, harness.running(environment) as hub:
        folder = shutil.copytree(source, Path(scratch) / source.name)
        environment = environment | {"HUB_URL": hub.url, "HUB_KEY": person}
        bench = Bench(folder, team, environment, Client(hub, person), Client(hub, agent))
        note(f"Importing {source}")
        start = time.time()
        figures, view = _imported(bench, memory.processes(hub)), bench.view()
        paths = view.files().order_by("-lines", "path").values_list("path", flat=True)
        largest = [folder / path for path in paths if Path(path).suffix in ADDED][:CHANGES]
        figures["One changed file, busy (s)"] = _synced(bench, largest[0])
        _write_constraints(bench, view)
        figures |= _impacts(bench, bench.view(), "busy")
        note(str(figures))
        bench.person.settle()
        figures["All embedded after (s)"] = time.time() - start
        figures |= _impacts(bench, bench.view(), "idle")
        seconds = []
        for file in largest:
            seconds.append(_synced(bench, file))
            bench.person.settle()
        figures["One changed file, idle: slowest of five (s)"] = max(seconds)
        figures["Nothing changed (s)"] = _synced(bench, None)
    note(str(figures))
    return figures, view


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("folders", type=Path, nargs="*", metavar="FOLDER")
    args = parser.parse_args()
    for folder in args.folders:
        if not any(path.suffix in ADDED for path in folder.rglob("*")):
            parser.error(f"{folder} has no Python or TypeScript")
    sources = [django := code_accuracy.folder_of("django"), *map(Path.resolve, args.folders)]
    with harness.opened(args.home) as environment:
        columns, views = zip(*(measure(environment, source) for source in sources), strict=True)
        rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
        harness.print_table(["", *(source.name for source in sources)], rows)
        sites = code_accuracy.sample_sites(django, 0, SITES)
        code_accuracy.print_scores(code_accuracy.score(sites, _stored_calls(views[0])))
        print(harness.hardware())


if __name__ == "__main__":
    main()
