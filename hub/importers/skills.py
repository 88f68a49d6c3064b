"""Store a skill: as a new asset, or as a new version of the one that it already is."""

import hashlib
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import PurePosixPath

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from assets.access import PRIVATE
from assets.actions.assets import create_asset, open_to_agents
from assets.actions.permissions import lock_asset
from assets.drafts import Edit
from assets.kinds.skill.files import MANIFEST, Skill, edits_to, read_skill
from assets.kinds.wiki.converters.documents import holds_secret
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor
from hub.db.locks import lock
from hub.importers import sharing
from hub.importers.ledger import Ledger, seal_of
from hub.importers.models import Import, ImportedFile, Origin, SourceFile
from hub.importers.syncing import Item, Sync, missing_paths, sync_files
from hub.importers.uploads import SkillFolder, Upload, check_size
from hub.text.secrets import mask
from reviews.actions.submitting import submit

Result = ImportedFile.Result


def _bytes(upload: Upload) -> bytes:
    with upload.open() as stream:
        return stream.read()


def _unmasked(resources: Mapping[str, bytes]) -> list[str]:
    warning = _(
        "%(path)s seems to hold a secret, which cannot be masked in such a file. "
        "It was stored as it came."
    )
    return [
        warning % {"path": path} for path, data in resources.items() if holds_secret(path, data)
    ]


def files_of(folder: SkillFolder) -> dict[str, Upload]:
    return folder.resources | {MANIFEST: folder.manifest}


def skill_seal(actor: Actor, hashes: Mapping[str, str]) -> str:
    """`hashes` has the SHA-256 of each file, by its path in the skill."""
    return seal_of(actor, repr(sorted(hashes.items())))


def _seal(actor: Actor, contents: Mapping[str, bytes]) -> str:
    hashes = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
    return skill_seal(actor, hashes)


def fingerprint(actor: Actor, folder: SkillFolder) -> str:
    return _seal(actor, {path: _bytes(upload) for path, upload in files_of(folder).items()})


def settled(actor: Actor, run: Import, seals: list[str]) -> dict[str, Asset]:
    """By their seals, the skills at which this import would find nothing to do or to say."""
    own = Q(owner=actor.user, agent=actor.agent)
    assets = Asset.objects.restrict(actor).filter(~PRIVATE if run.share else own)
    if not run.open_to_agents:
        assets = assets.exclude(PRIVATE & Q(open_to_agents=True))
    withdrawn = Entry.objects.filter(asset=OuterRef("asset"), withdrawn_at__isnull=False)
    origins = Origin.objects.filter(
        ~Exists(withdrawn), seal__in=seals, asset__in=assets, version=F("asset__version")
    )
    origins = origins.select_related("asset").order_by("asset__visibility")  # the team's last
    return {origin.seal: origin.asset for origin in origins}


def describe(asset: Asset) -> str:
    return _("%(name)s, version %(version)s, %(visibility)s.") % {
        "name": asset.name,
        "version": asset.version,
        "visibility": asset.get_visibility_display().lower(),
    }


def _namesakes(actor: Actor, run: Import, skill: Skill) -> QuerySet[Asset]:
    """The skills that this one may be: the actor's own, and when sharing the team's as well."""
    titled = Revision.objects.current().filter(
        asset__team=actor.team, entry__kind=Entry.Kind.SKILL, title__iexact=skill.name
    )
    found = Asset.objects.restrict(actor).filter(
        Q(pk__in=titled.values("asset")) | Q(name__iexact=skill.name), kind=Asset.Kind.SKILL
    )
    own = Q(owner=actor.user, agent=actor.agent)
    found = found.filter(own | ~PRIVATE if run.share else own)
    return found.order_by("-visibility", "created_at")  # team, restricted, private


def _predecessor(run: Import, namesakes: list[Asset], source: str) -> Asset | None:
    """Never one that another folder of this import has taken: both skills are kept."""
    taken = set(run.files.filter(asset__in=namesakes).values_list("asset", flat=True))
    free = [a for a in namesakes if a.pk not in taken and (run.share or not a.shared)]
    free.sort(key=lambda asset: (not asset.shared, asset.source != source))
    return free[0] if free else None


def _distinct_name(name: str, source: str, namesakes: list[Asset]) -> str:
    used = {asset.name.lower() for asset in namesakes}
    folders = [part for part in reversed(PurePosixPath(source).parts) if part != name]
    names = [name, *(f"{name} ({folder})" for folder in folders)]
    numbered = (
        f"{name} ({number})" for number in count(2) if f"{name} ({number})".lower() not in used
    )
    return next((option for option in names if option.lower() not in used), None) or next(numbered)


def _create(
    actor: Actor, run: Import, name: str, source: str, namesakes: list[Asset], report: ImportedFile
) -> Asset:
    distinct = name
    if rival := run.files.filter(asset__in=namesakes).first():
        distinct = _distinct_name(name, source, namesakes)
        report.warnings.append(
            _("%(other)s is a different skill with this name. Both are kept: this is “%(name)s”.")
            % {"other": rival.path, "name": distinct}
        )
    elif any(asset.shared for asset in namesakes):
        report.warnings.append(_("This is a private copy. Share it to update the team's skill."))
    values = {"source": source, "open_to_agents": run.open_to_agents}
    return create_asset(actor, Asset.Kind.SKILL, distinct, **values)


def _left_out(run: Import, folder: str) -> Callable[[str], bool]:
    """By a file's path in its skill."""
    left_out = sharing.left_out(run)
    return lambda path: left_out(f"{folder}/{path}".lstrip("/"))


def _update(
    actor: Actor, run: Import, asset: Asset, skill: Skill, folder: str, report: ImportedFile
) -> None:
    lock_asset(asset)
    before, ledger = asset.version, Ledger(actor, asset)
    origin = Origin.objects.filter(asset=asset).first() or Origin.objects.create(asset=asset)
    drafts = {draft.path: draft for draft in skill.drafts}
    items = [Item(path, one.digest(), size=len(one.data or b"")) for path, one in drafts.items()]
    # The team gets the folder as it is now, not files that were once in it.
    if (run.prune or (run.share and not asset.shared)) and ledger.records.keys() - drafts.keys():
        left_out = _left_out(run, folder)
        gone = missing_paths(ledger, origin, lambda path: path in drafts or left_out(path))
        items += [Item(path, None) for path in gone]
    note = run.note or report.path
    sync = Sync(run, ledger, origin, lambda paths: {path: drafts[path] for path in paths}, note)
    sync_files(sync, items, whole=True)
    if waiting := {item.proposal for item in items if item.proposal}:
        report.proposal = asset.proposals.filter(pk__in=waiting).first()
    if asset.version > before:
        report.result = Result.UPDATED if before else Result.ADDED
    if before and asset.owner_id != actor.user.pk and (report.proposal or asset.version > before):
        warning = _("This changes the skill of the same name that %(name)s shared.")
        report.warnings.append(warning % {"name": asset.owner})
    for item in items:
        removed = _("The source no longer has it, so it is removed.")
        said = [removed if item.result == Result.REMOVED else item.detail, *item.warnings]
        report.warnings += [f"{item.path}: {sentence}" for sentence in said if sentence]
        report.warnings += item.findings


def _same(run: Import, namesakes: list[Asset], skill: Skill) -> Asset | None:
    """The asset that already has this content."""
    same = next((asset for asset in namesakes if not edits_to(asset, skill)), None)
    if same and run.share and not same.shared:
        # A private copy of a team's skill is shared as its next version, not as a twin.
        twins = [asset for asset in namesakes if asset.shared and asset.name == same.name]
        return None if _predecessor(run, twins, same.source) else same
    return same


def _left_over(asset: Asset, skill: Skill) -> list[Revision]:
    files = asset.revisions.current().for_display().exclude(entry__kind=Entry.Kind.CARD)
    return list(files.exclude(entry__path__in=[draft.path for draft in skill.drafts]))


def _share(
    actor: Actor, run: Import, asset: Asset, skill: Skill, folder: str, report: ImportedFile
) -> None:
    if refusal := sharing.was_turned_down(asset):
        report.warnings.append(refusal)
        return
    left_out = _left_out(run, folder)
    # Pruning has left those that were written in the hub.
    if gone := [one for one in _left_over(asset, skill) if not left_out(one.entry.path)]:
        edits = [Edit(None, revision) for revision in gone]
        submit(actor, asset, edits, _("Leave out removed files"))
        paths = [revision.entry.path for revision in gone]
        SourceFile.objects.filter(asset=asset, path__in=paths).delete()
        removed = _("The folder lacks it, so it is removed before the skill is shared.")
        report.warnings += [f"{path}: {removed}" for path in paths]
    report.proposal = sharing.share(actor, asset) or report.proposal
    if report.result == Result.UNCHANGED:
        report.result = Result.UPDATED


def is_known(actor: Actor, folder: SkillFolder) -> bool:
    """Whether an earlier import brought this folder. Those go first, and so keep their assets."""
    return Asset.objects.restrict(actor).filter(source=mask(folder.path)).exists()


def import_skill(
    actor: Actor, run: Import, folder: SkillFolder, name: str, report: ImportedFile
) -> None:
    report.kind, report.result = Import.Kind.SKILL, Result.UNCHANGED
    check_size(sum(upload.size for upload in files_of(folder).values()))
    manifest = _bytes(folder.manifest)
    resources = {path: _bytes(upload) for path, upload in folder.resources.items()}
    seal = _seal(actor, resources | {MANIFEST: manifest})
    if known := settled(actor, run, [seal]).get(seal):
        report.asset, report.detail = known, describe(known)
        return
    skill = read_skill(manifest, resources, PurePosixPath(folder.path).name)
    report.warnings = skill.warnings + _unmasked(resources)
    source = mask(folder.path)

    lock("skill", actor.team.pk, skill.name.lower())
    namesakes = list(_namesakes(actor, run, skill))
    asset = _same(run, namesakes, skill) or _predecessor(run, namesakes, source)
    asset = asset or _create(actor, run, name or skill.name, source, namesakes, report)
    if run.share or not asset.shared:
        _update(actor, run, asset, skill, source, report)
    if asset.open_to_agents and not run.open_to_agents and not asset.shared:
        open_to_agents(actor, asset, False)
    if run.share and not asset.shared:
        _share(actor, run, asset, skill, source, report)
    if (kept := len(_left_over(asset, skill))) and not report.proposal:
        warning = _("Files that this import lacks were kept: %(count)s.")
        report.warnings.append(warning % {"count": kept})
    if asset.entries.filter(path=MANIFEST, withdrawn_at__isnull=False, purged_at=None).exists():
        report.warnings.append(_("This skill is withdrawn, and stays so until it is restored."))
    exact = not (kept or edits_to(asset, skill))
    Origin.objects.filter(asset=asset).update(seal=seal if exact else "")

    report.asset, report.detail = asset, describe(asset)
    if report.proposal:
        report.result = Result.PROPOSED
