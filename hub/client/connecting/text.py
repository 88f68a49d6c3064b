"""What the editors of JSON, TOML and YAML share. They change text in place and never write a
parsed file out again, so all that they do not touch stays byte for byte."""

from __future__ import annotations

import json
import re

Keys = tuple[str, ...]

# JSON leaves these as they are, while YAML or TOML forbid them or take them for line ends.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Unsafe(Exception):
    """Why a file cannot be edited. It never quotes the file, which may hold secrets."""


def unsafe_at(text: str, position: int, cause: str) -> Unsafe:
    line = len(re.findall(r"\r\n?|\n", text[:position])) + 1
    return Unsafe(f"line {line}: {cause}")


def newline(text: str) -> str:
    first = re.search(r"\r\n?|\n", text)
    return first.group() if first else "\n"


def line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def literal(value: object) -> str:
    """A string, number, boolean or list of them, in a form that all three formats read."""
    written = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found.group()):04x}", written)


def with_lines(text: str, position: int, lines: list[str]) -> str:
    """Inserts at the start of a line, or at the end. A file with no last line end gets none."""
    end = newline(text)
    if text and position == len(text) and not text.endswith(("\n", "\r")):
        return text + "".join(end + line for line in lines)
    return text[:position] + "".join(line + end for line in lines) + text[position:]


def without_lines(text: str, start: int, end: int) -> str:
    if end >= len(text) and not text.endswith(("\n", "\r")):
        return re.sub(r"(?:\r\n?|\n)\Z", "", text[:start])
    return text[:start] + text[end:]


def lines_of(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.rstrip("\r\n"))
