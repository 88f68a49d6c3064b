"""Find the live memories that a candidate contradicts."""

from collections.abc import Collection

from django.db.models import Q

from assets.models import Asset, Revision
from assets.search.queries import Query, visible_passages
from assets.search.ranking import rank
from hub.accounts.actors import Actor
from reviews.claims import find_conflict

COMPARED = 20


def _ends_before(one: Revision, other: Revision) -> bool:
    return bool(one.valid_to and other.valid_from and one.valid_to <= other.valid_from)


def _apply_together(one: Revision, other: Revision) -> bool:
    apart = _ends_before(one, other) or _ends_before(other, one)
    return not (apart or one.expired or other.expired) and one.scope.overlaps(other.scope)


def find_conflicts(actor: Actor, candidate: Revision, leaving: Collection[str]) -> list[str]:
    """Entry ids. `leaving` are those that the same proposal changes or removes."""
    # Only what every reader of the candidate reads too: the result is shown to its reviewers.
    alongside = Q(asset=candidate.asset_id) | Q(asset__visibility=Asset.Visibility.TEAM)
    visible = visible_passages(actor, Query(candidate.text, kinds=["atom"])).filter(alongside)
    matches = rank(visible, actor.team.pk, candidate.text, COMPARED, use_vectors=False)
    similar = Revision.objects.filter(pk__in=[match.revision_id for match in matches])
    return [
        other.entry_id
        for other in similar.exclude(entry__in=leaving).order_by("pk")
        if _apply_together(candidate, other) and find_conflict(candidate.text, other.text)
    ]
