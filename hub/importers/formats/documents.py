"""Stream the items of a JSON document: an array, an object around one, or several in a row."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import ijson
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.importers.formats.fields import Record
from hub.text.decoding import MAX_LINE

# The keys under which an object holds the items that matter.
WRAPPERS = ("conversations", "messages", "results", "memories")
# An object with one of these is an item itself, whatever lists it has besides.
_ITEM_KEYS = frozenset({"type", "role", "mapping", "memory"})

_MAX_DEPTH = 500
_STRIDE = 2 * 1024 * 1024
_PARSE_ERRORS = (ijson.JSONError, ValueError, ArithmeticError)
_ESCAPE = re.compile(
    rb"""\\(?: \\ | ud[89ab]..\\ud[c-f].. | (?P<cut>.{0,10}\Z) | (?P<lone>ud[89a-f]..) )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)

Blocks = Callable[[], Iterator[bytes]]


def read_items(blocks: Blocks) -> Iterator[tuple[object, Record | None]]:
    """Each item, with the other fields of the object or array around it, as far as they are read.

    Values are built here, as `ijson.items` takes memory by the square of their depth.
    """
    above: list[tuple[Any, Any]] = []
    holder: Any = None  # the object or array being filled
    key: Any = None
    streamed = envelope = None
    for events in _events(blocks):
        for event, value in events:
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                opened: Any = {} if event == "start_map" else []
                if event == "start_array" and not above:
                    streamed, envelope = opened, {}
                elif event == "start_array" and len(above) == 1 and is_wrapper(holder, key):
                    streamed, envelope = opened, holder
                elif len(above) > _MAX_DEPTH:
                    raise Invalid(_("The JSON is nested too deeply."))
                above.append((holder, key))
                holder = opened
                continue
            if event in ("end_map", "end_array"):
                value = holder
                holder, key = above.pop()
                if value is streamed or value is envelope:
                    continue
            elif type(value) is Decimal:
                value = float(value)
            if holder is None:
                yield value, None
            elif holder is streamed:
                yield value, envelope
            elif type(holder) is dict:
                holder[key] = value
            else:
                holder.append(value)


def is_wrapper(value: object, key: str) -> bool:
    return key in WRAPPERS and isinstance(value, dict) and _ITEM_KEYS.isdisjoint(value)


def _events(blocks: Blocks) -> Iterator[list[tuple[str, Any]]]:
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    rest = _repaired(blocks())
    sound = silent = 0  # bytes parsed, and of those the last that gave no event
    # The parser scans a long string anew with each block, so blocks double until it ends.
    while block := _at_least(silent, rest):
        try:
            parser.send(block)
        except _PARSE_ERRORS:
            yield events
            reason = _("The JSON is not valid at line %(line)s.")
            raise Invalid(reason % {"line": _bad_line(_repaired(blocks()), sound)}) from None
        sound += len(block)
        silent = 0 if events else silent + len(block)
        if silent > MAX_LINE:
            reason = _("A value in the file is longer than %(limit)s bytes.")
            raise Invalid(reason % {"limit": f"{MAX_LINE:,}"})
        yield events
        events.clear()
    try:
        parser.close()
    except _PARSE_ERRORS:
        raise Invalid(_("The JSON breaks off before its end.")) from None
    yield events


def _repaired(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Half an emoji, as JavaScript leaves where it cuts a string, would stop the parser."""
    held = b""
    for block in chain(blocks, [b" " * 12]):
        data, held = bytearray(held + block), b""
        for escape in _ESCAPE.finditer(bytes(data)):
            if escape.lastgroup == "lone":
                data[escape.start() : escape.end()] = rb"\ufffd"
            elif escape.lastgroup == "cut":
                held = escape[0]
        yield bytes(data[: len(data) - len(held)])


def _at_least(size: int, blocks: Iterator[bytes]) -> bytes:
    gathered = bytearray()
    for block in blocks:
        gathered += block
        if len(gathered) > size:
            break
    return bytes(gathered)


def _bad_line(blocks: Iterator[bytes], sound: int) -> int:
    """The parser does not say where it stopped, so feed it again, by lines after `sound` bytes."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    line = 1
    with suppress(*_PARSE_ERRORS):
        while block := _at_least(min(sound, _STRIDE), blocks):
            for piece in filter(None, [block[:sound], *block[sound:].splitlines(keepends=True)]):
                parser.send(piece)
                events.clear()
                line += piece.count(b"\n")
            sound = max(0, sound - len(block))
    return line
