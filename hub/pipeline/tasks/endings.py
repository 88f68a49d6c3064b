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
    words = check.words[len(check.shape.split()) :]
    return {word.strip("./") for word in words if not word.startswith("-")}


def _covers(wide: Simple, narrow: Simple) -> bool:
    """Whether the first runs all that the second does."""
    paths = tuple(_targets(wide) or [""])
    within = (target.startswith(paths) for target in _targets(narrow) or [""])
    return wide.shape == narrow.shape and all(within)


class _Reading:
    """Follows the work event by event."""

    def __init__(self, sees_calls: bool) -> None:
        self.sees_calls = sees_calls
        self.verdict = Verdict(Ending.OPEN)
        # What failed and has not passed since, and whether anything was changed in between.
        self.failing: dict[Simple, bool] = {}
        self.step_failed = False  # and no step has succeeded since, and nothing was changed
        self.confirmed = False  # the verdict rests on the person's word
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
            elif simple.use == Use.STEP:
                self._step(simple, ok)
            elif ok is False and self.verdict.ending == Ending.CHECKED:
                self.verdict = Verdict(Ending.OPEN)

    def _edit(self) -> None:
        self.verdict = Verdict(Ending.OPEN)
        self.failing, self.step_failed = dict.fromkeys(self.failing, True), False

    def _step(self, step: Simple, ok: bool | None) -> None:
        if ok is False:
            self.verdict, self.step_failed = Verdict(Ending.FAILED, step.text), True
        elif ok and self.step_failed:
            self.verdict, self.step_failed = Verdict(Ending.OPEN), False
        elif self.confirmed and self.verdict.ending == Ending.CHECKED:  # that was a go-ahead
            self.verdict = Verdict(Ending.OPEN)

    def _check(self, check: Simple, ok: bool | None) -> None:
        if ok is False:
            self.failing[check] = False
            self.verdict = Verdict(Ending.FAILED, check.text)
        elif ok:
            # With nothing changed, passing fewer tests does not make up for the ones that failed.
            self.failing = {
                old: edited
                for old, edited in self.failing.items()
                if not (_covers(check, old) or (edited and _covers(old, check)))
            }
            if not self.failing and not self.step_failed:
                self.verdict, self.confirmed = Verdict(Ending.CHECKED, check.text), False

    def person(self, text: str) -> None:
        if not self.answered:
            return
        if said := wording.confirmation(text):
            self.failing, self.step_failed = {}, False
            if self.verdict.ending != Ending.CHECKED:
                self.verdict, self.confirmed = Verdict(Ending.CHECKED, said), True
        elif said := wording.complaint(text):
            self.verdict = Verdict(Ending.FAILED, said)

    def turn(self, turn: Said) -> None:
        if turn.role == "user":
            self.person(turn.text)
            # Where no edit would show, asking for more stands for one.
            checked = self.verdict.ending == Ending.CHECKED
            if checked and not self.sees_calls and wording.request_in(turn.text):
                self._edit()
        elif turn.role == "assistant":
            self.answered = True
            if said := wording.surrender(turn.text):
                self.verdict = Verdict(Ending.FAILED, said)
            elif self.verdict.ending == Ending.CHECKED:
                return
            # A claim does not outweigh a check that is still failing.
            elif all(self.failing.values()) and (said := wording.claim(turn.text)):
                self.verdict = Verdict(Ending.CLAIMED, said)


def ending_of(work: Work) -> Verdict:
    events: list[Said | ToolCall] = [*work.calls, *work.turns]
    events.sort(key=lambda one: one.position if isinstance(one, Said) else one.place - 0.5)
    reading = _Reading(sees_calls=bool(work.calls))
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
