"""Bring a skill or a wiki in line with its source: at most one version, and one proposal."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models.functions import Length
from django.utils.translation import gettext as _

from assets.drafts import Draft, Edit
from assets.kinds.skill.files import edit_for
from assets.models import Asset, Revision
from hub.importers.ledger import Key, Ledger
from hub.importers.models import Import, ImportedFile, Origin, SourceFile
from reviews.actions.bulk import submit_files
from reviews.actions.proposals import continue_in
from reviews.actions.submitting import skips_review
from reviews.actions.verdicts import cancel
from reviews.models import Proposal

Result = ImportedFile.Result

PART_FILES, PART_BYTES = 200, 8 * 1024 * 1024


@dataclass(slots=True)
class Item:
    """A path as the source has it, and then what became of it."""

    path: str
    digest: str | None  # None if the source no longer has it
    seal: str = ""
    size: int | None = None  # None if only its hash came
    result: str = Result.UNCHANGED
    detail: str = ""
    warnings: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    proposal: str | None = None
    clashes: bool = False  # with an edit in the hub
    as_before: bool = False  # at this source, whatever others have brought since

    @property
    def key(self) -> Key:
        return self.path, self.digest


Loader = Callable[[Sequence[str]], Mapping[str, Draft]]


@dataclass(frozen=True)
class Sync:
    """The caller holds the asset's lock."""

    run: Import
    ledger: Ledger
    origin: Origin
    load: Loader  # the drafts of these paths
    note: str

    @property
    def asset(self) -> Asset:
        return self.ledger.asset


def missing_paths(ledger: Ledger, origin: Origin, is_there: Callable[[str], bool]) -> list[str]:
    """What this origin brought or proposed, and no longer has."""
    proposed = {path for changes in ledger.pending.values() for path, _digest in changes}
    return sorted(
        path
        for path, record in ledger.records.items()
        if record.origin_id == origin.pk
        and not is_there(path)
        and (record.published if path in ledger.current else path in proposed)
        and not (path in ledger.current and ledger.current[path].withdrawn)
    )


def _remember(sync: Sync, item: Item) -> None:
    ledger, digest = sync.ledger, item.digest or ""
    record = ledger.records.setdefault(item.path, SourceFile(asset=sync.asset, path=item.path))
    # Whose file it is decides whose run prunes it, so that is not for a proposer to change.
    origin = record.origin_id if record.published and not ledger.may_publish else sync.origin.pk
    if (record.origin_id, record.seal, record.seen) != (origin, item.seal, digest):
        record.origin_id, record.seal, record.seen = origin, item.seal, digest
        record.at = sync.run.created_at
        ledger.touched.add(item.path)


def _is_wanted(sync: Sync, item: Item) -> bool:
    """Whether the file is to change. If not, the item says why."""
    ledger = sync.ledger
    now, record = ledger.current.get(item.path), ledger.records.get(item.path)
    is_wiki = sync.asset.kind == Asset.Kind.WIKI
    if is_wiki and now and now.withdrawn:
        if now.digest != item.digest:
            item.result = Result.SKIPPED
            item.detail = _("This page is withdrawn. Restore it first.")
        return False
    same = item.digest == (now and now.digest)
    kept = bool(record and item.digest == record.published)
    at_hand = item.size is not None or item.key in ledger.waiting or item.key in ledger.rejected
    newer = record and record.at > sync.run.created_at and record.seen != item.digest
    if (newer and not same) or not (same or kept or at_hand or item.digest is None):
        item.result = Result.SKIPPED
        item.detail = _("It changed in the hub while this import ran. Import again.")
        return False
    if item.as_before and not (same or kept):
        item.detail = _("It has not changed in this folder, so the hub's later change is kept.")
        return False
    other = record and record.origin_id != sync.origin.pk
    # A skill of the same name is a new version of it, wherever the old one came from.
    item.clashes = ledger.is_edited(item.path) and (is_wiki or bool(record and record.published))
    if item.digest is not None:
        _remember(sync, item)
    if same:
        # Taken for imported, what was written in the hub is replaced or pruned without review.
        if ledger.may_publish and (record is None or record.published != item.digest):
            ledger.note_published(item.path, item.digest)
    elif kept:
        item.detail = (
            _("It was edited in the hub, and that edit is kept.")
            if now
            else _("It was deleted in the hub, and stays so until its source changes.")
        )
    elif record and record.published and not now:
        item.warnings.append(_("It was deleted in the hub, but has changed at its source since."))
    elif other and now:
        item.warnings.append(_("It takes the place of a file that another folder brought."))
    return not (same or kept)


def _drafts(sync: Sync, items: Sequence[Item]) -> dict[str, Draft]:
    """What only a hash stands for is in a proposal of the same importer."""
    earlier = sync.ledger.rejected | sync.ledger.waiting
    ids = [earlier[one.key].revision for one in items if one.digest and one.size is None]
    found = (
        Revision.objects.filter(pk__in=[pk for pk in ids if pk])
        .select_related("entry")
        .prefetch_related("evidence")
    )
    sent = sync.load([one.path for one in items if one.size is not None])
    return {revision.entry.path: Draft.of(revision) for revision in found} | dict(sent)


def _edits(sync: Sync, items: Sequence[Item]) -> list[Edit]:
    current, drafts = sync.ledger.current, _drafts(sync, items)
    ids = [current[one.path].revision for one in items if one.path in current]
    bases = {one.entry.path: one for one in Revision.objects.for_display().filter(pk__in=ids)}
    edits = []
    for item in items:
        draft, base = drafts.get(item.path), bases.get(item.path)
        edits.append(edit_for(draft, base) if draft else Edit(None, base))
        if draft and base and base.text.strip() and not draft.text.strip():  # a failed export?
            item.warnings.append(_("The page is now empty. Earlier versions have its text."))
    return edits


def _parts(sync: Sync, items: Sequence[Item]) -> Iterator[list[Edit]]:
    stored = sync.asset.revisions.filter(removed_in=None)
    sizes = dict(stored.order_by("pk").values_list("entry__path", Length("data")))
    part: list[Item] = []
    size = 0
    for item in items:
        part.append(item)
        size += max(item.size or 0, sizes.get(item.path) or 0)
        if len(part) >= PART_FILES or size >= PART_BYTES:
            yield _edits(sync, part)
            part, size = [], 0
    if part:
        yield _edits(sync, part)


def _submit(sync: Sync, items: Sequence[Item], note: str, hold: bool) -> Proposal | None:
    outcome = submit_files(sync.ledger.actor, sync.asset, _parts(sync, items), note, hold)
    found = [finding for finding in outcome.findings if finding.cause != "manifest"]
    entries = sync.asset.entries.filter(pk__in={finding.entry for finding in found})
    paths, by_path = dict(entries.values_list("pk", "path")), {one.path: one for one in items}
    for finding in found:
        by_path[paths[finding.entry]].findings.append(finding.reason)
    return outcome.proposal


def _publish(sync: Sync, items: Sequence[Item]) -> None:
    _submit(sync, items, sync.note, hold=False)
    for item in items:
        changed = Result.UPDATED if item.path in sync.ledger.current else Result.ADDED
        item.result = Result.REMOVED if item.digest is None else changed
        sync.ledger.note_published(item.path, item.digest)


def _note_for(sync: Sync, items: Sequence[Item]) -> str:
    if not (paths := [item.path for item in items if item.clashes]):
        return sync.note
    note = _("%(note)s. Approving it replaces what was written in the hub, in: %(paths)s")
    return note % {"note": sync.note, "paths": ", ".join(paths[:20] + ["…"] * (len(paths) > 20))}


def _propose(sync: Sync, items: Sequence[Item], covered: Collection[str], whole: bool) -> None:
    """One proposal, in place of the importer's earlier ones. None, if they say it all."""
    ledger, wanted = sync.ledger, {item.key for item in items}
    old = {pk for pk, its in ledger.pending.items() if all(key[0] in covered for key in its)}
    fresh = wanted - ledger.waiting.keys()
    if not sync.run.propose_again:
        fresh -= ledger.rejected.keys()
    valid = wanted & ledger.waiting.keys()
    renew = bool(fresh) or any(ledger.pending[pk].keys() - valid for pk in old)
    chosen = []
    for item in items:
        if waiting := ledger.waiting.get(item.key):
            item.proposal, again = waiting.proposal, renew and waiting.proposal in old
        else:  # what was turned down gets another hearing only beside something new
            again = item.key in fresh or (bool(fresh) and (whole or not item.clashes))
        if again:
            chosen.append(item)
    new = _submit(sync, chosen, _note_for(sync, chosen), hold=True) if chosen else None
    for item in chosen:
        item.proposal = new.pk if new else None
    for proposal in sync.asset.proposals.filter(pk__in=old if renew else ()):
        cancel(ledger.actor, proposal, Proposal.State.REPLACED if new else Proposal.State.CANCELLED)
        continue_in(proposal, new)
    for item in items:
        item.result = Result.PROPOSED if item.proposal else Result.UNCHANGED
        item.detail = _why_it_waits(item)


def _why_it_waits(item: Item) -> str:
    if not item.proposal:
        return _("This change was rejected in review, and is not proposed again.")
    if item.digest is None:
        edited = _("The source no longer has it, but it was edited in the hub.")
        return edited if item.clashes else _("The source no longer has it.")
    return _("It changed both in the hub and at its source.") if item.clashes else ""


def sync_files(sync: Sync, items: Sequence[Item], whole: bool = False) -> None:
    """Each item gets its result. `whole` is for files that make sense only together."""
    wanted = [item for item in items if _is_wanted(sync, item)]
    direct = skips_review(sync.ledger.actor, sync.asset)
    direct = direct and not (whole and any(item.clashes for item in wanted))
    if published := [item for item in wanted if direct and not item.clashes]:
        _publish(sync, published)
    covered = {item.path for item in items if item.result != Result.SKIPPED}
    _propose(sync, [item for item in wanted if item.clashes or not direct], covered, whole)
    sync.ledger.save()
    sync.origin.version = sync.asset.version
    sync.origin.save()
