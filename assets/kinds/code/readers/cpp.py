"""C++ has the reader of C, and a grammar of its own."""

from assets.kinds.code.facts import Facts
from assets.kinds.code.readers.c import read_as


def read(path: str, source: bytes) -> Facts:
    return read_as("cpp", path, source)
