"""Tell by rule where tasks begin. In doubt, the same task goes on."""

from dataclasses import dataclass
from datetime import timedelta

from assets.kinds.chat.sessions import PURGED
from assets.models import Task
from hub.pipeline.tasks import wording
from hub.pipeline.tasks.endings import Ending, ending_of
from hub.pipeline.tasks.work import Work
from hub.text.anchors import Place, issues
from hub.text.terms import words

PAUSE = timedelta(hours=4)
FEWEST_WORDS = 3
# Any two requests may share these.
_GENERAL = frozenset(
    words(
        """add fix implement write create make update change remove new now next need want use file
        code function please let 添加 修复 实现 一个 修改 增加"""
    )
)


@dataclass(frozen=True)
class Start:
    position: int
    task: Task  # unsaved if it is new


def new_task(round_: Work, name: str = "", goal: str = "") -> Task:
    session, said = round_.session, round_.turns[0]
    text = said.text.replace(PURGED, " ").strip() or session.external_id
    return Task(
        team_id=session.asset.team_id,
        owner_id=session.asset.owner_id,
        found_in=session,
        name=wording.shortened(name, wording.MAX_NAME) or wording.name_for(text),
        goal=wording.shortened(goal or text, wording.MAX_GOAL),
        scope={"repo": said.repo} if said.repo else {},
        created_at=round_.began_at,
    )


def _subject(text: str) -> set[str]:
    return wording.topic(text) - _GENERAL


def _issues(text: str) -> set[str]:
    return {one.label for one in issues(" ".join(wording.sentences(text)), Place(folder="."))}


def asks_for_work(round_: Work) -> bool:
    text = round_.turns[0].text
    return bool(wording.request_in(text) or (round_.calls and wording.topic(text)))


def _resumed(text: str, earlier: list[Task]) -> Task | None:
    named, returns = _issues(text), wording.RETURN.search(text[:60])
    for task in reversed(earlier):
        if named & _issues(task.goal) or (
            returns and len(_subject(text) & _subject(task.name)) > 1
        ):
            return task
    return None


def _moves_on(round_: Work, before: Work, so_far: Work) -> bool:
    said, last = round_.turns[0], before.turns[-1]
    request = wording.request_in(said.text)
    if wording.SWITCH.search(" ".join(wording.sentences(said.text)[:3])):
        return asks_for_work(round_) or len(_subject(said.text)) > FEWEST_WORDS
    if not request:
        return False
    if named := _issues(request):
        known = {issue for turn in so_far.by("user") for issue in _issues(turn.text)}
        if known:
            return not named & known and not wording.FOLLOW_UP.search(request)
    subject = _subject(request)
    if wording.FOLLOW_UP.search(request) or len(subject) < FEWEST_WORDS:
        return False
    recent = [so_far.turns[0], *so_far.turns[-20:]]
    about = [*(turn.text[:1500] for turn in recent if turn.role != "tool"), *so_far.changed_files]
    if len(subject.intersection(words(" ".join(about)))) > len(subject) // 5:
        return False
    elsewhere = said.repo != last.repo or said.time - last.time > PAUSE
    return elsewhere or ending_of(before).ending in (Ending.CHECKED, Ending.CLAIMED)


def starts_by_rule(work: Work, since: int, current: Task | None, known: list[Task]) -> list[Start]:
    """`work` begins where the current task's stretch does. Turns before `since` are settled."""
    starts: list[Start] = []
    known, rounds = list(known), work.rounds()
    for at, round_ in enumerate(rounds):
        if round_.start < since:
            continue
        if current is None:
            task = new_task(round_) if asks_for_work(round_) else None
        elif not at:
            continue
        elif (task := _resumed(round_.turns[0].text, known)) is None:
            began = starts[-1].position if starts else work.start
            before = work.between(max(rounds[max(at - 2, 0)].start, began), round_.start)
            if _moves_on(round_, before, work.between(began, round_.start)):
                task = new_task(round_)
        if task and task != current:
            starts.append(Start(round_.start, task))
            known.append(current := task)
    return starts
