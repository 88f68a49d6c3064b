"""Follow names through scopes, imports, namespaces and classes.

Each answer is worked out once. A question that leads back to itself, or too deep, is answered with
"not known", so no input can make this loop.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    EVERYTHING,
    INNER,
    ITEM,
    MANY,
    OBJECT,
    OWN_CLASS,
    RETURNED,
    ROOT,
    SELF,
    SUPER,
    TYPE,
    UNKNOWN,
    Expression,
    Import,
    Name,
)
from assets.kinds.code.resolving.ancestry import MAX_ANCESTORS, linearize
from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Module, Namespace
from assets.kinds.code.resolving.tables import (
    CLASSES,
    FUNCTIONS,
    Binding,
    Entry,
    Family,
    File,
    Frame,
    Space,
    Symbol,
    bound_at,
)
from assets.kinds.code.resolving.values import (
    MAX_CHOICES,
    NOT_KNOWN,
    OUTSIDE,
    Above,
    Either,
    Found,
    Giver,
    Instance,
    Many,
    Package,
    Sense,
    Value,
    any_of,
    choices_of,
    either,
)

_MAX_DEPTH = 40  # questions within questions
_MAX_ASSIGNMENTS = 12  # of one name, that are weighed
_STARTS = frozenset({SELF, SUPER, OWN_CLASS, ROOT, OBJECT, BUILT_IN, UNKNOWN})
_RECEIVER = ((SELF,), (OWN_CLASS, CALL))
# Of definitions that share a name, a value outranks a type.
_RANKS = {"type": 0, "interface": 1, "variable": 2}


_Key = Binding | tuple[Binding, int, int]  # all of its entries, or those in a range


class Ancestry(NamedTuple):
    order: list[Symbol]  # from the class itself
    external: bool  # it also has ancestors outside the project, and none that are unknown
    unknown: bool


class _Reach(NamedTuple):
    """What a scope gets by importing everything."""

    files: dict[File, tuple[int, File | None]]  # each with its rank, and the file it comes through
    others: list[Value]


class Lookup:
    def __init__(self, files: dict[str, File]) -> None:
        self._files = files
        self._depth = 0
        self._modules: dict[tuple[File, str], Value] = {}
        self.forget()

    def forget(self) -> None:
        """For when classes have gained members."""
        self._bindings: dict[_Key, Found] = {}
        self._members: dict[tuple[Value, str, bool], Found | None] = {}
        self._ancestries: dict[Symbol, Ancestry] = {}
        self._reaches: dict[Frame, _Reach] = {}

    def evaluate(
        self,
        frame: Frame,
        expression: Expression,
        line: int,
        call: bool = False,
        typed: bool = False,
    ) -> Found:
        """`call` says that the result is called, and `typed` that the expression names a type."""
        rules, first = frame.file.rules, expression[0]
        skips = rules.calls_skip_variables
        if first in _STARTS:
            found = self._start(frame, first)
        else:
            sense = _sense_at(expression, 0, call, typed) if skips else ""
            found = (
                self.bare(frame, first, line, sense)
                or (self.bare(frame, first, line) if sense else None)
                or self._predefined(frame.file, first)
            )
            if found.other:
                found = found.taken_as("static" if _in_static(frame) else sense).taken_as(sense)
        receiver: Value = None
        for at in range(1, len(expression)):
            step, value = expression[at], found.value
            if step == TYPE:
                found = found.taken_as("type")
            elif value is None:
                return NOT_KNOWN
            elif step == CALL:
                name = expression[at - 1]
                if value is not EXTERNAL:
                    found = Found(self._result(value, receiver))
                elif typed or name == TYPE or name[:1].isupper() or name in rules.plain_functions:
                    found = OUTSIDE
                else:
                    return NOT_KNOWN
                receiver = None
            elif step == ITEM:
                found = Found(either(v.of for v in choices_of(value) if isinstance(v, Many)))
            elif step == MANY:
                found = Found(Many(value))
            elif isinstance(value, Many) and step in rules.item_methods:
                found = Found(Giver(value.of))
            elif isinstance(value, Many) and step in rules.same_methods:
                found = Found(Giver(value))
            elif step[:1] == INNER:
                found = Found(either(self._inner(one, step) for one in choices_of(value)))
            else:
                sense = _sense_at(expression, at, call, typed) if skips else ""
                lacking = OUTSIDE if isinstance(value, Space) else NOT_KNOWN
                receiver, found = value, self.member(value, step, sense == "called") or lacking
                if found.other:
                    of_class = isinstance(value, Symbol) or (
                        at == 1 and first in (SELF, SUPER) and _in_static(frame)
                    )
                    found = found.taken_as("static" if of_class else sense).taken_as(sense)
        return found

    def _start(self, frame: Frame, start: str) -> Found:
        if start == BUILT_IN:
            return OUTSIDE
        if start == OBJECT:
            return Found(frame)
        if start == ROOT:
            return Found(frame.file.family.root)
        if start == UNKNOWN or not (own := class_around(frame)):
            return NOT_KNOWN
        return Found(Instance(own) if start == SELF else Above(own) if start == SUPER else own)

    def constructor(self, made: Symbol) -> Found:
        for name in made.frame.file.rules.constructors:
            if (found := self.inherited(made, name)) and found.symbols:
                return found
        return NOT_KNOWN

    def _inner(self, function: Value, name: str) -> Value:
        if isinstance(function, File):
            function = self.whole_export(function).value
        if isinstance(function, Instance):
            method = self.inherited(function.of, function.of.frame.file.rules.call_method)
            function = method.value if method else None
        elif isinstance(function, Symbol) and function.kind in CLASSES:
            function = self.constructor(function).value
        body = function.body if isinstance(function, Symbol) else function
        binding = body.bound.get(name) if isinstance(body, Frame) else None
        return self._bound(binding).value if binding else None

    def _predefined(self, file: File, name: str) -> Found:
        for dotted in file.rules.open_namespaces(file.path):
            space = self._module_value(file.family, Namespace(dotted))
            if isinstance(space, Space) and (found := self.member(space, name)):
                return found
        return Found(self._module_value(file.family, file.rules.predefined(file.path, name)))

    def _result(self, called: Value, receiver: Value) -> Value:
        if isinstance(called, Either):
            return either(self._result(one, receiver) for one in called.choices)
        if isinstance(called, File):
            called = self.whole_export(called).value
        if isinstance(called, Giver):
            return called.result
        if isinstance(called, Instance):
            method = self.member(called, called.of.frame.file.rules.call_method)
            receiver, called = called, method.value if method else None
        if not isinstance(called, Symbol):
            return self._inner(called, RETURNED) if isinstance(called, Frame) else None
        if called.kind in CLASSES:
            return Instance(called)
        if not (called.body and (returned := called.body.bound.get(RETURNED))):
            return Instance(called) if called.parts else None
        if isinstance(receiver, Instance | Symbol) and called.holder:
            entries = returned.entries[:_MAX_ASSIGNMENTS]
            if all(isinstance(one, Name) and one.value in _RECEIVER for one in entries):
                return receiver if isinstance(receiver, Instance) else Instance(receiver)
        return self._bound(returned).value

    # Scopes

    def bare(self, start: Frame, name: str, line: int, sense: Sense = "") -> Found | None:
        """With a sense, what cannot be meant in it is passed over."""
        rules = start.file.rules
        at_once = rules.runs_in_order  # the code runs while the scope does, and not later
        frame: Frame | None = start
        while frame:
            binding = frame.bound.get(name)
            if binding and sense and not _may_be(binding, sense):
                binding = None
            if binding and (frame.part_of is None or frame.is_function):
                found = self._bound_above(binding, line) if at_once else None
                found = found or self._bound(binding)
                if frame.space and rules.overloads and _are_functions(found):
                    shared = self.member(frame.space, name)
                    return shared if shared and found.symbols[0] in shared.symbols else found
                return found
            if frame.part_of and rules.implicit_self:
                found = self.inherited(frame.part_of.whole, name, sense == "called")
                if found and (not sense or _fits_sense(found.taken_as(sense), sense)):
                    return found
                if binding:
                    return self._bound(binding)
            elif binding and at_once and (found := self._bound_above(binding, line)):
                return found
            if frame.is_function or (frame.part_of and frame.parent and frame.parent.part_of):
                at_once = False
            if (frame.space or frame.stars) and (
                found := self._shared(frame, name, sense == "called")
            ):
                return found
            frame = frame.parent
        return None

    def _shared(self, frame: Frame, name: str, call: bool) -> Found | None:
        space = frame.space
        while space:
            # Elsewhere, an inner namespace needs its full name or an import.
            sees_inner = space.rules.sees_outer_namespaces
            if (sees_inner or name in space.bound) and (found := self.member(space, name, call)):
                return found
            space = space.outer if sees_inner else None
        return self._starred(frame, name) if frame.stars else None

    def _bound(self, binding: Binding) -> Found:
        return self._bindings.get(binding) or self._settle(binding, binding.frame, binding.entries)

    def _bound_above(self, binding: Binding, line: int) -> Found | None:
        entries = binding.entries
        if len(entries) == 1:
            return self._bound(binding) if bound_at(entries[0]) < line else None
        end = bisect_left(entries, line, key=bound_at)
        if not end:
            return None
        first = entries[0]
        if isinstance(first, Name) and first.declared and first.value != (UNKNOWN,):
            return self._bound(binding)
        start, least = end - 1, max(end - _MAX_ASSIGNMENTS, 0)
        while start > least and not _replaces(entries[start], line):
            start -= 1
        key = (binding, start, end)
        if found := self._bindings.get(key):
            return found
        # A variable has one definition, however often it is assigned.
        variable = (
            [first] if start and isinstance(first, Symbol) and first.kind == "variable" else []
        )
        return self._settle(key, binding.frame, [*variable, *entries[start:end]])

    def _settle(self, key: _Key, frame: Frame, entries: Sequence[Entry]) -> Found:
        if self._depth > _MAX_DEPTH:
            return NOT_KNOWN
        self._bindings[key] = NOT_KNOWN
        self._depth += 1
        symbols = [one for one in entries if isinstance(one, Symbol)]
        imports = [one for one in entries if isinstance(one, Import)]
        names = [one for one in entries if isinstance(one, Name)]
        found = [self.imported(frame.file, one) for one in imports[-MAX_CHOICES:]]
        if len(symbols) > 1 or (symbols and names):
            found.append(self._meanings(key, symbols, names))
        elif symbols:
            found.append(self._defined(key, symbols, names))
        elif not imports:
            found.append(self._assigned(frame.file, names))
        self._depth -= 1
        settled = self._bindings[key] = any_of(found)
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
        of_type = [one for one in names if any(_is_within(one, kind) for kind in types[:1])]
        names = [one for one in names if one not in of_type]
        taken = set(second)
        first = [one for one in symbols if one not in taken]
        file = symbols[0].frame.file
        found = self._defined(key, first, names) if first else self._assigned(file, names)
        return found._replace(other=self._defined(key, second, of_type), other_is=sense)

    def _defined(self, key: _Key, symbols: list[Symbol], names: list[Name]) -> Found:
        symbol = symbols[0]
        if len(symbols) > 1:
            functions = [one for one in symbols if one.kind in FUNCTIONS]
            if symbol.frame.file.rules.overloads and len(functions) > 1:
                return Found(either(functions[:MAX_CHOICES]), tuple(functions), unsure=True)
            symbol = max(symbols[::-1], key=_rank)
        if symbol.definition.getter:
            self._bindings[key] = Found(None, (symbol,))
            return Found(self._result(symbol, None), (symbol,))
        if symbol.kind == "variable" or (
            symbol.kind == "type" and names and not _is_holder(symbol)
        ):
            self._bindings[key] = Found(None, (symbol,))
            value = self._assigned(symbol.frame.file, names).value if names else None
            if value in (None, EXTERNAL) and _is_holder(symbol):
                value = symbol
            return Found(value, (symbol,))
        return Found(symbol.whole, (symbol.whole,))

    def _assigned(self, file: File, names: list[Name]) -> Found:
        if len(names) > 1:
            declared = [one for one in names if one.declared and one.value != (UNKNOWN,)]
            names = list({(n.value, n.read_in): n for n in declared or names}.values())
        found = []
        for name in names[:_MAX_ASSIGNMENTS]:
            frame = file.frames[name.read_in]
            one = self.evaluate(frame, name.value, name.line, typed=name.declared)
            if one.symbols:
                symbols = tuple(s for s in one.symbols if not s.definition.getter)
                one = one._replace(symbols=symbols, held=frame.symbol.kind != "file")
            found.append(one)
        return any_of(found)

    # Modules

    def module(self, file: File, written: str) -> Value:
        key = (file, written)
        if key not in self._modules:
            self._modules[key] = self._module_value(
                file.family, file.rules.find_module(file.path, written)
            )
        return self._modules[key]

    def _module_value(self, family: Family, module: Module) -> Value:
        if isinstance(module, str):
            return self._files.get(module)
        if isinstance(module, Folder):
            return Package(module, family)
        if not isinstance(module, Namespace):
            return module
        value: Value = family.root
        for name in module.name.split(".") if module.name else ():
            if isinstance(value, Space) and name in value.inner:
                value = value.inner[name]
            elif found := self.member(value, name):
                value = found.value
            else:
                return EXTERNAL
        return value

    def imported(self, file: File, one: Import) -> Found:
        module = self.module(file, one.module)
        if one.name in ("", EVERYTHING):
            return Found(module)
        if module is file and (inner := file.rules.submodule(file.path, one.name)):
            return Found(self._module_value(file.family, inner))
        if found := self.member(module, one.name):
            return found
        return OUTSIDE if isinstance(module, Space) else NOT_KNOWN

    def whole_export(self, file: File) -> Found:
        name = file.rules.whole_export(file.path)
        return (self._exported(file, name) if name else None) or NOT_KNOWN

    def _exported(self, file: File, name: str) -> Found | None:
        if binding := file.exports.bound.get(name):
            return self._bound(binding)
        return self._starred(file.exports, name) if file.exports.stars else None

    def _reach(self, frame: Frame) -> _Reach:
        if reach := self._reaches.get(frame):
            return reach
        reach = self._reaches[frame] = _Reach({}, [])
        waiting: list[tuple[Frame, File | None]] = [(frame, None)]
        for importer, through in waiting:
            for one in reversed(importer.stars):
                module = self.module(importer.file, one.module)
                if not isinstance(module, File):
                    if module not in (None, EXTERNAL, *reach.others):
                        reach.others.append(module)
                elif module not in reach.files:
                    reach.files[module] = (len(reach.files), through)
                    waiting.append((module.exports, module))
        return reach

    def _starred(self, frame: Frame, name: str) -> Found | None:
        files, others = self._reach(frame)
        exporters = frame.file.family.exporters.get(name, ())
        if len(exporters) < len(files):
            near = sorted((one for one in exporters if one in files), key=lambda f: files[f][0])
        else:
            near = [one for one in files if name in one.exports.bound]
        for file in near:
            through: File | None = file
            while through and through.rules.in_everything(through.path, name):
                through = files[through][1]
            if through is None:
                return self._bound(file.exports.bound[name])
        for other in others:
            if isinstance(other, Symbol):
                found = self.inherited(other, name)
            else:
                found = self.member(other, name) if isinstance(other, Space) else None
            if found:
                return found
        return None

    # Members

    def member(self, value: Value, name: str, call: bool = False) -> Found | None:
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
                return self._bound(binding)
            return self._starred(value, name) if value.stars else None
        if isinstance(value, Above):
            return self._first_of(self.ancestry(value.of).order[1:], name, call) or self._beyond(
                value.of
            )
        if isinstance(value, Either):
            return any_of([self.member(one, name, call) or NOT_KNOWN for one in value.choices])
        if isinstance(value, Space):
            return self._in_space(value, name, call)
        if isinstance(value, Package):
            inner = value.family.rules.submodule(value.folder, name)
            return Found(self._module_value(value.family, inner)) if inner else None
        assert isinstance(value, File)
        if found := self._exported(value, name):
            return found
        if inner := value.rules.submodule(value.path, name):
            return Found(self._module_value(value.family, inner))
        whole = self.whole_export(value).value
        if isinstance(whole, Symbol | Instance | Frame):
            return self.member(whole, name, call)
        return self._exported(whole, name) if isinstance(whole, File) else None

    def _in_space(self, space: Space, name: str, call: bool) -> Found | None:
        key = (space, name, call)
        if key in self._members:
            return self._members[key]
        found: Found | None = None
        if bindings := space.bound.get(name):
            found = any_of([self._bound(one) for one in bindings], unsure=True)
            if found.unsure and not all(one.kind in FUNCTIONS for one in found.symbols):
                found = found._replace(value=None)
        elif name in space.inner:
            found = Found(space.inner[name])
        elif inner := space.rules.submodule(Namespace(space.name), name):
            found = Found(self._files.get(inner) if isinstance(inner, str) else None)
        if found is not NOT_KNOWN:
            self._members[key] = found
        return found

    def _of_component(self, symbol: Symbol, name: str) -> Found | None:
        binding = symbol.frame.bound.get(symbol.definition.name)
        if symbol.kind != "component" or not binding or self._depth > _MAX_DEPTH:
            return None
        self._depth += _MAX_DEPTH // 4  # this is not remembered, so it must not branch for long
        names = [one for one in binding.entries if isinstance(one, Name)]
        value = self._assigned(symbol.frame.file, names[:1]).value if names else None
        self._depth -= _MAX_DEPTH // 4
        return self.member(value, name) if isinstance(value, Frame) else None

    def _beyond(self, symbol: Symbol) -> Found | None:
        return OUTSIDE if self.ancestry(symbol).external else None

    def inherited(self, symbol: Symbol, name: str, call: bool = False) -> Found | None:
        """Its own member, or that of an ancestor in the project."""
        key = (symbol, name, call)
        if key in self._members:
            return self._members[key]
        found = self._first_of(self.ancestry(symbol).order, name, call)
        # An answer given within another question may be cut short by it.
        if not self._depth:
            self._members[key] = found
        return found

    def _first_of(self, classes: list[Symbol], name: str, call: bool) -> Found | None:
        vague = None
        for found in self.definers(classes, name, call):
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
                bindings = [b for b in bindings if not _is_variable(b)] or bindings
            if bindings:
                found = [self._bound(binding) for binding in bindings]
                yield any_of([f.taken_as("called") for f in found] if call else found, unsure=True)

    def ancestry(self, symbol: Symbol) -> Ancestry:
        if known := self._ancestries.get(symbol):
            return known
        alone = Ancestry([symbol], False, bool(symbol.bases))
        if self._depth > _MAX_DEPTH:
            return alone
        self._ancestries[symbol] = alone
        self._depth += 1
        lines, external, unknown = [], False, False
        for frame, written, line in symbol.bases[:MAX_ANCESTORS]:
            value = self.evaluate(frame, written, line).value
            if isinstance(value, File):
                value = self.whole_export(value).value
            for base in choices_of(value):
                base = base.of if isinstance(base, Instance) else base
                if isinstance(base, Symbol):
                    above = self.ancestry(base)
                    if symbol not in above.order:
                        lines.append(above.order)
                    external, unknown = external or above.external, unknown or above.unknown
                else:
                    external, unknown = external or base is EXTERNAL, unknown or base is None
        self._depth -= 1
        order = [symbol, *linearize(lines)]
        found = self._ancestries[symbol] = Ancestry(order, external and not unknown, unknown)
        return found


def class_around(start: Frame) -> Symbol | None:
    frame: Frame | None = start
    while frame:
        if frame.part_of:
            return frame.part_of.whole
        if OWN_CLASS in frame.bound or (frame.is_function and frame.symbol.definition.owner):
            return None  # of a class that the project does not define
        frame = frame.parent
    return None


def _sense_at(expression: Expression, at: int, call: bool, typed: bool) -> Sense:
    if typed:
        return "type"
    called = expression[at + 1] == CALL if at + 1 < len(expression) else call
    return "called" if called else ""


def _may_be(binding: Binding, sense: Sense) -> bool:
    if sense == "called":
        return not _is_variable(binding)
    # A name with neither a type nor a definition may be a type's parameter.
    symbols = [one for one in binding.entries if isinstance(one, Symbol)]
    if symbols:
        return any(one.kind in CLASSES for one in symbols)
    return not any(isinstance(one, Name) and one.declared for one in binding.entries)


def _fits_sense(found: Found, sense: Sense) -> bool:
    if sense == "type":
        return any(one.kind in CLASSES for one in found.symbols)
    return any(one.kind != "variable" for one in found.symbols) and not found.held


def _are_functions(found: Found) -> bool:
    return bool(found.symbols) and all(one.kind in FUNCTIONS for one in found.symbols)


def _in_static(frame: Frame) -> bool:
    return frame.file.rules.is_static(*frame.symbol.place)


def _is_within(name: Name, symbol: Symbol) -> bool:
    return symbol.definition.first_line <= name.line <= symbol.definition.last_line


def _replaces(entry: Entry, line: int) -> bool:
    if isinstance(entry, Name):
        return entry.until >= line
    return isinstance(entry, Symbol) and entry.kind != "variable"


def _rank(symbol: Symbol) -> int:
    return 4 if symbol.definition.getter else _RANKS.get(symbol.kind, 3)


def _is_variable(binding: Binding) -> bool:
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
