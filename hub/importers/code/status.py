"""How a code graph stands: its newest sync, and then the linking of its newest version."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import F, Q
from django.utils.translation import gettext as _

from assets.actions.permissions import require
from assets.kinds.code.graphs import open_graph
from assets.models import Asset, Graph
from hub.accounts.actors import Actor
from hub.importers.models import Import, ImportedFile, Mirror
from hub.jobs.models import Job
from reviews.models import Proposal

STATES = PENDING, PROCESSING, READY, FAILED = "pending", "processing", "ready", "failed"


@dataclass(frozen=True)
class Status:
    """An earlier `version` goes on serving while a sync is under way, or after one has failed."""

    state: str
    error: str = ""
    step: str = ""  # waiting, reading or linking
    done: int = 0  # files, while reading
    total: int = 0
    in_review: bool = False
    version: int | None = None
    synced_at: datetime | None = None


def note(asset: Asset, **values: object) -> None:
    Mirror.objects.update_or_create(asset=asset, defaults=values)


def expect(asset: Asset, job: Job) -> None:
    """This job is going to sync the graph."""
    note(asset, job=job, run=None)


def note_failure(asset: Asset, message: str) -> None:
    """All who read the graph see it. An empty message clears it."""
    note(asset, failure=message)


def _stopped() -> Status:
    return Status(FAILED, _("Its job failed or was cancelled. The Jobs page has the cause."))


def _reading(job: Job | None, run: Import | None) -> Status | None:
    """None once the job is done."""
    if job is None or job.state == Job.State.DONE:
        return None
    if job.state in Job.RETRIABLE:
        return _stopped()
    if job.state == Job.State.WAITING:
        return Status(PENDING, step="waiting")
    done, total = (run.received, run.expected) if run else (0, 0)
    return Status(PROCESSING, step="reading", done=done, total=total)


def _linking(asset: Asset, ready: Graph | None, version: int) -> Status:
    if not version:
        return Status(PENDING)
    if ready and ready.version >= version:
        return Status(READY)
    jobs = Job.objects.filter(~Q(state=Job.State.DONE), team=asset.team_id, kind="link")
    states = set(jobs.filter(arguments__asset=asset.pk).values_list("state", flat=True))
    return (
        _stopped() if states and states <= {*Job.RETRIABLE} else Status(PROCESSING, step="linking")
    )


def _completed(status: Status, asset: Asset, ready: Graph | None) -> Status:
    waiting = asset.proposals.pending().filter(kind=Proposal.Kind.CHANGE)
    status = replace(status, in_review=waiting.exists())
    return replace(status, version=ready.version, synced_at=ready.ready_at) if ready else status


def _ready(actor: Actor, asset: Asset) -> Graph | None:
    view = open_graph(actor, asset)
    return view.graph if view else None


def status_of(actor: Actor, asset: Asset) -> Status:
    require(actor, "read", asset)
    # In the order in which a sync writes them, so that one that ends meanwhile is not missed.
    mirror = Mirror.objects.select_related("job", "run").filter(asset=asset).first() or Mirror()
    version = Asset.objects.values_list("version", flat=True).get(pk=asset.pk)
    ready = _ready(actor, asset)
    status = _reading(mirror.job, mirror.run) or _linking(asset, ready, version)
    if mirror.failure and status.state in (READY, PENDING) and not status.step:
        status = Status(FAILED, mirror.failure)
    return _completed(status, asset, ready)


def rejection_of(run: str | None) -> Proposal | None:
    """A change that this import proposed in vain. A graph's next version supersedes it."""
    proposed = ImportedFile.objects.filter(run=run).values("proposal")
    rejected = Proposal.objects.filter(
        pk__in=proposed, kind=Proposal.Kind.CHANGE, state=Proposal.State.REJECTED
    )
    standing = Q(base_version=F("asset__version")) | ~Q(asset__kind=Asset.Kind.CODE)
    return rejected.filter(standing).select_related("decider").first()


def last_rejection(actor: Actor, asset: Asset) -> Proposal | None:
    """Of the newest sync by the graph's owner or by the actor. What others try is no news."""
    runs = Import.objects.filter(graph=asset, user__in=[asset.owner_id, actor.user.pk])
    ended = runs.filter(dry_run=False, error="").exclude(finished_at=None).order_by("created_at")
    return rejection_of(ended.values_list("pk", flat=True).last())


@dataclass(frozen=True)
class Outcome:
    """What has come of one import, whatever other syncs have done since."""

    status: Status
    asset: Asset | None
    graph: Graph | None
    skipped: dict[str, int]


def outcome_of(actor: Actor, run: Import) -> Outcome:
    asset = Asset.objects.restrict(actor).filter(pk=run.graph_id or "").first()
    ready = _ready(actor, asset) if asset else None
    if run.error:
        status = Status(FAILED, run.error)
    elif not run.finished_at:
        job = Job.objects.filter(batch=run.pk, kind="import").first()
        status = _reading(job, run) or Status(PENDING)
    else:
        status = _linking(asset, ready, run.version) if asset and run.version else Status(READY)
    return Outcome(_completed(status, asset, ready) if asset else status, asset, ready, run.skipped)
