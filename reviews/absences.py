"""Why a memory is possibly stale, as far as one reader may know."""

from dataclasses import dataclass

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.losses import Contents
from assets.models import Asset
from hub.accounts.actors import Actor
from reviews.models import Absence, Proposal


@dataclass(frozen=True)
class Gone:
    absence: Absence
    checkout: Checkout


def gone_code(actor: Actor, proposal: Proposal) -> list[Gone]:
    """Nothing of a graph, or of a version of it, that the actor may not read."""
    if proposal.origin != Proposal.Origin.CODE:
        return []
    readable = proposal.absences.filter(graph__in=Asset.objects.restrict(actor))
    return [
        Gone(one, Contents(one.graph, one.version).checkout)
        for one in readable.select_related("graph").order_by("pk")
        if one.version > one.graph.first_version_for(actor)
    ]
