"""An entry keeps its path, so a wiki's page that moves is a new entry that supersedes the old."""

from collections.abc import Collection

from assets.models import Asset, Entry, EntryLink


def former_entries(asset: Asset, entries: Collection[Entry]) -> list[Entry]:
    """What these pages were before they moved, unless a rollback has brought that back."""
    if asset.kind != Asset.Kind.WIKI:
        return []
    moves = EntryLink.objects.filter(
        kind=EntryLink.Kind.SUPERSEDES,
        source__revisions__added_in__isnull=False,
        target__asset=asset,
    ).exclude(target__in=asset.revisions.current().values("entry"))
    own = {entry.pk for entry in entries}
    found, new = set[str](), own
    while new:
        new = set(moves.filter(source__in=new).values_list("target", flat=True)) - found - own
        found |= new
    return list(asset.entries.filter(pk__in=found, purged_at=None))
