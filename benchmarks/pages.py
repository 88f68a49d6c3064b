"""How fast the panel's pages are in a large team, and whether their queries grow with its rows.

    python -m benchmarks.pages [--home FOLDER]

A home is seeded once, and can be measured again.
"""

import statistics
import time
import urllib.request
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.harness import opened, parser, running

if TYPE_CHECKING:
    from hub.accounts.models import Team

SAMPLES = 40


def pages(team: "Team") -> dict[str, str]:
    from assets.actions.assets import team_memory
    from assets.models import Session
    from hub.accounts.actors import Actor
    from hub.importers.models import Import
    from hub.insights.health import Concern
    from hub.recall.packs import recall
    from hub.recall.requests import RecallRequest
    from reviews.models import Proposal

    memory = team_memory(team)
    skill = team.assets.filter(kind="skill").earliest("created_at")
    entry = memory.revisions.current().earliest("pk").entry_id
    session = Session.objects.get(asset__team=team)
    admin = Actor(team.memberships.get(role="admin"))
    pack = recall(admin, RecallRequest("Why does the billing worker retry?")).pack
    waiting = Proposal.objects.filter(team=team).pending().order_by("created_at")
    paths = {
        "Home": "",
        "Review": "review",
        "Review, one proposal": f"review/{waiting[waiting.count() // 2].pk}",
        "Review, by risk, last page": "review?sort=risk&page=9999",
        "Review, filtered by words": "review?tab=all&q=ledger",
        "Library": "library",
        "Library search": "library?q=why+does+the+billing+worker+retry",
        "Team memory": f"assets/{memory.pk}",
        "Team memory, last page": f"assets/{memory.pk}?page=9999",
        "Versions": f"assets/{memory.pk}/versions",
        "Compare versions": f"assets/{memory.pk}/compare?from=1&to={memory.version}",
        "Access": f"assets/{memory.pk}/access",
        "Usage": f"assets/{memory.pk}/usage",
        "Fork": f"assets/{memory.pk}/fork",
        "Merge back": f"assets/{team.assets.get(fork__isnull=False).pk}/merge",
        "Conversations": f"assets/{session.asset_id}/sessions",
        "Conversation": f"sessions/{session.pk}",
        "Memory": f"memories/{entry}",
        "Skill": f"assets/{skill.pk}",
        "File editor": f"assets/{skill.pk}/edit/files/SKILL.md",
        "Trace of a recall": f"packs/{pack.pk}",
        "Agents": "agents",
        "Agent": "agents/Agent%200",
        "Members": "members",
        "Import": "imports",
        "Import report": f"imports/{Import.objects.get(team=team).pk}",
        "Account": "account",
        "Overview": "overview",
        "Overview, recalls": "overview/recalls",
        "Overview, feedback": "overview/feedback",
        "Audit log": "audit",
        "Jobs": "jobs",
    }
    for concern in Concern.values:
        paths[f"Overview, {concern}: figure"] = f"overview/count?concern={concern}"
        paths[f"Overview, {concern}: list"] = f"overview/entries?concern={concern}"
    return {name: f"/t/{team.slug}/{path}" for name, path in paths.items()}


def count_queries(team: "Team") -> dict[str, int]:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client, counts = Client(headers={"Host": "localhost"}), {}
    client.force_login(team.memberships.get(role="admin").user)
    client.get(f"/t/{team.slug}/")
    for name, path in pages(team).items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200, path
        counts[name] = len(queries)
    return counts


def time_pages(team: "Team", url: str) -> dict[str, list[float]]:
    """Milliseconds to the last byte, over HTTP, as the admin, who sees the most."""
    from hub.operator.people import sign_in_link

    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    browser = urllib.request.build_opener(*handlers)
    browser.open(sign_in_link(team.memberships.get(role="admin"), url)).close()
    paths = pages(team)
    times: dict[str, list[float]] = {name: [] for name in paths}
    for _round in range(SAMPLES + 1):
        for name, path in paths.items():
            start = time.perf_counter()
            with browser.open(url + path) as response:
                response.read()
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: taken[1:] for name, taken in times.items()}  # the first compiles the templates


def seeded_teams() -> "list[Team]":
    from benchmarks.seeding import Size, seed
    from hub.accounts.models import Team

    sizes = {"large": Size(100_000, 10_000), "small": Size(10_000, 1000)}
    return [Team.objects.filter(slug=s).first() or seed(s, size) for s, size in sizes.items()]


def measure(home: Path | None) -> None:
    with opened(home) as environment:
        large, small = seeded_teams()
        before, after = count_queries(small), count_queries(large)
        with running(environment) as hub:
            times = time_pages(large, hub.url)
    print("| Page | p50 ms | p95 ms | Queries | At a tenth of the rows |\n|---|--:|--:|--:|--:|")
    for name, taken in times.items():
        middle, high = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"| {name} | {middle:.0f} | {high:.0f} | {after[name]} | {before[name]} |")


if __name__ == "__main__":
    measure(parser(__doc__).parse_args().home)
