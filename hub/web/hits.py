"""A search as the panel makes it."""

from dataclasses import replace

from assets.search.pools import Query
from assets.search.queries import Hit, search
from hub.accounts.actors import Actor

HITS = 30
# Below this a hit shares no word and no meaning with the query; a person wants "nothing found".
WORTH_SHOWING = 0.2


def is_only_near(hit: Hit) -> bool:
    """It has none of the query's words. Something is always nearest, so a person is told."""
    return not hit.match.keyword


def worth_showing(actor: Actor, query: Query) -> list[Hit]:
    hits = search(actor, replace(query, limit=HITS))
    return [hit for hit in hits if hit.match.keyword or (hit.match.cosine or 0) >= WORTH_SHOWING]
