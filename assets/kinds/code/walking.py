"""Follow a graph's edges, reading no more than a bounded number of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import IN_VERSION, View
from assets.kinds.code.queries import SERVED, TEST_MARK, id_array, load_symbols, select
from assets.models import Symbol

MOST_EDGES = 2000  # that one walk reads
MOST_BASES = 10  # levels of overridden methods

CALLS, USES, IMPORTS, EXTENDS, OVERRIDES = "calls", "uses", "imports", "extends", "overrides"
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
TITLED = re.compile(r'[xf]?(it|test|specify) "')  # as a script's test is named
SUITE = re.compile(r'[xf]?(describe|context|suite) "')

NODE = f"""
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
    ) e, LATERAL (SELECT {NODE} FROM assets_symbol s WHERE s.id = e.far OFFSET 0) s
    LIMIT %(limit)s
"""
INCOMING = _EDGES.format(near="target_id", far="source_id")
OUTGOING = _EDGES.format(near="source_id", far="target_id")
_OF_FILES = f"""
    SELECT s.* FROM unnest(%(files)s::bigint[]) file, LATERAL (
        SELECT {NODE} FROM assets_symbol s WHERE file_id = file OFFSET 0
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


class Node(NamedTuple):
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
        named = self.name.lower().startswith("test") or bool(TITLED.match(self.name))
        return self.marked_as_test or (named and self.kind in ("function", "method"))

    @property
    def may_be_local(self) -> bool:
        """Whether a function may hold it."""
        if self.parent <= FILE or TITLED.match(self.name) or SUITE.match(self.name):
            return False
        return self.deep or self.kind != "method"

    @property
    def may_override(self) -> bool:
        """A call of a base's constructor never runs a subclass's."""
        return self.kind == "method" and self.name not in _CONSTRUCTORS

    def is_member_of(self, other: "Node") -> bool:
        """A class that only marks its method, as in `save.safe = True`, does not depend on it."""
        return other.kind == "class" and (self.file, self.parent) == (other.file, other.position)


class _File(NamedTuple):
    path: str
    is_test: bool


class Step(NamedTuple):
    near: int
    far: Node
    kind: str
    lines: list[int]
    guess: bool
    through: int | None = None


def node_of(one: Symbol) -> Node:
    marked, deep = one.signature.startswith(TEST_MARK), one.qualified.count(".") > 1
    return Node(one.pk, one.file_id, one.position, one.parent, one.name, one.kind, marked, deep)


class Walk:
    """Use it inside `fixed_plans`."""

    def __init__(self, view: View) -> None:
        self.view, self.room = view, MOST_EDGES
        self.files: dict[int, _File] = {}
        self._read: dict[tuple[object, ...], dict[int, list[Step]]] = defaultdict(dict)

    @property
    def complete(self) -> bool:
        return self.room > 0

    def meet(self, files: Iterable[int]) -> None:
        if new := set(files).difference(self.files):
            rows = select(self.view, _FILES, files=id_array(new))
            self.files |= {pk: _File(*row) for pk, *row in rows}

    def is_test(self, node: Node) -> bool:
        return self.files[node.file].is_test or node.marked_as_test

    def place(self, step: Step) -> tuple[str, int]:
        return self.files[step.far.file].path, step.far.position

    def edges(
        self, statement: str, ids: Collection[int], kinds: Sequence[str], guess: bool
    ) -> list[Step]:
        read = self._read[statement, tuple(kinds), guess]
        if self.complete and (new := [pk for pk in ids if pk not in read]):
            wanted = {"kinds": list(kinds), "guess": guess, "limit": self.room}
            rows = select(self.view, statement, ids=id_array(new), **wanted)
            self.room -= len(rows)
            steps = [Step(row[0], Node(*row[4:]), *row[1:4]) for row in rows]
            self.meet(step.far.file for step in steps)
            read.update({pk: [] for pk in new})
            for step in steps:
                if step.far.file in self.files:
                    read[step.near].append(step)
        return [step for pk in ids for step in read.get(pk, ())]

    def all_in(self, files: Collection[int]) -> dict[tuple[int, int], Node]:
        rows = select(self.view, _OF_FILES, files=list(files)) if files else []
        return {(node.file, node.position): node for node in map(Node._make, rows)}

    def with_members(self, nodes: list[Node]) -> list[Node]:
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
            if not (steps := self.edges(OUTGOING, level, [OVERRIDES], False)):
                break
            level = {one.far.id: level[one.near] for one in steps if one.far.id not in found}
            found |= level
        return found

    def dependents(self, nodes: Collection[Node], guess: bool) -> list[Step]:
        """Also what names a method that one of them overrides."""
        own = {node.id: node for node in nodes}
        bases = self._overridden([node.id for node in nodes if node.may_override])
        found = []
        for step in self.edges(INCOMING, own | bases, (CALLS, USES, EXTENDS, OVERRIDES), guess):
            if step.near in own:
                if step.kind != USES or not own[step.near].is_member_of(step.far):
                    found.append(step)
            # A namesake that names the base is another override, or its call of `super`.
            elif (step.far.name, step.far.kind) != (own[bases[step.near]].name, "method"):
                found.append(step._replace(near=bases[step.near], through=step.near))
        return found

    def unresolved(self, nodes: Iterable[Node]) -> int:
        names = {node.name for node in nodes if node.position != FILE}
        counts = dict(select(self.view, _UNRESOLVED, names=list(names)))
        self.meet(counts)
        return sum(calls for file, calls in counts.items() if file in self.files)


def ends_of(steps: list[Step]) -> dict[int, Symbol]:
    """One that was purged a moment ago is missing."""
    return load_symbols(pk for one in steps for pk in (one.far.id, one.near, one.through) if pk)


def importers_of(walk: Walk, nodes: list[Node]) -> list[Step]:
    inside = [one.id for one in walk.with_members([one for one in nodes if one.position == FILE])]
    return [
        one for guess in (False, True) for one in walk.edges(INCOMING, inside, [IMPORTS], guess)
    ]
