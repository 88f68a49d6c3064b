"""How recall slows as a team grows, and how well indexed search agrees with exact search.

    python -m benchmarks.scale [--home FOLDER] [--sizes 10000 100000 1000000]

Each size has a home of its own in FOLDER, which is seeded once and can be measured again. Text and
vectors are synthetic. Three agents read 100%, 5% and 0.5% of the rows.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from statistics import mean
from typing import TYPE_CHECKING

from benchmarks import harness
from benchmarks.harness import Client, note, spread

if TYPE_CHECKING:
    from hub.accounts.actors import Actor
    from hub.accounts.models import Team

TEAM, ASSETS, WARM_UP = "scale", 400, 200
SHARES = {"wide": 1, "middle": 0.05, "narrow": 0.005}  # by agent


@dataclass
class Result:
    visible: int
    times: list[float] = field(default_factory=list)
    items: list[int] = field(default_factory=list)
    agreement: list[float] = field(default_factory=list)


def _seed(size: int, agents: "dict[str, Actor]") -> None:
    """One asset is the whole team's. Each of the others needs a grant to person and to agent."""
    from assets.actions.assets import create_asset
    from assets.actions.grants import Grantee, grant
    from benchmarks.bulk import fill

    admin = harness.admin_of(TEAM)
    assets = [
        create_asset(admin, "chat", f"Collection {n}", visibility="restricted" if n else "team")
        for n in range(ASSETS)
    ]
    for name, share in SHARES.items():
        for asset in assets[1 : round(ASSETS * share)]:
            grant(admin, asset, Grantee("person", agents[name].user.username))
            grant(admin, asset, Grantee("agent", name))
    fill(admin, assets, size)


def _prepare(size: int, agents: "dict[str, Actor]") -> "Team":
    from django.db import transaction

    from benchmarks.seeding import finish_index

    team = agents["wide"].team
    if not team.assets.filter(purpose="").exists():
        with transaction.atomic():
            _seed(size, agents)
    note("Building the vector index, if it is missing")
    finish_index(size)
    return team


def _agreement(actor: "Actor", client: Client, text: str) -> float:
    """The share of the hub's top 10 that is in the exact one, or ties with the last of it."""
    from assets.search.pools import Query
    from assets.search.queries import search

    exact = search(actor, Query(text, limit=20))
    cut = exact[:10][-1].match.score - 1e-6
    right = {getattr(hit.source, "entry_id", "") for hit in exact if hit.match.score >= cut}
    found = client.call("/search", {"query": text, "limit": 10})["items"]
    return sum(item["id"] in right for item in found) / len(exact[:10])


def _measure(size: int, args: argparse.Namespace) -> tuple[dict[str, Result], str]:
    with harness.opened(args.home and args.home / str(size)) as environment:
        from assets.models import Revision
        from assets.search import ranking
        from benchmarks import bulk
        from hub.accounts.actions.keys import authenticate

        keys = {name: harness.new_keys(TEAM, name)[1] for name in SHARES}
        agents = {name: authenticate(key)[0] for name, key in keys.items()}
        team = _prepare(size, agents)
        if args.seed_only:
            return {}, ""
        results = {n: Result(Revision.objects.restrict(agents[n]).live().count()) for n in SHARES}
        queries = {name: bulk.queries(agents[name], WARM_UP + args.queries) for name in SHARES}
        with harness.running(environment) as hub:
            clients = {name: Client(hub, key) for name, key in keys.items()}
            clients["wide"].settle()
            note(f"Recalling among {size:,}")
            for number in range(WARM_UP + args.queries):
                for name, result in results.items():  # in turn, so that noise hits all three
                    pack, taken = clients[name].timed("/recall", {"query": queries[name][number]})
                    if number >= WARM_UP:
                        result.times.append(taken)
                        result.items.append(len(pack["items"]))
            note("Comparing with exact search")
            ranking.EXACT_UP_TO = 10 * size  # in this process only, not in the hub's
            for name, result in results.items():
                for text in queries[name][-args.exact :] if args.exact else []:
                    result.agreement.append(_agreement(agents[name], clients[name], text))
        return results, (
            f"Text and vectors are synthetic; a vector's mean cosine to the real one of its text "
            f"is {bulk.likeness(team.pk):.2f}. Each row has {args.queries} queries, of which "
            f"{min(args.exact, args.queries)} are compared with exact search.\n{harness.hardware()}"
        )


def _row(size: int, name: str, result: Result, smallest: Result) -> list[object]:
    middle, high = spread(result.times)
    return [
        f"{size:,}",
        f"{SHARES[name] * 100:g}% ({result.visible:,})",
        middle,
        high,
        f"{high / spread(smallest.times)[1]:.2f}",
        float(mean(result.items)),
        result.items.count(0),
        f"{mean(result.agreement):.3f}" if result.agreement else "",
    ]


def measure(args: argparse.Namespace) -> None:
    results, footer = {}, ""
    for size in sorted(args.sizes):
        # A process each, as Django keeps to the first database that it is given.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[size], footer = process.submit(_measure, size, args).result()
    if args.seed_only:
        return
    header = ["Atoms", "Visible", "p50 ms", "p95 ms", "Growth of p95", "Items a pack"]
    rows = [
        _row(size, name, results[size][name], results[min(results)][name])
        for name in SHARES
        for size in results
    ]
    harness.print_table([*header, "Empty packs", "Top-10 agreement"], rows)
    print(footer)


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--queries", type=int, default=300, help="for each row (%(default)s)")
    parser.add_argument("--exact", type=int, default=50, help="to compare (%(default)s)")
    parser.add_argument("--seed-only", action="store_true")
    measure(parser.parse_args())
