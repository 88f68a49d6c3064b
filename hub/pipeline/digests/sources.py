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


def next_unread(asset: Asset) -> Revision | None:
    own = Reading.objects.filter(source=OuterRef("entry"), digest=OuterRef("digest"))
    return sources_of(asset).exclude(Exists(own.exclude(done=False, failure=""))).first()
