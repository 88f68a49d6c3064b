"""Hand the files of a commit to its code graph, and tell the graph how its sync stands."""

from datetime import datetime

from django.conf import settings

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.files import skip_unread
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.errors import HubError
from hub.importers.actions import start_import
from hub.importers.code import status
from hub.importers.code.finding import checkout_of, graph_for, in_folder, place_of
from hub.importers.code.mirroring import mirror, speaks_for
from hub.importers.code.planning import Listed, require_source
from hub.importers.models import Import
from hub.sources.git.fetching import Snapshot, Tip
from hub.sources.git.trees import File, LeftOut, Wanted
from hub.sources.importing import report_left_out
from hub.sources.models import Source


def wanted() -> Wanted:
    return Wanted(lambda path: skip_unread(path, 0) is None, settings.HUB_MAX_SOURCE_FILE)


def _graphs(source: Source) -> list[Asset]:
    """Its own, if it has one and its fate is that graph's."""
    if not source.is_code:
        return []
    actor = Actor(source.membership)
    graphs = Asset.objects.restrict(actor).filter(pk__in=source.assets.all())
    return [graph for graph in graphs if speaks_for(actor, graph)]


def announce(source: Source) -> None:
    """That its job is going to sync the graph."""
    assert source.job is not None
    for graph in _graphs(source):
        status.expect(graph, source.job)


def note_failure(source: Source, message: str) -> None:
    for graph in _graphs(source):
        status.note_failure(graph, message)


def _followed(source: Source, checkout: Checkout) -> str:
    """The id of its graph, if that has been shared since and is still of this branch."""
    graph = None if source.share else source.shared_assets().first()
    if graph is None or (had := checkout_of(graph)) is None:
        return ""
    return graph.pk if place_of(had) == place_of(checkout) else ""


def import_code(
    actor: Actor, source: Source, tip: Tip, snapshot: Snapshot, as_of: datetime, propose_again: bool
) -> Import:
    """`as_of` is from before the fetch, so that this does not undo a newer upload."""
    top = f"{snapshot.folder}/".lstrip("/")
    files = [Listed(top + e.path, e.size, e.read) for e in snapshot.entries if isinstance(e, File)]
    # Before a graph is made for it.
    require_source(one.path for one in files if one.size and not skip_unread(one.path, one.size))
    checkout = Checkout(
        repo=source.url,
        url=source.url,
        branch=tip.branch,
        commit=snapshot.commit,
        default=tip.default,
    )
    run = start_import(
        actor,
        kind=Import.Kind.CODE,
        name=source.name,
        source=source.pk,
        fetched=True,
        asset=_followed(source, in_folder(checkout, snapshot.folder)),
        share=source.share,
        propose_again=propose_again,
        open_to_agents=source.open_to_agents,
        created_at=as_of,
    )
    try:
        source.keep_writing_to([graph_for(actor, run, checkout, snapshot.folder).pk])
        announce(source)
        mirror(actor, run, checkout, files, snapshot.folder)
    except HubError:
        run.delete()  # the source has the reason
        raise
    left_out = [e for e in snapshot.entries if isinstance(e, LeftOut)]
    report_left_out(run, [LeftOut(top + one.path, one.reason) for one in left_out])
    return run
