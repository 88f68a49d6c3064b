"""Follow the links of a pack's atoms: their reasons, their rivals, and what they superseded."""

from collections import defaultdict
from dataclasses import replace

from django.db.models import Q
from django.db.models.functions import Now

from assets.models import EntryLink, Revision
from assets.scopes import in_scope
from assets.search.pools import servable, visible_assets
from hub.db.prepared import fetch
from hub.recall.assembly import Assembly
from hub.recall.items import Item

Kind = EntryLink.Kind

MAX_REASONS, MAX_RIVALS = 2, 5

_LINKS = f"""
    SELECT kind, source_id, target_id FROM assets_entrylink
    WHERE source_id = ANY(%(ids)s::varchar[])
        AND kind NOT IN ('{Kind.CONTENDS_WITH}', '{Kind.CITES}')
    UNION SELECT kind, target_id, source_id FROM assets_entrylink
    WHERE target_id = ANY(%(ids)s::varchar[]) AND kind = '{Kind.CONFLICTS_WITH}'
    ORDER BY 3
"""


def _rivals(assembly: Assembly, ids: list[str]) -> set[str]:
    """Those that would be served somewhere, as the request sees the library."""
    query = assembly.query
    live = Revision.objects.restrict(assembly.actor).live(query.pins).filter(entry__in=ids)
    unexpired = Q(valid_to=None) | Q(valid_to__gt=query.as_of or Now())
    found = live.filter(in_scope(query.scope, query.as_of, for_pack=False), unexpired)
    return set(found.values_list("entry", flat=True))


def contested(assembly: Assembly, ids: list[str]) -> set[str]:
    """Those of the atoms that have a rival."""
    links = fetch(_LINKS, {"ids": ids})
    pairs = [(one, other) for kind, one, other in links if kind == Kind.CONFLICTS_WITH]
    rivals = _rivals(assembly, [other for _one, other in pairs]) if pairs else set()
    return {one for one, other in pairs if other in rivals}


def _reasons(assembly: Assembly, ids: list[str]) -> dict[str, Item]:
    query = assembly.query
    found = Revision.objects.for_display().filter(
        servable(query.scope, query.as_of, query.pins),
        asset__in=visible_assets(assembly.actor, query),
        entry__in=ids,
    )
    items = [Item.of(one, query.pins, "") for one in found]
    return {item.id: item for item in linked(assembly, items, follow=False)}


def _digests(assembly: Assembly, ids: list[str]) -> dict[str, list[str]]:
    """A link is made when it is proposed. It counts once its target has really gone."""
    found = defaultdict(list)
    published = Revision.objects.filter(entry__in=ids, added_in__isnull=False)
    published = published.exclude(entry__in=published.live(assembly.query.pins).values("entry"))
    for entry, digest in published.values_list("entry", "digest"):
        found[entry].append(digest)
    return found


def linked(assembly: Assembly, items: list[Item], follow: bool = True) -> list[Item]:
    """The items, with what they link to that the actor may be served. Reasons bring no reasons."""
    if not items:
        return []
    links: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in Kind.values}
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
            reasons=[replace(reasons[one], why=why) for one in because[:MAX_REASONS]],
            superseded=frozenset(digest for one in old for digest in digests.get(one, [])),
        )

    return [with_links(item) for item in items] if rivals or digests or reasons else items
