"""Open a code graph for reading. Every query starts here."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q, QuerySet, Sum

from assets.actions.permissions import require
from assets.actions.versions import check_version
from assets.kinds.code.checkouts import CHECKOUT_PATH, Checkout
from assets.kinds.code.mentions import PACKAGE_MARK
from assets.models import Asset, CodeFile, Edge, Graph, Symbol
from assets.models.entries import in_version
from hub.accounts.actors import Actor
from hub.db.prepared import fetch

# In SQL, of a row `{0}` of revisions or edges.
IN_VERSION = "({0}.added_in <= %(version)s AND coalesce({0}.removed_in > %(version)s, true))"
# Nearly every call needs this, and the ORM takes longer to write it than Postgres to answer.
_AT_PATH = f"""
    SELECT r.text FROM (
        SELECT id FROM assets_entry WHERE asset_id = %(asset)s AND path = %(path)s OFFSET 0
    ) e, LATERAL (
        SELECT text FROM assets_revision r
        WHERE entry_id = e.id AND {IN_VERSION.format("r")} IS TRUE OFFSET 0
    ) r
"""


def _text_at(asset: Asset, version: int, path: str) -> str | None:
    """Withdrawn or not."""
    rows = fetch(_AT_PATH, {"asset": asset.pk, "version": version, "path": path})
    return str(rows[0][0]) if rows else None


def checkout_at(asset: Asset, version: int) -> Checkout:
    """It checks no access."""
    return Checkout.of(_text_at(asset, version, CHECKOUT_PATH) or "")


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
        return checkout_at(self.asset, self.version)

    @property
    def root_names(self) -> set[str]:
        return self.checkout.root_names(self.asset.name)

    @cached_property
    def packages(self) -> set[str]:
        is_package = _text_at(self.asset, self.version, PACKAGE_MARK) is not None
        return self.root_names if is_package else set()

    @cached_property
    def _is_whole(self) -> bool:
        """Or the counts that were stored when it became ready may be too high."""
        return not self.asset.entries.filter(withdrawn_at__isnull=False).exists()

    @cached_property
    def size(self) -> dict[str, int]:
        if self._is_whole:
            return {"files": self.graph.files, "symbols": self.graph.symbols}
        found = self.files().aggregate(files=Count("pk"), total=Sum("symbol_count", default=0))
        return {"files": found["files"], "symbols": found["total"]}

    @cached_property
    def edge_counts(self) -> dict[str, int]:
        if self._is_whole:
            return {"edges": self.graph.edges, "guesses": self.graph.guesses}
        files = CodeFile.objects.filter(
            asset=self.asset, revision__entry__withdrawn_at__isnull=False
        )
        hidden = Symbol.objects.filter(file__in=list(files.values_list("pk", flat=True)))
        edges = self.edges().exclude(target=None).exclude(source__in=hidden)
        return edges.exclude(target__in=hidden).aggregate(
            edges=Count("pk"), guesses=Count("pk", filter=Q(guess=True))
        )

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
    return ready_view(actor, asset, version)


def ready_view(actor: Actor, asset: Asset, version: int | None) -> View | None:
    """For callers that have checked that the actor may read the asset."""
    ready = asset.graphs.filter(version__gte=asset.first_version_for(actor))
    if version is not None:
        check_version(actor, asset, version)
        ready = ready.filter(version__lte=version)
    graph = ready.order_by("-version").first()
    return View(actor, asset, graph) if graph else None
