"""Follow the links of a pack's atoms: their reasons, their rivals, and what they superseded."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from assets.models import Entry, EntryLink, Revision
from assets.scopes import in_scope
from assets.search.pools import servable, visible_assets
from hub.db.prepared import fetch
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.rivals import rivals_among
from reviews.models import Proposal

Kind = EntryLink.Kind

MAX_REASONS, MAX_RIVALS = 2, 5
_STALE = "stale"  # comes with the links, which saves each pack a statement

_LINKS = f"""
    SELECT kind, source_id, target_id FROM assets_entrylink
    WHERE source_id = ANY(%(ids)s::varchar[])
        AND kind NOT IN ('{Kind.CONTENDS_WITH}', '{Kind.CITES}')
    UNION SELECT kind, target_id, source_id FROM assets_entrylink
    WHERE target_id = ANY(%(ids)s::varchar[]) AND kind = '{Kind.CONFLICTS_WITH}'
    UNION SELECT '{_STALE}', c.entry_id, '' FROM reviews_change c, LATERAL (
        SELECT FROM reviews_proposal p, assets_revision r
        WHERE p.id = c.proposal_id AND r.id = c.base_id AND r.removed_in IS NULL
            AND (p.origin = '{Proposal.Origin.CODE}' AND p.state = 'pending') IS TRUE OFFSET 0
    ) asked
    WHERE c.entry_id = ANY(%(ids)s::varchar[])
    ORDER BY 3
"""


def _standing(assembly: Assembly, ids: list[str]) -> QuerySet[Revision]:
    """Those that would be served somewhere, as the request sees the library."""
    query = assembly.query
    live = Revision.objects.restrict(assembly.actor).live(query.pins).filter(entry__in=ids)
    unexpired = Q(valid_to=None) | Q(valid_to__gt=query.as_of or Now())
    return live.filter(in_scope(query.scope, query.as_of, for_pack=False), unexpired)


def _rivals(assembly: Assembly, ids: list[str]) -> set[str]:
    return set(_standing(assembly, ids).values_list("entry", flat=True))


def contested(assembly: Assembly, ids: list[str]) -> set[str]:
    """Those of the atoms that have a rival, or are possibly stale."""
    links = fetch(_LINKS, {"ids": ids})
    pairs = [(one, other) for kind, one, other in links if kind == Kind.CONFLICTS_WITH]
    rivals = _rivals(assembly, [other for _one, other in pairs]) if pairs else set()
    stale = {one for kind, one, _other in links if kind == _STALE}
    return stale | {one for one, other in pairs if other in rivals}


def _reasons(assembly: Assembly, ids: list[str]) -> dict[str, Item]:
    query = assembly.query
    found = Revision.objects.for_display().filter(
        servable(query.scope, query.as_of, query.pins),
        asset__in=visible_assets(assembly.actor, query),
        entry__in=ids,
    )
    items = [Item.of(one, query.pins, "") for one in found]
    return {item.id: item for item in follow_links(assembly, items, follow=False)}


def _digests(assembly: Assembly, ids: list[str]) -> dict[str, list[str]]:
    """A link is made when it is proposed. It counts once its target has really gone."""
    found = defaultdict(list)
    published = Revision.objects.filter(entry__in=ids, added_in__isnull=False)
    published = published.exclude(entry__in=published.live(assembly.query.pins).values("entry"))
    for entry, digest in published.values_list("entry", "digest"):
        found[entry].append(digest)
    return found


def follow_links(assembly: Assembly, items: list[Item], follow: bool = True) -> list[Item]:
    """The items, with what they link to that the actor may be served. Reasons bring no reasons."""
    if not items:
        return []
    links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind, source, target in fetch(_LINKS, {"ids": [item.id for item in items]}):
        links[kind][source].append(target)

    def targets(kind: str) -> list[str]:
        return [target for some in links[kind].values() for target in some]

    rivals = _rivals(assembly, ids) if (ids := targets(Kind.CONFLICTS_WITH)) else set()
    digests = _digests(assembly, ids) if (ids := targets(Kind.SUPERSEDES)) else {}
    reasons = _reasons(assembly, ids) if follow and (ids := targets(Kind.BECAUSE_OF)) else {}

    def with_links(item: Item) -> Item:
        old = links[Kind.SUPERSEDES][item.id]
        because = [one for one in links[Kind.BECAUSE_OF][item.id] if one in reasons]
        against = [one for one in links[Kind.CONFLICTS_WITH][item.id] if one in rivals]
        why = f"The reason for {item.id}"
        return replace(
            item,
            conflicts=against[:MAX_RIVALS],
            possibly_stale=item.id in links[_STALE],
            reasons=[replace(reasons[one], why=why) for one in because[:MAX_REASONS]],
            superseded=frozenset(digest for one in old for digest in digests.get(one, [])),
        )

    changed = rivals or digests or reasons or links[_STALE]
    return [with_links(item) for item in items] if changed else items


def _named_before(assembly: Assembly, items: list[Item]) -> list[Revision]:
    """Rivals that the session was told of. Sent again without them, an atom would seem cleared."""
    ids = []
    for item in items:
        if item.kind == Entry.Kind.ATOM and item.id in assembly.received.last:
            standing, _form = assembly.received.last[item.id]
            named = standing.rpartition(" ")[2].split(",")
            ids += [one for one in named if one and one not in item.conflicts]
    return list(_standing(assembly, ids)) if ids else []


def _atoms(items: Sequence[Item], pack: Sequence[Item]) -> list[Revision]:
    """Those that they give, whole or as lines. One that was superseded is no rival."""
    newer = [item for item in pack if item.superseded]
    whole = [
        item.revision
        for item in items
        if item.revision and item.kind == Entry.Kind.ATOM
        if not any(other.supersedes(item) for other in newer)
    ]
    return whole + [atom for item in items for row in item.rows for atom in row.atoms]


def unlinked_rivals(
    assembly: Assembly, items: list[Item], given: Sequence[Item] = ()
) -> dict[str, set[str]]:
    pack = [*given, *items]
    return rivals_among(_atoms(items, pack), _named_before(assembly, items) + _atoms(given, pack))


def labelled(item: Item, rivals: dict[str, set[str]]) -> Item:
    """With all its conflicts. `why` takes them to the trace, which hides what cannot be read."""
    found = sorted(rivals.get(item.id, set()).difference(item.conflicts))
    if item.possibly_stale:
        item = replace(item, why=f"{item.why}; possibly stale")
    if not (conflicts := (item.conflicts + found)[:MAX_RIVALS]):
        return item
    why = f"{item.why}; conflicts with {', '.join(conflicts)}"
    return replace(item, conflicts=conflicts, why=why)


def linked(assembly: Assembly, items: list[Item]) -> list[Item]:
    """For items that are given together: with their links, and their conflicts with each other."""
    items = follow_links(assembly, items)
    rivals = unlinked_rivals(assembly, items)
    return [labelled(item, rivals) for item in items]
