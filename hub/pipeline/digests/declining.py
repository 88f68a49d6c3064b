"""What people have turned down: pages that they rejected, removed, withdrew or purged."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from assets.digests import FOLDER, Basis, basis_of, refs_of, stamp_of
from assets.models import Asset, Revision
from assets.models.digests import SetAside
from reviews.models import Change, Proposal


def _changes(asset: Asset) -> QuerySet[Change]:
    return Change.objects.filter(proposal__asset=asset, proposal__origin=Proposal.Origin.DIGEST)


def _gone_by_verdict(asset: Asset) -> QuerySet[Change]:
    """A removal that was approved, or an addition whose approval was undone."""
    approved = Q(proposal__state=Proposal.State.APPROVED)
    return _changes(asset).filter(approved & Q(revision=None) | ~approved & Q(base=None))


def set_aside_in(asset: Asset) -> set[str]:
    return set(SetAside.objects.filter(entry__asset=asset).values_list("entry", flat=True))


class Declined:
    def __init__(self, asset: Asset, since: datetime, sources: Sequence[Revision]) -> None:
        self._bases: dict[str, list[Basis]] = defaultdict(list)
        rejected = _changes(asset).filter(
            proposal__state=Proposal.State.REJECTED, proposal__created_at__gte=since
        )
        # The revisions that the digest was not allowed to remove.
        self.kept = set(rejected.filter(revision=None).values_list("base", flat=True))

        pages = asset.revisions.filter(entry__path__startswith=FOLDER, recorded_at__gte=since)
        aside = set_aside_in(asset)
        gone = Q(added_in__isnull=False) & ~Q(entry__in=asset.revisions.live().values("entry"))
        by_hand = gone & ~Q(entry__in=_gone_by_verdict(asset).values("entry")) & ~Q(entry__in=aside)
        unwanted = pages.filter(by_hand | Q(pk__in=rejected.values("revision")))
        refs = refs_of(unwanted)
        for pk, path in unwanted.values_list("pk", "entry__path"):
            self._bases[path].append(basis_of(refs[pk]))

        # A purge erased what these rested on: it can only have been older than they are.
        purged = asset.entries.filter(path__startswith=FOLDER, purged_at__gte=since)
        for path, when in purged.exclude(pk__in=aside).values_list("path", "purged_at"):
            older = (one for one in sources if when and one.recorded_at < when)
            self._bases[path].append(frozenset((one.entry.path, stamp_of(one)) for one in older))

    def covers(self, path: str, basis: Basis) -> bool:
        """Whether none of these sources is new or has changed since that page was declined."""
        return any(basis <= declined for declined in self._bases.get(path, ()))
