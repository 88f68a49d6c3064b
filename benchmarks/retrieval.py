"""How often the hub finds what the authors of a public set marked as relevant.

    python -m benchmarks.retrieval locomo|cmrc|metatool FILE

locomo:   turns through /capture; the mean share of the relevant ones in the first 10 of /search
cmrc:     a wiki page for each passage; how often the first hit of /search is the right page
metatool: a skill for each tool; how often /recall offers the right one among its first 3, and how
          often it offers any when none is right
"""

import argparse
import random
import secrets
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import harness, stores
from benchmarks.harness import Client, Hub, Json, spread

Scored = tuple[str, float, float]  # the measure, the query's score from 0 to 1, and milliseconds


def _locomo(agent: Client, query: str, relevant: list[str]) -> Scored:
    found, taken = stores.search_turns(agent, query)
    return "Recall@10", stores.share_found(relevant, found), taken


def _cmrc(agent: Client, query: str, relevant: list[str]) -> Scored:
    answer, taken = agent.timed("/search", {"query": query})
    return "Top 1", any(item["title"] in relevant for item in answer["items"][:1]), taken


def _metatool(agent: Client, query: str, relevant: list[str]) -> Scored:
    pack, taken = agent.timed("/recall", {"query": query})
    offered = [item["title"] for item in pack["items"] if item["kind"] == "skill"]
    if relevant:
        return "Hit", any(name in relevant for name in offered[:3]), taken
    return "False loads", bool(offered), taken


ASK = {"locomo": _locomo, "cmrc": _cmrc, "metatool": _metatool}


def _load(hub: Hub, name: str, documents: list[Json], person: str, agent: str) -> Client:
    client = Client(hub, agent)
    if name == "locomo":
        stores.capture_turns(client, documents)
    elif name == "cmrc":
        stores.import_pages(hub, person, documents)
    else:
        stores.import_skills(hub, person, documents)
    return client


def measure(args: argparse.Namespace) -> None:
    chosen, run = stores.read_stores(args.file)[: args.stores], f"{args.set}-{secrets.token_hex(3)}"
    results: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with harness.opened(args.home) as environment, harness.running(environment) as hub:
        agents = []
        for number, store in enumerate(chosen):
            keys = harness.new_keys(run if args.one_team else f"{run}-{number}", f"agent-{number}")
            agents.append(_load(hub, args.set, store["documents"], *keys))
        for agent in agents:
            agent.settle()
        for agent, store in zip(agents, chosen, strict=True):
            ASK[args.set](agent, "A first query, to warm up", [""])
            queries = store["queries"]
            for one in random.Random(0).sample(queries, len(queries))[: args.queries]:
                what, score, taken = ASK[args.set](agent, one["query"], one["relevant"])
                results[what].append((score, taken))
        rows = []
        for what, found in results.items():
            scores, times = zip(*found, strict=True)
            rows.append([f"{args.set}: {what}", len(found), 100.0 * mean(scores), *spread(times)])
        harness.print_table(["Measure", "Queries", "%", "p50 ms", "p95 ms"], rows)
        print(harness.hardware())


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("set", choices=ASK)
    parser.add_argument("file", type=Path)
    parser.add_argument("--one-team", action="store_true", help="let the stores share statistics")
    parser.add_argument("--stores", type=int, metavar="N", help="only the first N stores")
    parser.add_argument("--queries", type=int, metavar="N", help="only a sample of each store's")
    measure(parser.parse_args())
