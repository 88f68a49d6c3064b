"""What changed between two texts, word by word or line by line."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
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


def lines_of(text: str) -> list[str]:
    """With their ends. Only a line feed ends one, so they are numbered as an editor would."""
    return _LINE.findall(text)


def line_blocks(old: str, new: str) -> list[tuple[str, str]]:
    """Both texts in matching pieces of whole lines, which by turns are the same and differ."""
    blocks = filter(any, _blocks(lines_of(old), lines_of(new), MAX_LINES, words=False))
    grouped = (list(group) for _same, group in groupby(blocks, key=lambda one: one[0] == one[1]))
    return [
        ("".join(was for was, _now in group), "".join(now for _was, now in group))
        for group in grouped
    ]
