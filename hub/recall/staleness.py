"""Keep out the pages that a model wrote from sources that have changed since."""

from collections.abc import Sequence
from typing import TypeVar

from assets.digests import FOLDER, stale_pages
from assets.models import Entry
from assets.search.queries import load_revisions
from assets.search.scoring import Match
from hub.db.prepared import fetch
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.models import Reason

T = TypeVar("T", Item, Match)

_WRITTEN = """
    SELECT r.id FROM assets_revision r JOIN assets_entry e ON e.id = r.entry_id
    WHERE r.id = ANY(%(ids)s::bigint[]) AND starts_with(e.path, %(folder)s)
"""


def without_stale(assembly: Assembly, found: Sequence[T]) -> list[T]:
    pages = [one.revision_id for one in found if one.kind == Entry.Kind.WIKI]
    written = fetch(_WRITTEN, {"ids": pages, "folder": FOLDER}) if pages else []
    if not written:
        return list(found)
    revisions = load_revisions(pk for (pk,) in written)
    stale = stale_pages(list(revisions.values()), assembly.query.pins)
    for one in found:
        if one.revision_id in stale:
            assembly.leave_out(one, Reason.STALE)
    return [one for one in found if one.revision_id not in stale]
