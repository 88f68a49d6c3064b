"""Find where the references of all files lead."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from assets.kinds.code.facts import (
    CALL,
    EACH,
    FILE,
    ITEM,
    KEYED,
    MANY,
    OWN_CLASS,
    SELF,
    SUPER,
    TYPE,
    UNCOUNTED,
    EdgeKind,
    Facts,
    Import,
    Link,
    Reference,
)
from assets.kinds.code.resolving.classes import assemble, extender
from assets.kinds.code.resolving.lookup import Lookup, class_around, in_static
from assets.kinds.code.resolving.tables import (
    CLASSES,
    FUNCTIONS,
    Family,
    File,
    Frame,
    Symbol,
    arrange,
    is_private,
    member_name,
)
from assets.kinds.code.resolving.values import (
    MAX_CHOICES,
    Above,
    Found,
    Instance,
    choices_of,
)

logger = logging.getLogger(__name__)

_MAX_HEIRS = 500  # of one class, that are searched for a name that it lacks
_NO_NAMES = (CALL, ITEM, EACH, MANY, KEYED, TYPE)

# Each symbol, and whether it is a guess. None stands for too many to guess among.
_Targets = Sequence[tuple[Symbol | None, bool]]


def _fits(symbol: Symbol, arguments: int) -> bool:
    least, most = symbol.definition.least, symbol.definition.most
    return arguments == UNCOUNTED or (
        least <= arguments and (most == UNCOUNTED or arguments <= most)
    )


def _as_guesses(symbols: Sequence[Symbol]) -> _Targets:
    return [(one, True) for one in symbols] if len(symbols) <= MAX_CHOICES else [(None, True)]


def _setter_of(getter: Symbol) -> Symbol | None:
    binding = getter.frame.bound.get(getter.definition.name)
    others = (one for one in binding.entries if isinstance(one, Symbol)) if binding else ()
    return next((one for one in others if one.kind == "method" and one is not getter), None)


def _written_name(reference: Reference) -> str:
    return next((s for s in reversed(reference.target) if s not in _NO_NAMES), "")


class _Linker:
    def __init__(self, files: dict[str, File]) -> None:
        self._lookup = Lookup(files)
        assemble(files, self._lookup)
        # What a call may be guessed to mean, by family, name, and whether it has a receiver.
        self._named: dict[tuple[Family, str, bool], list[Symbol]] = defaultdict(list)
        self._heirs: dict[Symbol, list[Symbol]] = defaultdict(list)
        self._guessed: dict[tuple[Symbol, str, bool], list[Symbol]] = {}
        for file in files.values():
            for symbol in file.symbols[1:]:
                self._note(file, symbol)

    def _note(self, file: File, symbol: Symbol) -> None:
        if symbol.bases:
            for ancestor in self._lookup.members.ancestry(symbol).order[1:]:
                self._heirs[ancestor].append(symbol)
        definition = symbol.definition
        is_callable = symbol.kind in FUNCTIONS or symbol.kind == "class"
        if is_callable and symbol.whole is symbol and not is_private(symbol):
            is_member = symbol.kind == "method" or symbol.holder is not None
            if is_member or symbol.frame.symbol.kind not in FUNCTIONS:
                is_member = is_member or symbol.frame.symbol.kind == "variable"
                self._named[file.family, definition.name, is_member].append(symbol)

    def links(self, file: File) -> Iterator[Link]:
        """A fault costs the rest of that file's links, and not the graph."""
        try:
            yield from self._links(file)
        except Exception:
            logger.exception("Could not resolve all names of a %s file", file.facts.language)
            self._lookup.depth = 0
            self._lookup.forget()

    def _links(self, file: File) -> Iterator[Link]:
        yield from self._imports(file)
        yield from self._overrides(file)
        evaluate = self._lookup.evaluate
        for reference in file.facts.references:
            scope, kind, written, line, column, arguments = reference
            frame = file.frames[scope]
            source = frame.symbol
            if kind == "calls":
                targets = self._called(frame, reference)
            elif kind == "extends":
                own, frame = extender(frame)
                if own and own.frame.file is file and source.kind not in CLASSES:
                    source = own
                targets = self._extended(frame, reference)
            else:
                found = evaluate(frame, written, line)
                if found.held or not found.symbols or found.symbols[0] is source:
                    continue
                targets = self._named_by(found, UNCOUNTED)
                if found.symbols[0].definition.getter:
                    if arguments == UNCOUNTED:
                        kind = "calls"
                    elif setter := _setter_of(found.symbols[0]):
                        kind, targets = "calls", [(setter, False)]
            for target, guess in targets:
                if target or kind == "calls":
                    to = target.place if target else None
                    yield Link(
                        source.place, to, kind, _written_name(reference), line, column, guess
                    )

    def _imports(self, file: File) -> Iterator[Link]:
        for one in file.facts.imports:
            found = self._lookup.modules.imported(file, one)
            targets = self._named_by(found, UNCOUNTED)
            if not targets:
                module = found.value
                if not isinstance(module, File | Symbol):
                    module = self._lookup.modules.find(file, one.module)
                if isinstance(module, File) and module is not file:
                    targets = [(module.symbols[FILE], False)]
                elif isinstance(module, Symbol):
                    targets = [(module, False)]
            source, name = file.frames[one.scope].symbol.place, one.name or one.module
            for target, guess in targets:
                if target:
                    yield Link(source, target.place, "imports", name, one.line, 0, guess)

    def _overrides(self, file: File) -> Iterator[Link]:
        kind: EdgeKind = "overrides"
        for symbol in file.symbols:
            if not (symbol.holder and symbol.holder.whole.bases and symbol.kind in FUNCTIONS):
                continue
            definition = symbol.definition
            if member_name(symbol) != OWN_CLASS:
                for base in self._overridden(symbol, symbol.holder.whole):
                    yield Link(
                        symbol.place, base.place, kind, definition.name, definition.line, 0, False
                    )

    def _overridden(self, method: Symbol, holder: Symbol) -> Iterator[Symbol]:
        """The nearest on each line of descent."""
        definition, covered = method.definition, set()
        overloads = method.frame.file.rules.overloads
        for ancestor in self._lookup.members.ancestry(holder).order[1:]:
            if ancestor not in covered:
                for found in self._lookup.members.definers([ancestor], definition.name, call=True):
                    for base in found.symbols:
                        fits = not overloads or _fits(base, definition.least)
                        if base.kind in FUNCTIONS and fits and not found.held:
                            covered.update(self._lookup.members.ancestry(ancestor).order)
                            yield base

    def _named_by(self, found: Found, arguments: int) -> _Targets:
        symbols: Sequence[Symbol] = found.symbols
        if symbols and arguments != UNCOUNTED and symbols[0].frame.file.rules.overloads:
            if len(symbols) > MAX_CHOICES**3:  # too many to weigh at every call
                return _as_guesses(symbols)
            symbols = self._overloads(symbols, arguments)
            if not _fits(symbols[0], arguments):  # the one that does may be outside the project
                return _as_guesses(symbols)
        if found.doubtful or len(symbols) > MAX_CHOICES or (found.unsure and len(symbols) > 1):
            return _as_guesses(symbols)
        return [(one, False) for one in symbols]

    def _overloads(self, symbols: Sequence[Symbol], arguments: int) -> Sequence[Symbol]:
        if fitting := [one for one in symbols if _fits(one, arguments)]:
            return fitting
        if (holder := symbols[0].holder) and (name := member_name(symbols[0])) != OWN_CLASS:
            for found in self._lookup.members.definers(
                self._lookup.members.ancestry(holder.whole).order, name, True
            ):
                if fitting := [one for one in found.symbols if _fits(one, arguments)]:
                    return fitting
        return symbols

    def _extended(self, frame: Frame, reference: Reference) -> _Targets:
        found = self._lookup.evaluate(frame, reference.target, reference.line)
        if isinstance(found.value, File):
            found = self._lookup.modules.whole_export(found.value)
        if not found.symbols and isinstance(found.value, Instance):
            return [(found.value.of, False)]
        return self._named_by(found, UNCOUNTED)

    def _called(self, frame: Frame, reference: Reference) -> _Targets:
        written, arguments = reference.target, reference.arguments
        found = self._lookup.evaluate(frame, written, reference.line, call=True)
        if isinstance(found.value, File):
            found = self._lookup.modules.whole_export(found.value)
        if found.symbols:
            if frame.file.rules.statics_apart and self._is_other_side(frame, reference, found):
                return _as_guesses(found.symbols)
            targets = self._named_by(found, arguments)
            if found.symbols[0].kind not in CLASSES:
                return targets
            made = [(one, guess) for one, guess in targets if one and one.kind in CLASSES]
            return [
                *targets,
                *(t for one, guess in made for t in self._made(one, arguments, guess)),
            ]
        if found.value is None:
            return self._guesses(frame, reference)
        return [t for one in choices_of(found.value) for t in self._run(one, written, arguments)]

    def _is_other_side(self, frame: Frame, reference: Reference, found: Found) -> bool:
        """Whether an instance's method was found for a call on its class, or the reverse."""
        method, before = found.symbols[0], reference.target[:-1]
        if method.kind != "method" or not method.holder or method.holder.kind != "class":
            return False
        if before in ((), (SELF,), (SUPER,)):
            if frame.symbol.kind != "method":
                return False
            on_class = in_static(frame)
        else:
            receiver = self._lookup.evaluate(frame, before, reference.line).value
            on_class = isinstance(receiver, Symbol)
        return on_class != method.frame.file.rules.is_static(*method.place)

    def _run(self, value: object, written: tuple[str, ...], arguments: int) -> _Targets:
        """What a call of a value with no name of its own leads to."""
        if isinstance(value, Symbol):
            made = self._made(value, arguments) if value.kind in CLASSES else []
            return [(value, False), *made]
        if isinstance(value, Above):
            above = self._lookup.members.ancestry(value.of).order[1:]
            return self._made(above[0], arguments) if above else []
        if isinstance(value, Instance):
            rules = value.of.frame.file.rules
            if found := self._lookup.members.inherited(value.of, rules.call_method):
                return self._named_by(found, arguments)
            if written == (SELF,):
                return self._made(value.of, arguments)
        return []

    def _made(self, made: Symbol, arguments: int, guess: bool = False) -> _Targets:
        """The constructor."""
        found = self._lookup.members.constructor(made)
        return [(one, guess or unsure) for one, unsure in self._named_by(found, arguments)]

    def _guesses(self, frame: Frame, reference: Reference) -> _Targets:
        written, file = reference.target, frame.file
        name, rules = written[-1], file.rules
        if len(written) == 1:
            # A parameter or a variable may hold anything, whatever its name.
            if self._lookup.bare(frame, name, reference.line):
                if not self._is_imported(frame, name):
                    return []
                candidates = self._named.get((file.family, name, False), [])
            else:
                candidates = self._named.get((file.family, name, False), [])
                if rules.implicit_self and class_around(frame):
                    candidates = candidates or self._named.get((file.family, name, True), [])
        else:
            receiver = self._lookup.evaluate(frame, written[:-1], reference.line).value
            if isinstance(receiver, Instance | Above) and (near := self._in_heirs(receiver, name)):
                return _as_guesses(near)
            if name in rules.common_methods or isinstance(receiver, Above):
                return []
            is_module = isinstance(receiver, File) or (
                receiver is None and len(written) == 2 and self._is_imported(frame, written[0])
            )
            candidates = self._named.get((file.family, name, True), [])
            if is_module:
                candidates = self._named.get((file.family, name, False), candidates)
        if rules.overloads and len(candidates) <= MAX_CHOICES**3:
            candidates = [one for one in candidates if _fits(one, reference.arguments)]
        return _as_guesses(candidates)

    def _is_imported(self, start: Frame, name: str) -> bool:
        """From a module that could not be found."""
        frame: Frame | None = start
        while frame and (name not in frame.bound or frame.part_of):
            frame = frame.parent
        if frame is None:
            return False
        first = frame.bound[name].entries[0]
        return (
            isinstance(first, Import)
            and not self._lookup.modules.imported(frame.file, first).symbols
        )

    def _in_heirs(self, receiver: Instance | Above, name: str) -> list[Symbol]:
        """A mixin or an abstract class counts on what the classes that extend it have."""
        own, above = receiver.of, isinstance(receiver, Above)
        key = (own, name, above)
        if key not in self._guessed:
            symbols: dict[Symbol, None] = {}
            for heir in self._heirs.get(own, [])[:_MAX_HEIRS]:
                order = self._lookup.members.ancestry(heir).order
                searched = order[order.index(own) + 1 :] if above else order
                if found := next(self._lookup.members.definers(searched, name, call=True), None):
                    symbols.update(dict.fromkeys(found.symbols))
                if len(symbols) > MAX_CHOICES:
                    break
            self._guessed[key] = list(symbols)
        return self._guessed[key]


def resolve(files: Mapping[str, Facts]) -> Iterator[Link]:
    """`files` are by path. The same files always give the same links."""
    arranged = arrange(files)
    linker = _Linker(arranged)
    for file in arranged.values():
        yield from dict.fromkeys(linker.links(file))
    for family in dict.fromkeys(file.family for file in arranged.values()):
        yield from family.rules.more_links()
