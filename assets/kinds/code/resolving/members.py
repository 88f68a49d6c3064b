"""The members of classes, objects, namespaces and modules."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from assets.kinds.code.facts import Name
from assets.kinds.code.resolving.ancestry import MAX_ANCESTORS, by_distance, linearize
from assets.kinds.code.resolving.bindings import is_variable
from assets.kinds.code.resolving.rules import EXTERNAL, Namespace
from assets.kinds.code.resolving.tables import (
    FUNCTIONS,
    File,
    Frame,
    Space,
    Symbol,
)
from assets.kinds.code.resolving.values import (
    MAX_DEPTH,
    NOT_KNOWN,
    OUTSIDE,
    Above,
    Either,
    Found,
    Giver,
    Instance,
    Many,
    Package,
    Value,
    any_of,
    choices_of,
)

if TYPE_CHECKING:
    from assets.kinds.code.resolving.lookup import Lookup


class Ancestry(NamedTuple):
    order: list[Symbol]  # from the class itself
    external: bool  # it also has ancestors outside the project, and none that are unknown
    unknown: bool
    behind: frozenset[Symbol] = frozenset()  # those that follow a base outside the project


class Members:
    def __init__(self, lookup: "Lookup", files: dict[str, File]) -> None:
        self._lookup = lookup
        self._files = files
        self._found: dict[tuple[Value, str, bool], Found | None] = {}
        self._ancestries: dict[Symbol, Ancestry] = {}
        self._distances: dict[Symbol, dict[Symbol, int]] = {}

    def find(self, value: Value, name: str, call: bool = False) -> Found | None:
        """None if it is not known to have one."""
        if value is None:
            return None
        if value is EXTERNAL or isinstance(value, Many | Giver):
            return OUTSIDE
        if isinstance(value, Instance):
            value = value.of
        if isinstance(value, Symbol):
            if found := self.inherited(value, name, call):
                return found
            return self._of_component(value, name) or self._beyond(value)
        if isinstance(value, Frame):
            if binding := value.bound.get(name):
                return self._lookup.bindings.meaning(binding)
            return self._lookup.modules.starred(value, name) if value.stars else None
        if isinstance(value, Above):
            return self._first_of(value.of, 1, name, call) or self._beyond(value.of)
        if isinstance(value, Either):
            return any_of([self.find(one, name, call) or NOT_KNOWN for one in value.choices])
        if isinstance(value, Space):
            return self._in_space(value, name, call)
        if isinstance(value, Package):
            inner = value.family.rules.submodule(value.folder, name)
            return Found(self._lookup.modules.value_of(value.family, inner)) if inner else None
        assert isinstance(value, File)
        if found := self._lookup.modules.exported(value, name):
            return found
        if inner := value.rules.submodule(value.path, name):
            return Found(self._lookup.modules.value_of(value.family, inner))
        whole = self._lookup.modules.whole_export(value).value
        if isinstance(whole, Symbol | Instance | Frame):
            return self.find(whole, name, call)
        return self._lookup.modules.exported(whole, name) if isinstance(whole, File) else None

    def _in_space(self, space: Space, name: str, call: bool) -> Found | None:
        key = (space, name, call)
        if key in self._found:
            return self._found[key]
        found: Found | None = None
        if bindings := space.bound.get(name):
            found = any_of([self._lookup.bindings.meaning(one) for one in bindings], unsure=True)
            if found.unsure and not all(one.kind in FUNCTIONS for one in found.symbols):
                found = found._replace(value=None)
        elif name in space.inner:
            found = Found(space.inner[name])
        elif inner := space.rules.submodule(Namespace(space.name), name):
            found = Found(self._files.get(inner) if isinstance(inner, str) else None)
        if found is not NOT_KNOWN:
            self._found[key] = found
        return found

    def _of_component(self, symbol: Symbol, name: str) -> Found | None:
        binding = symbol.frame.bound.get(symbol.definition.name)
        if symbol.kind != "component" or not binding or self._lookup.depth > MAX_DEPTH:
            return None
        self._lookup.depth += (
            MAX_DEPTH // 4
        )  # this is not remembered, so it must not branch for long
        names = [one for one in binding.entries if isinstance(one, Name)]
        value = (
            self._lookup.bindings.assigned(symbol.frame.file, names[:1]).value if names else None
        )
        self._lookup.depth -= MAX_DEPTH // 4
        return self.find(value, name) if isinstance(value, Frame) else None

    def _beyond(self, symbol: Symbol) -> Found | None:
        return OUTSIDE if self.ancestry(symbol).external else None

    def constructor(self, made: Symbol) -> Found:
        for name in made.frame.file.rules.constructors:
            if (found := self.inherited(made, name)) and found.symbols:
                return found
        return NOT_KNOWN

    def inherited(self, symbol: Symbol, name: str, call: bool = False) -> Found | None:
        """Its own member, or that of an ancestor in the project."""
        key = (symbol, name, call)
        if key in self._found:
            return self._found[key]
        found = self._first_of(symbol, 0, name, call)
        # An answer given within another question may be cut short by it.
        if not self._lookup.depth:
            self._found[key] = found
        return found

    def _first_of(self, symbol: Symbol, start: int, name: str, call: bool) -> Found | None:
        vague, ancestry = None, self.ancestry(symbol)
        for found in self.definers(ancestry.order[start:], name, call):
            if ancestry.behind and any(one.holder in ancestry.behind for one in found.symbols):
                return found._replace(doubtful=name in symbol.frame.file.rules.common_methods)
            if found.symbols or found.value is not None:
                return found
            vague = found
        return vague

    def definers(self, classes: list[Symbol], name: str, call: bool = False) -> Iterator[Found]:
        """What each of the classes that binds the name means by it."""
        for one in classes:
            parts = one.parts
            if one.kind == "variable" and one.body:
                parts = [one.body, *parts]
            bindings = [part.bound[name] for part in parts if name in part.bound]
            if call:
                bindings = [b for b in bindings if not is_variable(b)] or bindings
            if bindings:
                found = [self._lookup.bindings.meaning(binding) for binding in bindings]
                yield any_of([f.taken_as("called") for f in found] if call else found, unsure=True)

    def ancestry(self, symbol: Symbol) -> Ancestry:
        if known := self._ancestries.get(symbol):
            return known
        alone = Ancestry([symbol], False, bool(symbol.bases))
        if self._lookup.depth > MAX_DEPTH:
            return alone
        self._ancestries[symbol] = alone
        self._lookup.depth += 1
        lines, external, unknown = [], False, False
        rules, behind, follows_outside = symbol.frame.file.rules, set[Symbol](), False
        for frame, written, line in symbol.bases[:MAX_ANCESTORS]:
            value = self._lookup.evaluate(frame, written, line).value
            if isinstance(value, File):
                value = self._lookup.modules.whole_export(value).value
            for base in choices_of(value):
                base = base.of if isinstance(base, Instance) else base
                if isinstance(base, Symbol):
                    above = self.ancestry(base)
                    if symbol not in above.order:
                        lines.append(above.order)
                    if rules.outside_bases_hide:
                        behind.update(above.order if follows_outside else above.behind)
                    external, unknown = external or above.external, unknown or above.unknown
                else:
                    external, unknown = external or base is EXTERNAL, unknown or base is None
                    follows_outside = True
        self._lookup.depth -= 1
        order = self._nearest_first(symbol, lines) if rules.nearest_base_first else linearize(lines)
        behind.intersection_update(order)
        found = Ancestry([symbol, *order], external and not unknown, unknown, frozenset(behind))
        self._ancestries[symbol] = found
        return found

    def _nearest_first(self, symbol: Symbol, lines: list[list[Symbol]]) -> list[Symbol]:
        above = by_distance([{base: 0} | self._distances.get(base, {}) for base, *_ in lines])
        self._distances[symbol] = above
        return list(above)
