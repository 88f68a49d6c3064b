"""What bindings put in a pack, whatever the query."""

from dataclasses import dataclass, replace

from django.db.models import Q

from assets.actions.entries import open_conflicts
from assets.models import Asset, Binding, Entry
from assets.models.entries import Pins
from assets.scopes import in_scope
from hub.accounts.actors import Actor
from hub.recall.items import Item, summary_of
from hub.recall.requests import RecallRequest, version_read

SMALLEST_ITEM = 25  # tokens: an id, its labels and a word or two


@dataclass(frozen=True)
class Offer:
    """A binding's summary, and for mode `always` the whole that may take its place."""

    binding: Binding
    summary: Item
    whole: list[Item] | None  # None if it cannot fit


def _offer(actor: Actor, binding: Binding, request: RecallRequest, pins: Pins) -> Offer | None:
    asset, always = binding.asset, binding.mode == Binding.Mode.ALWAYS
    version = version_read(asset, pins)
    why = f"Bound to {binding.agent.name} ({binding.mode}, priority {binding.priority})"
    most = request.budget_tokens // SMALLEST_ITEM if always else 0
    live = asset.revisions.live(pins).filter(in_scope(request.scope, request.as_of, for_pack=True))
    live = live.exclude(Q(entry__kind=Entry.Kind.FILE) | Q(entry__tier=Entry.Tier.BACKGROUND))
    live = live.for_display()
    revisions = list(live.order_by("-added_in", "-pk")[: most + 1])
    if not revisions:
        return None
    if asset.kind == Asset.Kind.SKILL:
        [skill] = revisions
        body = Item(asset, skill, version, f"{skill.summary}\n{skill.text}".strip(), why)
        fits = always and body.within(request.item_cap) is body
        return Offer(binding, summary_of(asset, skill, version, why), [body] if fits else None)
    summary = summary_of(asset, None, version, why)
    if len(revisions) > most:
        return Offer(binding, summary, None)
    conflicts = open_conflicts(actor, [revision.entry_id for revision in revisions])
    atoms = [Item(asset, revision, version, revision.text, why) for revision in revisions]
    capped = [
        replace(atom, conflicts=conflicts.get(atom.id, [])).within(request.item_cap)
        for atom in atoms
    ]
    return Offer(binding, summary, [atom for atom in capped if atom])


def bound_items(
    actor: Actor, bindings: list[Binding], request: RecallRequest, pins: Pins, room: int
) -> tuple[list[Item], list[str]]:
    """Items by priority, and notices. Every binding is named before any is given in full."""
    placed: list[tuple[Offer, list[Item]]] = []
    notices = []
    for binding in bindings:
        if binding.mode == Binding.Mode.ON_DEMAND:
            continue
        if (offer := _offer(actor, binding, request, pins)) is None:
            continue
        summary = offer.summary.within(room)
        forms = [form for form in (offer.whole, summary and [summary]) if form]
        least = min(forms, key=_cost, default=None)
        if least is None or _cost(least) > room:
            notices.append(f"Bound asset {binding.asset_id} was left out: the budget is spent.")
            continue
        placed.append((offer, least))
        room -= _cost(least)

    items: list[Item] = []
    for offer, least in placed:
        if offer.whole and _cost(offer.whole) - _cost(least) <= room:
            room -= _cost(offer.whole) - _cost(least)
            least = offer.whole
        elif offer.binding.mode == Binding.Mode.ALWAYS:
            asset_id = offer.binding.asset_id
            notices.append(f"Bound asset {asset_id} is too long for the budget: it is a summary.")
        items += least
    return items, notices


def _cost(items: list[Item]) -> int:
    return sum(item.tokens for item in items)
