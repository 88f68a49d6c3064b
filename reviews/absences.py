"""Why a memory is possibly stale, as far as one reader may know."""

from dataclasses import dataclass
from functools import cache

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.graphs import checkout_at
from assets.models import Asset
from hub.accounts.actors import Actor
from reviews.models import Absence, Proposal


@dataclass(frozen=True)
class Gone:
    absence: Absence
    checkout: Checkout
    moved_to: str

    @property
    def new_path(self) -> str:
        return self.absence.path if self.absence.qualified else self.moved_to

    @property
    def new_symbol(self) -> str:
        """Its qualified name. Empty for a file."""
        return self.moved_to.removeprefix(f"{self.new_path}:") if self.absence.qualified else ""


def _moved_to(absence: Absence) -> str:
    """Not into a file that has been withdrawn since."""
    path = absence.path if absence.qualified else absence.moved_to
    withdrawn = absence.graph.entries.filter(path=path, withdrawn_at__isnull=False)
    return "" if not absence.moved_to or withdrawn.exists() else absence.moved_to


def gone_code(actor: Actor, proposal: Proposal) -> list[Gone]:
    """Nothing of a graph, or of a version of it, that the actor may not read."""
    if proposal.origin != Proposal.Origin.CODE:
        return []
    readable = proposal.absences.filter(graph__in=Asset.objects.restrict(actor))
    checkout = cache(checkout_at)
    return [
        Gone(one, checkout(one.graph, one.version), _moved_to(one))
        for one in readable.select_related("graph").order_by("pk")
        if one.version > one.graph.first_version_for(actor)
    ]
