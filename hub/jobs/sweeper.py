from django.db import transaction
from django.utils import timezone

from hub.jobs.actions import wake
from hub.jobs.models import Job
from hub.jobs.queues import heads
from hub.jobs.runner import give_back


def sweep() -> None:
    """Take back expired leases, and wake the lanes whose jobs fell due or whose message is lost."""
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    # A job that is storing its result holds its row, and cannot renew its lease meanwhile.
    # Sweeps that waited for it would use up the worker's threads.
    with transaction.atomic():
        free = expired.select_for_update(skip_locked=True)
        for job_id, attempts in free.values_list("pk", "attempts"):
            give_back(expired.filter(pk=job_id), attempts, "LeaseExpired: the worker stopped")
    for lane in {head.lane for head in heads()}:
        wake(lane)
