"""Which memories the deletion of a session reaches, and how."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from assets.actions.permissions import require
from assets.models import Entry, EntryLink, Evidence, Revision, Session
from assets.models.assets import asset_ids
from hub.accounts.actors import Actor


@dataclass(frozen=True)
class Reach:
    """The newest revision of each, and only what the session's owner may read."""

    erased: list[Revision]  # private, and resting on the session alone
    unproposed: list[Revision]  # resting on it alone, and never approved into their shared asset
    kept: list[Revision]  # resting on something else too
    copies: list[Revision]  # resting on it alone, but approved: they are the team's
    replaced: list[Revision]  # what the erased ones had superseded


def citing(session: Session) -> QuerySet[Evidence]:
    return Evidence.objects.filter(turn__session=session)


def citing_only(session: Session) -> QuerySet[Entry]:
    """Atoms with no evidence but its turns, purged ones too."""
    cited = citing(session).values("revision__entry")
    other = Evidence.objects.filter(revision__entry__in=cited).exclude(turn__session=session)
    atoms = Entry.objects.filter(pk__in=cited, kind=Entry.Kind.ATOM)
    return atoms.exclude(pk__in=other.values("revision__entry"))


def _made_from(session: Session) -> QuerySet[Entry]:
    """Not one that was written down before, and that the session only repeated."""
    later = citing(session).filter(turn__recorded_at__lte=OuterRef("recorded_at"))
    older = Revision.objects.filter(entry__offer=None, entry__in=citing_only(session)).exclude(
        Exists(later.filter(revision__entry=OuterRef("entry")))
    )
    return citing_only(session).exclude(pk__in=older.values("entry"))


def _newest(revisions: QuerySet[Revision]) -> list[Revision]:
    shown = revisions.select_related("entry", "asset").defer("data")
    return sorted(shown.order_by("entry_id", "-pk").distinct("entry_id"), key=lambda one: one.pk)


def _replaced_by(erased: list[Revision]) -> list[Revision]:
    """Through a chain of erased ones, down from one that is in effect."""
    going = {revision.entry_id for revision in erased}
    supersessions = EntryLink.objects.filter(kind=EntryLink.Kind.SUPERSEDES)
    pairs = list(supersessions.filter(source__in=going).values_list("source", "target"))
    current = Revision.objects.current().values_list("entry", flat=True)
    reached = set(current.filter(entry__in=going))
    while more := {target for source, target in pairs if source in reached} - reached:
        reached |= more
    old = reached - going
    others = supersessions.filter(target__in=old, source__in=current).exclude(source__in=going)
    retired = Revision.objects.filter(entry__in=old, added_in__isnull=False)
    retired = retired.filter(entry__withdrawn_at=None).exclude(entry__in=others.values("target"))
    return [revision for revision in _newest(retired) if revision.removed_in]


def reach_of(actor: Actor, session: Session) -> Reach:
    require(actor, "purge", session.asset)
    alone = set(_made_from(session).values_list("pk", flat=True))
    atoms = Revision.objects.filter(
        entry__in=citing(session).values("revision__entry"),
        entry__kind=Entry.Kind.ATOM,
        entry__purged_at=None,
        asset__in=asset_ids(actor),
    )
    published = {one.entry_id: one for one in _newest(atoms.restrict(actor))}
    ever_published = set(atoms.exclude(added_in=None).values_list("entry", flat=True))
    proposed = set(atoms.filter(author=actor.user).values_list("entry", flat=True))
    erased, unproposed, kept, copies = [], [], [], []
    for newest in _newest(atoms):
        entry_id, shown = newest.entry_id, published.get(newest.entry_id)
        if entry_id not in alone:
            if shown and shown.removed_in is None:
                kept.append(shown)
        elif not newest.asset.shared:
            erased.append(shown or newest)
        elif entry_id not in ever_published:
            if entry_id in proposed:
                unproposed.append(newest)
        elif shown and shown.state == "live":
            copies.append(shown)
    return Reach(erased, unproposed, kept, copies, _replaced_by(erased))
