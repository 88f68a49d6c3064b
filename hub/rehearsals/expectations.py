"""What saved queries expect, as far as one reader may know."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from assets.models import Revision
from hub.accounts.actors import Actor
from hub.rehearsals.models import Expectation, SavedQuery
from reviews.models import Proposal


@dataclass(frozen=True)
class Check:
    saved: SavedQuery
    expected: list[Revision] = field(default_factory=list)
    unwanted: list[Revision] = field(default_factory=list)


def readable_entries(actor: Actor, ids: Collection[str]) -> dict[str, Revision]:
    """The newest published revision of each; of an entry that has none, its waiting candidate."""
    if not ids:
        return {}
    revisions = Revision.objects.for_display().filter(entry__in=ids)
    waiting = revisions.filter(changes__proposal__in=Proposal.objects.restrict(actor).pending())
    newest = revisions.restrict(actor).order_by("entry", "-added_in").distinct("entry")
    return {revision.entry_id: revision for revision in (*waiting, *newest)}


def checks_of(actor: Actor, queries: Sequence[SavedQuery]) -> list[Check]:
    """An entry that the actor may not read is neither shown, counted nor checked."""
    checks = {saved.pk: Check(saved) for saved in queries}
    rows = list(Expectation.objects.filter(query__in=list(checks)).order_by("pk"))
    readable = readable_entries(actor, {row.entry_id for row in rows})
    for row in rows:
        if revision := readable.get(row.entry_id):
            check = checks[row.query_id]
            (check.expected if row.wanted else check.unwanted).append(revision)
    return list(checks.values())
