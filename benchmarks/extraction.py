"""Precision and recall of extraction, on model-labelled conversations.

    python -m benchmarks.extraction
    HUB_LLM_URL=http://localhost:11434/v1 HUB_LLM_MODEL=NAME python -m benchmarks.extraction

Each conversation is captured through a real hub, by a person of its own. A memory is right if its
quote and a label's have half of the shorter one in common, and no other memory took that label.
"""

import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import yaml

from benchmarks import harness
from benchmarks.harness import Client, Json

FOLDER = Path(__file__).parent / "conversations"
TEAM = "extraction"


@dataclass(frozen=True)
class Atom:
    text: str
    type: str
    quote: str
    held_for: list[str]  # the gates' causes; none if it is live


def _messages(conversation: Json) -> Iterator[Json]:
    at = {"timestamp": conversation["time"].isoformat()}
    for number, step in enumerate(conversation["messages"]):
        if role := next((role for role in ("user", "assistant") if role in step), None):
            yield {"role": role, "content": step[role], **at}
            continue
        name, given = ("bash", "command") if "command" in step else ("edit", "path")
        arguments = json.dumps({given: step.get("command") or step["edit"]})
        call = {"id": f"call{number}", "function": {"name": name, "arguments": arguments}}
        yield {"role": "assistant", "content": None, "tool_calls": [call], **at}
        result = {"tool_call_id": call["id"], "is_error": step.get("ok") is False}
        yield {"role": "tool", "content": str(step.get("output", "")), **result, **at}


def _capture(client: Client, name: str, conversation: Json) -> None:
    for text in conversation.get("recalled", []):
        client.call("/memories", {"text": text})
    body = {"session": name, "messages": list(_messages(conversation)), "end": True}
    client.call("/capture", body | {"scope": {"repo": conversation.get("repo", "")}})


def _wait() -> None:
    """For retries too. Turns that a failed job left unread count as missed."""
    from hub.jobs.models import Job

    jobs = Job.objects.filter(kind="extract", team__slug=TEAM)
    while left := jobs.filter(state__in=[Job.State.WAITING, Job.State.RUNNING]).count():
        harness.note(f"{left} to go")
        time.sleep(5)
    for error in jobs.filter(state=Job.State.FAILED).values_list("error", flat=True):
        harness.note(f"A job failed: {error[:100]!r}")


def _atoms(name: str) -> list[Atom]:
    from assets.models import Evidence
    from reviews.models import Proposal

    atoms = {}
    cited = Evidence.objects.filter(turn__session__external_id=name).order_by("-pk")
    for one in cited.select_related("revision"):
        revision = one.revision
        if revision.confidence is not None:  # or it was given to the agent beforehand
            waiting = Proposal.objects.pending().filter(changes__revision=revision).first()
            causes = [finding["cause"] for finding in waiting.findings] if waiting else []
            atoms[revision.pk] = Atom(revision.text, revision.type, one.quote, causes)
    return list(atoms.values())


def _overlap(atom: Atom, label: Json) -> float:
    matchers = [SequenceMatcher(None, atom.quote, one, autojunk=False) for one in label["quotes"]]
    return max(
        matcher.find_longest_match().size / max(min(len(atom.quote), len(one)), 1)
        for matcher, one in zip(matchers, label["quotes"], strict=True)
    )


def _judged(atoms: list[Atom], labels: list[Json]) -> Iterator[tuple[Atom, Json | None]]:
    free = list(labels)
    for atom in sorted(atoms, key=lambda atom: bool(atom.held_for)):
        best = max(
            free, key=lambda one: (_overlap(atom, one), one["type"] == atom.type), default={}
        )
        if best and _overlap(atom, best) >= 0.5:
            free.remove(best)
            yield atom, best
        else:
            yield atom, None


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "-"


def _report(conversations: dict[str, Json], parts: list[str], show: bool) -> None:
    counts: dict[str, Counter[str]] = {part: Counter() for part in parts}
    held: Counter[str] = Counter()
    for name, conversation in conversations.items():
        count = counts[name.partition("/")[0]]
        count.update(conversations=1, labels=len(conversation["memories"]))
        for atom, label in _judged(_atoms(name), conversation["memories"]):
            state = "held" if atom.held_for else "live"
            count.update([state, *[f"{state} right"] * bool(label)])
            count["typed"] += bool(label and label["type"] == atom.type and not atom.held_for)
            held.update(set(atom.held_for))
            if show:
                print(name, "right" if label else "WRONG", atom.held_for, atom.type, atom.text)
    if len(parts) > 1:
        counts["both"] = sum(counts.values(), Counter())
    harness.print_table(
        ["Set", "Conversations", "Precision", "Recall", "Type agrees", "Held for review, right"],
        [
            [
                part,
                count["conversations"],
                _share(count["live right"], count["live"]),
                _share(count["live right"], count["labels"]),
                _share(count["typed"], count["live right"]),
                _share(count["held right"], count["held"]),
            ]
            for part, count in counts.items()
        ],
    )
    print("Held for:", ", ".join(f"{cause} {n}" for cause, n in held.most_common()) or "nothing")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--set", choices=["development", "held-out"], help="default: both")
    parser.add_argument("--first", type=int, metavar="N", help="only so many of each set")
    parser.add_argument("--show", action="store_true", help="print each memory and its verdict")
    options = parser.parse_args()
    parts = [options.set] if options.set else ["development", "held-out"]
    conversations = {
        f"{part}/{path.stem}": yaml.safe_load(path.read_text(encoding="utf-8"))
        for part in parts
        for path in sorted((FOLDER / part).glob("*.yaml"))[: options.first]
    }
    with harness.opened(options.home) as environment, harness.running(environment) as hub:
        for number, (name, conversation) in enumerate(conversations.items()):
            _capture(Client(hub, harness.new_keys(TEAM, f"a{number}")[1]), name, conversation)
        _wait()
        _report(conversations, parts, options.show)
        print("Extractor:", environment.get("HUB_LLM_MODEL") or "rules")


if __name__ == "__main__":
    main()
