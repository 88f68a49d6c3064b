"""Follow a graph's edges: what calls a symbol, what it calls, and what a change to it reaches."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import IN_VERSION, View
from assets.kinds.code.queries import SERVED, TEST_MARK, id_array, load_symbols, select
from assets.models import Symbol
from assets.search.statements import fixed_plans

MOST_EDGES = 2000  # that one walk reads
# Tests are looked for this deep whatever the depth that is asked, while few symbols are to follow.
TEST_DEPTH, FEW = 6, 100
MOST_BASES = 10  # levels of overridden methods

CALLS, USES, IMPORTS, EXTENDS, OVERRIDES = "calls", "uses", "imports", "extends", "overrides"
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
_TITLED = re.compile(r'[xf]?(it|test|specify) "')  # as a script's test is named
_SUITE = re.compile(r'[xf]?(describe|context|suite) "')

_NODE = f"""
    s.id, s.file_id, s.position, s.parent, s.name, s.kind, starts_with(s.signature, '{TEST_MARK}'),
    s.qualified LIKE '%%.%%.%%'
"""
_EDGES = f"""
    SELECT near, e.kind, e.lines, e.guess, s.* FROM unnest(%(ids)s::bigint[]) near, LATERAL (
        SELECT {{far}} AS far, kind, guess, array_agg(line) AS lines FROM assets_edge e
        WHERE {{near}} = near AND (
            kind = ANY(%(kinds)s::text[]) AND guess = %(guess)s
            AND {IN_VERSION.format("e")}
        ) IS TRUE
        GROUP BY 1, 2, 3 OFFSET 0
    ) e, LATERAL (SELECT {_NODE} FROM assets_symbol s WHERE s.id = e.far OFFSET 0) s
    LIMIT %(limit)s
"""
_INCOMING = _EDGES.format(near="target_id", far="source_id")
_OUTGOING = _EDGES.format(near="source_id", far="target_id")
_OF_FILES = f"""
    SELECT s.* FROM unnest(%(files)s::bigint[]) file, LATERAL (
        SELECT {_NODE} FROM assets_symbol s WHERE file_id = file OFFSET 0
    ) s
"""
_FILES = f"""
    SELECT file, f.* FROM unnest(%(files)s::bigint[]) file, {SERVED.format("file")}, LATERAL (
        SELECT path, is_test FROM assets_codefile WHERE revision_id = file OFFSET 0
    ) f
"""
_UNRESOLVED = f"""
    SELECT e.file_id, count(*) FROM unnest(%(names)s::text[]) wanted, LATERAL (
        SELECT (SELECT file_id FROM assets_symbol WHERE id = e.source_id) FROM assets_edge e
        WHERE asset_id = %(asset)s AND name = wanted COLLATE "C" AND target_id IS NULL
            AND (kind = 'calls' AND {IN_VERSION.format("e")}) IS TRUE OFFSET 0
    ) e GROUP BY 1
"""
_UNRESOLVED_SITES = f"""
    SELECT wanted, e.lines, s.* FROM unnest(%(names)s::text[]) wanted, LATERAL (
        SELECT source_id, array_agg(line) AS lines FROM assets_edge e
        WHERE asset_id = %(asset)s AND name = wanted COLLATE "C" AND target_id IS NULL
            AND (kind = 'calls' AND {IN_VERSION.format("e")}) IS TRUE
        GROUP BY 1 OFFSET 0
    ) e, LATERAL (SELECT {_NODE} FROM assets_symbol s WHERE s.id = e.source_id OFFSET 0) s
    LIMIT %(limit)s
"""


@dataclass(frozen=True)
class Neighbour:
    symbol: Symbol
    kind: str  # of the edge
    lines: list[int]  # in the file of the edge's source
    guess: bool
    through: Symbol | None  # what the source names, if that is a base's method
    near: Symbol  # of those that were asked about


@dataclass(frozen=True)
class Neighbours:
    items: list[Neighbour]  # the sure ones first
    more: int
    complete: bool  # or there are even more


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


class _Node(NamedTuple):
    """A walk meets thousands of symbols, and loads only those that it shows."""

    id: int
    file: int
    position: int
    parent: int
    name: str
    kind: str
    marked_as_test: bool
    deep: bool  # in something that is itself in something

    @property
    def named_as_test(self) -> bool:
        named = self.name.lower().startswith("test") or bool(_TITLED.match(self.name))
        return self.marked_as_test or (named and self.kind in ("function", "method"))

    @property
    def may_be_local(self) -> bool:
        """Whether a function may hold it."""
        if self.parent <= FILE or _TITLED.match(self.name) or _SUITE.match(self.name):
            return False
        return self.deep or self.kind != "method"

    @property
    def may_override(self) -> bool:
        """A call of a base's constructor never runs a subclass's."""
        return self.kind == "method" and self.name not in _CONSTRUCTORS

    def is_member_of(self, other: "_Node") -> bool:
        """A class that only marks its method, as in `save.safe = True`, does not depend on it."""
        return other.kind == "class" and (self.file, self.parent) == (other.file, other.position)


class _File(NamedTuple):
    path: str
    is_test: bool


class _Step(NamedTuple):
    near: int
    far: _Node
    kind: str
    lines: list[int]
    guess: bool
    through: int | None = None


def _node(one: Symbol) -> _Node:
    marked, deep = one.signature.startswith(TEST_MARK), one.qualified.count(".") > 1
    return _Node(one.pk, one.file_id, one.position, one.parent, one.name, one.kind, marked, deep)


class _Walk:
    """Use it inside `fixed_plans`."""

    def __init__(self, view: View) -> None:
        self.view, self.room = view, MOST_EDGES
        self.files: dict[int, _File] = {}
        self._read: dict[tuple[object, ...], dict[int, list[_Step]]] = defaultdict(dict)

    @property
    def complete(self) -> bool:
        return self.room > 0

    def meet(self, files: Iterable[int]) -> None:
        if new := set(files).difference(self.files):
            rows = select(self.view, _FILES, files=id_array(new))
            self.files |= {pk: _File(*row) for pk, *row in rows}

    def is_test(self, node: _Node) -> bool:
        return self.files[node.file].is_test or node.marked_as_test

    def place(self, step: _Step) -> tuple[str, int]:
        return self.files[step.far.file].path, step.far.position

    def edges(
        self, statement: str, ids: Collection[int], kinds: Sequence[str], guess: bool
    ) -> list[_Step]:
        read = self._read[statement, tuple(kinds), guess]
        if self.complete and (new := [pk for pk in ids if pk not in read]):
            wanted = {"kinds": list(kinds), "guess": guess, "limit": self.room}
            rows = select(self.view, statement, ids=id_array(new), **wanted)
            self.room -= len(rows)
            steps = [_Step(row[0], _Node(*row[4:]), *row[1:4]) for row in rows]
            self.meet(step.far.file for step in steps)
            read.update({pk: [] for pk in new})
            for step in steps:
                if step.far.file in self.files:
                    read[step.near].append(step)
        return [step for pk in ids for step in read.get(pk, ())]

    def all_in(self, files: Collection[int]) -> dict[tuple[int, int], _Node]:
        rows = select(self.view, _OF_FILES, files=list(files)) if files else []
        return {(node.file, node.position): node for node in map(_Node._make, rows)}

    def with_members(self, nodes: list[_Node]) -> list[_Node]:
        found = {node.id: node for node in nodes}
        held = {(node.file, node.position) for node in nodes}
        files = {node.file for node in nodes if node.kind not in ("function", "method")}
        others = self.all_in(files)
        for (file, at), node in others.items():
            while (file, at) not in held and others[file, at].parent < at != FILE:
                at = others[file, at].parent
            if (file, at) in held:
                found[node.id] = node
        return list(found.values())

    def _overridden(self, methods: list[int]) -> dict[int, int]:
        """Each base's method, with one of those that a call of it may run."""
        found: dict[int, int] = {}
        level = {pk: pk for pk in methods}
        for _level in range(MOST_BASES):
            if not (steps := self.edges(_OUTGOING, level, [OVERRIDES], False)):
                break
            level = {one.far.id: level[one.near] for one in steps if one.far.id not in found}
            found |= level
        return found

    def dependents(self, nodes: Collection[_Node], guess: bool) -> list[_Step]:
        """Also what names a method that one of them overrides."""
        own = {node.id: node for node in nodes}
        bases = self._overridden([node.id for node in nodes if node.may_override])
        found = []
        for step in self.edges(_INCOMING, own | bases, (CALLS, USES, EXTENDS, OVERRIDES), guess):
            if step.near in own:
                if step.kind != USES or not own[step.near].is_member_of(step.far):
                    found.append(step)
            # A namesake that names the base is another override, or its call of `super`.
            elif (step.far.name, step.far.kind) != (own[bases[step.near]].name, "method"):
                found.append(step._replace(near=bases[step.near], through=step.near))
        return found

    def unresolved(self, nodes: Iterable[_Node]) -> int:
        names = {node.name for node in nodes if node.position != FILE}
        counts = dict(select(self.view, _UNRESOLVED, names=list(names)))
        self.meet(counts)
        return sum(calls for file, calls in counts.items() if file in self.files)


def _ends(steps: list[_Step]) -> dict[int, Symbol]:
    """One that was purged a moment ago is missing."""
    return load_symbols(pk for one in steps for pk in (one.far.id, one.near, one.through) if pk)


def _listed(walk: _Walk, steps: list[_Step], limit: int) -> Neighbours:
    """One item a symbol, with the sites of its best kind of edge."""
    best: dict[int, _Step] = {}
    for step in sorted(steps, key=lambda one: (one.guess, one.kind != CALLS, bool(one.through))):
        first = best.setdefault(step.far.id, step)
        if (first.near, first.guess, first.kind) == (step.near, step.guess, step.kind):
            best[step.far.id] = first._replace(lines=sorted({*first.lines, *step.lines}))
    ranked = sorted(
        best.values(),
        key=lambda one: (one.guess, walk.is_test(one.far), one.kind != CALLS, walk.place(one)),
    )
    shown = ranked[:limit]
    symbols = _ends(shown)
    items = [
        Neighbour(symbols[far.id], kind, lines, guess, symbols.get(through or 0), symbols[near])
        for near, far, kind, lines, guess, through in shown
        if far.id in symbols and near in symbols
    ]
    return Neighbours(items, len(ranked) - len(items), walk.complete)


def neighbours(
    view: View, symbols: Sequence[Symbol], kinds: Sequence[str], incoming: bool, limit: int = 20
) -> Neighbours:
    walk, ids = _Walk(view), [one.pk for one in symbols]
    statement = _INCOMING if incoming else _OUTGOING
    with fixed_plans():
        steps = [
            step for guess in (False, True) for step in walk.edges(statement, ids, kinds, guess)
        ]
    return _listed(walk, steps, limit)


def callers(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    """What calls them or names them. Of a file, what imports it."""
    walk, nodes = _Walk(view), [_node(one) for one in symbols]
    with fixed_plans():
        steps = _importers(walk, nodes)
        for guess in (False, True):
            steps += [one for one in walk.dependents(nodes, guess) if one.kind in (CALLS, USES)]
    return _listed(walk, steps, limit)


def callees(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    return neighbours(view, symbols, [CALLS, USES], False, limit)


def calls_among(view: View, symbols: Sequence[Symbol]) -> list[tuple[Symbol, Symbol, bool]]:
    """Each caller and callee, and whether that is a guess."""
    walk, by_id = _Walk(view), {one.pk: one for one in symbols}
    with fixed_plans():
        steps = [
            one for guess in (True, False) for one in walk.edges(_OUTGOING, by_id, [CALLS], guess)
        ]
    pairs = {(one.near, one.far.id): one.guess for one in steps if one.far.id in by_id}
    found = [(by_id[near], by_id[far], guess) for (near, far), guess in pairs.items()]
    return sorted(found, key=lambda call: call[2])


def possible_callers(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    """What calls the name of one of these, where it has too many namesakes for a guess."""
    walk, named = _Walk(view), {one.name: one.pk for one in symbols if one.position != FILE}
    with fixed_plans():
        rows = select(view, _UNRESOLVED_SITES, names=list(named), limit=walk.room)
        walk.room -= len(rows)
        steps = [_Step(named[name], _Node(*far), CALLS, lines, False) for name, lines, *far in rows]
        walk.meet(step.far.file for step in steps)
    return _listed(walk, [step for step in steps if step.far.file in walk.files], limit)


def _importers(walk: _Walk, nodes: list[_Node]) -> list[_Step]:
    inside = [one.id for one in walk.with_members([one for one in nodes if one.position == FILE])]
    return [
        one for guess in (False, True) for one in walk.edges(_INCOMING, inside, [IMPORTS], guess)
    ]


class _Found(NamedTuple):
    step: _Step
    depth: int
    guess: bool


def _spread(
    walk: _Walk, start: list[_Node], first: list[_Step], guessing: bool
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


def _among(walk: _Walk, nodes: list[_Node]) -> dict[int, _Found]:
    """Namesakes are asked about together, and one may well call another."""
    ids = {node.id for node in nodes}
    steps = walk.dependents(nodes, True) + walk.dependents(nodes, False)
    return {one.far.id: _Found(one, 1, one.guess) for one in steps if one.near != one.far.id in ids}


def _holding_test(node: _Node, others: dict[tuple[int, int], _Node]) -> _Node:
    """The outermost function around it that is no suite, or else itself."""
    test = node
    while node.parent < node.position and (holder := others.get((node.file, node.parent))):
        node = holder
        if _TITLED.match(node.name):
            return node
        if node.kind in ("function", "method") and not _SUITE.match(node.name):
            test = node
    return test


def _folded(walk: _Walk, tests: list[_Found]) -> list[_Found]:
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


def impact(
    view: View, symbols: Sequence[Symbol], depth: int = 2, limit: int = 100, test_limit: int = 20
) -> Impact:
    """A change to a class is one to its members, and a change to a file one to all that it has."""
    walk, nodes = _Walk(view), [_node(one) for one in symbols]
    with fixed_plans():
        start, importers = walk.with_members(nodes), _importers(walk, nodes)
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
    ends = _ends([one.step for one in others[:limit] + tests[:test_limit]])
    reached, tested = _loaded(others[:limit], ends), _loaded(tests[:test_limit], ends)
    more, more_tests = len(others) - len(reached), len(tests) - len(tested)
    return Impact(reached, more, tested, more_tests, complete, missed, paths, sure_paths)
