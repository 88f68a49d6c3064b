"""The hub over HTTP beside mem0 in process, with the same LoCoMo turns, queries and embedder.

    python -m benchmarks.beside_mem0 FILE --mem0-python PATH

PATH is the Python of an environment made from mem0-requirements.txt. The two take turns in blocks
of queries, so that noise hits both. `/recall` never serves turns, so a second team for each
conversation holds the same texts as atoms.
"""

import argparse
import json
import os
import secrets
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import harness
from benchmarks.harness import Client, Hub, Json, note, spread
from benchmarks.stores import capture_turns, read_stores, search_turns, share_found
from hub.llm.downloads import model_files
from hub.llm.embedders import get_embedder

BLOCK = 20
# None of them is measured, so nothing is gained by caching them.
WARM_UP = [f"What did Sam say about the {thing}?" for thing in ("trip", "dog", "job", "show")] * 3

Peer = Callable[..., Any]
Figures = dict[str, list[float]]


@dataclass(frozen=True)
class Conversation:
    name: str
    queries: list[Json]
    turns: Client
    atoms: Client


@contextmanager
def _mem0(python: Path, setup: str) -> Iterator[Peer]:
    script = Path(__file__).with_name("mem0_peer.py")
    command = [str(part) for part in (python, "-I", script, *model_files(), setup)]
    with tempfile.TemporaryDirectory() as scratch:
        environment = {
            "PATH": os.defpath,
            "HOME": scratch,
            "MEM0_DIR": scratch,
            "MEM0_TELEMETRY": "False",  # also stops it from fetching notices
            "ORT_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "1",
            "OPENBLAS_NUM_THREADS": "1",  # on arrays this small, more only wait for each other
        }
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as peer:

            def call(*request: object) -> Any:
                assert peer.stdin and peer.stdout
                print(json.dumps(request), file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            yield call


def _check_embedder(mem0: Peer, text: str) -> None:
    embedder = get_embedder()
    assert embedder and embedder.embed([text])[0] @ mem0("embed", text) > 0.9999


def _store_atoms(key: str, turns: list[Json]) -> None:
    """Past the gates, which would hold some back: each turn is to be one live row."""
    from django.db import transaction

    from assets.actions.assets import personal_memory
    from assets.actions.versions import publish_version, store_candidates
    from assets.drafts import Draft, Edit
    from hub.accounts.actions.keys import authenticate

    actor, _key = authenticate(key)
    edits = [Edit(Draft(f"{turn['name']}: {turn['text']}", type="fact")) for turn in turns]
    with transaction.atomic():
        asset = personal_memory(actor)
        publish_version(actor, asset, store_candidates(actor, asset, edits))


def _load(hub: Hub, mem0: Peer, store: Json, shared: bool) -> Conversation:
    name = f"locomo-{secrets.token_hex(3)}"
    turns, atoms = (harness.new_keys(f"{name}-{kind}", "agent")[1] for kind in ("turns", "atoms"))
    capture_turns(Client(hub, turns), store["documents"])
    _store_atoms(atoms, store["documents"])
    mem0("add", name, store["documents"], shared)
    return Conversation(name, store["queries"], Client(hub, turns), Client(hub, atoms))


def _run_block(mem0: Peer, talk: Conversation, block: list[Json], figures: Figures) -> None:
    results = mem0("search", talk.name, [one["query"] for one in block])
    for one, result in zip(block, results, strict=True):
        figures["mem0"].append(result["wall"])
        figures["mem0 CPU"].append(result["cpu"])
        figures["mem0 found"].append(share_found(one["relevant"], result["found"]))
    for one in block:
        found, taken = search_turns(talk.turns, one["query"])
        figures["search"].append(taken)
        figures["search found"].append(share_found(one["relevant"], found))
    for one in block:
        pack, taken = talk.atoms.timed("/recall", {"query": one["query"]})
        figures["recall"].append(taken)
        figures["items"].append(len(pack["items"]))


def _report(figures: Figures) -> None:
    def row(name: str, key: str) -> list[object]:
        times, found = spread(figures[key]), figures.get(f"{key} found")
        share = times[0] / spread(figures["mem0"])[0]
        return [name, 100 * mean(found) if found else "", *times, f"{share:.2f}"]

    names = {
        "mem0 `search`, in process": "mem0",
        "mem0 `search`, CPU time": "mem0 CPU",
        "Hub `/search`, over HTTP": "search",
        "Hub `/recall`, over HTTP": "recall",
    }
    header = ["Call", "Recall@10", "p50 ms", "p95 ms", "p50 against mem0's"]
    harness.print_table(header, [row(name, key) for name, key in names.items()])
    items = figures["items"]
    print(f"{len(items)} queries. A pack had {mean(items):.1f} items; {items.count(0)} had none.")


def measure(args: argparse.Namespace) -> None:
    stores = read_stores(args.file)[: args.stores]
    figures: Figures = defaultdict(list)
    with (
        harness.opened(args.home) as environment,
        harness.running(environment) as hub,
        _mem0(args.mem0_python, args.mem0_setup) as mem0,
    ):
        _check_embedder(mem0, stores[0]["documents"][0]["text"])
        talks = [_load(hub, mem0, store, args.one_collection) for store in stores]
        for talk in talks:
            talk.turns.settle()
            talk.atoms.settle()
        for talk in talks:
            note(f"Asking {len(talk.queries)} questions")
            warm_up = [{"query": query, "relevant": [""]} for query in WARM_UP]
            _run_block(mem0, talk, warm_up, defaultdict(list))
            for start in range(0, len(talk.queries), BLOCK):
                _run_block(mem0, talk, talk.queries[start : start + BLOCK], figures)
        _report(figures)
        layout = "one collection" if args.one_collection else "a collection for each conversation"
        print(f"{mem0('describe', talks[0].name, talks[0].queries[0]['query'])}; {layout}.")
        print(harness.hardware())


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--mem0-python", type=Path, required=True, metavar="PATH")
    parser.add_argument(
        "--mem0-setup",
        choices=["hybrid", "plain"],
        default="hybrid",
        help="with spaCy and BM25 (the default), or with vectors alone",
    )
    parser.add_argument(
        "--one-collection",
        action="store_true",
        help="keep all conversations in one mem0 collection, apart by user_id, which is slower",
    )
    parser.add_argument("--stores", type=int, metavar="N", help="only the first N conversations")
    measure(parser.parse_args())
