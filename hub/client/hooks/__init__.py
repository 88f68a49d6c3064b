"""`memory-hub hook CLIENT`: recall and capture, on the events that a client writes to stdin."""

from __future__ import annotations


def main(arguments: list[str]) -> int:
    """`arguments` are the words after `hook`."""
    return 0
