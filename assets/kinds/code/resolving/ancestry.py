"""The order in which a class's ancestors are searched."""

from collections import Counter
from typing import TypeVar

T = TypeVar("T")

MAX_ANCESTORS = 100


def by_distance(lines: list[dict[T, int]]) -> dict[T, int]:
    """The ancestors, nearest first, each with its steps away. `lines` are those of the bases."""
    merged: dict[T, int] = {}
    for one, steps in sorted((p for line in lines for p in line.items()), key=lambda p: p[1]):
        merged.setdefault(one, steps + 1)
    return dict(list(merged.items())[:MAX_ANCESTORS])


def linearize(lines: list[list[T]]) -> list[T]:
    """Merge the bases' own orders, so that each class comes before its bases (C3). Where no such
    order exists, the earlier base goes first."""
    if len(lines) == 1:
        return lines[0][:MAX_ANCESTORS]
    stacks = [line[::-1] for line in [*lines, [line[0] for line in lines]] if line]
    behind = Counter(one for stack in stacks for one in stack[:-1])
    merged: dict[T, None] = {}
    while stacks and len(merged) < MAX_ANCESTORS:
        merged[next((s[-1] for s in stacks if not behind[s[-1]]), stacks[0][-1])] = None
        for stack in stacks:
            while stack and stack[-1] in merged:
                stack.pop()
                if stack:
                    behind[stack[-1]] -= 1
        stacks = [stack for stack in stacks if stack]
    return list(merged)
