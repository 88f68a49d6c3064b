"""Many agents recalling and capturing at once, with no pause between their calls.

    python -m benchmarks.load [--agents 32] [--seconds 120] [--slow-model SECONDS]

Each agent has its own person, key and sessions, in a team of synthetic atoms. It recalls, captures
a question and an answer, and ends its session after ten such rounds. With --slow-model, the same
vectors come from a local endpoint that waits before each answer, until the load is over.
"""

import argparse
import json
import secrets
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from statistics import mean

from benchmarks import harness, memory
from benchmarks.harness import Client, Hub, Json, Refused, note, spread

TEAM, ASSETS, ROUNDS, QUERIES = "load", 40, 10, 5000


@dataclass
class Log:
    """Shared by the agents' threads, which only append."""

    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[tuple[str, str]] = field(default_factory=list)
    items: list[int] = field(default_factory=list)
    acknowledged: list[str] = field(default_factory=list)

    def call(self, client: Client, path: str, body: Json) -> Json | None:
        try:
            answer, taken = client.timed(path, body)
        except (Refused, OSError, HTTPException) as error:
            self.errors.append((path, repr(error)))
            return None
        self.times[path].append(taken)
        return answer


def _work(client: Client, name: str, texts: list[str], until: float, log: Log) -> None:
    for number in count():
        if time.monotonic() >= until:
            return
        session, query = f"{name}-{number // ROUNDS}", texts[number % len(texts)]
        if pack := log.call(client, "/recall", {"query": query, "session": session}):
            log.items.append(len(pack["items"]))
        # One round in five holds something to extract.
        asked = query if number % 5 else f"We decided to use {query}"
        said = {"user": asked, "assistant": " ".join(texts[-1 - number % len(texts) :][:4])}
        messages = [
            {"role": role, "content": text, "id": f"{name}-{number}-{role}"}
            for role, text in said.items()
        ]
        body = {"session": session, "messages": messages, "end": number % ROUNDS == ROUNDS - 1}
        if log.call(client, "/capture", body):
            log.acknowledged.extend(message["id"] for message in messages)


@contextmanager
def _slow_model(seconds: float, over: threading.Event) -> Iterator[dict[str, str]]:
    """Yields the settings that name it. Its name is the local model's, so no vector is redone."""
    from benchmarks.bulk import embedder

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            over.wait(seconds)
            vectors = embedder().embed(texts).tolist()
            data = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
            with suppress(ConnectionError):  # the hub has given up on it
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps({"data": data}).encode())

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    if not seconds:
        yield {}
        return
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"HUB_EMBEDDING_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        server.shutdown()


def _seeded_queries(atoms: int) -> list[str]:
    from django.db import transaction

    from assets.actions.assets import create_asset
    from benchmarks import bulk
    from benchmarks.seeding import finish_index

    admin = harness.admin_of(TEAM)
    if not admin.team.assets.filter(purpose="").exists():
        with transaction.atomic():
            names = [f"Collection {n}" for n in range(ASSETS)]
            assets = [create_asset(admin, "chat", name, visibility="team") for name in names]
            bulk.fill(admin, assets, atoms)
    finish_index(atoms)
    return bulk.queries(admin, QUERIES)


def _run(hub: Hub, keys: list[str], texts: list[str], seconds: float, log: Log) -> dict[str, float]:
    """Returns the peak memory of each part of the hub."""
    run, until = secrets.token_hex(3), time.monotonic() + seconds
    processes, peaks = memory.processes(hub), defaultdict[str, float](float)
    with ThreadPoolExecutor(len(keys)) as pool:
        agents = [
            pool.submit(_work, Client(hub, key), f"{run}-{n}", texts[n :: len(keys)], until, log)
            for n, key in enumerate(keys)
        ]
        while wait(agents, timeout=2).not_done:
            memory.note_peaks(peaks, processes)
        for agent in agents:
            agent.result()
    return peaks


def _missing(acknowledged: list[str]) -> int:
    from assets.models import Turn

    stored = Turn.objects.filter(session__asset__team__slug=TEAM)
    return len(set(acknowledged) - set(stored.values_list("external_id", flat=True)))


def _report(log: Log, seconds: float, peaks: dict[str, float]) -> None:
    failed = Counter(path for path, _error in log.errors)
    rows = [
        [f"`{path}`", len(times), failed[path], len(times) / seconds, *spread(times)]
        for path in ("/recall", "/capture")
        for times in [log.times[path]]
    ]
    harness.print_table(["Call", "Answered", "Errors", "A second", "p50 ms", "p95 ms"], rows)
    harness.print_table(["Process", "Peak PSS, MB"], [[n, round(s)] for n, s in peaks.items()])
    for (_path, error), times in Counter(log.errors).most_common(5):
        print(f"{times} times: {error}")
    print(f"A pack had {mean(log.items or [0]):.1f} items.")


def measure(args: argparse.Namespace) -> bool:
    """Whether nothing failed and nothing was lost."""
    log, over = Log(), threading.Event()
    with harness.opened(args.home) as environment:
        texts = _seeded_queries(args.atoms)
        keys = [harness.new_keys(TEAM, f"agent-{n}")[1] for n in range(args.agents)]
        with (
            _slow_model(args.slow_model, over) as settings,
            harness.running(environment | settings) as hub,
        ):
            watcher = Client(hub, keys[0])
            watcher.settle()
            note(f"Running {args.agents} agents for {args.seconds} seconds")
            start = time.monotonic()
            peaks = _run(hub, keys, texts, args.seconds, log)
            end, backlog = time.monotonic(), watcher.call("/status")["jobs"]["pending"]
            over.set()
            _report(log, end - start, peaks)
            watcher.settle()
            print(
                f"{backlog} jobs were pending at the end; done {time.monotonic() - end:.0f} s on."
            )
        missing = _missing(log.acknowledged)
        print(f"Of {len(log.acknowledged)} acknowledged turns, {missing} are missing.")
        model = f"a model that takes {args.slow_model} s" if settings else "the local model"
        print(f"{args.agents} agents for {end - start:.0f} s, with {model}.")
        print(harness.hardware())
    return not (missing or log.errors)


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("--agents", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--atoms", type=int, default=10_000, help="to seed (%(default)s)")
    parser.add_argument("--slow-model", type=float, default=0, metavar="SECONDS")
    raise SystemExit(not measure(parser.parse_args()))
