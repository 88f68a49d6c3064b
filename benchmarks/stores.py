"""Load the stores of a public set into a hub, as its users would.

A file is a list of stores: `{documents: [{id, text, …}], queries: [{query, relevant: [id]}]}`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from benchmarks.harness import Client, Hub, Json


def read_stores(path: Path) -> list[Json]:
    stores: list[Json] = json.loads(path.read_text())
    return stores


def capture_turns(agent: Client, documents: list[Json]) -> None:
    for session, turns in groupby(documents, lambda turn: turn["session"]):
        messages = [
            {"role": "user", "content": turn["text"]}
            | {field: turn[field] for field in ("id", "name", "timestamp")}
            for turn in turns
        ]
        agent.call("/capture", {"session": session, "messages": messages})


def search_turns(agent: Client, query: str) -> tuple[list[str], float]:
    answer, taken = agent.timed("/search", {"query": query, "kinds": ["turn"], "limit": 10})
    return [item["external_id"] for item in answer["items"]], taken


def share_found(relevant: Sequence[str], found: Iterable[str]) -> float:
    return len(set(relevant).intersection(found)) / len(set(relevant))


def _import(hub: Hub, key: str, kind: str, files: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / kind
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        command = [sys.executable, "-m", "hub", "import", str(folder), "--kind", kind]
        environment = os.environ | {"HUB_URL": hub.url, "HUB_KEY": key}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not done.returncode, done.stdout[-2000:] + done.stderr[-2000:]


def import_pages(hub: Hub, key: str, documents: list[Json]) -> None:
    _import(hub, key, "wiki", {f"{page['id']}.md": page["text"] for page in documents})


def import_skills(hub: Hub, key: str, documents: list[Json]) -> None:
    def manifest(tool: Json) -> str:
        name, about = (json.dumps(tool[field], ensure_ascii=False) for field in ("id", "text"))
        return f"---\nname: {name}\ndescription: {about}\n---\n{tool['text']}\n"

    _import(hub, key, "skill", {f"{tool['id']}/SKILL.md": manifest(tool) for tool in documents})
