"""Estimate tokens without a tokenizer, on the high side, so that a budget holds for any model."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

_PIECE = re.compile(r"[A-Za-z0-9]+|\s{2,}|[^ ]")
_BETWEEN = re.compile(r"[^\sA-Za-z0-9]")  # a piece by itself
_STRETCH = 100_000  # characters


def _cost(piece: str) -> int:
    if not piece.isascii():
        return len(piece.encode()) * 2 // 3  # one for an accented letter, two for a CJK character
    if piece.isalpha() or piece.isspace():
        return math.ceil(len(piece) / 4)
    return math.ceil(len(piece) / 1.5)  # digits, ids and hashes split finely


def _stretches(text: str) -> Iterator[str]:
    start = 0
    while cut := _BETWEEN.search(text, start + _STRETCH):
        yield text[start : cut.end()]
        start = cut.end()
    yield text[start:]


def estimate_tokens(text: str) -> int:
    # Most pieces of a long text recur, and no list of them all is kept.
    counts = Counter(chain.from_iterable(map(_PIECE.findall, _stretches(text))))
    pieces = sum(_cost(piece) * count for piece, count in counts.items())
    return max(pieces, math.ceil(len(text) / 4))


def cut_to_tokens(text: str, limit: int) -> str:
    """The text, or as much of its start as fits, ending in an ellipsis."""
    if len(text) <= limit * 4 and estimate_tokens(text) <= limit:
        return text
    low, high = 0, min(len(text), limit * 4)
    while low < high:
        middle = (low + high + 1) // 2
        if estimate_tokens(text[:middle] + "…") <= limit:
            low = middle
        else:
            high = middle - 1
    return text[:low].rstrip() + "…" if low else ""
