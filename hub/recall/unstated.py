"""What a pack left out only because its request named no environment."""

from assets.models import Revision
from assets.scopes import Scope
from assets.search.pools import Query
from assets.search.queries import search
from hub.accounts.actors import Actor
from hub.recall.candidates import THRESHOLD
from hub.recall.models import Pack, Part

CONSIDERED = 3


def environments_to_try(actor: Actor, text: str, pack: Pack) -> list[str]:
    """Those of the best atoms for the text, if they are near it or share an identifier."""
    scope = Scope.of(pack.scope)
    if scope.environment or not text:
        return []
    hits = search(actor, Query(text, ["atom"], scope=scope, limit=CONSIDERED))
    near = [
        hit.source
        for hit in hits
        if (hit.match.cosine or 0) >= THRESHOLD or hit.match.parts.get(Part.IDENTIFIER)
    ]
    return sorted({one.environment for one in near if isinstance(one, Revision)} - {""})
