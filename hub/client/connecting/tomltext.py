"""Edits TOML. It finds the statements itself, as Python has no TOML reader before 3.11."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass

from hub.client.connecting.text import (
    Keys,
    line_start,
    lines_of,
    literal,
    unsafe_at,
    with_lines,
    without_lines,
)

_PART = r"""[\w-]+|"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*'"""
_KEY = rf"[ \t]*(?:{_PART})(?:[ \t]*\.[ \t]*(?:{_PART}))*[ \t]*"
_END = r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n|\Z)"
_EMPTY_LINE = re.compile(_END)
_HEADER = re.compile(rf"[ \t]*\[(\[)?({_KEY})\](?(1)\]){_END}")
_ASSIGNMENT = re.compile(rf"({_KEY})=[ \t]*")
_TOKEN = re.compile(
    r'"""(?:[^\\]|\\.)*?"{3,5}'
    r"|'''.*?'{3,5}"
    r"""|"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*'|#[^\r\n]*|\s+|[\[\]{}]|[^\s"'#\[\]{}]+""",
    re.DOTALL,
)


@dataclass(frozen=True)
class _Statement:
    """Whole lines: a table's header, or an assignment, which has the place of its value."""

    table: Keys
    keys: Keys
    start: int
    end: int
    value: slice | None = None
    is_array: bool = False


def find(text: str, keys: Keys) -> str | None:
    """The statements that make up the setting, as they are written."""
    return "".join(text[one.start : one.end] for one in _within(text, keys)) or None


def put(text: str, keys: Keys, value: object) -> str:
    """A dict becomes a table at the end. Anything else is set in a table that is there."""
    if isinstance(value, dict):
        lines = [f"{key} = {literal(one)}" for key, one in value.items()]
        return _add_table(drop(text, keys), [f"[{'.'.join(keys)}]", *lines])
    table = _within(text, keys[:-1])
    for one in table:
        if one.keys == keys and one.value:
            return text[: one.value.start] + literal(value) + text[one.value.stop :]
    return with_lines(text, table[0].end, [f"{keys[-1]} = {literal(value)}"])


def drop(text: str, keys: Keys) -> str:
    for one in reversed(_within(text, keys)):
        start = one.start
        if one.value is None and start:
            above = line_start(text, start - (2 if text.endswith("\r\n", 0, start) else 1))
            start = start if text[above:start].strip("\r\n") else above
        text = without_lines(text, start, one.end)
    return text


def take_out(text: str, keys: Keys, original: str) -> str:
    """Makes the table what it was in `original`, which mostly means absent."""
    before = find(original, keys)
    text = drop(text, keys)
    return text if before is None else _add_table(text, lines_of(before))


def _add_table(text: str, lines: list[str]) -> str:
    return with_lines(text, len(text), ["", *lines] if text else lines)


def _within(text: str, keys: Keys) -> list[_Statement]:
    found = []
    for one in _statements(text):
        inside = one.keys[: len(keys)] == keys
        above = keys[: len(one.keys)] == one.keys
        closed = one.is_array or (one.value is not None and len(one.table) < len(keys))
        if closed and (inside or above):
            name = ".".join(keys[: len(one.keys)])
            raise unsafe_at(text, one.start, f"`{name}` should be a table under a [header]")
        if inside:
            found.append(one)
    return found


def _statements(text: str) -> list[_Statement]:
    found = []
    table: Keys = ()
    position = 0
    while position < len(text):
        if empty := _EMPTY_LINE.match(text, position):
            position = empty.end()
            continue
        if header := _HEADER.match(text, position):
            table = _keys(header[2])
            one = _Statement(table, table, position, header.end(), is_array=bool(header[1]))
        elif assignment := _ASSIGNMENT.match(text, position):
            stop, end = _end_of_value(text, assignment.end())
            value = slice(assignment.end(), stop)
            one = _Statement(table, table + _keys(assignment[1]), position, end, value)
        else:
            raise unsafe_at(text, position, "not valid TOML")
        found.append(one)
        position = one.end
    _check(text, found)
    return found


def _keys(written: str) -> Keys:
    return tuple(part[1:-1] if part[0] in "\"'" else part for part in re.findall(_PART, written))


def _end_of_value(text: str, start: int) -> tuple[int, int]:
    """Where the value ends, and where its last line does."""
    position, depth = start, 0
    while depth or not (rest := _EMPTY_LINE.match(text, position)):
        token = _TOKEN.match(text, position)
        if not token or depth < 0:
            raise unsafe_at(text, start, "not valid TOML, a quote or bracket is not closed")
        depth += (token.group() in "[{") - (token.group() in "]}")
        position = token.end()
    return position, rest.end()


def _check(text: str, statements: list[_Statement]) -> None:
    if sys.version_info < (3, 11):
        return
    import tomllib

    values = [text[one.value] for one in statements if one.value]
    if any(re.search(r"\{[^}]*\n|,\s*\}|\\[ex]", value) for value in values):
        return  # perhaps TOML 1.1, which Codex reads and tomllib does not
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")[: int(line[1]) if line else None]
        raise unsafe_at(text, len("\n".join(lines).rstrip("\r")), "not valid TOML") from None
