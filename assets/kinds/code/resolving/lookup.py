"""Follow an expression from its scope, with the help of `bindings`, `modules` and `members`.

Each answer is worked out once. A question that leads back to itself, or too deep, is answered with
"not known", so no input can make this loop.
"""

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    EACH,
    INNER,
    ITEM,
    KEYED,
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
    Name,
)
from assets.kinds.code.resolving.bindings import MAX_ASSIGNMENTS, Bindings, is_variable
from assets.kinds.code.resolving.members import Members
from assets.kinds.code.resolving.modules import Modules
from assets.kinds.code.resolving.rules import EXTERNAL, Namespace
from assets.kinds.code.resolving.tables import (
    CLASSES,
    FUNCTIONS,
    Binding,
    File,
    Frame,
    Space,
    Symbol,
)
from assets.kinds.code.resolving.values import (
    NOT_KNOWN,
    OUTSIDE,
    Above,
    Either,
    Found,
    Giver,
    Instance,
    Many,
    Sense,
    Value,
    choices_of,
    collection,
    either,
    item_of,
)

_STARTS = frozenset({SELF, SUPER, OWN_CLASS, ROOT, OBJECT, BUILT_IN, UNKNOWN})
_RECEIVER = ((SELF,), (OWN_CLASS, CALL))


class Lookup:
    def __init__(self, files: dict[str, File]) -> None:
        self._files = files
        self.depth = 0  # of questions within questions
        self.forget()

    def forget(self) -> None:
        """For when classes have gained members."""
        self.bindings = Bindings(self)
        self.modules = Modules(self, self._files)
        self.members = Members(self, self._files)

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
                found = found.taken_as("static" if in_static(frame) else sense).taken_as(sense)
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
                    found = Found(self.result(value, receiver))
                elif typed or name == TYPE or name[:1].isupper() or name in rules.plain_functions:
                    found = OUTSIDE
                else:
                    return NOT_KNOWN
                receiver = None
            elif step in (ITEM, EACH):
                found = Found(item_of(value, in_loop=step == EACH))
            elif step in (MANY, KEYED):
                found = Found(collection(value, keyed=step == KEYED))
            elif isinstance(value, Many) and step in rules.item_methods:
                found = Found(Giver(value.of))
            elif isinstance(value, Many) and step in rules.same_methods:
                found = Found(Giver(Many(value.of) if step == rules.values_method else value))
            elif step[:1] == INNER:
                found = Found(either(self._inner(one, step) for one in choices_of(value)))
            else:
                sense = _sense_at(expression, at, call, typed) if skips else ""
                lacking = OUTSIDE if isinstance(value, Space) else NOT_KNOWN
                receiver, found = (
                    value,
                    self.members.find(value, step, sense == "called") or lacking,
                )
                if found.other:
                    of_class = isinstance(value, Symbol) or (
                        at == 1 and first in (SELF, SUPER) and in_static(frame)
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

    def _inner(self, function: Value, name: str) -> Value:
        if isinstance(function, File):
            function = self.modules.whole_export(function).value
        if isinstance(function, Instance):
            method = self.members.inherited(function.of, function.of.frame.file.rules.call_method)
            function = method.value if method else None
        elif isinstance(function, Symbol) and function.kind in CLASSES:
            function = self.members.constructor(function).value
        body = function.body if isinstance(function, Symbol) else function
        binding = body.bound.get(name) if isinstance(body, Frame) else None
        return self.bindings.meaning(binding).value if binding else None

    def _predefined(self, file: File, name: str) -> Found:
        for dotted in file.rules.open_namespaces(file.path):
            space = self.modules.value_of(file.family, Namespace(dotted))
            if isinstance(space, Space) and (found := self.members.find(space, name)):
                return found
        return Found(self.modules.value_of(file.family, file.rules.predefined(file.path, name)))

    def result(self, called: Value, receiver: Value) -> Value:
        if isinstance(called, Either):
            return either(self.result(one, receiver) for one in called.choices)
        if isinstance(called, File):
            called = self.modules.whole_export(called).value
        if isinstance(called, Giver):
            return called.result
        if isinstance(called, Instance):
            method = self.members.find(called, called.of.frame.file.rules.call_method)
            receiver, called = called, method.value if method else None
        if not isinstance(called, Symbol):
            return self._inner(called, RETURNED) if isinstance(called, Frame) else None
        if called.kind in CLASSES:
            return Instance(called)
        if not (called.body and (returned := called.body.bound.get(RETURNED))):
            return Instance(called) if called.parts else None
        if isinstance(receiver, Instance | Symbol) and called.holder:
            entries = returned.entries[:MAX_ASSIGNMENTS]
            if all(isinstance(one, Name) and one.value in _RECEIVER for one in entries):
                return receiver if isinstance(receiver, Instance) else Instance(receiver)
        return self.bindings.meaning(returned).value

    def bare(self, start: Frame, name: str, line: int, sense: Sense = "") -> Found | None:
        """With a sense, what cannot be meant in it is passed over."""
        rules = start.file.rules
        at_once = rules.runs_in_order  # the code runs while the scope does, and not later
        sees_class, doubtful = True, False
        frame: Frame | None = start
        while frame:
            binding = frame.bound.get(name)
            if binding and (sense or rules.declares_in_order) and _is_passed(binding, sense, line):
                binding = None
            if binding and (frame.part_of is None or frame.is_function):
                found = self.bindings.meaning_above(binding, line) if at_once else None
                if at_once and not found and not frame.parent and name in rules.built_ins:
                    return OUTSIDE
                found = found or self.bindings.meaning(binding)
                if frame.space and rules.overloads and _are_functions(found):
                    shared = self.members.find(frame.space, name)
                    return shared if shared and found.symbols[0] in shared.symbols else found
                return found
            if frame.part_of and rules.implicit_self:
                found = self.members.inherited(frame.part_of.whole, name, sense == "called")
                if found and (not sense or _fits_sense(found.taken_as(sense), sense)):
                    return found._replace(doubtful=True) if doubtful else found
                if name in rules.common_methods:  # an inner class's own base may have it
                    doubtful |= self.members.ancestry(frame.part_of.whole).external
                if binding:
                    return self.bindings.meaning(binding)
            elif (
                binding
                and at_once
                and sees_class
                and (found := self.bindings.meaning_above(binding, line))
            ):
                return found
            if frame.is_function or (frame.part_of and frame.parent and frame.parent.part_of):
                at_once = False
            elif at_once and frame.parent and frame.parent.symbol is frame.symbol:
                sees_class = False  # from a lambda or a comprehension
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
            if (sees_inner or name in space.bound) and (
                found := self.members.find(space, name, call)
            ):
                return found
            space = space.outer if sees_inner else None
        return self.modules.starred(frame, name) if frame.stars else None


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


def _is_passed(binding: Binding, sense: Sense, line: int) -> bool:
    frame, first = binding.frame, binding.entries[0]
    rules = frame.file.rules
    if frame.part_of is None or frame.is_function:
        if rules.declares_in_order and isinstance(first, Name) and 0 < line < first.line:
            return frame.symbol.kind in FUNCTIONS
        if rules.locals_hide_functions and sense == "called":
            return False
    return bool(sense) and not _may_be(binding, sense)


def _may_be(binding: Binding, sense: Sense) -> bool:
    if sense == "called":
        return not is_variable(binding)
    symbols = [one for one in binding.entries if isinstance(one, Symbol)]
    if symbols:
        return any(one.kind in CLASSES for one in symbols)
    # A name that is not declared to hold a value may be a type's parameter.
    return not any(
        isinstance(one, Name) and one.declared and one.value[-1] in (CALL, MANY, BUILT_IN)
        for one in binding.entries
    )


def _fits_sense(found: Found, sense: Sense) -> bool:
    if sense == "type":
        return any(one.kind in CLASSES for one in found.symbols)
    return any(one.kind != "variable" for one in found.symbols) and not found.held


def _are_functions(found: Found) -> bool:
    return bool(found.symbols) and all(one.kind in FUNCTIONS for one in found.symbols)


def in_static(frame: Frame) -> bool:
    return frame.file.rules.is_static(*frame.symbol.place)
