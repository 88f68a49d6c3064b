"""Where a wiki's digest stands, for someone who may read the wiki."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import Count, Q, Sum
from django.utils.translation import gettext_lazy as _

from assets.digests import FOLDER, Lapse, is_untouched, refs_of, stale_pages
from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.jobs.actions import error_for
from hub.jobs.models import POSTPONED, Job
from hub.llm.asking import has_model
from hub.pipeline.digests.actions import unfinished_jobs
from hub.pipeline.digests.sources import readings_of, sources_of
from reviews.models import Proposal

FAILURES = {
    "InvalidReply": _("The model replied, but not with the JSON that it was asked for."),
    "TooLong": _("Even a small part of it was too long for the model, or the reply was cut off."),
    "RequestRefused": _("The model's service refused the request."),
    "ModelTimedOut": _("The model did not answer in time."),
    "ServerFailed": _("The model's service reported a fault of its own."),
}


class State(models.TextChoices):
    IDLE = "idle"
    RUNNING = "running"
    PAUSED = "paused"  # by a rate limit, or the team's budget
    FAILED = "failed"


@dataclass(frozen=True)
class Failed:
    path: str
    reason: str


@dataclass(frozen=True)
class Stale:
    id: str
    path: str
    title: str
    edited: bool
    sources: list[Lapse]


@dataclass(frozen=True)
class Status:
    has_model: bool
    state: State
    error: str
    paused_until: datetime | None
    sources: int
    read: int
    dropped: int
    pages: int
    failed: list[Failed]
    stale: list[Stale]
    proposals: list[str]


def _state(job: Job | None) -> State:
    if job is None:
        return State.IDLE
    if job.state == Job.State.FAILED:
        return State.FAILED
    postponed = job.state == Job.State.WAITING and job.error.startswith(POSTPONED)
    return State.PAUSED if postponed else State.RUNNING


def _stale(pages: list[Revision]) -> list[Stale]:
    lapses = stale_pages(pages)
    stale = [page for page in pages if page.pk in lapses]
    refs = refs_of(stale)
    edited = {page.pk for page in stale if not is_untouched(page, refs[page.pk])}
    return [
        Stale(page.entry_id, page.entry.path, page.title, page.pk in edited, lapses[page.pk])
        for page in stale
    ]


def status_of(actor: Actor, asset: Asset) -> Status:
    job, readings = unfinished_jobs(asset).first(), readings_of(asset)
    state = _state(job)
    counts = readings.aggregate(
        read=Count("pk", filter=Q(done=True)), dropped=Sum("dropped", default=0)
    )
    failed = readings.exclude(failure="").order_by("source__path")
    written = Revision.objects.restrict(actor).current().filter(asset=asset)
    written = written.filter(entry__path__startswith=FOLDER).order_by("entry__path")
    pages = list(written.select_related("entry").defer("text", "data"))
    waiting = Proposal.objects.restrict(actor).pending().order_by("created_at")
    waiting = waiting.filter(asset=asset, origin=Proposal.Origin.DIGEST)
    return Status(
        has_model=has_model(asset.team_id),
        state=state,
        error=error_for(actor, job) if job and not job.error.startswith(POSTPONED) else "",
        paused_until=job.run_at if job and state == State.PAUSED else None,
        sources=sources_of(asset).count(),
        pages=len(pages),
        failed=[
            Failed(path, str(FAILURES[name]))
            for path, name in failed.values_list("source__path", "failure")
        ],
        stale=_stale(pages),
        proposals=list(waiting.values_list("pk", flat=True)),
        **counts,
    )
