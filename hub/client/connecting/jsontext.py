"""Edits JSON, with or without comments, and JSON5."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hub.client.connecting.text import Keys, Unsafe, line_start, newline, unsafe_at

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\\r\n]|\\\r\n|\\.)*"|'(?:[^'\\\r\n]|\\\r\n|\\.)*'""", re.DOTALL)
_NAME = re.compile(r"(?!\d)[\w$]+")
_SCALAR = re.compile(
    r"true|false|null|[-+]?(?:Infinity|NaN|0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
)
_BLANKS = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*(?:[\r\n]|\Z)")
_PLAIN = json.JSONDecoder()


@dataclass(frozen=True)
class _Item:
    """A member of an object or an element of an array, as places in the text."""

    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Raw:
    text: str


def find(text: str, keys: Sequence[str | int]) -> str | None:
    """The value as it is written."""
    found = _walk(text, keys)
    return text[found[-1].value : found[-1].end] if len(found) > len(keys) else None


def length(text: str, keys: Sequence[str | int]) -> int:
    found = _walk(text, (*keys, 0))
    return len(_items(text, found[-2].value)[0]) if len(found) > len(keys) + 1 else 0


def put(text: str, keys: Sequence[str | int], value: object) -> str:
    """Sets the value and makes what is missing above it. An index past the end appends."""
    if _skip(text, 0) == len(text):
        end = newline(text)
        text += ("" if not text or text[-1] in "\r\n" else end) + "{}" + end
    found = _walk(text, keys)
    last, missing = found[-1], keys[len(found) - 1 :]
    if not missing and _equals(text[last.value : last.end], value):
        return text
    if missing and text[last.value : last.end] != "null":
        return _append(text, last.value, missing[0], _nested(missing[1:], value))
    margin = _margin(text, last.start)
    starts_line = line_start(text, last.start) + len(margin) == last.start
    written = _written(text, _nested(missing, value), margin if starts_line else None)
    return text[: last.value] + written + text[last.end :]


def drop(text: str, keys: Sequence[str | int]) -> str:
    found = _walk(text, keys)
    if len(found) <= len(keys):
        return text
    item, opening = found[-1], found[-2].value
    items, closing = _items(text, opening)
    start, end = len(text[: item.start].rstrip()), item.end
    if item.comma is not None:
        text = text[: item.comma] + text[item.comma + 1 :]
        closing -= 1
    if len(items) == 1 and not (text[opening + 1 : start] + text[end:closing]).strip():
        return text[: opening + 1] + text[closing:]
    if line_start(text, item.start) > start and not _REST_OF_LINE.match(text, end):
        start = item.start  # the line above may end in a comment, which would swallow the rest
    text = text[:start] + text[end:]
    if item.comma is None and len(items) > 1 and (comma := items[-2].comma) is not None:
        text = text[:comma] + text[comma + 1 :]
    return text


def take_out(text: str, keys: Keys, original: str) -> str:
    """Makes the setting what it was in `original`, which mostly means absent."""
    before = find(original, keys)
    if before is not None:
        return put(text, keys, _Raw(before))
    return prune(drop(text, keys), keys[:-1], original)


def prune(text: str, keys: Keys, original: str) -> str:
    """Drops the empty objects and arrays, from `keys` up, that `original` did not have."""
    while keys and re.fullmatch(r"[\[{]\s*[\]}]", find(text, keys) or ""):
        before = find(original, keys)
        if before is not None:
            return put(text, keys, None) if before == "null" else text
        text, keys = drop(text, keys), keys[:-1]
    return text


def is_plain(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _walk(text: str, keys: Sequence[str | int]) -> list[_Item]:
    """The whole document, then the item of each key as far as there is one."""
    start = _skip(text, 0)
    if start == len(text):
        return []
    end = _end_of_value(text, start)
    if (rest := _skip(text, end)) < len(text):
        raise unsafe_at(text, rest, "there is more after the end of the JSON")
    found = [_Item("", start, start, end, None)]
    for key in keys:
        above = found[-1]
        if len(found) > 1 and text.startswith("null", above.value):
            break
        opening, kind = ("{", "an object") if isinstance(key, str) else ("[", "a list")
        if text[above.value] != opening:
            what = f"`{above.key}`" if len(found) > 1 else "the file"
            raise unsafe_at(text, above.value, f"{what} should be {kind}")
        matches = [item for item in _items(text, above.value)[0] if item.key == key]
        if len(matches) > 1:
            raise unsafe_at(text, matches[1].start, f"`{key}` is there twice")
        if not matches:
            break
        found += matches
    return found


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _end_of_value(text: str, position: int) -> int:
    if text.startswith(("{", "["), position):
        try:
            return _PLAIN.raw_decode(text, position)[1]  # Claude Code's file can be many megabytes
        except ValueError:
            return _items(text, position)[1] + 1
        except RecursionError:
            raise Unsafe("it is nested too deeply") from None
    if found := _STRING.match(text, position) or _SCALAR.match(text, position):
        return found.end()
    raise _expected(text, position, "a value")


def _items(text: str, opening: int) -> tuple[list[_Item], int]:
    """Those of the object or array that opens there, and where it closes."""
    closer = "}" if text[opening] == "{" else "]"
    items: list[_Item] = []
    position = _skip(text, opening + 1)
    while not text.startswith(closer, position):
        if items and items[-1].comma is None:
            raise _expected(text, position, f"a comma or {closer}")
        key, value = _key(text, position) if closer == "}" else (len(items), position)
        end = _end_of_value(text, value)
        after = _skip(text, end)
        comma = after if text.startswith(",", after) else None
        items.append(_Item(key, position, value, end, comma))
        position = after if comma is None else _skip(text, comma + 1)
    return items, position


def _key(text: str, position: int) -> tuple[str, int]:
    found = _STRING.match(text, position) or _NAME.match(text, position)
    if not found:
        raise _expected(text, position, "a name in quotes")
    colon = _skip(text, found.end())
    if not text.startswith(":", colon):
        raise _expected(text, colon, "a colon")
    name = found.group()
    name = json.loads(name) if name[0] == '"' and is_plain(name) else name.strip("'")
    return name, _skip(text, colon + 1)


def _expected(text: str, position: int, what: str) -> Unsafe:
    if position >= len(text):
        return unsafe_at(text, position, "the JSON ends too early")
    return unsafe_at(text, position, f"not valid JSON, {what} is expected")


def _equals(written: str, value: object) -> bool:
    return is_plain(written) and bool(json.loads(written) == value)


def _nested(keys: Sequence[str | int], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _margin(text: str, position: int) -> str:
    blanks = _BLANKS.match(text, line_start(text, position))
    return blanks.group() if blanks else ""


def _step(text: str) -> str | None:
    """The file's indentation, or None if it is all on one line."""
    opening = _skip(text, 0)
    items, closing = _items(text, opening)
    if not items:
        return "  "
    if line_start(text, closing) <= opening:
        return None
    return _margin(text, items[-1].start).removeprefix(_margin(text, opening)) or "  "


def _written(text: str, value: object, margin: str | None) -> str:
    if isinstance(value, _Raw):
        return value.text
    step = None if margin is None else _step(text)
    written = json.dumps(value, ensure_ascii=False, indent=step)
    return written.replace("\n", newline(text) + (margin or ""))


def _append(text: str, opening: int, key: str | int, value: object) -> str:
    items, closing = _items(text, opening)
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    at = len(text[:closing].rstrip())  # after any comment, which stays with its own line
    end, outer, step = newline(text), _margin(text, opening), _step(text)
    closes_below = line_start(text, closing) > at
    if closes_below or (step and not items):
        below = items and line_start(text, items[-1].start) > opening
        margin = _margin(text, items[-1].start) if below else outer + (step or "  ")
        added = end + margin + label + _written(text, value, margin)
        added += "" if closes_below else end + outer
    else:
        added = (" " if items else "") + label + _written(text, value, None)
    if not items:
        return text[:at] + added + text[at if closes_below else closing :]
    last = items[-1]
    if last.comma is not None:
        return text[:at] + added + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + added + text[at:]
