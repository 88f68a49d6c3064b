"""Parse in a child process: a grammar is compiled code, which an odd file can crash or stall."""

import json
import zlib

from django.conf import settings

from assets.kinds.code import isolated
from assets.kinds.code.facts import Facts
from hub.isolation import processes
from hub.isolation.causes import Unreadable

SECONDS, SECONDS_A_MEGABYTE = 5, 20  # of processor time; a megabyte usually takes one


def with_line_feeds(text: str) -> str:
    """Lines are numbered as they stand in this. `splitlines` would also end one at a form feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    return with_line_feeds(text).removesuffix("\n").split("\n")


def parse(path: str, text: str, again: bool = True) -> bytes | None:
    """The file's facts, packed. None if it cannot be parsed."""
    source = with_line_feeds(text).encode()
    limits = SECONDS + SECONDS_A_MEGABYTE * len(source) / 1e6, settings.HUB_MAX_CONVERT_MEMORY
    try:
        return _packed(processes.read(isolated.__name__, path, source, *limits))
    except Unreadable as error:
        if error.cause == "busy":  # no fault of the file's, which must not leave the graph for it
            raise
        # A process that was killed from outside looks like one that the file crashed.
        return parse(path, text, again=False) if again and error.cause == "stopped" else None


def _packed(facts: str) -> bytes:
    return zlib.compress(facts.encode(), 1)


def pack(facts: Facts) -> bytes:
    return _packed(isolated.as_json(facts))


def unpack(packed: bytes) -> Facts:
    return Facts.of(json.loads(zlib.decompress(packed)))
