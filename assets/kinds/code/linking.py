"""Give a version its edges. Only then is it ready, and served.

All references are resolved again, as a change in one file can move those of any other. Only the
edges that differ are written.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, QuerySet

from assets.actions.permissions import lock_asset
from assets.kinds.code.facts import FILE
from assets.kinds.code.parsing import unpack
from assets.kinds.code.resolving.resolving import resolve
from assets.models import Asset, CodeFile, Edge, Graph, Symbol
from assets.models.entries import in_version
from hub.db.copying import copy_rows
from hub.jobs.actions import enqueue
from hub.jobs.models import Job
from hub.jobs.runner import Commit

_COLUMNS = ("source_id", "target_id", "kind", "name", "line", "column", "guess")
_Row = tuple[int, int | None, str, str, int, int, bool]


@dataclass(frozen=True)
class _Resolved:
    graph: Graph
    edges: set[_Row]


@contextmanager
def _without_collection() -> Iterator[None]:
    """Resolving makes many objects that live to its end. Searching them for garbage takes a
    third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _files(asset: Asset, number: int) -> QuerySet[CodeFile]:
    return CodeFile.objects.filter(in_version(number, "revision__"), asset=asset)


def _resolved(asset: Asset, number: int) -> _Resolved:
    files = _files(asset, number)
    rows = list(files.order_by("path").values_list("pk", "path", "facts"))
    paths = {pk: path for pk, path, _facts in rows}
    symbols = Symbol.objects.filter(file__in=files).values_list("pk", "file", "position")
    ids = {(paths[file], position): pk for pk, file, position in symbols}
    edges: set[_Row] = {
        (ids[source], ids[target] if target else None, kind, name, line, column, guess)
        for source, target, kind, name, line, column, guess in resolve(
            {path: unpack(bytes(facts)) for _pk, path, facts in rows}
        )
    }
    graph = Graph(
        asset=asset,
        version=number,
        files=len(rows),
        symbols=sum(position != FILE for _path, position in ids),
        edges=sum(edge[1] is not None for edge in edges),
        guesses=sum(edge[1] is not None and edge[-1] for edge in edges),
    )
    return _Resolved(graph, edges)


def _store(resolved: _Resolved) -> None:
    asset, number = resolved.graph.asset, resolved.graph.version
    current = Edge.objects.filter(asset=asset, removed_in=None)
    stored = {tuple(row): pk for pk, *row in current.values_list("pk", *_COLUMNS)}
    gone = [pk for row, pk in stored.items() if row not in resolved.edges]
    current.filter(pk__in=gone).update(removed_in=number)
    copy_rows(
        [
            Edge(asset_id=asset.pk, added_in=number, **dict(zip(_COLUMNS, row, strict=True)))
            for row in resolved.edges
            if row not in stored
        ]
    )
    resolved.graph.save()


def queue_linking(asset: Asset) -> None:
    enqueue("link", asset.team_id, asset.owner_id, {"asset": asset.pk, "version": asset.version})


@transaction.atomic
def _finish(resolved: _Resolved, last: int) -> None:
    asset, number = resolved.graph.asset, resolved.graph.version
    lock_asset(asset)
    if _files(asset, number).count() != resolved.graph.files:
        queue_linking(asset)  # one was purged meanwhile, and its edges would quote it
        return
    if not asset.graphs.filter(version__gte=number).exists():
        _store(resolved)
        enqueue("stale", asset.team_id, asset.owner_id, {"asset": asset.pk, "version": number})
    if number < last:
        queue_linking(asset)


def link_version(job: Job) -> Commit:
    """Versions get their edges in order, as any may be pinned. A restored history has no jobs,
    and so starts with its newest. Safe to run twice."""
    asset, last = Asset.objects.filter(pk=job.arguments["asset"]).first(), job.arguments["version"]
    ready = asset and asset.graphs.aggregate(last=Max("version"))["last"]
    if asset and (number := ready + 1 if ready else last) <= last:
        with _without_collection():  # so the version is ready before its garbage is collected
            _finish(_resolved(asset, number), last)
    return lambda: None
