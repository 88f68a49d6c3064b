"""Read a file in another process, so that no file can hang or exhaust this one.

A process is kept for the next file, as starting one costs far more than reading a file.
"""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any

from hub.isolation import child
from hub.isolation.causes import Unreadable

AT_ONCE = 2  # for each module
_WAIT = 300  # seconds, for a turn


@dataclass
class _Worker:
    process: subprocess.Popen[bytes]
    memory: int
    used_at: float = 0


_turns: dict[str, threading.BoundedSemaphore] = {}
_idle: list[_Worker] = []
os.register_at_fork(after_in_child=_idle.clear)


def _start(memory: int) -> _Worker:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", child.__name__, str(memory)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # None of the hub's keys, and no programs for a library to call on.
        env={"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PATH": ""},
    )
    return _Worker(process, memory)


def _stop(worker: _Worker) -> None:
    with contextlib.suppress(BrokenPipeError), worker.process:
        worker.process.kill()
    worker.process.wait()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


def _take(memory: int) -> _Worker:
    with contextlib.suppress(IndexError):
        while worker := _idle.pop():
            fresh = time.monotonic() - worker.used_at < child.IDLE / 2  # not about to end
            if fresh and worker.memory == memory and worker.process.poll() is None:
                return worker
            _stop(worker)
    return _start(memory)


def _ask(worker: _Worker, request: list[object], data: bytes) -> dict[str, Any]:
    process = worker.process
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.write(data)
        process.stdin.flush()
    if (line := process.stdout.readline()).endswith(b"\n"):
        return dict(json.loads(line))
    ended_by = -process.wait()
    if ended_by in (signal.SIGPROF, signal.SIGALRM):
        return {"cause": "time"}
    # Compiled code aborts when it is refused memory.
    return {"cause": "memory" if ended_by == signal.SIGABRT else "stopped"}


def read(module: str, name: str, data: bytes, seconds: float, memory: int) -> Any:
    """What the module's `read_isolated(name, data)` returns, which must be JSON.

    `seconds` are of processor time, `memory` is in bytes. Raises Unreadable.
    """
    turns = _turns.setdefault(module, threading.BoundedSemaphore(AT_ONCE))
    if not turns.acquire(timeout=_WAIT):
        raise Unreadable("busy")
    try:
        worker, answer = _take(memory), {"cause": "stopped"}
        try:
            answer = _ask(worker, [module, name, len(data), seconds], data)
        finally:
            worker.used_at = time.monotonic()
            if answer.get("cause") in ("time", "memory", "stopped"):
                _stop(worker)
            else:
                _idle.append(worker)
    finally:
        turns.release()
    if "cause" in answer:
        raise Unreadable(answer["cause"])
    return answer["result"]
