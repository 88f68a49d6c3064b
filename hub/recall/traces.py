"""Why a pack is as it is. Access is checked now, not as it was: what is hidden leaves no sign."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.db.queries import find
from hub.recall.barred import Barred, barred_from
from hub.recall.models import Pack, PackItem, Reason

_ID = re.compile(r"\b(?:ast|mem)_[a-z2-7]{16}\b")


@dataclass(frozen=True)
class LeftOut:
    asset: Asset
    revision: Revision | None
    reason: Reason
    score: float | None
    parts: dict[str, float]
    other: Revision | None  # that it repeats or gives way to


@dataclass(frozen=True)
class Trace:
    pack: Pack
    items: list[PackItem]
    left_out: list[LeftOut]
    barred: list[Barred]
    notices: list[str]


def find_pack(actor: Actor, pack_id: str) -> Pack:
    return find(Pack.objects.restrict(actor).select_related("user", "agent", "task"), pk=pack_id)


def _hidden_ids(actor: Actor, texts: Iterable[str]) -> set[str]:
    named = {found for text in texts for found in _ID.findall(text)}
    assets = Asset.objects.restrict(actor).filter(pk__in=named).values_list("pk", flat=True)
    revisions = Revision.objects.restrict(actor).filter(entry__in=named)
    return named.difference(assets, revisions.values_list("entry", flat=True))


def trace_of(actor: Actor, pack: Pack) -> Trace:
    """For a pack from `find_pack`."""
    held = list(pack.items.all())
    # A reason that several items share may have been passed over for each.
    passed_over = {(row["asset"], row["revision"]): row for row in pack.left_out}.values()
    asset_ids = {item.asset_id for item in held} | {row["asset"] for row in passed_over}
    revision_ids = {item.revision_id for item in held}
    revision_ids |= {row[name] for row in passed_over for name in ("revision", "other")}
    assets = Asset.objects.restrict(actor).in_bulk(asset_ids)
    revisions = Revision.objects.restrict(actor).for_display().in_bulk(revision_ids - {None})
    hidden = _hidden_ids(actor, [*pack.notices, *(item.why for item in held)])

    def readable(asset_id: str, *ids: int | None) -> bool:
        return asset_id in assets and all(pk is None or pk in revisions for pk in ids)

    def tells_nothing(text: str) -> bool:
        return hidden.isdisjoint(_ID.findall(text))

    items = [item for item in held if readable(item.asset_id, item.revision_id)]
    for item in items:
        item.asset, item.revision = assets[item.asset_id], revisions.get(item.revision_id)
        item.why = item.why if tells_nothing(item.why) else ""
    left_out = [
        LeftOut(
            assets[row["asset"]],
            revisions.get(row["revision"]),
            Reason(row["reason"]),
            row["score"],
            row["parts"],
            revisions.get(row["other"]),
        )
        for row in passed_over
        # To say that it repeats something hidden would tell what that says.
        if readable(row["asset"], row["revision"], row["other"])
    ]
    considered = {revision.entry_id for revision in revisions.values()}
    barred = [one for one in barred_from(actor, pack) if one.revision.entry_id not in considered]
    return Trace(pack, items, left_out, barred, list(filter(tells_nothing, pack.notices)))
