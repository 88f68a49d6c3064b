"""Parse in a child process: a grammar is compiled code, which an odd file can crash or stall."""

import json
import zlib

from assets.kinds.code.facts import Facts, Unparsable
from assets.kinds.code.readers.reading import read_facts


def with_line_feeds(text: str) -> str:
    """Lines are numbered as they stand in this. `splitlines` would also end one at a form feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    return with_line_feeds(text).removesuffix("\n").split("\n")


def parse(path: str, text: str) -> bytes | None:
    """The file's facts, packed. None if it cannot be parsed."""
    try:
        return pack(read_facts(path, with_line_feeds(text).encode()))
    except Unparsable:
        return None


def pack(facts: Facts) -> bytes:
    return zlib.compress(json.dumps(vars(facts), separators=(",", ":")).encode(), 1)


def unpack(packed: bytes) -> Facts:
    return Facts.of(json.loads(zlib.decompress(packed)))
