from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from hub.jobs.actions import send
from hub.jobs.models import Job
from hub.jobs.runner import give_back

RESEND_AFTER = timedelta(seconds=30)
BATCH = 200


def sweep() -> None:
    """Take back expired leases, and send what is due but was never sent or got lost."""
    now = timezone.now()
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    for job_id, attempts in expired.values_list("pk", "attempts"):
        give_back(expired.filter(pk=job_id), attempts, "LeaseExpired: the worker stopped")

    due = Job.objects.filter(state=Job.State.WAITING, run_at__lte=now)
    # Only the head of the queue can be overdue: behind it, a long wait is just a backlog.
    head = due.order_by("run_at").values("pk")[:BATCH]
    unsent = due.filter(Q(sent_at=None) | Q(pk__in=head, sent_at__lt=now - RESEND_AFTER))
    job_ids = list(unsent.order_by("run_at").values_list("pk", flat=True)[:BATCH])
    Job.objects.filter(pk__in=job_ids).update(sent_at=now)
    for job_id in job_ids:
        send(job_id)
