"""Tell from a command's exit status and output whether it really passed."""

import re

from assets.models import ToolCall
from hub.pipeline.tasks.commands import Simple, Use, read_command

_FAILED = re.compile(
    r"""\b[1-9]\d{0,5}\ (?:failed|failing|failures?|errors?)\b|\b(?:Failures|Errors|Failed):\ +[1-9]
    |^(?:FAILED|FAIL|---\ FAIL|not\ ok|Traceback|npm\ (?:ERR!|error))|BUILD\ FAIL|result:\ FAILED
    |^make\S{0,5}\ \*\*\*|\berror(?:\[E\d+\]|\ TS\d+):|^\#\ fail\ [1-9]""",
    re.VERBOSE | re.MULTILINE,
)
_ERROR = re.compile(r"^(?:error|fatal)\b|: command not found", re.IGNORECASE | re.MULTILINE)
_PASSED = re.compile(
    r"""\b[1-9]\d{0,5}\ (?:passed|passing)\b|^OK\b|^ok\s|^PASS\b|result:\ ok|BUILD\ SUCCESS
    |All\ checks\ passed|Success:\ no\ issues|\b0\ failures|[Cc]ompiled\ successfully
    |\bbuilt\ in\ \d|successfully\ rolled\ out""",
    re.VERBOSE | re.MULTILINE,
)
_NOT_RUN = re.compile(
    r"""no\ tests\ ran|No\ tests\ found|^Ran\ 0\ tests|\[no\ test\ files]|^[= ]*+\d+\ skipped\ in
    |command\ not\ found|No\ module\ named\ '?pytest""",
    re.VERBOSE | re.MULTILINE,
)
_STILL_RUNNING = re.compile(r"^(?:Command running in background|Process running with)", re.M)


def succeeded(call: ToolCall, simple: Simple) -> bool | None:
    """None if nothing shows it: `pytest | tail` and `pytest || true` exit with 0 in any case."""
    output = call.output
    if _STILL_RUNNING.search(output):
        return None
    if simple.use != Use.CHECK:
        if call.ok and simple.decides:
            return True
        return False if call.ok is False or _ERROR.search(output) else None
    if _FAILED.search(output):
        return False
    if _NOT_RUN.search(output) and not _PASSED.search(output):
        return None
    if call.ok is not None and simple.decides:
        return call.ok
    return True if _PASSED.search(output) and not _ERROR.search(output) else None


def runs(calls: list[ToolCall]) -> list[tuple[ToolCall, Simple, bool | None]]:
    """Each program that was run for more than a look, and whether it succeeded."""
    return [
        (call, simple, succeeded(call, simple))
        for call in calls
        if call.kind == ToolCall.Kind.COMMAND
        for simple in read_command(call.text)
        if simple.use != Use.LOOK
    ]


def edits(call: ToolCall) -> bool:
    if call.kind == ToolCall.Kind.EDIT:
        return call.ok is not False
    return any(simple.use == Use.EDIT for simple in read_command(call.text))
