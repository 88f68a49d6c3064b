"""Send what waits in the spool.

A file goes only after the hub has answered for it, and the hub skips a message whose id it has
seen. So any number of hooks may deliver at once, or be killed at any point, without a lock.
"""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from pathlib import Path

from hub.client.hooks import log, spool
from hub.client.hooks.transport import Failure, Line, ask

STRIKES = 3
_MAY_BE_THE_TURN = (400, 404, 409, 413, 422, 500)


def waiting(line: Line) -> list[Path]:
    files = [file for own in spool.folders_of_owner(line.hub) for file in spool.waiting(own)]
    return sorted(files, key=lambda file: file.name)


def deliver(line: Line) -> None:
    """Oldest first, while there is time. Raises Failure if the hub or the key is at fault."""
    own = spool.folder(line.hub)
    if not spool.owner(own):
        _learn_owner(line)
    if spool.owner(own).get("read_only"):
        return
    files, held = deque(waiting(line)), set()
    while files and line.left > 0:
        file = files.popleft()
        if spool.session_of(file) in held:
            continue
        try:
            _send(line, file)
        except Failure as failure:
            if failure.status not in _MAY_BE_THE_TURN:
                raise
            ask(line, "/me", None, "user")  # or else the hub is ill, and the turn is fine
            if failure.status == 404 and spool.drop_task(file):
                log.note(line.client, "The hub knows no such HUB_TASK. A turn goes without it.")
                files.appendleft(file)
            elif failure.status == 500 and _strike(file):
                log.note(line.client, f"{failure} The turn will be tried again.")
                held.add(spool.session_of(file))
            elif halves := spool.halve(file):
                files.extendleft(reversed(halves))
            else:
                log.note(line.client, f"{failure} One message was set aside.")
                _rename(file, ".refused")


def _learn_owner(line: Line) -> None:
    try:
        me = ask(line, "/me", None, "user")
    except Failure as failure:
        if failure.status in (0, 401):
            raise
    else:
        with suppress(OSError):
            spool.note_owner(line.hub, me)


def _send(line: Line, file: Path) -> None:
    with suppress(FileNotFoundError):  # another hook was quicker
        ask(line, "/capture", file.read_bytes() or b"{}", "accepted")
        file.unlink()


def _rename(file: Path, ending: str) -> None:
    with suppress(FileNotFoundError):
        file.replace(file.with_name(file.name.partition(".")[0] + ending))


def _strike(file: Path) -> bool:
    """Count a failure in its name. Whether it gets another try."""
    strikes = file.name.count(".failed") + 1
    if strikes < STRIKES:
        _rename(file, ".failed" * strikes + ".turn")
    return strikes < STRIKES


def retry_refused(line: Line) -> None:
    for own in spool.folders_of_owner(line.hub):
        for file in spool.refused(own):
            _rename(file, ".turn")
