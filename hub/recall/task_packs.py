from datetime import timedelta

from django.db.models import Q, QuerySet

from assets.models import Task
from assets.models.tasks import Stretch
from hub.accounts.actors import Actor
from hub.recall.models import Pack

RECENT_PACKS = 10


def recent_packs(actor: Actor, task: Task, stretches: list[Stretch]) -> QuerySet[Pack]:
    """The actor's that named the task, or that went to a session while it worked on it."""
    meant = Q(task=task)
    for one in stretches:
        # A recall comes a little before its turn is captured.
        during = (one.began_at - timedelta(minutes=1), one.ended_at)
        meant |= Q(task=None, session=one.session.external_id, created_at__range=during)
    packs = Pack.objects.restrict(actor).filter(meant, playground=False).defer("left_out")
    return packs.select_related("agent").order_by("-created_at")[:RECENT_PACKS]
