"""What is one edge from a symbol: its callers, callees and relatives."""

from collections.abc import Sequence
from dataclasses import dataclass

from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import IN_VERSION, View
from assets.kinds.code.queries import select
from assets.kinds.code.walking import (
    CALLS,
    INCOMING,
    NODE,
    OUTGOING,
    USES,
    Node,
    Step,
    Walk,
    ends_of,
    importers_of,
    node_of,
)
from assets.models import Symbol
from assets.search.statements import fixed_plans

_UNRESOLVED_SITES = f"""
    SELECT wanted, e.lines, s.* FROM unnest(%(names)s::text[]) wanted, LATERAL (
        SELECT source_id, array_agg(line) AS lines FROM assets_edge e
        WHERE asset_id = %(asset)s AND name = wanted COLLATE "C" AND target_id IS NULL
            AND (kind = 'calls' AND {IN_VERSION.format("e")}) IS TRUE
        GROUP BY 1 OFFSET 0
    ) e, LATERAL (SELECT {NODE} FROM assets_symbol s WHERE s.id = e.source_id OFFSET 0) s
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


def _listed(walk: Walk, steps: list[Step], limit: int) -> Neighbours:
    """One item a symbol, with the sites of its best kind of edge."""
    best: dict[int, Step] = {}
    for step in sorted(steps, key=lambda one: (one.guess, one.kind != CALLS, bool(one.through))):
        first = best.setdefault(step.far.id, step)
        if (first.near, first.guess, first.kind) == (step.near, step.guess, step.kind):
            best[step.far.id] = first._replace(lines=sorted({*first.lines, *step.lines}))
    ranked = sorted(
        best.values(),
        key=lambda one: (one.guess, walk.is_test(one.far), one.kind != CALLS, walk.place(one)),
    )
    shown = ranked[:limit]
    symbols = ends_of(shown)
    items = [
        Neighbour(symbols[far.id], kind, lines, guess, symbols.get(through or 0), symbols[near])
        for near, far, kind, lines, guess, through in shown
        if far.id in symbols and near in symbols
    ]
    return Neighbours(items, len(ranked) - len(items), walk.complete)


def neighbours(
    view: View, symbols: Sequence[Symbol], kinds: Sequence[str], incoming: bool, limit: int = 20
) -> Neighbours:
    walk, ids = Walk(view), [one.pk for one in symbols]
    statement = INCOMING if incoming else OUTGOING
    with fixed_plans():
        steps = [
            step for guess in (False, True) for step in walk.edges(statement, ids, kinds, guess)
        ]
    return _listed(walk, steps, limit)


def callers(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    """What calls them or names them. Of a file, what imports it."""
    walk, nodes = Walk(view), [node_of(one) for one in symbols]
    with fixed_plans():
        steps = importers_of(walk, nodes)
        for guess in (False, True):
            steps += [one for one in walk.dependents(nodes, guess) if one.kind in (CALLS, USES)]
    return _listed(walk, steps, limit)


def callees(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    return neighbours(view, symbols, [CALLS, USES], False, limit)


def calls_among(view: View, symbols: Sequence[Symbol]) -> list[tuple[Symbol, Symbol, bool]]:
    """Each caller and callee, and whether that is a guess."""
    walk, by_id = Walk(view), {one.pk: one for one in symbols}
    with fixed_plans():
        steps = [
            one for guess in (True, False) for one in walk.edges(OUTGOING, by_id, [CALLS], guess)
        ]
    pairs = {(one.near, one.far.id): one.guess for one in steps if one.far.id in by_id}
    found = [(by_id[near], by_id[far], guess) for (near, far), guess in pairs.items()]
    return sorted(found, key=lambda call: call[2])


def possible_callers(view: View, symbols: Sequence[Symbol], limit: int = 20) -> Neighbours:
    """What calls the name of one of these, where it has too many namesakes for a guess."""
    walk, named = Walk(view), {one.name: one.pk for one in symbols if one.position != FILE}
    with fixed_plans():
        rows = select(view, _UNRESOLVED_SITES, names=list(named), limit=walk.room)
        walk.room -= len(rows)
        steps = [Step(named[name], Node(*far), CALLS, lines, False) for name, lines, *far in rows]
        walk.meet(step.far.file for step in steps)
    return _listed(walk, [step for step in steps if step.far.file in walk.files], limit)
