"""Run one job under a lease.

A handler, named in settings.HUB_JOBS, does its slow work outside any transaction and returns a
function that stores the result. That function and the job's completion commit together, and only
while the lease is still ours, so a job that ran twice still counts once.
"""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from time import perf_counter

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from hub.db.outages import is_outage
from hub.instruments.logs import describe, request_id
from hub.jobs.actions import in_batch
from hub.jobs.models import POSTPONED, Job, JobQuerySet
from hub.text.cleaning import clean
from hub.text.secrets import mask
from hub.webhooks.outbox import announce_failure

logger = logging.getLogger(__name__)

Commit = Callable[[], None]

LEASE = timedelta(seconds=20)
MAX_ATTEMPTS = 5

_CLAIM = """
    UPDATE jobs_job
    SET state = 'running', lease = %(lease)s, lease_until = %(until)s, attempts = attempts + 1
    WHERE id = %(id)s AND state = 'waiting' AND run_at <= %(now)s RETURNING *
"""


class Postponed(Exception):
    """The job cannot go on yet, through no fault of its own. It spends no attempt.

    Until then, the jobs of its team and kind that belong to a batch wait with it.
    """

    def __init__(self, reason: str, until: datetime) -> None:
        super().__init__(reason)
        self.until = until


def claim(job_id: str) -> Job | None:
    """Take the lease of a job, if it is due and nobody else has."""
    now = timezone.now()
    values = {"id": job_id, "now": now, "lease": uuid.uuid4(), "until": now + LEASE}
    return next(iter(Job.objects.raw(_CLAIM, values)), None)


def _attempt(job: Job, ours: JobQuerySet) -> bool:
    """Whether its result was stored. A job that was cancelled or taken back has lost its lease."""
    with _renewing(ours), in_batch(job.batch):
        commit: Commit = import_string(settings.HUB_JOBS[job.kind])(job)
        with transaction.atomic():
            done = {"state": Job.State.DONE, "finished_at": timezone.now()}
            if held := ours.update(lease=None, error="", **done):
                commit()
    return bool(held)


def _run(job: Job) -> tuple[str, Exception | None]:
    """Its outcome for the log, and what it failed with."""
    ours = Job.objects.filter(pk=job.pk, lease=job.lease)
    try:
        return "done" if _attempt(job, ours) else "dropped", None
    except Postponed as wait:
        ours.update(
            state=Job.State.WAITING,
            attempts=F("attempts") - 1,
            run_at=wait.until,
            lease=None,
            error=f"{POSTPONED}{wait}",
        )
        return "postponed", None
    except Exception as error:
        if is_outage(error):  # the sweeper takes it back, and no attempt is spent
            return "interrupted", error
        give_back(ours, job.attempts, f"{type(error).__name__}: {error}")
        return "failed" if job.attempts >= MAX_ATTEMPTS else "retrying", error


def run_claimed(job: Job) -> None:
    """Under the id of the request that caused it, which the jobs that it causes inherit."""
    started, token = perf_counter(), request_id.set(job.request_id)
    try:
        outcome, error = _run(job)
        fields: dict[str, object] = {"job": job.pk, "kind": job.kind, "outcome": outcome}
        fields |= {"attempt": job.attempts, "ms": round((perf_counter() - started) * 1000, 1)}
        if error:
            fields["error"] = describe(error)
        level = logging.WARNING if error else logging.INFO
        # One trace is enough, that of the last attempt.
        traced = error if outcome == "failed" else None
        logger.log(level, "job", exc_info=traced, extra={"fields": fields})
    finally:
        request_id.reset(token)


@transaction.atomic
def give_back(job: JobQuerySet, attempts: int, error: str) -> None:
    """End a failed attempt: wait ever longer for the next, then fail for people to see."""
    now = timezone.now()
    spent = attempts >= MAX_ATTEMPTS
    failing = list(job.select_for_update()) if spent else []
    job.update(
        state=Job.State.FAILED if spent else Job.State.WAITING,
        run_at=now + timedelta(seconds=2 * 4 ** (attempts - 1)),
        finished_at=now if spent else None,
        lease=None,
        error=mask(clean(error))[:2000],
    )
    for one in failing:
        announce_failure(one)


@contextmanager
def _renewing(job: JobQuerySet) -> Iterator[None]:
    """Keep the lease short, so that a dead worker's job returns soon, and renew it while alive."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            try:
                job.update(lease_until=timezone.now() + LEASE)
            except Error:
                logger.warning("Could not renew a job's lease")
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
