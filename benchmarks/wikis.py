"""Import a vault through the command, sync it again, and repeat with ten times the notes.

    python -m benchmarks.wikis VAULT [--notes 418]

The notes are VAULT's Markdown files, in an order drawn with a fixed seed. If it has too few, they
are used again in further folders with their words shuffled: such a copy keeps the length, layout,
links and vocabulary of its original, but not its sentences, so no cache can answer for it. The
table says how many passages were distinct. Each size gets a newly started hub and a team of its
own. Times count from the start of the command.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Client, note

CHECKED = 10  # notes that are searched for
# Front matter and links stay as they are. A Chinese character counts as a word.
_WORD = re.compile(r"\A---\n.*?\n---|\[\[.*?\]\]|([A-Za-z]{2,}|[\u4e00-\u9fff])", re.DOTALL)


def marker(number: int) -> str:
    return f"note{number:06}mark"


def _shuffled(text: str, chance: random.Random) -> str:
    words = [word for word in _WORD.findall(text) if word]
    chance.shuffle(words)
    return _WORD.sub(lambda found: words.pop() if found[1] else found[0], text)


def write_notes(vault: Path, folder: Path, count: int) -> list[Path]:
    chance, originals = random.Random(0), sorted(vault.rglob("*.md"))
    chance.shuffle(originals)
    written = []
    for number in range(count):
        copy, original = number // len(originals), originals[number % len(originals)]
        text = original.read_text()
        path = folder / f"part {copy + 1}" / original.relative_to(vault)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{_shuffled(text, chance) if copy else text}\n\n{marker(number)}\n")
        written.append(path)
    return written


def _finds(client: Client, word: str) -> bool:
    items = client.call("/search", {"query": word, "kinds": ["wiki"]})["items"]
    return any(word in item["text"] for item in items)


def _searchable(environment: dict[str, str], folder: Path, client: Client, count: int) -> float:
    """Seconds until searches find notes from all over the vault. The command may wait on."""
    command = [sys.executable, "-m", "hub", "import", str(folder)]
    start = time.time()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        summary = next(line for line in process.stdout if re.match(r"[\d,]+ files?: ", line))
        numbers = range(count - 1, -1, -max(count // CHECKED, 1))
        assert all(_finds(client, marker(number)) for number in numbers), "a note was not found"
        seconds = time.time() - start
        note(summary.strip())
        process.stdout.read()
    assert process.returncode == 0, "the import failed"
    return seconds


def _synced(environment: dict[str, str], folder: Path) -> float:
    command = [sys.executable, "-m", "hub", "import", str(folder), "--prune"]
    start = time.time()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.time() - start


def measure(environment: dict[str, str], vault: Path, count: int) -> dict[str, float]:
    from assets.models import Asset, Passage, Vector

    team = f"wiki-{uuid.uuid4().hex[:8]}"
    person, _agent = harness.new_keys(team, "importer")
    with tempfile.TemporaryDirectory() as scratch, harness.running(environment) as hub:
        paths = write_notes(vault, folder := Path(scratch) / "vault", count)
        size = sum(path.stat().st_size for path in paths) / 2**20
        note(f"Importing {count:,} notes, {size:.1f} MB")
        client, environment = Client(hub, person), environment | {"HUB_URL": hub.url}
        environment["HUB_KEY"] = person
        start = time.time()
        searchable = _searchable(environment, folder, client, count)
        client.settle()
        embedded = time.time() - start
        wiki = Asset.objects.get(team__slug=team, kind=Asset.Kind.WIKI)
        assert (wiki.version, wiki.entries.count()) == (1, count)
        passages = Passage.objects.filter(asset=wiki)
        figures: dict[str, float] = {
            "Notes": count,
            "Files (MB)": size,
            "Passages": passages.count(),
            "Distinct passages": passages.values("text").distinct().count(),
            "Passages with a vector": Vector.objects.filter(asset=wiki).count(),
            "Searchable by keyword after (s)": searchable,
            "Embedded after (s)": embedded,
            "Unchanged sync (s)": _synced(environment, folder),
        }
        assert wiki.versions.count() == 1
        paths[0].write_text("This note has changed.")
        figures["Sync of one changed note (s)"] = _synced(environment, folder)
        assert wiki.versions.count() == 2
    return figures


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("vault", type=Path, metavar="VAULT", help="a folder of Markdown notes")
    parser.add_argument("--notes", type=int, default=418)
    args = parser.parse_args()
    if args.notes < 1 or not any(args.vault.rglob("*.md")):
        parser.error("give a folder with Markdown notes, and --notes of 1 or more")
    with harness.opened(args.home) as environment:
        sizes = (args.notes, 10 * args.notes)
        one, ten = (measure(environment, args.vault, count) for count in sizes)
        rows = [[name, one[name], ten[name], ten[name] / (one[name] or 1)] for name in one]
        harness.print_table(["", "The vault", "Ten times the notes", "Ratio"], rows)
        print(harness.hardware())


if __name__ == "__main__":
    main()
