from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.digests import follow_withdrawals
from assets.actions.moves import former_entries
from assets.actions.permissions import lock_asset, require, require_unchecked
from assets.drafts import Citation
from assets.kinds.chat.placements import note_changes
from assets.models import Asset, Entry, EntryLink, Evidence, Revision, Turn
from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.errors import Conflict, Invalid


def _former(entry: Entry) -> QuerySet[Entry]:
    return Entry.objects.filter(pk__in=[one.pk for one in former_entries(entry.asset, [entry])])


@transaction.atomic
def withdraw(actor: Actor, entry: Entry) -> None:
    """Takes the entry out of every version, pinned ones too, until it is restored."""
    lock_asset(entry.asset)
    require(actor, "withdraw", entry.asset)
    entry.withdrawn_at = timezone.now()
    if Entry.objects.filter(pk=entry.pk, withdrawn_at=None).update(withdrawn_at=entry.withdrawn_at):
        record(actor, "entry.withdraw", entry.pk, entry.path, asset=entry.asset_id)
        note_changes(entry.asset, [entry])
        _former(entry).filter(withdrawn_at=None).update(withdrawn_at=entry.withdrawn_at)
    follow_withdrawals(entry.asset, entry)


@transaction.atomic
def withdraw_from_chat(actor: Actor, asset: Asset, entries: Sequence[Entry]) -> None:
    """Many at once. Unlike a wiki's pages, they have no former names and no digests."""
    lock_asset(asset)
    require(actor, "withdraw", asset)
    standing = asset.entries.filter(pk__in=[one.pk for one in entries], withdrawn_at=None)
    going = list(standing)
    standing.update(withdrawn_at=timezone.now())
    for entry in going:
        record(actor, "entry.withdraw", entry.pk, entry.path, asset=asset.pk)
    note_changes(asset, going)


@transaction.atomic
def restore(actor: Actor, entry: Entry) -> None:
    lock_asset(entry.asset)
    require_unchecked(actor, entry.asset)
    require_person(actor)
    entry.withdrawn_at = None
    withdrawn = Entry.objects.filter(pk=entry.pk, withdrawn_at__isnull=False, purged_at=None)
    if withdrawn.update(withdrawn_at=None):
        record(actor, "entry.restore", entry.pk, entry.path, asset=entry.asset_id)
        note_changes(entry.asset, [entry])
        _former(entry).update(withdrawn_at=None)
        if entry.pk in follow_withdrawals(entry.asset, entry):
            raise Conflict(_("This page rests on one that is withdrawn. Restore that one first."))


def link(source: Entry, kind: str, targets: Iterable[str]) -> None:
    links = [EntryLink(source=source, target_id=target, kind=kind) for target in targets]
    EntryLink.objects.bulk_create(links, ignore_conflicts=True)


def open_conflicts(actor: Actor, entry_ids: list[str]) -> dict[str, list[str]]:
    """For each entry, the live entries that contradict it and that the actor may read."""
    either = Q(source__in=entry_ids) | Q(target__in=entry_ids)
    links = EntryLink.objects.filter(either, kind=EntryLink.Kind.CONFLICTS_WITH)
    pairs = set(links.values_list("source", "target"))
    if not pairs:
        return {}
    pairs |= {(other, one) for one, other in pairs}
    live = Revision.objects.restrict(actor).live().filter(entry__in=[one for one, _ in pairs])
    readable = set(live.values_list("entry", flat=True))
    found: dict[str, list[str]] = {}
    for one, other in sorted(pairs):
        if one in entry_ids and other in readable:
            found.setdefault(one, []).append(other)
    return found


def cite(actor: Actor, kind: str, ref: str = "", quote: str = "") -> Citation:
    """A turn is cited by its id, or by the id that its sender gave it."""
    if kind != Evidence.Kind.TURN:
        return Citation(kind, ref, quote)
    turns = Turn.objects.restrict(actor).filter(Q(pk=ref) | Q(external_id=ref))
    turn = turns.order_by("-recorded_at").first() if ref else None
    if turn is None:
        raise Invalid(_("The evidence names a turn that you have not captured."), "evidence")
    return Citation(kind, quote=quote, turn_id=turn.pk)
