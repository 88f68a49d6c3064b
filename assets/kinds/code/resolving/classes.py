"""Put together the classes that are written in several places."""

from collections.abc import Iterable

from assets.kinds.code.facts import OWN_CLASS, Name
from assets.kinds.code.resolving.lookup import Lookup, class_around
from assets.kinds.code.resolving.tables import (
    CLASSES,
    Binding,
    File,
    Frame,
    Space,
    Symbol,
    member_name,
)


def _reopen(first_parts: dict[tuple[Symbol | Space, str], Symbol], symbol: Symbol) -> None:
    within = symbol.holder.whole if symbol.holder else symbol.frame.space
    if within and symbol.whole is symbol:
        first = first_parts.setdefault((within, symbol.definition.name), symbol).whole
        if first is not symbol:
            symbol.whole = first
            first.parts.extend(symbol.parts)


def _reopen_all(files: Iterable[File]) -> None:
    first_parts: dict[tuple[Symbol | Space, str], Symbol] = {}
    for file in files:
        if file.rules.reopens_classes:
            for symbol in file.symbols:
                if symbol.kind in CLASSES and (symbol.holder or not symbol.definition.owner):
                    _reopen(first_parts, symbol)


def _owner(
    lookup: Lookup, frame: Frame, written: tuple[str, ...], line: int
) -> Symbol | Space | Frame | None:
    found = lookup.evaluate(frame, written, line)
    if isinstance(found.value, Symbol | Space | Frame):
        return found.value
    return found.symbols[0] if len(found.symbols) == 1 else None


def _adopt(lookup: Lookup, symbol: Symbol, parts: dict[tuple[Symbol, File], Frame]) -> None:
    definition, file = symbol.definition, symbol.frame.file
    owner = _owner(lookup, symbol.frame, definition.owner, definition.line)
    if isinstance(owner, Space):
        owner.bound.setdefault(definition.name, []).append(Binding(symbol.frame, [symbol]))
        if symbol.body:
            symbol.body.space = owner
    elif isinstance(owner, Frame):
        owner.bind(definition.name, symbol)
    elif owner:
        if not (part := parts.get((owner, file))):
            part = parts[owner, file] = Frame(file, None, owner)
            owner.parts.append(part)
        symbol.holder = owner
        part.bind(member_name(symbol), symbol)
        if symbol.kind == "variable" and (values := symbol.frame.bound.get(definition.name)):
            for name in values.entries:
                if isinstance(name, Name):
                    part.bind(definition.name, name)
        if symbol.body and symbol.body.is_function:
            symbol.body.part_of = owner


def _join(lookup: Lookup, file: File, name: Name) -> None:
    """A scope that says which class it is a part of."""
    frame = file.frames[name.scope]
    owner = _owner(lookup, file.frames[name.read_in], name.value, name.line)
    if isinstance(owner, Symbol) and not frame.part_of:
        frame.part_of = owner
        if not frame.is_function:
            owner.parts.append(frame)
            for binding in frame.bound.values():
                for entry in binding.entries:
                    if isinstance(entry, Symbol):
                        entry.holder = owner


def extender(frame: Frame) -> tuple[Symbol | None, Frame]:
    """For an `extends` in that scope: the class, and where its base is looked up."""
    own = class_around(frame)
    is_body = frame.symbol.body is frame and frame.symbol.kind in CLASSES
    return own, frame.parent if is_body and frame.parent else frame


def assemble(files: dict[str, File], lookup: Lookup) -> None:
    _reopen_all(files.values())
    parts: dict[tuple[Symbol, File], Frame] = {}
    # Classes first, as a method's owner may itself have one.
    owned = [one for file in files.values() for one in file.symbols if one.definition.owner]
    for symbol in owned:
        if symbol.kind in CLASSES:
            _adopt(lookup, symbol, parts)
    _reopen_all(files.values())
    lookup.forget()
    for symbol in owned:
        if symbol.kind not in CLASSES:
            _adopt(lookup, symbol, parts)
    for file in files.values():
        for name in file.facts.names:
            if name.name == OWN_CLASS:
                _join(lookup, file, name)
    for file in files.values():
        for reference in file.facts.references:
            if reference.kind == "extends":
                own, frame = extender(file.frames[reference.scope])
                if own:
                    own.bases.append((frame, reference.target, reference.line))
    lookup.forget()
