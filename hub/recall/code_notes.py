"""What the team has decided about some code: the memories and skills that apply to it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from posixpath import basename

from django.db.models import Q

from assets.kinds.code.facts import FILE
from assets.kinds.code.finding import find_symbols
from assets.kinds.code.graphs import View
from assets.kinds.code.mentions import Mention, mentions, module_of, spellings, term_for
from assets.models import Entry, Revision, Symbol, Task
from assets.scopes import PATH_ROOT, path_matcher
from assets.search.keywords import term_id
from assets.search.pools import servable, visible_assets
from assets.search.queries import load_revisions
from assets.search.statements import fixed_plans
from hub.db.prepared import compiled, fetch
from hub.recall.assembly import Assembly
from hub.recall.items import FRAME_TOKENS, Item, render
from hub.recall.links import follow_links, labelled, unlinked_rivals
from hub.recall.packs import start_assembly
from hub.recall.requests import RecallRequest
from hub.recall.sifting import without_superseded
from hub.text.tokens import estimate_tokens
from reviews.models import Proposal

MOST_NOTES, MOST_PATHS, MOST_SYMBOLS = 20, 300, 20
MOST_READ = 100  # of the texts that have an asked name in them
MOST_LOOKED_UP = 8  # names that may be of an inherited member
LONGEST_NOTE = 200  # tokens

_TYPES = ["constraint", "decision", "rejected_approach", ""]  # in order; a skill has none
_LESSER = ["diagnosis", "fact"]  # after all those, and only if they name the symbol itself

# With `(?n)` a pattern is tried on each line, and so on all paths below a root at once.
# Passages are found apart from their order, or Postgres reads them all to spare itself a sort.
_FOUND = f"""(
    SELECT id FROM (
        SELECT near.id FROM unnest(%(roots)s::text[], %(below)s::text[]) place(root, paths),
        LATERAL (
            SELECT scoped.id FROM (
                SELECT unnest(ids) AS id FROM (
                    SELECT path_pattern, array_agg(id) AS ids FROM assets_revision
                    WHERE path <> '' AND {PATH_ROOT} = place.root AND (
                        type = ANY(%(types)s::varchar[]) AND asset_id = ANY(%(assets)s::varchar[])
                    ) IS TRUE
                    GROUP BY 1 OFFSET 0
                ) globs
                WHERE place.paths ~ ('(?n)' || path_pattern) ORDER BY 1 DESC OFFSET 0
            ) scoped, LATERAL (SELECT FROM ({{served}}) s WHERE s.id = scoped.id OFFSET 0) served
            LIMIT %(most)s
        ) near LIMIT 3 * %(most)s
    ) nearest
) UNION (
    WITH naming AS MATERIALIZED (
        SELECT DISTINCT revision_id AS id FROM (
            SELECT revision_id, text FROM assets_passage WHERE terms && %(terms)s::int[]
                AND (kind IN ('atom', 'skill') AND asset_id = ANY(%(assets)s::varchar[])) IS TRUE
            OFFSET 0
        ) worded
        WHERE text ~ %(written)s ORDER BY 1 DESC
    ) SELECT found.id FROM (VALUES (false), (true)) sort(lesser), LATERAL (
        SELECT naming.id FROM naming, LATERAL (
            SELECT FROM ({{served}}) s WHERE s.id = naming.id
                AND (s.type = ANY(%(types)s::varchar[])) <> sort.lesser OFFSET 0
        ) served
        LIMIT CASE WHEN sort.lesser THEN %(most)s ELSE {MOST_READ} END
    ) found
) UNION (
    SELECT moved FROM unnest(%(moved)s::bigint[]) moved, LATERAL (
        SELECT FROM ({{served}}) s
        WHERE s.id = moved AND (s.asset_id = ANY(%(assets)s::varchar[])) IS TRUE OFFSET 0
    ) served
)"""
_MOVED = f"""
    SELECT c.base_id, a.name, a.moved_to FROM reviews_absence a, LATERAL (
        SELECT c.base_id FROM reviews_proposal p, reviews_change c
        WHERE p.id = a.proposal_id AND c.proposal_id = a.proposal_id
            AND (p.state IN ('{Proposal.State.PENDING}', '{Proposal.State.APPROVED}')) IS TRUE
        OFFSET 0
    ) c
    WHERE a.graph_id = %(asset)s AND a.moved_to = ANY(%(places)s::text[])
        AND a.version > %(first)s AND a.version <= %(version)s
"""


def _roots(paths: Sequence[str]) -> dict[str, list[str]]:
    """Each `PATH_ROOT` that a glob may have if it matches some of the paths, with those."""
    roots = defaultdict(list)
    for path in paths:
        own, above = [], path
        while above:
            folder, _slash, name = above.rpartition("/")
            own += [above, name]
            above = folder
        for root in dict.fromkeys([*own, ""]):
            roots[root].append(path)
    return roots


def _names(symbols: Sequence[Symbol]) -> set[str]:
    paths = {symbol.file.path for symbol in symbols}
    names = {symbol.name for symbol in symbols if symbol.position != FILE}
    return names | set(map(basename, paths)) | {module_of(path)[-1] for path in paths}


def _as_code(name: str) -> str:
    """Spares reading all the prose that has the same word."""
    name = re.escape(name)
    if not name.isalpha() or not name[1:].islower():
        return name
    return rf"[`./\\:#>]{name}\M|\m{name}(\(|[.#:]+\w)"


def _moved(view: View, symbols: Sequence[Symbol]) -> dict[int, str]:
    """The revisions that name what the symbols or their files seem to have been, and why."""
    places = [f"{one.file.path}:{one.qualified}" for one in symbols]
    params = {
        "asset": view.asset.pk,
        "places": [*places, *{one.file.path for one in symbols}],
        "first": view.asset.first_version_for(view.actor),
        "version": view.version,
    }
    with fixed_plans():
        rows = fetch(_MOVED, params)
    return {pk: f"About {name}, which seems to have become {new}" for pk, name, new in rows}


def _candidates(
    assembly: Assembly,
    view: View,
    symbols: Sequence[Symbol],
    paths: Sequence[str],
    moved: Collection[int],
    most: int,
) -> list[Revision]:
    actor, query = assembly.actor, assembly.query
    assets = visible_assets(actor, query).filter(kind__in=["chat", "skill"])
    wanted = Q(type__in=_TYPES + _LESSER, entry__kind__in=[Entry.Kind.ATOM, Entry.Kind.SKILL])
    applying = servable(query.scope, None, query.pins)
    if not query.scope.repo:  # a plain folder is taken for the repository that has its name
        applying &= Q(repo="") | Q(repo__endswith=f"/{view.asset.name.lower()}")
    served = compiled(
        Revision.objects.filter(wanted, applying).values("id", "type", "asset_id"), "served"
    )
    assert served is not None
    roots = _roots([spelt for path in paths for spelt in spellings(path, view.packages)])
    names = _names(symbols)
    params = {
        "assets": list(assets.values_list("pk", flat=True)),
        "roots": list(roots),
        "below": ["\n".join(below) for below in roots.values()],
        "types": _TYPES,
        "moved": list(moved),
        "most": most,
        "terms": [term_id(actor.team.pk, term) for term in map(term_for, names) if term],
        "written": "|".join(map(_as_code, sorted(names))),
    }
    with fixed_plans():
        rows = fetch(_FOUND.format(served=served.text), {**served.params, **params})
    return list(load_revisions(pk for (pk,) in rows).values())


class _Asked:
    """The symbols that notes are wanted on."""

    def __init__(self, view: View, symbols: Sequence[Symbol]) -> None:
        self.view, self.symbols, self.names = view, symbols, _names(symbols)
        self._meant: dict[Mention, list[Symbol]] = {}

    def is_named(self, symbol: Symbol, mention: Mention) -> bool:
        """Also as the member of a class that inherits it."""
        if symbol.position == FILE or mention.last != symbol.name:
            return False
        if mention.is_symbol(symbol.file.path, symbol.qualified):
            return True
        if symbol.parent == FILE or len(mention.names) < 2 or not mention.names[-2][0].isupper():
            return False
        if mention not in self._meant and len(self._meant) < MOST_LOOKED_UP:
            self._meant[mention] = find_symbols(self.view, mention.text)
        return symbol in self._meant.get(mention, [])


def _ground(asked: _Asked, revision: Revision, paths: Sequence[str]) -> tuple[int, str] | None:
    """How near it is, and why it applies."""
    view, symbols, names, scoped = asked.view, asked.symbols, asked.names, None
    if revision.path:
        matches = path_matcher(revision.path)
        hits = (any(map(matches, spellings(path, view.packages))) for path in paths)
        scoped = next((at for at, hit in enumerate(hits) if hit), None)
        if scoped is None:
            return None
    named = mentions(revision.text) if any(name in revision.text for name in names) else []
    named = [one.in_packages(view.packages) for one in named]
    for symbol in symbols:
        if any(asked.is_named(symbol, one) for one in named):
            return -2, f"Names {symbol.qualified}"
    if revision.type in _LESSER:
        return None
    for path in dict.fromkeys(symbol.file.path for symbol in symbols):
        if any(one.is_file(path) for one in named):
            return -1, f"Names {path}"
    return None if scoped is None else (scoped, f"Scoped to {paths[scoped]}")


def _each_once(items: list[Item]) -> list[Item]:
    """Of a private memory and its shared copy, the copy."""
    kept: dict[tuple[str, str, str], Item] = {}
    for item in items:
        said = item.revision.type if item.revision else "", item.title, item.text
        if said not in kept or item.asset.shared > kept[said].asset.shared:
            kept[said] = item
    return list(kept.values())


def notes_on(
    view: View,
    symbols: Sequence[Symbol],
    paths: Sequence[str],
    task: Task | None = None,
    most: int = MOST_NOTES,
) -> list[Item]:
    """Those that name the symbols or their files, and then those scoped to the nearest paths."""
    symbols = symbols[:MOST_SYMBOLS]
    paths = list(dict.fromkeys([*(one.file.path for one in symbols), *paths]))[:MOST_PATHS]
    request = RecallRequest("", scope=view.checkout.scope)
    assembly = start_assembly(view.actor, request, task)
    # A change reaches further than the path that its task is about.
    query = replace(assembly.query, scope=replace(assembly.query.scope, path=""))
    assembly = replace(assembly, query=query)
    ranked, asked, moved = [], _Asked(view, symbols), _moved(view, symbols)
    for revision in _candidates(assembly, view, symbols, paths, moved, most):
        ground = _ground(asked, revision, paths)
        if ground := (-2, moved[revision.pk]) if revision.pk in moved else ground:
            nearness, why = ground
            item = Item.of(revision, assembly.query.pins, why)
            item = item if item.kind == Entry.Kind.ATOM else item.summarised()
            narrow = len(re.split(r"[*?]", revision.path)[0])
            order = revision.type in _LESSER, nearness, -narrow
            ranked.append(((*order, (_TYPES + _LESSER).index(revision.type), -revision.pk), item))
    items = [item for _order, item in sorted(ranked, key=lambda pair: pair[0])]
    items = follow_links(assembly, items[: 2 * most], follow=False)
    items = _each_once(without_superseded(assembly, items, []))[:most]
    rivals = unlinked_rivals(assembly, items)
    return [labelled(item, rivals) for item in items]


def render_notes(items: Sequence[Item], budget_tokens: int = 800, way: str = "") -> str:
    """In a pack's frame. Those that do not fit are counted, and `way` tells how to get them."""
    least = "At least " * (len(items) >= MOST_NOTES)
    more = f"{least}{{}} more did not fit. {way}".rstrip() + "\n"
    room, shown = budget_tokens - FRAME_TOKENS - estimate_tokens(more), []
    for item in items:
        if fitted := item.within(min(room, LONGEST_NOTE)):
            shown.append(fitted)
            room -= fitted.tokens
    left = len(items) - len(shown)
    return render(shown, last=more.replace("{}", str(left), 1) if left else "")
