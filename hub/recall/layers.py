"""Personas and scenarios for a caller that puts them in a prompt whole, whatever the query.

A line is served on a pack's terms: its atoms are live, valid, trusted, and in no conflict.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest

from assets.kinds.chat.documents import CITES, Composed, Reading, compose_all
from assets.kinds.chat.wording import Wording
from assets.models import Asset, Entry, Revision
from assets.search.pools import servable, visible_assets
from hub.accounts.actors import Actor
from hub.recall.assembly import Assembly
from hub.recall.links import contested
from hub.recall.packs import start_assembly
from hub.recall.requests import RecallRequest
from hub.recall.rivals import rivals_among


def without_query(actor: Actor) -> Assembly:
    return start_assembly(actor, RecallRequest(""), None)


def is_own(actor: Actor, asset: Asset) -> bool:
    """Whether a readable asset is the private memory that the actor writes to."""
    agent = actor.agent and actor.agent.pk
    return asset.purpose == Asset.Purpose.PERSONAL and asset.agent_id == agent


def standing_assets(assembly: Assembly) -> list[Asset]:
    """The actor's own memory, Team memory, what is bound, and the person's other memories."""
    actor, bound = assembly.actor, [binding.asset_id for binding in assembly.bindings]
    found = visible_assets(actor, assembly.query).filter(
        ~Q(purpose="") | Q(pk__in=bound), kind=Asset.Kind.CHAT
    )

    def place(asset: Asset) -> tuple[bool, bool, int, str]:
        by_priority = bound.index(asset.pk) if asset.pk in bound else len(bound)
        is_teams = asset.purpose == Asset.Purpose.TEAM_MEMORY
        return not is_own(actor, asset), not is_teams, by_priority, asset.pk

    return sorted(found, key=place)


def documents_in(assembly: Assembly, assets: Sequence[Asset], kind: str) -> QuerySet[Revision]:
    """Each with `last_atom`, null if it has none to serve, and with `changed_at`."""
    query = assembly.query
    served = Revision.objects.filter(servable(query.scope, query.as_of, query.pins))
    cited = served.filter(
        entry__kind=Entry.Kind.ATOM,
        entry__backlinks__source=OuterRef("entry"),
        entry__backlinks__kind=CITES,
    )
    found = served.filter(entry__document__asset__in=assets, entry__kind=kind)
    found = found.annotate(
        last_atom=Subquery(cited.order_by("-recorded_at").values("recorded_at")[:1])
    )
    found = found.annotate(changed_at=Greatest("recorded_at", "last_atom"))
    return found.select_related("entry__document", "asset")


def as_served(assembly: Assembly, revisions: Sequence[Revision]) -> list[Composed]:
    query = assembly.query
    if not revisions:
        return []
    found = compose_all(revisions, Reading(query.scope, query.as_of, query.pins, for_pack=True))
    atoms = [atom for one in found for row in one.claims for atom in row.atoms]
    doubted = contested(assembly, [atom.entry_id for atom in atoms]).union(rivals_among(atoms))
    return [
        replace(one, rows=[row for row in one.rows if doubted.isdisjoint(row.cites)])
        for one in found
    ]


def with_lines(assembly: Assembly, revisions: Sequence[Revision]) -> list[Revision]:
    """Those of `documents_in` that say something. Laying one out is slow, and seldom needed."""
    sure = {one for one in revisions if vars(one)["last_atom"] and not Wording.of(one.data).dropped}
    unsure = [one for one in revisions if one not in sure and one.data]
    sure.update(one.revision for one in as_served(assembly, unsure) if one.claims)
    return [one for one in revisions if one in sure]
