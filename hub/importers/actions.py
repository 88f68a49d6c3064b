"""Import uploaded files. Each is stored whole or not at all, and fails alone."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.errors import HubError
from hub.importers import wikis
from hub.importers.conversations import import_conversations
from hub.importers.models import Import, ImportedFile
from hub.importers.skills import import_skill, is_known
from hub.importers.uploads import Upload, group_skills, unpack
from hub.jobs.actions import in_batch
from hub.jobs.models import Job
from hub.text.secrets import mask

logger = logging.getLogger(__name__)


@transaction.atomic
def start_import(actor: Actor, **options: object) -> Import:
    """Options are `kind`, `name`, `share` and `open_to_agents`."""
    require_writer(actor)
    if not actor.in_person:  # or one agent could write to its person's others, unreviewed
        options["open_to_agents"] = False
    run = Import.objects.create(team=actor.team, user=actor.user, agent=actor.agent, **options)
    record(actor, "import.start", run.pk)
    return run


def _failure(run: Import, work: Callable[[], None]) -> str:
    """Does all of the work, or none of it and says why."""
    try:
        with transaction.atomic(), in_batch(run.pk):
            work()
    except HubError as error:
        return error.message
    except Exception:  # the files before it have committed, so the report must still come
        logger.exception("A file of import %s failed", run.pk)
        return _("The hub failed at this file. Its log has the cause.")
    return ""


def _attempt(run: Import, path: str, store: Callable[[ImportedFile], None]) -> ImportedFile:
    report = ImportedFile(run=run, path=path)

    def work() -> None:
        store(report)
        report.warnings = [mask(warning) for warning in report.warnings]
        report.save()

    failure = _failure(run, work)
    return _note(run, path, ImportedFile.Result.FAILED, failure) if failure else report


def _note(run: Import, path: str, result: str, detail: str) -> ImportedFile:
    return run.files.create(path=path, result=result, detail=detail)


def _import_wiki(actor: Actor, run: Import, files: list[Upload], more: bool) -> list[ImportedFile]:
    failed, pages = ImportedFile.Result.FAILED, wikis.Pages()
    reports = []
    for upload in files:
        report = ImportedFile(run=run, path=upload.path)
        if failure := _failure(run, partial(wikis.add_page, run, upload, pages, report)):
            report.result, report.detail = failed, failure
        if not report.kind:
            report.save()
        reports.append(report)
    if pages and (failure := _failure(run, partial(wikis.store_pages, actor, run, pages))):
        reports = [_note(run, r.path, failed, failure) if r.kind else r for r in reports]
    if run.share and not more:
        if failure := _failure(run, partial(wikis.share_wiki, actor, run)):
            reports.append(_note(run, wikis.wiki_name(run), failed, failure))
        return list(run.files.filter(pk__in=[report.pk for report in reports]))
    return reports


def import_files(
    actor: Actor, run: Import, uploads: Sequence[Upload], more: bool = False
) -> list[ImportedFile]:
    """`more` says that further requests of this import follow."""
    require_writer(actor)
    files, refusals = unpack(uploads, settings.HUB_MAX_UPLOAD)
    if not run.files.exists():
        if not run.kind and not more and wikis.is_wiki(files):
            run.kind = Import.Kind.WIKI
        run.root = wikis.root_of(files)
        run.save(update_fields=["kind", "root"])
    reports = [_note(run, item.path, ImportedFile.Result.FAILED, item.reason) for item in refusals]
    if run.kind == Import.Kind.WIKI:
        reports += _import_wiki(actor, run, files, more)
    else:
        reports += _import_others(actor, run, files)
    return sorted(reports, key=lambda report: report.path)


def _import_others(actor: Actor, run: Import, files: list[Upload]) -> list[ImportedFile]:
    skills, others = ([], files) if run.kind == Import.Kind.CHAT else group_skills(files)
    reports = []
    # A name is for one thing: all the conversations, or a lone skill.
    lone = len(skills) == 1 and not run.files.filter(kind=Import.Kind.SKILL).exists()
    for folder in sorted(skills, key=lambda folder: not is_known(actor, folder)):
        store = partial(import_skill, actor, run, folder, run.name if lone else "")
        reports.append(_attempt(run, folder.manifest.path, store))
    for upload in others:
        if run.kind == Import.Kind.SKILL:
            detail = _("Not part of a folder with a SKILL.md.")
            reports.append(_note(run, upload.path, ImportedFile.Result.SKIPPED, detail))
        else:
            store = partial(import_conversations, actor, run, upload)
            reports.append(_attempt(run, upload.path, store))
    return reports


def job_counts(run: Import) -> dict[str, int]:
    return Job.objects.filter(team=run.team_id, batch=run.pk).counts()
