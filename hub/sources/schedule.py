"""When a source runs. It has one job at a time."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from hub.jobs.actions import enqueue, in_batch
from hub.jobs.models import Job
from hub.sources.code import announce
from hub.sources.models import Source

# Seconds.
MIN_INTERVAL = 300
MAX_INTERVAL = 365 * 86400
MAX_BACKOFF = 86400


def next_run(source: Source) -> datetime | None:
    """Each failure after the first doubles the wait."""
    if source.interval is None:
        return None
    backed_off = source.interval * 2 ** min(max(source.failures - 1, 0), 10)
    return timezone.now() + timedelta(seconds=max(min(backed_off, MAX_BACKOFF), source.interval))


def queue(source: Source, asked: bool, pushed: bool = False, propose_again: bool = False) -> None:
    """Call with its row locked. `asked` is by a person, and `pushed` by the webhook."""
    job = Job.objects.filter(pk=source.job_id).first() if source.job_id else None
    if job and job.state in (Job.State.WAITING, Job.State.RUNNING):
        # It may have read the settings, or the branch, before what the person has just done.
        source.again |= asked and (job.state == Job.State.RUNNING or not job.arguments["asked"])
        source.pushed |= pushed and job.state == Job.State.RUNNING
    else:
        member, arguments = source.membership, {"source": source.pk, "asked": asked}
        if propose_again:
            arguments["propose_again"] = True
        with in_batch(""):
            job = enqueue("sync", member.team_id, member.user_id, arguments)
        source.again = source.pushed = False
    source.job, source.next_run_at = job, next_run(source)
    source.save(update_fields=["job", "again", "pushed", "next_run_at"])
    announce(source)


def queue_due_sources() -> None:
    due = Source.objects.filter(next_run_at__lte=timezone.now())
    for pk in due.values_list("pk", flat=True)[:100]:
        with transaction.atomic():
            if source := due.select_for_update(skip_locked=True).filter(pk=pk).first():
                queue(source, asked=False)
