"""Store a skill: as a new asset, or as a new version of the one that it already is."""

import hashlib
from itertools import count
from pathlib import PurePosixPath

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from assets.access import PRIVATE
from assets.actions.assets import create_asset, open_to_agents
from assets.actions.permissions import lock_asset
from assets.drafts import Edit
from assets.kinds.skill.files import MANIFEST, Skill, edits_to, read_skill
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor
from hub.db.locks import lock
from hub.importers.models import Import, ImportedFile
from hub.importers.uploads import SkillFolder, Upload
from hub.text.secrets import mask
from reviews.actions.sharing import set_visibility
from reviews.actions.submitting import submit
from reviews.models import Proposal

Result = ImportedFile.Result


def _bytes(upload: Upload) -> bytes:
    with upload.open() as stream:
        return stream.read()


def fingerprint(folder: SkillFolder) -> str:
    files = sorted({MANIFEST: folder.manifest, **folder.resources}.items())
    return " ".join(f"{path} {hashlib.sha256(_bytes(file)).hexdigest()}" for path, file in files)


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


def _update(actor: Actor, asset: Asset, skill: Skill, report: ImportedFile) -> None:
    lock_asset(asset)
    edits = edits_to(asset, skill)
    wanted = {edit.draft.digest() for edit in edits if edit.draft}
    for waiting in asset.proposals.pending().restrict(actor).filter(origin=Proposal.Origin.IMPORT):
        if set(waiting.changes.values_list("revision__digest", flat=True)) == wanted:
            report.proposal = waiting
            return
    if asset.version and asset.owner_id != actor.user.pk:
        warning = _("This changes the skill of the same name that %(name)s shared.")
        report.warnings.append(warning % {"name": asset.owner})
    report.result = Result.UPDATED if asset.version else Result.ADDED
    outcome = submit(actor, asset, edits, report.path, Proposal.Origin.IMPORT)
    report.proposal = outcome.proposal
    report.warnings += [found.reason for found in outcome.findings if found.cause != "manifest"]


def _same(run: Import, namesakes: list[Asset], skill: Skill) -> Asset | None:
    """The asset that already has this content."""
    same = next((asset for asset in namesakes if not edits_to(asset, skill)), None)
    if same and run.share and not same.shared:
        # A private copy of a team's skill is shared as its next version, not as a twin.
        twins = [asset for asset in namesakes if asset.shared and asset.name == same.name]
        return None if _predecessor(run, twins, same.source) else same
    return same


def _left_over(asset: Asset, skill: Skill) -> list[Revision]:
    paths = [draft.path for draft in skill.drafts]
    return list(asset.revisions.current().for_display().exclude(entry__path__in=paths))


def _share(actor: Actor, asset: Asset, skill: Skill, report: ImportedFile) -> None:
    # The team gets the folder as it is now, not files that were once in it.
    if gone := _left_over(asset, skill):
        submit(
            actor, asset, [Edit(None, revision) for revision in gone], _("Leave out removed files")
        )
    report.proposal = set_visibility(actor, asset, Asset.Visibility.TEAM, Proposal.Origin.IMPORT)
    if report.result == Result.UNCHANGED:
        report.result = Result.UPDATED


def is_known(actor: Actor, folder: SkillFolder) -> bool:
    """Whether an earlier import brought this folder. Those go first, and so keep their assets."""
    return Asset.objects.restrict(actor).filter(source=mask(folder.path)).exists()


def import_skill(
    actor: Actor, run: Import, folder: SkillFolder, name: str, report: ImportedFile
) -> None:
    report.kind, report.result = Import.Kind.SKILL, Result.UNCHANGED
    resources = {path: _bytes(upload) for path, upload in folder.resources.items()}
    skill = read_skill(_bytes(folder.manifest), resources, PurePosixPath(folder.path).name)
    report.warnings = list(skill.warnings)
    source = mask(folder.path)

    lock("skill", actor.team.pk, skill.name.lower())
    namesakes = list(_namesakes(actor, run, skill))
    asset = _same(run, namesakes, skill)
    if asset is None:
        asset = _predecessor(run, namesakes, source)
        asset = asset or _create(actor, run, name or skill.name, source, namesakes, report)
        _update(actor, asset, skill, report)
    if asset.open_to_agents and not run.open_to_agents and not asset.shared:
        open_to_agents(actor, asset, False)
    if run.share and not asset.shared:
        _share(actor, asset, skill, report)
    elif kept := len(_left_over(asset, skill)):
        warning = _("Files that this import lacks were kept: %(count)s.")
        report.warnings.append(warning % {"count": kept})
    if asset.entries.filter(path=MANIFEST, withdrawn_at__isnull=False, purged_at=None).exists():
        report.warnings.append(_("This skill is withdrawn, and stays so until it is restored."))

    report.asset = asset
    if report.proposal:
        report.result = Result.PROPOSED
    report.detail = _("%(name)s, version %(version)s, %(visibility)s.") % {
        "name": asset.name,
        "version": asset.version,
        "visibility": asset.get_visibility_display().lower(),
    }
