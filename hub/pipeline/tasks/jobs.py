"""The jobs that split a session into tasks, and propose a skill from one."""

from assets.actions.permissions import lock_assets
from assets.models import Asset, Session
from assets.models.tasks import Stretch
from hub.accounts.models import Membership
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.llm.asking import has_model
from hub.pipeline.tasks.erasing import drop_found_tasks, drop_unapproved_skills
from hub.pipeline.tasks.procedures import checked_steps, procedure_of
from hub.pipeline.tasks.reading import Reading, read_by_model
from hub.pipeline.tasks.scheduling import schedule_tasks
from hub.pipeline.tasks.skills import likely_skills, propose
from hub.pipeline.tasks.splitting import starts_by_rule
from hub.pipeline.tasks.stretches import Described, describe
from hub.pipeline.tasks.work import Work

TURNS_A_JOB, LONGEST_STRETCH = 1000, 2000


def _nothing() -> None:
    pass


def _lock(session: Session) -> None:
    """Its asset, on which a purge takes its turn too."""
    lock_assets(Asset.objects.filter(pk=session.asset_id))


def _state(session: Session) -> object:
    """What a job's reading rests on. Another job, a capture or a purge may change it."""
    return session.task_id, list(session.stretches.values_list("pk", "end", "erased"))


def _growing(session: Session, stretches: list[Stretch]) -> Stretch:
    """The stretch that new turns join. It is read whole each time, so a long one is continued."""
    if not stretches:
        return Stretch(session=session, task=session.task, start=0, end=0)
    last = stretches[-1]
    task = session.task or last.task
    goes_on = task == last.task and last.end - last.start < LONGEST_STRETCH
    if goes_on or last.end == session.turn_count:
        return last
    return Stretch(session=session, task=task, start=last.end, end=last.end)


def _read(job: Job, session: Session, stretches: list[Stretch]) -> list[Described]:
    last = _growing(session, stretches)
    since, known = last.end, list(dict.fromkeys(one.task for one in [*stretches, last] if one.task))
    work = Work.load(session, last.start, min(session.turn_count, since + TURNS_A_JOB))
    if since == work.end:  # only results of calls may have come
        reading = Reading(work.end, [])
    elif has_model(job.team_id):
        reading = read_by_model(job, work, since, last.task, known)
    else:
        starts = [] if session.task_id else starts_by_rule(work, since, last.task, known)
        reading = Reading(work.end, starts)
    erased = [one for one in stretches if one.erased and one is not last]
    again = [Described(one, Work.load(session, one.start, one.end), []) for one in erased]
    return again + describe(last, work, reading)


def _is_renamed(session: Session, stretches: list[Stretch]) -> bool:
    """Whether it names a task at last. What a team task has of it stays with that task."""
    others = any(one.task_id != session.task_id for one in stretches)
    kept = any(one.task and not one.task.found for one in stretches)
    return bool(session.task_id and others) and not kept


def _regroup(session: Session, first: Stretch) -> None:
    """Its caller has named a task, to which all of it now belongs."""
    drop_unapproved_skills(session.stretches.all(), rejected_too=False)
    # A rejected draft keeps the same from being proposed again, and is erased through its stretch.
    # So the new stretch takes the latest over, and the others go now.
    rejected = session.stretches.filter(skill__isnull=False, skill__added_in=None)
    first.skill_id = rejected.filter(end__lte=first.end).values_list("skill", flat=True).last()
    drop_unapproved_skills(rejected.exclude(skill=first.skill_id))
    session.stretches.all().delete()
    drop_found_tasks(session.found_tasks.filter(stretches=None, sessions=None))


def find_tasks(job: Job) -> Commit:
    sessions = Session.objects.filter(pk=job.arguments["session"], turn_count__gt=0)
    if (session := sessions.select_related("asset", "task").first()) is None:
        return _nothing
    before, stretches = _state(session), list(session.stretches.select_related("task"))
    renamed = _is_renamed(session, stretches)
    described = _read(job, session, [] if renamed else stretches)

    def commit() -> None:
        _lock(session)
        if (now := sessions.select_for_update(no_key=True).first()) is None:
            return
        if _state(now) != before or any(one.work.is_stale() for one in described):
            schedule_tasks(session)
            return
        if renamed:
            _regroup(session, described[0].stretch)
        for one in described:
            one.store()
        if described[-1].stretch.end < now.turn_count:
            schedule_tasks(session)

    return commit


def propose_skill(job: Job) -> Commit:
    due = Stretch.objects.filter(
        pk=job.arguments["stretch"], ending=Stretch.Ending.CHECKED, skill=None, erased=False
    )
    stretch = due.select_related("session__asset__agent").first()
    members = Membership.objects.filter(team=job.team_id, user=job.user_id)
    if stretch is None or (member := members.select_related("team", "user").first()) is None:
        return _nothing
    work = Work.load(stretch.session, stretch.start, stretch.end)
    if (steps := checked_steps(work, stretch.proof)) <= stretch.steps_weighed:
        return _nothing
    procedure = procedure_of(job, work, stretch, lambda: likely_skills(member, work))

    def commit() -> None:
        _lock(stretch.session)
        if not due.exists() or work.is_stale():
            return
        first = due.filter(steps_weighed__lt=steps).update(steps_weighed=steps)
        if first and procedure and members.exists():
            due.update(skill=propose(member, work, procedure))

    return commit
