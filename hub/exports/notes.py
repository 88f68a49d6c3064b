"""The Markdown of an export, which people read. It is the same in every language of the panel."""

import json
import re
from collections.abc import Iterable, Iterator

from hub.exports.layout import Values, stated

_PLAIN = re.compile(r"[A-Za-z][\w./-]*( [\w./-]+)*|\d{4}-\d\d-\d\dT[\d:.]+Z")
_NOT_TEXT = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"}
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")  # to YAML
_MARKUP = re.compile(r"[\[\]|<>]")


def _scalar(value: object) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _yaml(values: Values, indent: str = "") -> Iterator[str]:
    for name, value in stated(values).items():
        if isinstance(value, dict):
            yield f"{indent}{name}:"
            yield from _yaml(value, f"{indent}  ")
        elif isinstance(value, list):
            yield f"{indent}{name}:"
            yield from (f"{indent}  - {_scalar(item)}" for item in value)
        else:
            yield f"{indent}{name}: {_scalar(value)}"


def note(values: Values, body: str) -> bytes:
    return "\n".join(["---", *_yaml(values), "---", "", *([body, ""] if body else [])]).encode()


def one_line(text: str, length: int = 100) -> str:
    words = " ".join(_MARKUP.sub(" ", text[: 4 * length]).split())
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def link(target: str, text: str = "") -> str:
    shown = one_line(text)
    return f"[[{target}|{shown}]]" if shown else f"[[{target}]]"


def section(title: str, items: Iterable[str]) -> str:
    lines = "".join(f"- {item}\n" for item in items)
    return f"\n## {title}\n\n{lines}" if lines else ""


def memory_note(entry: Values, revision: Values, state: str, asset: str, body: str) -> bytes:
    """From the records of the history, so that the two agree."""
    links: dict[str, list[str]] = {}
    for one in entry.get("links", ()):
        if one["kind"] != "cites":  # those are in a document's lines
            links.setdefault(one["kind"], []).append(link(one["target"]))
    evidence = [
        ": ".join(filter(None, [f"{one['kind']} {one.get('ref', '')}".strip(), one.get("quote")]))
        for one in revision.get("evidence", ())
    ]
    own = ("title", "type", "scope", "valid_from", "valid_to", "confidence")
    values = {
        "id": entry["id"],
        "kind": entry["kind"],
        "asset": link(asset),
        "state": state,
        **{name: revision.get(name) for name in own},
        "trust": entry["tier"],
        **{name: entry.get(name) for name in ("validated_at", "review_by", "withdrawn_at")},
        **{name: revision.get(name) for name in ("author", "agent", "occurred_at")},
        "version": revision["added_in"],
        "evidence": evidence,
    }
    return note(values | links, body)


def asset_note(record: Values, body: str) -> bytes:
    bindings = [
        f"{one['agent']}: {one['mode']}, priority {one['priority']}"
        + (f", pinned to version {one['version']}" if "version" in one else "")
        for one in record["bindings"]
    ]
    names = ("id", "kind", "name", "visibility", "owner", "version", "created_at")
    values = {name: record[name] for name in names} | {
        "grants": [f"{one['kind']} {one['name']}" for one in record["grants"]],
        "bindings": bindings,
    }
    parts = [f"# {one_line(record['name'], 200)}", record["description"], body.strip()]
    return note(values, "\n\n".join(filter(None, parts)))


def version_line(version: Values) -> str:
    who = version["author"] + (f" through {version['agent']}" if version["agent"] else "")
    who += f", approved by {version['approver']}" if version["approver"] else ""
    said = f": {one_line(version['note'], 200)}" if version["note"] else ""
    return f"- v{version['number']}, {version['created_at']:%Y-%m-%d}, {who}{said}\n"


def turn_text(turn: Values) -> bytes:
    who = one_line(turn["name"]) or turn["role"]
    when = f", {turn['occurred_at']:%Y-%m-%d %H:%M} UTC" if turn["occurred_at"] else ""
    return f"\n## {who}{when}\n\n{turn['text']}\n".encode()
