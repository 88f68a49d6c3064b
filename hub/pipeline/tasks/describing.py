"""What a stretch of work leaves behind: its anchors, and notes for whoever continues."""

import re
from collections import Counter

from assets.models import ToolCall
from hub.pipeline.tasks import wording
from hub.pipeline.tasks.checks import edits, runs
from hub.pipeline.tasks.commands import Use
from hub.pipeline.tasks.work import Work
from hub.text import anchors
from hub.text.anchors import Found

MAX_LINES, MAX_FILES = 6, 30
Notes = dict[str, list[str]]

# The most telling first.
_TELLS_WHY = (
    re.compile(r"(?:error|exception|fatal|panic)(?:\[\w+]| \w+\d)?: *\S", re.IGNORECASE),
    re.compile(
        r"^E {2,}\S|(?i:denied|refused|cannot|could not|unable|not found|no such|timed out)"
    ),
    re.compile(r"error|ERR!|fail", re.IGNORECASE),
    re.compile(r"\w"),
)
_ONLY_THAT_IT_FAILED = re.compile(
    r"^\W*(?:\d+ (?:failed|failing|passed|errors?)\b|(?:Error: )?exit (?:code|status))", re.I
)


def _troubles(work: Work) -> list[Found]:
    """Errors that were reproduced before any change, or fought with. Others were passing slips."""
    first_edit = next((at for at, call in enumerate(work.calls) if edits(call)), len(work.calls))
    failed = {call for call, _simple, ok in runs(work.calls) if ok is False}
    met: Counter[Found] = Counter()
    for at, call in enumerate(work.calls):
        if call in failed:
            met.update(
                anchors.few(anchors.errors(call.output, work.place)) * (1 + (at < first_edit))
            )
    return [error for error, count in met.items() if count > 1]


def anchors_of(work: Work) -> list[Found]:
    place = work.place
    found = [one for turn in work.by("user") for one in anchors.anchors_in(turn.text, place)]
    for branch in dict.fromkeys(turn.branch for turn in work.turns):
        found += anchors.issues(branch, place)
    for call in work.calls:
        if call.kind == ToolCall.Kind.COMMAND and "git commit" in call.text:
            found += anchors.commits(call.output)
    found += [*_troubles(work), *anchors.files(work.changed_files, place)]
    # Long work gathers many, and the first are what it set out to do.
    each = list({one.key: one for one in found}.values())
    return [
        one
        for kind, most in anchors.MOST.items()
        for one in [one for one in each if one.kind == kind][: 2 * most]
    ]


def _why(output: str) -> str:
    lines = output.splitlines()[::-1]
    reasons = [line for line in lines if not _ONLY_THAT_IT_FAILED.match(line)]
    found = (line for cue in _TELLS_WHY for line in reasons if cue.search(line))
    return next(found, "") or next(filter(str.strip, lines), "")


def _failure(call: ToolCall, command: str, work: Work) -> str:
    errors = anchors.errors(call.output, work.place)
    why = errors[0].label if errors else _why(call.output)
    return wording.shortened(f"`{wording.shortened(command, 120)}`" + (f": {why}" if why else ""))


def latest(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, lines)))[-MAX_LINES:]


def notes_on(work: Work) -> Notes:
    answers = [answer.text for one in work.rounds() for answer in one.by("assistant")[-1:]]
    ran = runs(work.calls)
    failed = [
        _failure(call, simple.text, work)
        for call, simple, ok in ran
        if ok is False and simple.use in (Use.CHECK, Use.STEP)
    ]
    failed += map(wording.surrender, answers)
    left = [one for text in answers[-1:] for one in wording.sentences(text)]
    left = [wording.shortened(one) for one in left if wording.LEFT_OPEN.search(one)]
    if work.turns[-1].role == "user":
        left.append(wording.shortened(wording.request_in(work.turns[-1].text)))
    checks = {True: "passed", False: "failed", None: "unknown"}
    last = [(simple, ok) for _call, simple, ok in ran if simple.use == Use.CHECK][-1:]
    return {
        "done": latest([wording.achievement(text) for text in answers]),
        "failed": latest(failed),
        "open": latest(left),
        "files": work.changed_files[:MAX_FILES],
        "check": [part for one, ok in last for part in (wording.shortened(one.text), checks[ok])],
    }
