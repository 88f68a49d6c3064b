"""Import uploaded files. Each fails alone. Skills and pages are stored whole or not at all."""

import hashlib
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset
from assets.models import Asset
from assets.scopes import normalise_repo
from hub.accounts.actors import Actor, require_person, require_writer
from hub.audit.actions import record
from hub.errors import HubError, Invalid
from hub.importers import dry_runs, progress, wikis
from hub.importers.chats import import_chat
from hub.importers.models import Import, ImportedFile
from hub.importers.skills import fingerprint, import_skill, is_known
from hub.importers.uploads import Allowance, SkillFolder, Upload, group_skills, unpack
from hub.jobs.actions import in_batch
from hub.text.secrets import mask

logger = logging.getLogger(__name__)

Result = ImportedFile.Result

# Conversations are streamed, so they may unpack to this many times what was sent. Not so a bomb.
MAX_RATIO = 30


@transaction.atomic
def start_import(
    actor: Actor,
    repo: str = "",
    user: str = "",
    asset: str = "",
    source: str = "",
    **options: object,
) -> Import:
    """`asset` is the id of a wiki to import into, and `source` any text that tells the folder
    from others of its name. Other options are fields of the import.
    """
    require_writer(actor)
    if asset:
        wiki = find_asset(actor, asset, "asset")
        if wiki.kind != Asset.Kind.WIKI or options.get("kind") not in (None, "", Import.Kind.WIKI):
            raise Invalid(_("Only a wiki can be imported into, and only pages."), "asset")
        options |= {"asset": wiki, "wiki": wiki, "kind": Import.Kind.WIKI}
    options["source"] = source and hashlib.sha256(source.encode()).hexdigest()
    if not actor.in_person:  # or one agent could write to its person's others, unreviewed
        options["open_to_agents"] = False
    if options.get("with_deleted"):
        require_person(actor)
    options |= {"repo": normalise_repo(repo), "whose": user}
    run = Import.objects.create(team=actor.team, user=actor.user, agent=actor.agent, **options)
    record(actor, "import.start", run.pk)
    return run


def _failure(run: Import, work: Callable[[], None]) -> str:
    """Does the work, or says why it stopped."""
    try:
        with in_batch(run.pk):
            work()
    except HubError as error:
        return error.message
    except Exception:  # the files before it have committed, so the report must still come
        logger.exception("A file of import %s failed", run.pk)
        return _("The hub failed at this file. Its log has the cause.")
    return ""


def _undone(run: Import, work: Callable[[], None]) -> str:
    """Does all of the work, or none of it and says why."""
    return _failure(run, transaction.atomic(work))


def _saved(report: ImportedFile) -> ImportedFile:
    report.warnings = [mask(warning) for warning in report.warnings]
    report.save()
    progress.note(report.run, reading="", percent=0)
    return report


def _note(run: Import, path: str, result: str, detail: str) -> ImportedFile:
    return run.files.create(path=path, result=result, detail=detail)


def _import_wiki(actor: Actor, run: Import, files: list[Upload], more: bool) -> list[ImportedFile]:
    failed, pages, allowance = Result.FAILED, wikis.Pages(), Allowance(settings.HUB_MAX_UPLOAD)
    reports = []
    for upload in files:
        report = ImportedFile(run=run, path=upload.path)
        if failure := _failure(run, partial(wikis.add_page, run, upload, pages, allowance, report)):
            report.result, report.detail = failed, failure
        if not report.kind:
            report.save()
        reports.append(report)
    if pages and (failure := _undone(run, partial(wikis.store_pages, actor, run, pages))):
        reports = [_note(run, r.path, failed, failure) if r.kind else r for r in reports]
    if run.share and not more:
        if failure := _undone(run, partial(wikis.share_wiki, actor, run)):
            reports.append(_note(run, wikis.wiki_name(run), failed, failure))
        return list(run.files.filter(pk__in=[report.pk for report in reports]))
    return reports


def _import_skills(actor: Actor, run: Import, skills: list[SkillFolder]) -> list[ImportedFile]:
    allowance = Allowance(settings.HUB_MAX_UPLOAD)
    # A name is for one thing: all the conversations, or a lone skill.
    lone = len(skills) == 1 and not run.files.filter(kind=Import.Kind.SKILL).exists()

    def store(folder: SkillFolder, report: ImportedFile) -> None:
        allowance.spend(sum(file.size for file in [folder.manifest, *folder.resources.values()]))
        import_skill(actor, run, folder, run.name if lone else "", report)

    reports = []
    for folder in sorted(skills, key=lambda folder: not is_known(actor, folder)):
        report = ImportedFile(run=run, path=folder.manifest.path)
        if failure := _undone(run, partial(store, folder, report)):
            report = ImportedFile(run=run, path=report.path, result=Result.FAILED, detail=failure)
        reports.append(_saved(report))
    return reports


def _mark_repeats(run: Import, skills: list[SkillFolder], reports: list[ImportedFile]) -> None:
    """In a dry run, the skills that an earlier request would have stored."""
    folders = {mask(folder.manifest.path): folder for folder in skills}
    for report in reports:
        stored = report.result in (Result.ADDED, Result.UPDATED)
        if stored and not dry_runs.sight(run, "skills", [fingerprint(folders[report.path])]):
            report.result = Result.UNCHANGED
            report.save(update_fields=["result"])


def _import_chat(
    actor: Actor, run: Import, upload: Upload, repos: Mapping[str, str]
) -> ImportedFile:
    if run.kind == Import.Kind.SKILL:
        return _note(run, upload.path, Result.SKIPPED, _("Not part of a folder with a SKILL.md."))
    report = ImportedFile(run=run, path=upload.path)
    if failure := _failure(run, partial(import_chat, actor, run, upload, repos, report)):
        before = _("Up to there: %(detail)s") % {"detail": report.detail} if report.detail else ""
        report.result, report.detail = Result.FAILED, f"{failure} {before}".strip()
    return _saved(report)


def _import_others(
    actor: Actor, run: Import, files: list[Upload], repos: Mapping[str, str]
) -> list[ImportedFile]:
    skills, others = ([], files) if run.kind == Import.Kind.CHAT else group_skills(files)
    progress.note(run, received=F("received") + len(skills) + len(others))
    reports = dry_runs.rehearse(run, partial(_import_skills, actor, run, skills))
    if run.dry_run:
        _mark_repeats(run, skills, reports)
    return reports + [_import_chat(actor, run, upload, repos) for upload in others]


def import_files(
    actor: Actor,
    run: Import,
    uploads: Sequence[Upload],
    more: bool = False,
    repos: Mapping[str, str] | None = None,
) -> list[ImportedFile]:
    """`more` says that further requests follow. `repos` maps working directories to remotes."""
    require_writer(actor)
    sent = sum(upload.size for upload in uploads)
    files, refusals = unpack(uploads, max(settings.HUB_MAX_UPLOAD, MAX_RATIO * sent))
    if files and not run.files.exists():
        if not run.kind and not more and wikis.is_wiki(files):
            run.kind = Import.Kind.WIKI
        run.root = wikis.root_of(files)
        run.save(update_fields=["kind", "root"])
    progress.note(run, received=F("received") + len(refusals), finished_at=None)
    reports = [_note(run, item.path, Result.FAILED, item.reason) for item in refusals]
    if run.kind == Import.Kind.WIKI:
        progress.note(run, received=F("received") + len(files))
        reports += dry_runs.rehearse(run, partial(_import_wiki, actor, run, files, more))
    else:
        remotes = {cwd: normalise_repo(remote) for cwd, remote in (repos or {}).items()}
        reports += _import_others(actor, run, files, remotes)
    progress.note(run, finished_at=None if more else timezone.now())
    if run.dry_run and not more:
        dry_runs.forget(run)
    run.refresh_from_db()
    return sorted(reports, key=lambda report: report.path)
