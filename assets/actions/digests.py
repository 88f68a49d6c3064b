"""Digest pages follow their sources out of sight. The callers hold the asset's lock."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from assets.actions.moves import former_entries
from assets.digests import CONTENT, FOLDER, read_ref, stale_pages
from assets.models import Asset, Entry, Evidence, Revision
from assets.models.digests import Reading, SetAside


def _with_former(asset: Asset, entries: Collection[str]) -> set[str]:
    """These, and what they were before they moved.

    Of a move at the source, an import shows only that the bytes went in the version they came in.
    """
    gone = asset.revisions.filter(removed_in__isnull=False).exclude(digest="")
    gone = gone.exclude(entry__in=asset.revisions.current().values("entry"))
    stayed = Revision.objects.filter(entry=OuterRef("entry"), added_in=OuterRef("removed_in"))
    found, new = set(entries), set(entries)
    while new:
        came = asset.revisions.filter(
            entry__in=new, added_in=OuterRef("removed_in"), digest=OuterRef("digest")
        )
        moved = gone.filter(Exists(came), ~Exists(stayed))
        linked = former_entries(asset, asset.entries.filter(pk__in=new))
        new = {*moved.values_list("entry", flat=True), *(one.pk for one in linked)} - found
        found |= new
    return found


def _derived_from(asset: Asset, sources: Collection[str]) -> set[str]:
    """The entries of which any revision, published or not, rests on these, however indirectly."""
    if not sources:
        return set()
    citing: dict[tuple[str, str], set[str]] = defaultdict(set)
    rows = Evidence.objects.filter(revision__asset=asset, kind=Evidence.Kind.NOTE)
    for entry, ref in rows.values_list("revision__entry", "ref").order_by().distinct():
        if cited := read_ref(ref):
            citing[cited[0], cited[1][:CONTENT]].add(entry)
    derived, new = set[str](), set(sources)
    while new and citing:
        texts = Revision.objects.filter(entry__in=new).values_list("entry__path", "digest")
        new = {one for path, digest in texts for one in citing[path, digest[:CONTENT]]} - derived
        derived |= new
    return derived


def _set_aside(ids: Collection[str]) -> None:
    SetAside.objects.bulk_create([SetAside(entry_id=one) for one in ids], ignore_conflicts=True)


def follow_withdrawals(asset: Asset, by_hand: Entry | None = None) -> set[str]:
    """Withdraw what rests on a withdrawn page, and restore what no longer does.

    Returns the former. `by_hand` is the entry that a person has just withdrawn or restored.
    """
    if asset.kind != Asset.Kind.WIKI:
        return set()
    SetAside.objects.filter(entry=by_hand).delete()
    aside = SetAside.objects.filter(entry__asset=asset).values("entry")
    withdrawn = asset.entries.filter(withdrawn_at__isnull=False, purged_at=None)
    # One that was removed may have come back since, as another entry.
    same = asset.revisions.live().filter(
        entry__path=OuterRef("entry__path"), digest=OuterRef("digest")
    )
    back_again = asset.revisions.filter(Exists(same), entry__in=withdrawn).values("entry")
    roots = withdrawn.exclude(pk__in=aside).exclude(pk__in=back_again)
    hidden = _derived_from(asset, _with_former(asset, list(roots.values_list("pk", flat=True))))
    back = withdrawn.filter(pk__in=aside).exclude(pk__in=hidden)
    back.update(withdrawn_at=None)
    live = asset.revisions.live().values("entry")
    SetAside.objects.filter(entry__in=live).delete()
    going = asset.entries.filter(pk__in=hidden, withdrawn_at=None)
    _set_aside(list(going.values_list("pk", flat=True)))
    going.update(withdrawn_at=timezone.now())
    return hidden


def set_aside_stale(asset: Asset) -> list[Revision]:
    """For a wiki that is about to be shared: these tell of text that stays private."""
    # So may the quotes of a page that was moved out of the folder, and is no longer checked.
    moved = asset.revisions.current().exclude(entry__path__startswith=FOLDER)
    quotes = Evidence.objects.filter(revision__in=moved, kind=Evidence.Kind.NOTE).exclude(quote="")
    quotes.filter(pk__in=[one.pk for one in quotes if read_ref(one.ref)]).update(quote="")
    pages = list(asset.revisions.live().filter(entry__path__startswith=FOLDER).for_display())
    stale = stale_pages(pages)
    going = [page for page in pages if page.pk in stale]
    _set_aside([page.entry_id for page in going])
    return going


def with_derived(asset: Asset, entries: Collection[Entry]) -> list[Entry]:
    """For a purge: these entries under all their paths, and their digest pages.

    Erases the model's notes on them.
    """
    if asset.kind != Asset.Kind.WIKI:
        return list(entries)
    ids = _with_former(asset, [entry.pk for entry in entries])
    derived = _derived_from(asset, ids) - ids
    # The notes on a source also hold the words of a digest page that is purged by itself.
    cited = Evidence.objects.filter(revision__entry__in=ids).exclude(quote="")
    paths = {found[0] for ref in cited.values_list("ref", flat=True) if (found := read_ref(ref))}
    read = asset.entries.filter(Q(pk__in=ids) | Q(path__in=paths))
    Reading.objects.filter(source__in=read).delete()
    _set_aside(derived)
    asset.entries.filter(pk__in=derived).update(path="")  # a concept's name is from its sources
    return list(asset.entries.filter(pk__in=ids | derived))
