"""What an expression can stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Outside
from assets.kinds.code.resolving.tables import Family, File, Frame, Space, Symbol

# More possibilities than this say nothing.
MAX_CHOICES = 4
MAX_DEPTH = 40  # questions within questions
_MAX_LAYERS = 4  # collections within collections


@dataclass(frozen=True, slots=True)
class Instance:
    of: Symbol


@dataclass(frozen=True, slots=True)
class Above:
    """`super`: the ancestors of a class."""

    of: Symbol


@dataclass(frozen=True, slots=True)
class Many:
    of: "Value"
    keyed: bool = False  # a loop gives its keys, which are not known


@dataclass(frozen=True, slots=True)
class Giver:
    """A method of the language's own, of which only the result is known."""

    result: "Value"


@dataclass(frozen=True, slots=True)
class Package:
    folder: Folder
    family: Family


@dataclass(frozen=True, slots=True)
class Either:
    """Each of these, on some way through the code."""

    choices: tuple["Value", ...]


# A frame is the object that has its names as members. None is unknown.
Value = (
    Symbol
    | Instance
    | Above
    | Many
    | Giver
    | Frame
    | Either
    | File
    | Package
    | Space
    | Outside
    | None
)


Sense = Literal["", "type", "static", "called"]


class Found(NamedTuple):
    value: Value
    symbols: tuple[Symbol, ...] = ()  # what the name itself stands for
    unsure: bool = False  # only one of the symbols is meant
    held: bool = False  # by way of a local variable or a field, which is not their name
    # A second meaning of the name: a type beside a value, a static method beside an instance's,
    # or a method beside a field.
    other: "Found | None" = None
    other_is: Sense = ""
    doubtful: bool = False  # something outside the project may be meant instead

    def taken_as(self, sense: Sense) -> "Found":
        return self.other if self.other and self.other_is == sense else self


NOT_KNOWN = Found(None)
OUTSIDE = Found(EXTERNAL)


def choices_of(value: Value) -> tuple[Value, ...]:
    return value.choices if isinstance(value, Either) else (value,)


def _layers(value: Value) -> int:
    if isinstance(value, Either):
        return max(map(_layers, value.choices))
    if isinstance(value, Many):
        return 1 + _layers(value.of)
    return 1 + _layers(value.result) if isinstance(value, Giver) else 0


def collection(of: Value, keyed: bool) -> Many:
    """Values are hashed whole, so they must stay small."""
    return Many(of if _layers(of) < _MAX_LAYERS else None, keyed)


def item_of(value: Value, in_loop: bool) -> Value:
    collections = (one for one in choices_of(value) if isinstance(one, Many))
    return either(None if in_loop and one.keyed else one.of for one in collections)


def either(values: Iterable[Value]) -> Value:
    """What is known of the project outranks what is unknown, and that outranks what is external."""
    distinct = dict.fromkeys(one for value in values for one in choices_of(value))
    known = tuple(one for one in distinct if one is not None and one is not EXTERNAL)
    if len(known) > 1:
        return Either(known) if len(known) <= MAX_CHOICES else None
    if known:
        return known[0]
    return EXTERNAL if distinct and None not in distinct else None


def any_of(found: list[Found], unsure: bool = False) -> Found:
    if len(found) == 1:
        return found[0]
    symbols = tuple(dict.fromkeys(symbol for one in found for symbol in one.symbols))
    unsure = len(symbols) > 1 and (unsure or any(one.unsure for one in found))
    held = all(one.held for one in found if one.symbols)
    return Found(either(one.value for one in found), symbols, unsure, held)
