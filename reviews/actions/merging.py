"""Propose a fork's changes to its origin."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, require
from assets.differences import Difference
from assets.drafts import Draft, Edit
from assets.models import Asset, EntryLink, Fork, MergeBase, Revision
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.errors import Conflict
from reviews.actions.forks import Origin, find_origin, require_may_carry_out
from reviews.actions.judging import is_author
from reviews.actions.proposals import continue_in
from reviews.actions.submitting import submit
from reviews.actions.verdicts import cancel
from reviews.merges import Item, Plan, Resolution, plan_merge
from reviews.models import Proposal


@dataclass(frozen=True)
class ShownConflict:
    item: Item
    base: Draft | None  # unless the reader may not see it


@dataclass(frozen=True)
class Preview:
    origin: Origin
    changes: list[Difference]
    conflicts: list[ShownConflict]
    more: bool
    proposal: Proposal | None  # an earlier merge that still waits


def _find_origin(actor: Actor, asset: Asset) -> Origin:
    origin = find_origin(actor, asset)
    require_may_carry_out(actor, asset)
    if not asset.shared:  # an agent merges its own forks, not those that it is let to read
        require(replace(actor, read_only=False), "publish", asset)
    return origin


def preview_merge(actor: Actor, asset: Asset) -> Preview:
    origin = _find_origin(actor, asset)
    plan = plan_merge(origin.fork)
    changes = [
        Difference(item.theirs.entry_id if item.theirs else None, item.origin, item.result())
        for item in plan.clean
    ]
    bases = {item.key: item.seen.revision_id for item in plan.conflicts if item.seen}
    readable = Revision.objects.restrict(actor).filter(pk__in=[pk for pk in bases.values() if pk])
    shown = set(readable.values_list("pk", flat=True))
    conflicts = [
        ShownConflict(item, item.base if bases.get(item.key) in shown else None)
        for item in plan.conflicts
    ]
    waiting = Proposal.objects.restrict(origin.actor).filter(pk__in=plan.waiting.values()).first()
    return Preview(origin, changes, conflicts, plan.more, waiting)


def _take_back(origin: Origin, plan: Plan, state: str) -> list[Proposal]:
    """The new merge holds all that still applies of those that wait, and would repeat them."""
    earlier = list(Proposal.objects.filter(pk__in=plan.waiting.values()))
    for proposal in earlier:
        if not is_author(origin.actor, proposal):
            raise Conflict(_("Someone else's merge of this fork still waits for review."))
        cancel(origin.actor, proposal, state)
    origin.fork.bases.filter(proposal__in=plan.waiting).delete()
    return earlier


def _next_base(
    origin: Origin, item: Item, edits: list[Edit], proposal: Proposal | None
) -> MergeBase:
    entry = item.theirs.entry if item.theirs else item.seen.origin_entry if item.seen else None
    # What needed no change stands or falls with the merge that brought the entry this far.
    depends_on = item.seen.proposal if item.seen else ""
    return MergeBase(
        fork=origin.fork,
        key=item.key,
        revision=item.ours,
        origin_entry=(edits[0].entry if edits else None) or entry,
        proposal=proposal.pk if proposal and (edits or item.conflict) else depends_on,
    )


def _carry_reasons(fork: Fork, proposal: Proposal) -> None:
    """Only entries that are new to the origin bring theirs: a link is reviewed with its entry."""
    new = set(proposal.changes.filter(base=None).values_list("entry", flat=True))
    published = Revision.objects.filter(entry__in=new, added_in__isnull=False)
    new -= set(published.values_list("entry", flat=True))
    links = EntryLink.objects.filter(source__asset=fork.asset_id, kind=EntryLink.Kind.BECAUSE_OF)
    known = fork.bases.exclude(origin_entry=None).order_by("pk")
    twins = dict(known.values_list("key", "origin_entry"))
    carried = [
        EntryLink(source_id=twins[one.source_id], target_id=twins[one.target_id], kind=one.kind)
        for one in links
        if twins.get(one.source_id) in new and one.target_id in twins
    ]
    EntryLink.objects.bulk_create(carried, ignore_conflicts=True)


@transaction.atomic
def merge_fork(
    actor: Actor,
    asset: Asset,
    resolutions: Mapping[str, Resolution],
    note: str = "",
    version: int | None = None,
) -> tuple[Origin, Proposal | None]:
    """No proposal if there is nothing to merge. `version` is the fork's, as it was previewed."""
    require_writer(actor)
    lock_asset(asset)  # always a fork before its origin, so that merges cannot deadlock
    lock_asset(_find_origin(actor, asset).asset)
    origin = _find_origin(actor, asset)
    plan = plan_merge(origin.fork)
    unknown = set(resolutions) - {item.id for item in plan.conflicts}
    if unknown or version not in (None, asset.version):
        raise Conflict(
            _("The fork or its origin changed in the meantime. Look at the merge again."),
            "resolutions" if unknown else "version",
        )
    planned = [
        (item, item.edits(item.result(resolutions.get(item.id)), origin.fork))
        for item in plan.items
    ]
    edits = [edit for _item, own in planned for edit in own]
    earlier = _take_back(
        origin, plan, Proposal.State.REPLACED if edits else Proposal.State.CANCELLED
    )
    proposal = None
    if edits:
        note = note or _("Merge a fork")  # its name may be private
        proposal = submit(origin.actor, origin.asset, edits, note, Proposal.Origin.MERGE).proposal
        assert proposal is not None
        for old in earlier:
            continue_in(old, proposal)
    MergeBase.objects.bulk_create(_next_base(origin, *each, proposal) for each in planned)
    if proposal:
        _carry_reasons(origin.fork, proposal)
    if planned:
        details = {"version": asset.version, "changes": len(edits), "resolved": len(resolutions)}
        record(actor, "asset.merge", asset.pk, asset.name, asset=asset.pk, **details)
    return origin, proposal
