"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

_TOKEN = re.compile(r"[A-Za-z0-9_]+|\s+|.")
# difflib is quadratic, so a longer run is shown as replaced whole.
MAX_TOKENS, MAX_LINES = 1000, 5000


class Run(NamedTuple):
    op: Literal["equal", "delete", "insert"]
    text: str


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _blocks(old: list[str], new: list[str], limit: int, words: bool) -> Iterator[tuple[str, str]]:
    """Both texts in matching pieces. Their common ends do not count towards the limit."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    yield head, head
    if max(len(old), len(new)) > limit:
        yield "".join(old), "".join(new)
    else:
        matcher = SequenceMatcher(str.isspace if words else None, old, new, autojunk=not words)
        for _tag, i, j, k, m in matcher.get_opcodes():
            yield "".join(old[i:j]), "".join(new[k:m])
    yield tail, tail


def _runs(old: str, new: str) -> Iterator[Run]:
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for before, after in _blocks(*lines, MAX_LINES, words=False):
        pieces = [(before, after)]
        if before and after and before != after:
            tokens = _TOKEN.findall(before), _TOKEN.findall(after)
            pieces = list(_blocks(*tokens, MAX_TOKENS, words=True))
        for was, now in pieces:
            yield from (
                [Run("equal", now)] if was == now else [Run("delete", was), Run("insert", now)]
            )


def word_runs(old: str, new: str) -> list[Run]:
    """Without the insertions they spell `old`, and without the deletions `new`."""
    grouped = groupby((run for run in _runs(old, new) if run.text), key=lambda run: run.op)
    return [Run(op, "".join(run.text for run in runs)) for op, runs in grouped]
