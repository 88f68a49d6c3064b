from assets.models import Session
from assets.models.tasks import Stretch
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.pipeline.tasks.scheduling import schedule_tasks

__all__ = ["find_tasks", "schedule_tasks"]


def find_tasks(job: Job) -> Commit:
    def commit() -> None:
        session = Session.objects.filter(pk=job.arguments["session"]).exclude(task=None).first()
        if session and (first := session.turns.order_by("position").first()):
            began = first.occurred_at or first.recorded_at
            values = {"task": session.task, "end": session.turn_count, "first_turn": first}
            times = {"began_at": began, "ended_at": session.updated_at}
            Stretch.objects.update_or_create(session=session, start=0, defaults=values | times)

    return commit
