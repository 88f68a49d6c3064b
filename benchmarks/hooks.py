"""Time the hook as a client runs it: a process for each event, in each form that it comes in.

    python -m benchmarks.hooks [--runs 30] [--python OTHER_PYTHON]

"Start-up" is a prompt's hook that loads everything, reads its key and stops before the network.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import harness
from hub.client import bundle

REPO = "https://git.example/acme/shop.git"
MEMORIES = 200
SLOW_RUNS = 5


@contextmanager
def unanswering(listening: bool) -> Iterator[str]:
    """The address of a port that refuses, or that takes a request and says nothing."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen(100)
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


def connected(home: Path) -> list[str]:
    """The copy that `connect` makes, which is what most laptops run."""
    script = (
        "import json; from hub.client.connecting import installing as i; "
        "i.Copy().install(i.interpreter()); print(json.dumps(i.program()))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env={"HOME": str(home)})
    return list(json.loads(printed))


class Laptop:
    def __init__(self, home: Path, command: Sequence[str], url: str, key: str) -> None:
        (home / ".git").mkdir()
        (home / ".git/HEAD").write_text("ref: refs/heads/main\n")
        (home / ".git/config").write_text(f'[remote "origin"]\nurl = {REPO}\n')
        saved = home / ".config/memory-hub/claude-code.json"
        saved.parent.mkdir(parents=True)
        saved.write_text(json.dumps({"url": url, "key": key}))
        self.home, self.command = home, [*(command or connected(home)), "hook", "claude-code"]

    def fire(self, name: str, session: str, off: bool = False, **fields: str) -> tuple[float, str]:
        """Milliseconds until the process has ended, and what it printed."""
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.home), **fields}
        environment = {"HOME": str(self.home), "HUB_HOOKS": "off" if off else ""}
        start = time.perf_counter()
        printed = subprocess.check_output(
            self.command, input=json.dumps(event), env=environment, text=True
        )
        return (time.perf_counter() - start) * 1000, printed

    def waiting(self) -> int:
        return len(list(self.home.glob(".local/state/memory-hub/spool/*/*.turn")))


def turns(laptop: Laptop, runs: int, answers: bool) -> tuple[list[float], list[float]]:
    """The times of the prompts' hooks, and of those after the replies."""
    prompts, stops = [], []
    for run in range(runs):
        session, asked = f"{laptop.home.name}-{run}", f"Which port does service {run} listen on?"
        took, printed = laptop.fire("UserPromptSubmit", session, prompt=asked)
        assert ("listens on port" in printed) == answers, printed
        prompts.append(took)
        stops.append(laptop.fire("Stop", session, last_assistant_message="It is noted.")[0])
    assert laptop.waiting() == (0 if answers else runs)
    return prompts, stops


def measure(command: list[str], url: str, key: str, runs: int) -> dict[str, list[float]]:
    times = {}
    with unanswering(False) as down, unanswering(True) as hanging:
        for state, address in {"hub up": url, "hub down": down, "hub hanging": hanging}.items():
            with tempfile.TemporaryDirectory() as home:
                laptop = Laptop(Path(home), command, address, key)
                if address == url:
                    starts = [laptop.fire("UserPromptSubmit", "s", True) for _ in range(runs + 1)]
                    times["Start-up"] = [took for took, _printed in starts[1:]]
                count = SLOW_RUNS if address == hanging else runs
                prompts, stops = turns(laptop, count, address == url)
                times |= {f"Prompt, {state}": prompts, f"After a turn, {state}": stops}
    return times


def bare(python: str) -> float:
    start = time.perf_counter()
    subprocess.run([python, "-I", "-S", "-c", "pass"], env={}, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--python", help="another version, which has to compile the served file")
    args = parser.parse_args()
    with (
        harness.opened(args.home) as environment,
        harness.running(environment) as hub,
        tempfile.TemporaryDirectory() as scratch,
    ):
        _person, key = harness.new_keys(f"hooks-{int(time.time())}", "Builder")
        client = harness.Client(hub, key)
        for number in range(max(MEMORIES, args.runs)):
            text = f"Service {number} listens on port {7000 + number}."
            client.call("/memories", {"text": text})
        client.settle()
        served = Path(scratch) / bundle.NAME
        served.write_bytes(bundle.build())
        forms: dict[str, list[str]] = {
            "After connect": [],
            "Installed": [str(Path(sys.executable).with_name("memory-hub"))],
            "Served file": [sys.executable, "-I", "-S", str(served)],
        }
        if args.python:
            forms["Served file, another Python"] = [args.python, "-I", "-S", str(served)]
        alone = [bare(sys.executable) for _ in range(args.runs)]
        rows = [["Python alone", "", *harness.spread(alone), max(alone)]]
        for form, command in forms.items():
            harness.note(form)
            for case, times in measure(command, hub.url, key, args.runs).items():
                rows.append([case, form, *harness.spread(times), max(times)])
        harness.print_table(["Hook", "Form", "p50 ms", "p95 ms", "Slowest ms"], rows)
        print(harness.hardware())


if __name__ == "__main__":
    main()
