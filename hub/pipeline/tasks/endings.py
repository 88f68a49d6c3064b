"""Tell how a piece of work ended. Only a passing check or the person makes it a checked success."""

from typing import NamedTuple

from assets.models import ToolCall
from assets.models.tasks import Stretch
from hub.pipeline.tasks import wording
from hub.pipeline.tasks.checks import edits, runs
from hub.pipeline.tasks.commands import Simple, Use
from hub.pipeline.tasks.work import Said, Work

Ending = Stretch.Ending


class Verdict(NamedTuple):
    ending: Ending
    proof: str = ""  # a command, or someone's words


def _targets(check: Simple) -> set[str]:
    return {word for word in check.words[len(check.shape.split()) :] if word.strip("./")[:1] != "-"}


class _Reading:
    """Follows the work event by event."""

    def __init__(self) -> None:
        self.verdict = Verdict(Ending.OPEN)
        # What failed and has not passed since, and whether anything was changed in between.
        self.failing: dict[Simple, bool] = {}
        self.answered = False

    def call(self, call: ToolCall) -> None:
        self.answered = True
        if call.kind == ToolCall.Kind.EDIT and edits(call):
            self._edit()
        for _call, simple, ok in runs([call]):
            if simple.use == Use.EDIT:
                self._edit()
            elif simple.use == Use.CHECK:
                self._check(simple, ok)
            elif ok is False and simple.use == Use.STEP:
                self.verdict = Verdict(Ending.FAILED, simple.text)
            elif ok is False and self.verdict.ending == Ending.CHECKED:
                self.verdict = Verdict(Ending.OPEN)

    def _edit(self) -> None:
        self.verdict = Verdict(Ending.OPEN)
        self.failing = dict.fromkeys(self.failing, True)

    def _check(self, check: Simple, ok: bool | None) -> None:
        if ok is False:
            self.failing[check] = False
            self.verdict = Verdict(Ending.FAILED, check.text)
        elif ok:
            # With nothing changed, passing fewer tests does not make up for the ones that failed.
            self.failing = {
                old: edited
                for old, edited in self.failing.items()
                if old.shape != check.shape or not (edited or _targets(check) <= _targets(old))
            }
            if not self.failing:
                self.verdict = Verdict(Ending.CHECKED, check.text)

    def person(self, text: str) -> None:
        if not self.answered:
            return
        if said := wording.confirmation(text):
            self.failing = {}
            if self.verdict.ending != Ending.CHECKED:
                self.verdict = Verdict(Ending.CHECKED, said)
        elif said := wording.complaint(text):
            self.verdict = Verdict(Ending.FAILED, said)

    def turn(self, turn: Said) -> None:
        if turn.role == "user":
            self.person(turn.text)
        elif turn.role == "assistant":
            self.answered = True
            if self.verdict.ending == Ending.CHECKED:
                return
            if said := wording.surrender(turn.text):
                self.verdict = Verdict(Ending.FAILED, said)
            # A claim does not outweigh a check that is still failing.
            elif all(self.failing.values()) and (said := wording.claim(turn.text)):
                self.verdict = Verdict(Ending.CLAIMED, said)


def ending_of(work: Work) -> Verdict:
    events: list[Said | ToolCall] = [*work.calls, *work.turns]
    events.sort(key=lambda one: one.position if isinstance(one, Said) else one.place - 0.5)
    reading = _Reading()
    for event in events:
        if isinstance(event, Said):
            reading.turn(event)
        else:
            reading.call(event)
    last = events[-1]
    if isinstance(last, Said) and last.role == "user" and wording.request_in(last.text):
        return reading.verdict if reading.verdict.ending == Ending.FAILED else Verdict(Ending.OPEN)
    if work.after and work.after.role == "user":
        reading.person("".join(wording.sentences(work.after.text)[:1]))
    return reading.verdict
