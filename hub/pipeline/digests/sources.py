"""Which pages a digest reads, and how far it has got with them."""

from django.db.models import Exists, OuterRef, QuerySet

from assets.digests import FOLDER
from assets.models import Asset, Entry, Revision
from assets.models.digests import Reading


def sources_of(asset: Asset) -> QuerySet[Revision]:
    """Without pages that are for search only: their summaries would be recalled."""
    pages = asset.revisions.live().filter(entry__kind=Entry.Kind.WIKI)
    pages = pages.exclude(entry__path__startswith=FOLDER).exclude(entry__tier=Entry.Tier.BACKGROUND)
    return pages.select_related("entry").defer("text", "data").order_by("entry__path")


def readings_of(asset: Asset) -> QuerySet[Reading]:
    """Those of pages as they now are."""
    same = sources_of(asset).filter(entry=OuterRef("source"), digest=OuterRef("digest"))
    return Reading.objects.filter(Exists(same), asset=asset)


def reading_of(page: Revision) -> Reading:
    """As far as it has got. A page that was moved, or is another's twin, takes that one's."""
    same = Reading.objects.filter(asset=page.asset_id, digest=page.digest)
    twins = page.asset.revisions.filter(digest=page.digest, title=page.title).values("entry")
    found = (
        same.filter(source__in=twins, done=True).first() or same.filter(pk=page.entry_id).first()
    )
    reading = found or Reading(asset_id=page.asset_id, digest=page.digest)
    reading.source_id = page.entry_id
    return reading


def next_unread(asset: Asset) -> Revision | None:
    own = Reading.objects.filter(source=OuterRef("entry"), digest=OuterRef("digest"))
    return sources_of(asset).exclude(Exists(own.exclude(done=False, failure=""))).first()
