"""Open a code graph for reading. Every query starts here."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from assets.actions.permissions import require
from assets.actions.versions import check_version
from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.mentions import PACKAGE_MARK
from assets.models import Asset, CodeFile, Edge, Entry, Graph, Symbol
from assets.models.entries import in_version
from hub.accounts.actors import Actor


@dataclass(frozen=True)
class View:
    """One ready version, without its withdrawn files."""

    actor: Actor
    asset: Asset
    graph: Graph

    @property
    def version(self) -> int:
        return self.graph.version

    @cached_property
    def checkout(self) -> Checkout:
        found = self.asset.revisions.filter(
            in_version(self.version), entry__kind=Entry.Kind.CHECKOUT
        )
        return Checkout.of(found.values_list("text", flat=True).first() or "")

    @property
    def root_names(self) -> set[str]:
        return self.checkout.root_names(self.asset.name)

    @cached_property
    def packages(self) -> set[str]:
        return self.root_names if self.files().filter(path=PACKAGE_MARK).exists() else set()

    def files(self) -> QuerySet[CodeFile]:
        found = CodeFile.objects.filter(in_version(self.version, "revision__"), asset=self.asset)
        return found.filter(revision__entry__withdrawn_at=None).defer("facts")

    def symbols(self) -> QuerySet[Symbol]:
        found = Symbol.objects.filter(
            in_version(self.version, "file__revision__"),
            asset=self.asset,
            file__revision__entry__withdrawn_at=None,
        )
        return found.select_related("file").defer("file__facts")

    def edges(self) -> QuerySet[Edge]:
        """An end may be in a withdrawn file: load the ends through `symbols`."""
        return Edge.objects.filter(in_version(self.version), asset=self.asset)


def open_graph(actor: Actor, asset: Asset, version: int | None = None) -> View | None:
    """The last ready version, up to the one named. None until there is one."""
    require(actor, "read", asset)
    ready = asset.graphs.filter(version__gte=asset.first_version_for(actor))
    if version is not None:
        check_version(actor, asset, version)
        ready = ready.filter(version__lte=version)
    graph = ready.order_by("-version").first()
    return View(actor, asset, graph) if graph else None
