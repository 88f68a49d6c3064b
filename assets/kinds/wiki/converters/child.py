"""The process that converts files, one after another, within limits of time and memory.

A request is a line of JSON and then the file. The answer is a line of JSON.
"""

import contextlib
import importlib
import json
import logging
import resource
import signal
import sys
from dataclasses import asdict
from typing import Any

from assets.kinds.wiki.converters.results import Converted, Unreadable

IDLE = 60  # seconds, after which the process ends and frees its memory
MAX_TEXT = 32_000_000  # characters
_PATIENCE = 10  # seconds by the clock for each second of work, on a busy machine


def _answer(kind: str, data: bytes, seconds: float) -> dict[str, Any]:
    converter = importlib.import_module(f"{__package__}.{kind}")
    # Left unhandled, these signals end the process even in the middle of compiled code.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, IDLE + _PATIENCE * seconds)
    try:
        converted: Converted = converter.convert(data)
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
    if len(converted.text) > min(MAX_TEXT, 2_000_000 + 50 * len(data)):
        return {"cause": "bomb"}
    return asdict(converted)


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
        kind, size, seconds = json.loads(line)
        answers.write(json.dumps(_answer(kind, requests.read(size), seconds)).encode() + b"\n")
        answers.flush()
        signal.alarm(IDLE)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
