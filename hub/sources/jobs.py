"""One run of a source. A fault of the repository's ends the job well, and shows on the source."""

from functools import partial

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.db.queries import release_connection
from hub.errors import Forbidden, HubError
from hub.importers.code.mirroring import Overtaken
from hub.importers.models import Import, ImportedFile
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.sources import code, schedule
from hub.sources.credentials import address_of
from hub.sources.git.failures import KeyRefused
from hub.sources.git.fetching import Tip, remote
from hub.sources.importing import MANIFEST, import_snapshot
from hub.sources.models import Source
from reviews.models import Proposal


def _current(job: Job) -> Source | None:
    """None if it is gone, or another job or worker has taken over."""
    found = Source.objects.filter(pk=job.arguments["source"], job=job, job__lease=job.lease)
    return found.select_related("membership__user", "membership__team").first()


def _actor(source: Source, asked: bool) -> Actor:
    """Its maker, if they still may do what it does."""
    actor = Actor(source.membership)
    if not actor.user.is_active:
        raise Forbidden(_("The account of the person who added it is disabled."))
    if source.assets.exclude(pk__in=Asset.objects.restrict(actor).values("pk")).exists():
        raise Forbidden(
            _("You may no longer read what this source writes to. Ask for access, or remove it.")
        )
    # Nobody watches a scheduled run, so whoever can push would otherwise publish with a
    # reviewer's rights. This holds for the run alone: the team is not saved. Code is
    # exempt, as a graph that lags its repository misleads.
    actor.team.require_second_person |= not (asked or source.is_code)
    return actor


def _is_settled(source: Source, tip: Tip, asked: bool) -> bool:
    """Whether the commit needs no second import. What failed or still awaits a verdict would
    mostly end the same way, so that is tried again only when a person asks."""
    if (source.commit, source.imported_as) != (tip.commit, source.recipe):
        return False
    if not source.assets.exists():
        return False
    if source.is_code:
        # An upload or a rollback may have changed the graph; another default branch has its own.
        return not (asked or source.failure) and source.ref == tip.name
    undecided = (Proposal.State.PENDING, Proposal.State.CANCELLED)
    held_up = Q(kind=Import.Kind.WIKI, result=ImportedFile.Result.SKIPPED)  # as by a withdrawal
    files = ImportedFile.objects.filter(
        Q(proposal__state__in=undecided) | held_up, run=source.report_id
    )
    return not (asked and (source.failed_files or files.exists()))


def _run(job: Job, source: Source) -> tuple[str, Import] | None:
    """The commit and its import, if there was anything to do."""
    asked, started = job.arguments["asked"], timezone.now()
    again = job.arguments.get("propose_again", False)
    _actor(source, asked)
    release_connection()
    # What a run learns of the host is not for a source that has been changed meanwhile.
    same = Source.objects.filter(pk=source.pk, url=source.url, encrypted_key=source.encrypted_key)

    def pin(fingerprint: str) -> None:
        same.filter(host_key="").update(host_key=fingerprint)

    with remote(address_of(source), pin) as repository:
        tip = repository.tip()
        same.update(key_is_new=False)
        same.filter(branch=source.branch).update(ref=tip.name)
        if not again and _is_settled(source, tip, asked):
            return None
        release_connection()
        snapshot = repository.fetch(tip, (MANIFEST,), code.wanted() if source.is_code else None)
        # A fetch can take minutes, and the role and the settings that count are those of now.
        now = _current(job)
        if now is None or now.recipe != source.recipe:
            return None
        if now.is_code:
            run = code.import_code(_actor(now, asked), now, tip, snapshot, started, again)
        else:
            run = import_snapshot(_actor(now, asked), now, snapshot, again)
        return snapshot.commit, run


def _note_import(source: Source, recipe: str, commit: str, run: Import) -> None:
    source.commit, source.imported_as, source.report = commit, recipe, run
    source.failed_files = run.files.filter(result=ImportedFile.Result.FAILED).count()
    touched = set(run.files.exclude(asset=None).order_by().values_list("asset", flat=True))
    touched |= {run.wiki_id, run.graph_id} - {None}
    if run.kind == Import.Kind.SKILL and source.failed_files:  # those still come from here
        touched |= set(source.assets.filter(kind=run.kind).values_list("pk", flat=True))
    if touched:
        source.keep_writing_to(filter(None, touched))
    elif source.failed_files:
        source.failure = _("Nothing could be imported. The import's report has each file's reason.")
    else:
        source.failure = _("Nothing here is a skill or a page.")


def _store(
    job: Job, recipe: str, error: HubError | None, imported: tuple[str, Import] | None
) -> None:
    source = Source.objects.select_for_update().filter(pk=job.arguments["source"], job=job).first()
    if source is None:
        return
    if isinstance(error, KeyRefused) and source.key_is_new:  # the next step, and no fault
        code.note_failure(source, _("Its new deploy key has yet to be added to the repository."))
        error = None
    else:
        code.note_failure(
            source, "" if not error or isinstance(error, Overtaken) else error.message
        )
    source.ran_at, source.failure = timezone.now(), error.message if error else ""
    if imported:
        _note_import(source, recipe, *imported)
    source.failures = source.failures + 1 if source.failure else 0
    # Waiting does not bring access back, so the schedule stops until a person runs it.
    source.next_run_at = None if isinstance(error, Forbidden) else schedule.next_run(source)
    source.save()
    if source.again or source.pushed:
        schedule.queue(source, asked=source.again)


def sync_source(job: Job) -> Commit:
    """Safe to run twice: an import of the same files changes nothing."""
    source = _current(job)
    if source is None:
        return lambda: None
    try:
        return partial(_store, job, source.recipe, None, _run(job, source))
    except HubError as error:
        return partial(_store, job, source.recipe, error, None)
