from assets.models import Session
from hub.jobs.actions import enqueue
from hub.jobs.models import Job


def schedule_tasks(session: Session) -> None:
    """Have the session's new turns split into tasks. Call inside a transaction."""
    team, arguments = session.asset.team_id, {"session": session.pk}
    waiting = Job.objects.filter(team=team, kind="tasks", state=Job.State.WAITING)
    # Locked, so that it cannot start before this transaction's turns can be read.
    if not waiting.filter(arguments=arguments).select_for_update(skip_locked=True)[:1]:
        enqueue("tasks", team, session.asset.owner_id, arguments)
