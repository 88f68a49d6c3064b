"""`memory-hub hook CLIENT`: recall and capture, on the events that a client writes to stdin.

A hook runs on every prompt, so these modules import little, and some of it only when needed.
"""

from __future__ import annotations

import gc
import os
import threading
import time

# Seconds. The rest of two is for starting Python on a busy machine.
WORK, LIMIT = 1.3, 1.5


def main(arguments: list[str]) -> int:
    """`arguments` are the words after `hook`. For a client it exits 0, whatever happens."""
    started = time.monotonic()
    if not arguments or arguments[0] in ("status", "flush", "-h", "--help"):
        from hub.client.hooks import status

        return status.run(arguments)
    gc.disable()  # the process is too short-lived to gain from it
    # Stdin, a disk or a name server can each hang, and only a thread can be walked away from.
    worker = threading.Thread(target=_work, args=(arguments[0], started + WORK), daemon=True)
    try:
        worker.start()
        worker.join(started + LIMIT - time.monotonic())
    finally:
        # Python's own way out takes time, and can crash under a request that was walked away from.
        os._exit(0)


def _work(client: str, deadline: float) -> None:
    from hub.client.hooks import log

    try:
        from hub.client.hooks import events

        events.run(client, deadline)
    except Exception as error:
        # Its text might quote the conversation.
        log.note(client, f"The hook failed with {type(error).__name__}.")
