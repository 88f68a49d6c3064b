"""The process that reads files, one after another, within limits of time and memory.

A request is a line of JSON and then the file. The answer is a line of JSON. It runs without
Django, so it only names causes.
"""

import contextlib
import importlib
import json
import logging
import resource
import signal
import sys
from typing import Any

from hub.isolation.causes import Unreadable

IDLE = 60  # seconds, after which the process ends and frees its memory
_PATIENCE = 10  # seconds by the clock for each second of work, on a busy machine


def _answer(module: str, name: str, data: bytes, seconds: float) -> dict[str, Any]:
    reader = importlib.import_module(module)
    # Left unhandled, these signals end the process even in the middle of compiled code.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, IDLE + _PATIENCE * seconds)
    try:
        return {"result": reader.read_isolated(name, data)}
    except Unreadable as error:
        return {"cause": error.cause}
    except MemoryError:
        return {"cause": "memory"}
    except RecursionError:
        return {"cause": "nesting"}
    except Exception:  # parsers raise errors of every type on a damaged file
        return {"cause": "damaged"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve(memory: int) -> None:
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    logging.disable()
    sys.setrecursionlimit(3000)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # the limit is lower already, or this is macOS
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    for number in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    while line := requests.readline():
        signal.alarm(IDLE)
        module, name, size, seconds = json.loads(line)
        answer = _answer(module, name, requests.read(size), seconds)
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()
        signal.alarm(IDLE)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
