"""A search as the panel makes it."""

from dataclasses import replace

from assets.models import Entry
from assets.search.pools import Query
from assets.search.queries import Hit, search
from hub.accounts.actors import Actor

HITS = 30
# Below this a hit shares no word and no meaning with the query; a person wants "nothing found".
WORTH_SHOWING = 0.2
# Of a wiki's many passages, some table or list of names is nearly this near to any odd word.
PAGE_WORTH_SHOWING = 0.28


def is_only_near(hit: Hit) -> bool:
    """It has none of the query's words. Something is always nearest, so a person is told."""
    return not hit.match.keyword


def _is_near(hit: Hit) -> bool:
    least = PAGE_WORTH_SHOWING if hit.match.kind == Entry.Kind.WIKI else WORTH_SHOWING
    return (hit.match.cosine or 0) >= least


def worth_showing(actor: Actor, query: Query) -> list[Hit]:
    hits = search(actor, replace(query, limit=HITS))
    return [hit for hit in hits if hit.match.keyword or _is_near(hit)]
