"""End a wiki's import: all that it staged becomes one version, or one proposal."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.assets import open_to_agents
from assets.actions.permissions import lock_asset
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.db.locks import lock
from hub.errors import Conflict
from hub.importers import dry_runs, origins, sharing, sorting, staging
from hub.importers.failures import failure_of
from hub.importers.ledger import Ledger
from hub.importers.models import Import, ImportedFile, StagedFile
from hub.importers.syncing import Item, Sync, missing_paths, sync_files
from hub.importers.uploads import Upload

Result = ImportedFile.Result


def settle_kind(actor: Actor, run: Import, files: Sequence[Upload], whole: bool) -> None:
    """Note whether these make a wiki. `whole` says that they are all of the import."""
    root = sorting.root_of(files)
    if run.kind:
        is_wiki = run.kind == Import.Kind.WIKI and sorting.has_content(files, root)
    else:
        is_wiki = whole and sorting.has_pages(files, root)
        is_wiki = is_wiki and (sorting.is_wiki(files, root) or origins.was_wiki(actor, run))
    if is_wiki:
        run.root, run.has_pages = root, True
        run.save(update_fields=["root", "has_pages"])


def _sync(actor: Actor, run: Import, rows: Sequence[StagedFile], items: list[Item]) -> None:
    """Sets the run's wiki, and adds an item for each file that is pruned."""
    marks = {row.path: (row.seal, row.digest) for row in rows}
    lock("wiki", actor.team.pk, origins.wiki_name(run).lower())
    notes: list[str] = []
    asset = origins.find_wiki(actor, run, marks) or origins.create_wiki(actor, run, notes)
    lock_asset(asset)
    if asset.owner_id != actor.user.pk and not run.asset_id:
        note = _("This goes into the wiki of the same name that %(name)s shared.")
        notes.append(note % {"name": asset.owner})
    origin, may_prune = origins.take_origin(run, asset, marks, notes)
    ledger, left_out = Ledger(actor, asset), sharing.left_out(run)
    gone = missing_paths(
        ledger, origin, lambda path: path in marks or left_out(staging.outer_path(run, path))
    )
    # A folder without pages has more likely gone wrong than been emptied on purpose.
    prunes = run.prune and may_prune and any(map(sorting.is_page, marks))
    pruned = [Item(path, None) for path in gone] if prunes else []
    load, note = partial(staging.drafts, run), run.note or _("Import pages")
    sync_files(Sync(run, ledger, origin, load, note), items + pruned)
    if asset.open_to_agents and not run.open_to_agents and not asset.shared:
        open_to_agents(actor, asset, False)
    items += pruned
    run.wiki, run.missing, run.notes = asset, len(gone) - len(pruned), notes


def _share(actor: Actor, run: Import, asset: Asset, items: Sequence[Item]) -> None:
    lock_asset(asset)
    if refusal := sharing.was_turned_down(asset):
        run.notes.append(refusal)
        return
    # Its owner may have deleted a page from the folder to keep it from the team.
    sent = [item for item in items if item.digest is not None and item.result != Result.SKIPPED]
    held = set(asset.revisions.live().values_list("entry__path", flat=True))
    if others := held - {item.path for item in sent}:
        reason = _(
            "The wiki stays private: it holds pages that this import lacks (%(count)s, such as "
            "%(path)s). Prune them, share it in the panel, or import under another name."
        )
        raise Conflict(reason % {"count": len(others), "path": min(others)})
    proposal = sharing.share(actor, asset)
    for item in sent:
        if proposal and not item.proposal:
            item.result, item.proposal = Result.PROPOSED, proposal.pk
        elif item.result == Result.UNCHANGED:
            item.result = Result.UPDATED


def _report(run: Import, item: Item) -> ImportedFile:
    return ImportedFile(
        run=run,
        path=staging.outer_path(run, item.path),
        kind=Import.Kind.WIKI,
        result=item.result,
        detail=item.detail,
        warnings=item.warnings + item.findings,
        asset=run.wiki,
        proposal_id=item.proposal,
    )


def _failed(run: Import, path: str, reason: str) -> ImportedFile:
    return ImportedFile(run=run, path=path, result=Result.FAILED, detail=reason)


def _store(actor: Actor, run: Import, rows: Sequence[StagedFile]) -> list[ImportedFile]:
    items = [
        Item(row.path, row.digest, row.seal, None if row.known else row.size, warnings=row.warnings)
        for row in rows
        if row.known or row.arrived
    ]
    if not items:
        return []
    if failure := failure_of(run, transaction.atomic(_sync), actor, run, rows, items):
        reports = [_failed(run, staging.outer_path(run, item.path), failure) for item in items]
        return ImportedFile.objects.bulk_create(reports, 500)
    reports, asset = [], run.wiki
    assert asset is not None
    if run.share and not asset.shared:
        failure = failure_of(run, transaction.atomic(_share), actor, run, asset, items)
        reports += [_failed(run, asset.name, failure)] if failure else []
    # A nightly sync of a large wiki would otherwise leave a row for each page, each night.
    unsent = {row.path for row in rows if not row.arrived}
    for item in items:
        if item.path in unsent and item.result == Result.UNCHANGED and not item.detail:
            run.unchanged += 1
        else:
            reports.append(_report(run, item))
    return ImportedFile.objects.bulk_create(reports, 500)


def _never_sent(run: Import, rows: Sequence[StagedFile]) -> list[ImportedFile]:
    awaited = {staging.outer_path(run, row.path) for row in rows if not (row.known or row.arrived)}
    paths = awaited - set(run.files.values_list("path", flat=True))
    reports = [_failed(run, path, _("It is in the manifest, but was not sent.")) for path in paths]
    return ImportedFile.objects.bulk_create(reports, 500)


@transaction.atomic
def finish(actor: Actor, run: Import) -> list[ImportedFile]:
    staging.require_open(run)
    rows = list(run.staged.defer("title", "summary", "text", "data").order_by("path"))
    found = run.wiki
    reports = _never_sent(run, rows) + dry_runs.rehearse(run, partial(_store, actor, run, rows))
    if run.dry_run:
        run.wiki = found
    run.save(update_fields=["wiki", "unchanged", "missing", "notes"])
    staging.close(run)
    return reports
