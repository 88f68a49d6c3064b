"""What a change to a symbol reaches, and the tests that reach it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

from assets.kinds.code.graphs import View
from assets.kinds.code.walking import (
    CALLS,
    SUITE,
    TITLED,
    Node,
    Step,
    Walk,
    ends_of,
    importers_of,
    node_of,
)
from assets.models import Symbol
from assets.search.statements import fixed_plans

# Tests are looked for this deep whatever the depth that is asked, while few symbols are to follow.
TEST_DEPTH, FEW = 6, 100


@dataclass(frozen=True)
class Reached:
    symbol: Symbol
    depth: int
    kind: str  # of the edge that it came by
    line: int  # of that edge
    via: Symbol  # one step nearer to the change
    guess: bool  # no path without a guess was found
    through: Symbol | None


@dataclass(frozen=True)
class Impact:
    reached: list[Reached]  # without tests; the sure ones first, and then the nearest
    more: int
    tests: list[Reached]
    more_tests: int
    complete: bool  # or there are even more
    unresolved: int
    paths: dict[str, int]  # of all that is reached, with the depth; the nearest first
    sure_paths: set[str]


class _Found(NamedTuple):
    step: Step
    depth: int
    guess: bool


def _spread(
    walk: Walk, start: list[Node], first: list[Step], guessing: bool
) -> Iterator[dict[int, _Found]]:
    """Breadth first, a level at a time. `first` are more steps from the start."""
    seen, level = {node.id for node in start}, start
    for depth in count(1):
        steps = walk.dependents(level, False) + (walk.dependents(level, True) if guessing else [])
        steps += [one for one in first if depth == 1 and (guessing or not one.guess)]
        steps = [one for one in steps if one.far.id not in seen]
        steps.sort(
            key=lambda one: (one.guess, one.kind != CALLS, bool(one.through), min(one.lines))
        )
        found: dict[int, _Found] = {}
        for step in steps:
            if step.far.id not in found:
                found[step.far.id] = _Found(step, depth, guessing)
        if not found:
            return
        yield found
        seen.update(found)
        level = [one.step.far for one in found.values()]


def _merged(levels: Iterable[dict[int, _Found]]) -> dict[int, _Found]:
    return {pk: one for level in levels for pk, one in level.items()}


def _among(walk: Walk, nodes: list[Node]) -> dict[int, _Found]:
    """Namesakes are asked about together, and one may well call another."""
    ids = {node.id for node in nodes}
    steps = walk.dependents(nodes, True) + walk.dependents(nodes, False)
    return {one.far.id: _Found(one, 1, one.guess) for one in steps if one.near != one.far.id in ids}


def _holding_test(node: Node, others: dict[tuple[int, int], Node]) -> Node:
    """The outermost function around it that is no suite, or else itself."""
    test = node
    while node.parent < node.position and (holder := others.get((node.file, node.parent))):
        node = holder
        if TITLED.match(node.name):
            return node
        if node.kind in ("function", "method") and not SUITE.match(node.name):
            test = node
    return test


def _folded(walk: Walk, tests: list[_Found]) -> list[_Found]:
    """What a test defines inside itself counts as that test, and helpers come after tests."""
    others = walk.all_in({one.step.far.file for one in tests if one.step.far.may_be_local})
    ranked = []
    for one in tests:
        far = one.step.far
        test = _holding_test(far, others) if far.may_be_local else far
        # A guess inside a test's stub is most often a call of what the stub stands in for.
        order = one.guess, not test.named_as_test, one.guess and test != far
        ranked.append((order, one._replace(step=one.step._replace(far=test))))
    best: dict[int, _Found] = {}
    for _order, one in sorted(ranked, key=lambda pair: pair[0]):
        best.setdefault(one.step.far.id, one)
    return list(best.values())


def _loaded(found: list[_Found], symbols: dict[int, Symbol]) -> list[Reached]:
    return [
        Reached(
            symbols[step.far.id],
            depth,
            step.kind,
            min(step.lines),
            symbols[step.near],
            guess,
            symbols.get(step.through or 0),
        )
        for step, depth, guess in found
        if step.far.id in symbols and step.near in symbols
    ]


def impact_of(
    view: View, symbols: Sequence[Symbol], depth: int = 2, limit: int = 100, test_limit: int = 20
) -> Impact:
    """A change to a class is one to its members, and a change to a file one to all that it has."""
    walk, nodes = Walk(view), [node_of(one) for one in symbols]
    with fixed_plans():
        start, importers = walk.with_members(nodes), importers_of(walk, nodes)
        # Sure paths first, so that guesses take neither their place nor their room.
        surely = _spread(walk, start, importers, False)
        levels = list(islice(surely, depth))
        sure = _merged(levels)
        found = _merged(islice(_spread(walk, start, importers, True), depth)) | sure
        found = _among(walk, nodes) | found
        complete = walk.complete
        while 0 < len(levels) < TEST_DEPTH and 0 < len(levels[-1]) <= FEW:
            levels.append(next(surely, {}))
        missed = walk.unresolved(nodes)
        further = _merged(levels[depth:])
        found |= {pk: one for pk, one in further.items() if walk.is_test(one.step.far)}
        ranked = sorted(
            found.values(), key=lambda one: (one.guess, one.depth, walk.place(one.step))
        )
        tests = _folded(walk, [one for one in ranked if walk.is_test(one.step.far)])
    others = [one for one in ranked if not walk.is_test(one.step.far)]

    paths = {one.file.path: 0 for one in symbols}
    sure_paths = {*paths, *(walk.place(one.step)[0] for one in sure.values())}
    for one in sorted(ranked, key=lambda one: one.depth):
        if one.depth <= depth:
            paths.setdefault(walk.place(one.step)[0], one.depth)
    ends = ends_of([one.step for one in others[:limit] + tests[:test_limit]])
    reached, tested = _loaded(others[:limit], ends), _loaded(tests[:test_limit], ends)
    more, more_tests = len(others) - len(reached), len(tests) - len(tested)
    return Impact(reached, more, tested, more_tests, complete, missed, paths, sure_paths)
