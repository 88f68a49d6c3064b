"""What bindings put in a pack, whatever the query."""

from collections import defaultdict
from dataclasses import dataclass, replace

from assets.models import Asset, Binding, Entry, Revision
from assets.models.entries import DOCUMENTS
from assets.search.pools import servable
from assets.search.queries import load_revisions
from hub.db.prepared import compiled, fetch
from hub.recall.assembly import Assembly
from hub.recall.code import graph_item
from hub.recall.documents import fitted_rows, personas
from hub.recall.items import Item
from hub.recall.links import linked
from hub.recall.models import Reason
from hub.recall.sifting import without_superseded
from hub.recall.staleness import without_stale

SMALLEST_ITEM = 25  # tokens: an id, its labels and a word or two

_NEWEST = """
    SELECT bound.asset, newest.id
    FROM unnest(%(assets)s::varchar[], %(most)s::int[]) bound(asset, most), LATERAL (
        SELECT id FROM ({live}) live WHERE asset = bound.asset
        ORDER BY added_in DESC LIMIT bound.most + 1
    ) newest
"""


@dataclass(frozen=True)
class Offer:
    """A binding's summary, and for mode `always` the whole that may take its place."""

    binding: Binding
    summary: Item
    whole: list[Item] | None  # None if it cannot fit


def _most(assembly: Assembly, binding: Binding) -> int:
    """How many entries the asset may have, if all are to be given."""
    if binding.mode != Binding.Mode.ALWAYS:
        return 0
    return assembly.request.budget_tokens // SMALLEST_ITEM + len(assembly.received.last)


def _contents(assembly: Assembly, bindings: list[Binding]) -> dict[str, list[Revision]]:
    """By asset, newest first; empty if it has too many to load, and missing if it has none."""
    query = assembly.query
    live = Revision.objects.filter(servable(query.scope, query.as_of, query.pins))
    live = live.exclude(entry__kind__in=[Entry.Kind.FILE, Entry.Kind.CARD, *DOCUMENTS])
    sql = compiled(live.values("id", "asset", "added_in"), "live")
    assert sql is not None
    most = {binding.asset_id: _most(assembly, binding) for binding in bindings}
    params = {**sql.params, "assets": list(most), "most": list(most.values())}
    found = defaultdict(list)
    for asset, revision in fetch(_NEWEST.format(live=sql.text), params):
        found[asset].append(revision)
    skills = {one.asset_id for one in bindings if one.asset.kind == Asset.Kind.SKILL}
    wanted = {a: ids if len(ids) <= most[a] or a in skills else [] for a, ids in found.items()}
    revisions = load_revisions(one for ids in wanted.values() for one in ids)
    return {
        asset: sorted((revisions[one] for one in ids), key=lambda one: (one.added_in, one.pk))[::-1]
        for asset, ids in wanted.items()
    }


def _why(binding: Binding) -> str:
    return f"Bound to {binding.holder} ({binding.mode}, priority {binding.priority})"


def _offer(assembly: Assembly, binding: Binding, items: list[Item]) -> Offer:
    always, cap = binding.mode == Binding.Mode.ALWAYS, assembly.request.item_cap
    if binding.asset.kind == Asset.Kind.SKILL:
        [skill] = items
        summary = skill.summarised()
        body = replace(skill, text=f"{skill.summary}\n{skill.text}".strip())
        whole = [body] if always and body.within(cap) is body else None
    else:
        summary = Item.of_asset(binding.asset, assembly.query.pins, _why(binding))
        whole = [fitted for item in items if (fitted := item.within(cap))] or None
    return Offer(binding, replace(summary, shortened=always), whole)


def _content_offers(assembly: Assembly, bindings: list[Binding]) -> list[Offer]:
    contents = _contents(assembly, bindings) if bindings else {}
    bindings = [binding for binding in bindings if binding.asset_id in contents]
    items = [
        Item.of(revision, assembly.query.pins, _why(binding))
        for binding in bindings
        for revision in contents[binding.asset_id]
    ]
    by_asset = defaultdict(list)
    for item in without_superseded(assembly, linked(assembly, without_stale(assembly, items)), []):
        by_asset[item.asset_id].append(item)
    # Unless all that it held has just been dropped.
    bindings = [one for one in bindings if by_asset[one.asset_id] or not contents[one.asset_id]]
    return [_offer(assembly, binding, by_asset[binding.asset_id]) for binding in bindings]


def _offers(assembly: Assembly) -> list[Offer]:
    bindings = [one for one in assembly.bindings if one.mode != Binding.Mode.ON_DEMAND]
    graphs = [one for one in bindings if one.asset.kind == Asset.Kind.CODE]
    offers = _content_offers(assembly, [one for one in bindings if one not in graphs])
    for binding in graphs:  # its line is all that it gives
        if item := graph_item(assembly, binding, _why(binding)):
            offers.append(Offer(binding, item, [item]))
    return sorted(offers, key=lambda offer: bindings.index(offer.binding))


def _with_personas(
    assembly: Assembly, given: list[Item], whys: dict[str, str], room: int
) -> list[Item]:
    """Each after its asset's summary. Together they leave half of the room to the query."""
    found, items, room = personas(assembly, whys), [], room // 2
    for item in given:
        items.append(item)
        if persona := found.get(item.id):
            had = assembly.received.has(persona)
            if fitted := persona if had else fitted_rows(persona, room):
                items.append(fitted)
                room -= 0 if assembly.received.has(fitted) else fitted.tokens
            else:
                assembly.leave_out(persona, Reason.BUDGET)
    return items


def bound_items(assembly: Assembly, room: int) -> tuple[list[Item], list[Item]]:
    """By priority, the items to send; and with them those that the session has already.

    Every binding is named before any is given in full.
    """
    received, notices = assembly.received, assembly.notices

    def cost(items: list[Item]) -> int:
        return sum(item.tokens for item in items if not received.has(item))

    placed: list[tuple[Offer, list[Item]]] = []
    for offer in _offers(assembly):
        summary = offer.summary if received.has(offer.summary) else offer.summary.within(room)
        forms = [form for form in (offer.whole, summary and [summary]) if form]
        least = min(forms, key=cost, default=None)
        if least is None or cost(least) > room:
            asset_id = offer.binding.asset_id
            notices.append(f"Bound asset {asset_id} was left out: the budget is spent.")
            assembly.leave_out(offer.summary, Reason.BUDGET)
            continue
        placed.append((offer, least))
        room -= cost(least)

    given: list[Item] = []
    whys: dict[str, str] = {}  # of the chat assets that are only named
    for offer, least in placed:
        if offer.whole and cost(offer.whole) - cost(least) <= room:
            room -= cost(offer.whole) - cost(least)
            least = offer.whole
        elif offer.binding.mode == Binding.Mode.ALWAYS and cost(least):
            asset_id = offer.binding.asset_id
            notices.append(f"Bound asset {asset_id} is too long for this budget: it is a summary.")
        given += least
        if offer.binding.asset.kind == Asset.Kind.CHAT and least is not offer.whole:
            whys[offer.binding.asset_id] = offer.summary.why
    given = _with_personas(assembly, given, whys, room)
    for item in filter(received.has, given):
        assembly.leave_out(item, Reason.ALREADY_SENT)
    return [item for item in given if not received.has(item)], given
