"""Merge two states of an entry against the one that both came from."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from merge3 import Merge3

from assets.contents import is_converted, text_of, with_text
from assets.differences import fields_of
from assets.drafts import Citation, Draft
from assets.scopes import Scope

Side = Literal["origin", "fork"]

# Past this, matching lines takes too long, and two changes to a text conflict as a whole.
MAX_LINES = 20_000
MARKER = re.compile(r"^(<{7} origin|>{7} fork)\r?$", re.MULTILINE)
_WINDOW = ("valid_from", "valid_to")


def unlinked(draft: Draft) -> Draft:
    """For another asset: the quotes, without what leads to their session."""
    evidence = (Citation(c.kind, quote=c.quote) if c.kind == "turn" else c for c in draft.evidence)
    return replace(draft, evidence=tuple(evidence))


def _content(draft: Draft) -> str | bytes:
    return draft.text if draft.data is None else draft.data


def reads_alike(one: Draft, other: Draft) -> bool:
    return _content(one) == _content(other) and fields_of(one) == fields_of(other)


def _merge_lines(base: str | None, origin: str, fork: str, take: Side | None) -> tuple[str, bool]:
    """The text, and whether lines conflict. With no side to take, those stand between markers."""
    # Split without the line ends, so that adding a last line does not change the one before.
    old, theirs, ours = ([] if text is None else text.split("\n") for text in (base, origin, fork))
    groups: list[Any] = [("conflict", old, theirs, ours)]
    if max(len(old), len(theirs), len(ours)) <= MAX_LINES:
        groups = list(Merge3(old, theirs, ours).merge_groups())
    lines: list[str] = []
    for tag, *sides in groups:
        if tag != "conflict":
            lines += sides[0]
        elif take:
            lines += sides[1 if take == "origin" else 2]
        else:
            lines += ["<<<<<<< origin", *sides[1], "=======", *sides[2], ">>>>>>> fork"]
    return "\n".join(lines), any(group[0] == "conflict" for group in groups)


def _merge_content(
    base: Draft | None, origin: Draft, fork: Draft, take: Side | None
) -> tuple[Draft, bool]:
    if _content(fork) in (_content(origin), base and _content(base)):
        return origin, False
    if base and _content(origin) == _content(base):
        return fork, False
    old, theirs, ours = text_of(base) if base else "", text_of(origin), text_of(fork)
    if old is None or theirs is None or ours is None or is_converted(origin):
        return (fork if take == "fork" else origin), True
    text, conflicts = _merge_lines(old if base else None, theirs, ours, take)
    return with_text(origin, text), conflicts


def _merge_fields(
    base: Draft | None, origin: Draft, fork: Draft, take: Side | None
) -> tuple[dict[str, Any], list[str]]:
    old, theirs, ours = fields_of(base) if base else {}, fields_of(origin), fields_of(fork)
    changed = [name for name in ours if name not in old or ours[name] != old[name]]
    clashes = [
        name
        for name in changed
        if theirs[name] != ours[name] and (name not in old or theirs[name] != old[name])
    ]
    values = theirs | {name: ours[name] for name in changed}
    start, end = (values[name] for name in _WINDOW)
    # Each side's window is sound, but the start of one with the end of the other may be empty.
    if (start and end and end <= start) or set(clashes) & set(_WINDOW):
        clashes += [name for name in _WINDOW if name not in clashes and theirs[name] != ours[name]]
    values |= {name: (ours if take == "fork" else theirs)[name] for name in clashes}
    scope = Scope(**{field.name: values.pop(field.name) for field in fields(Scope)})
    return values | {"scope": scope}, clashes


def _merge_evidence(base: Draft | None, origin: Draft, fork: Draft) -> tuple[Citation, ...]:
    old = unlinked(base).evidence if base else ()
    theirs, ours = unlinked(origin).evidence, unlinked(fork).evidence
    pairs = zip(origin.evidence, theirs, strict=True)
    kept = [linked for linked, plain in pairs if plain in ours or plain not in old]
    return (*kept, *(cited for cited in ours if cited not in old and cited not in theirs))


@dataclass(frozen=True)
class Merged:
    draft: Draft
    conflicts: list[str]  # "text", and names of fields


def merge(base: Draft | None, origin: Draft, fork: Draft, take: Side | None = None) -> Merged:
    """`take` settles what conflicts. Everything else merges the same whichever side it names."""
    content, text_conflicts = _merge_content(base, origin, fork, take)
    values, clashes = _merge_fields(base, origin, fork, take)
    moved = base is not None and fork.occurred_at != base.occurred_at
    draft = replace(
        content,
        evidence=_merge_evidence(base, origin, fork),
        occurred_at=(fork if moved else origin).occurred_at,
        **values,
    )
    return Merged(draft, ["text", *clashes] if text_conflicts else clashes)
