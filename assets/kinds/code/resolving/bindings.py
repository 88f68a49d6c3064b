"""What a name means in the scope that binds it, from all that is assigned to it there."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from assets.kinds.code.facts import UNKNOWN, Import, Name
from assets.kinds.code.resolving.rules import EXTERNAL
from assets.kinds.code.resolving.tables import (
    FUNCTIONS,
    Binding,
    Entry,
    File,
    Frame,
    Symbol,
    bound_at,
)
from assets.kinds.code.resolving.values import (
    MAX_CHOICES,
    MAX_DEPTH,
    NOT_KNOWN,
    Found,
    Instance,
    Sense,
    Value,
    any_of,
    choices_of,
    either,
)

if TYPE_CHECKING:
    from assets.kinds.code.resolving.lookup import Lookup

MAX_ASSIGNMENTS = 12  # of one name, that are weighed
# Of definitions that share a name, a value outranks a type.
_RANKS = {"type": 0, "interface": 1, "variable": 2}

_Key = Binding | tuple[Binding, int, int]  # all of its entries, or those in a range


class Bindings:
    def __init__(self, lookup: "Lookup") -> None:
        self._lookup = lookup
        self._settled: dict[_Key, Found] = {}

    def meaning(self, binding: Binding) -> Found:
        return self._settled.get(binding) or self._settle(binding, binding.frame, binding.entries)

    def meaning_above(self, binding: Binding, line: int) -> Found | None:
        entries = binding.entries
        if len(entries) == 1:
            return self.meaning(binding) if bound_at(entries[0]) < line else None
        end = bisect_left(entries, line, key=bound_at)
        if not end:
            return None
        first = entries[0]
        if isinstance(first, Name) and first.declared and first.value != (UNKNOWN,):
            return self.meaning(binding)
        start, least = end - 1, max(end - MAX_ASSIGNMENTS, 0)
        while start > least and not _replaces(entries[start], line):
            start -= 1
        key = (binding, start, end)
        if found := self._settled.get(key):
            return found
        # A variable has one definition, however often it is assigned.
        variable = (
            [first] if start and isinstance(first, Symbol) and first.kind == "variable" else []
        )
        return self._settle(key, binding.frame, [*variable, *entries[start:end]])

    def _settle(self, key: _Key, frame: Frame, entries: Sequence[Entry]) -> Found:
        if self._lookup.depth > MAX_DEPTH:
            return NOT_KNOWN
        self._settled[key] = NOT_KNOWN
        self._lookup.depth += 1
        symbols = [one for one in entries if isinstance(one, Symbol)]
        imports = [one for one in entries if isinstance(one, Import)]
        names = [one for one in entries if isinstance(one, Name)]
        found = [self._lookup.modules.imported(frame.file, one) for one in imports[-MAX_CHOICES:]]
        if len(symbols) > 1 or (symbols and names):
            found.append(self._meanings(key, symbols, names))
        elif symbols:
            found.append(self._defined(key, symbols, names))
        elif not imports:
            found.append(self.assigned(frame.file, names))
        self._lookup.depth -= 1
        settled = self._settled[key] = any_of(found)
        return settled

    def _meanings(self, key: _Key, symbols: list[Symbol], names: list[Name]) -> Found:
        rules = symbols[0].frame.file.rules
        types = [one for one in symbols if one.kind in ("type", "interface")]
        statics = [one for one in symbols if rules.is_static(*one.place)]
        functions = [one for one in symbols if one.kind in FUNCTIONS and not one.definition.getter]
        sense: Sense
        if 0 < len(types) < len(symbols) and all(one.kind != "class" for one in symbols):
            sense, second = "type", types
        elif 0 < len(statics) < len(symbols) and not rules.overloads:
            sense, second = "static", statics
        elif rules.calls_skip_variables and functions and (names or functions != symbols):
            sense, second = "called", functions
        else:
            return self._defined(key, symbols, names)
        of_type = [one for one in names if types and _is_within(one, types[0])]
        names = [one for one in names if not (types and _is_within(one, types[0]))]
        taken = set(second)
        first = [one for one in symbols if one not in taken]
        file = symbols[0].frame.file
        found = self._defined(key, first, names) if first else self.assigned(file, names)
        return found._replace(other=self._defined(key, second, of_type), other_is=sense)

    def _defined(self, key: _Key, symbols: list[Symbol], names: list[Name]) -> Found:
        symbol = symbols[0]
        if len(symbols) > 1:
            functions = [one for one in symbols if one.kind in FUNCTIONS]
            if symbol.frame.file.rules.overloads and len(functions) > 1:
                return Found(either(functions[:MAX_CHOICES]), tuple(functions), unsure=True)
            symbol = max(symbols[::-1], key=_rank)
        if symbol.definition.getter:
            self._settled[key] = Found(None, (symbol,))
            return Found(self._lookup.result(symbol, None), (symbol,))
        if symbol.kind == "variable" or (
            symbol.kind == "type" and names and not _is_holder(symbol)
        ):
            self._settled[key] = Found(None, (symbol,))
            value = self.assigned(symbol.frame.file, names).value if names else None
            if symbol.holder and (method := symbol.frame.file.rules.descriptor_method):
                value = either(None if self._has(v, method) else v for v in choices_of(value))
            if value in (None, EXTERNAL) and _is_holder(symbol):
                value = symbol
            return Found(value, (symbol,))
        return Found(symbol.whole, (symbol.whole,))

    def _has(self, value: Value, method: str) -> bool:
        return isinstance(value, Instance) and bool(
            self._lookup.members.inherited(value.of, method)
        )

    def assigned(self, file: File, names: list[Name]) -> Found:
        if len(names) > 1:
            declared = [one for one in names if one.declared and one.value != (UNKNOWN,)]
            names = list({(n.value, n.read_in): n for n in declared or names}.values())
        found = []
        for name in names[:MAX_ASSIGNMENTS]:
            frame = file.frames[name.read_in]
            one = self._lookup.evaluate(frame, name.value, name.line, typed=name.declared)
            if one.symbols:
                symbols = tuple(s for s in one.symbols if not s.definition.getter)
                one = one._replace(symbols=symbols, held=frame.symbol.kind != "file")
            found.append(one)
        return any_of(found)


def _is_within(name: Name, symbol: Symbol) -> bool:
    return symbol.definition.first_line <= name.line <= symbol.definition.last_line


def _replaces(entry: Entry, line: int) -> bool:
    if isinstance(entry, Name):
        return entry.until >= line
    return isinstance(entry, Symbol) and entry.kind != "variable"


def _rank(symbol: Symbol) -> int:
    return 4 if symbol.definition.getter else _RANKS.get(symbol.kind, 3)


def is_variable(binding: Binding) -> bool:
    return all(
        isinstance(one, Name) or (isinstance(one, Symbol) and one.kind == "variable")
        for one in binding.entries
    )


def _is_holder(symbol: Symbol) -> bool:
    """Whether a variable or a type has members of its own, as an object literal does."""
    frames = [*symbol.parts, *filter(None, [symbol.body])]
    return bool(symbol.bases) or any(
        isinstance(binding.entries[0], Symbol)
        for frame in frames
        for binding in frame.bound.values()
    )
