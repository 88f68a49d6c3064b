"""Store what was read of a session: its tasks, and the stretches of turns that belong to them."""

from assets.kinds.chat.sessions import PURGED
from assets.models import Task
from assets.models.tasks import Stretch
from assets.task_links import store_anchors
from hub.jobs.actions import enqueue
from hub.pipeline.tasks.describing import anchors_of, latest, notes_on
from hub.pipeline.tasks.endings import Ending, ending_of
from hub.pipeline.tasks.erasing import drop_unapproved_skills
from hub.pipeline.tasks.procedures import FEWEST_FOR_A_MODEL, checked_steps
from hub.pipeline.tasks.reading import Note, Reading
from hub.pipeline.tasks.splitting import new_task
from hub.pipeline.tasks.work import Work
from hub.text.anchors import Found

BY_MODEL = "model "  # before the name of a section of notes


class Described:
    """A stretch as it is to be stored. Making one writes nothing."""

    def __init__(self, stretch: Stretch, work: Work, by_model: list[Note]) -> None:
        self.stretch, self.work = stretch, work
        self.was_checked = stretch.ending == Ending.CHECKED if stretch.pk else None
        stretch.end, stretch.first_turn_id, stretch.erased = work.end, work.turns[0].id, False
        stretch.began_at, stretch.ended_at = work.began_at, work.ended_at
        self.anchors: list[Found] = []
        self.steps = 0
        if stretch.task:
            stretch.ending, stretch.proof = ending_of(work)
            stretch.notes = notes_on(work) | self._notes(by_model)
            self.anchors = anchors_of(work)
            if stretch.ending == Ending.CHECKED:
                self.steps = checked_steps(work, stretch.proof)

    def _notes(self, by_model: list[Note]) -> dict[str, list[str]]:
        new = [note for note in by_model if self.work.start <= note.turn < self.work.end]
        kept = {name: old for name, old in self.stretch.notes.items() if name.startswith(BY_MODEL)}
        if new:  # what was open may have been done since
            kept.pop(f"{BY_MODEL}open", None)
        for note in new:
            kept[BY_MODEL + note.kind] = latest([*kept.get(BY_MODEL + note.kind, []), note.text])
        return kept

    def _update_task(self, task: Task) -> None:
        """Only while it is private to this session, and never what a person wrote."""
        own = Task.objects.filter(pk=task.pk, found_in=self.work.session)
        if task.name == PURGED:
            fresh = new_task(self.work)
            own.filter(name=PURGED).update(name=fresh.name, goal=fresh.goal)
        checked = self.stretch.ending == Ending.CHECKED
        if checked != self.was_checked:
            state = Task.State.FINISHED if checked else Task.State.OPEN
            own.update(state=state, finished_at=self.stretch.ended_at if checked else None)

    def store(self) -> None:
        stretch, task, asset = self.stretch, self.stretch.task, self.work.session.asset
        if task and task._state.adding:
            task.save()
        if stretch.pk:  # the fields that the skill job writes are left to it
            fields = ["end", "ended_at", "ending", "proof", "notes", "erased"]
            stretch.save(update_fields=fields)
        else:
            stretch.save()
        if task is None:
            return
        self._update_task(task)
        store_anchors(task, self.anchors, stretch)
        # No success after all. Its skill may have been proposed since the stretch was read.
        if stretch.ending == Ending.FAILED and (self.was_checked or stretch.skill_id):
            drop_unapproved_skills(Stretch.objects.filter(pk=stretch.pk), rejected_too=False)
            Stretch.objects.filter(pk=stretch.pk).update(steps_weighed=0)
        more = self.steps >= FEWEST_FOR_A_MODEL and self.steps > stretch.steps_weighed
        if more and not stretch.skill_id:
            enqueue("skill", asset.team_id, asset.owner_id, {"stretch": stretch.pk})


def describe(last: Stretch, work: Work, reading: Reading) -> list[Described]:
    """`last` goes on until the first start, unless it is new and nothing is left of it."""
    stretches = [last] + [
        Stretch(session=work.session, task=one.task, start=one.position) for one in reading.starts
    ]
    ends = [*(one.position for one in reading.starts), reading.end]
    return [
        Described(stretch, work.between(stretch.start, end), reading.notes)
        for stretch, end in zip(stretches, ends, strict=True)
        if end > stretch.start
    ]
