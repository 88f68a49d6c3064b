"""All files' facts, arranged for looking names up. Nothing here follows a name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec

from assets.kinds.code.facts import (
    EVERYTHING,
    FILE,
    NOWHERE,
    OWN_CLASS,
    Definition,
    Facts,
    Import,
    Name,
    Place,
)
from assets.kinds.code.resolving.rules import Rules

FUNCTIONS = frozenset({"function", "method", "component"})
CLASSES = frozenset({"class", "interface", "type"})

_MAX_NAMESPACES = 32  # one inside another; each keeps its full name
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "vue": "javascript", "cpp": "c"}


class Symbol:
    """A definition. As a value, it is the function or the class itself."""

    __slots__ = (
        "bases",
        "body",
        "definition",
        "frame",
        "holder",
        "kind",
        "parts",
        "place",
        "whole",
    )

    def __init__(self, place: Place, definition: Definition) -> None:
        self.place = place
        self.definition = definition
        self.kind = definition.kind
        self.frame: Frame  # where it is written
        self.body: Frame | None = None
        self.holder: Symbol | None = None  # whose member it is
        self.whole = self  # of a reopened class, the first part
        self.parts: list[Frame] = []  # those that bind its members
        self.bases: list[tuple[Frame, tuple[str, ...], int]] = []  # as written, with their lines


class Frame:
    """A scope, with what it binds."""

    __slots__ = ("bound", "file", "is_function", "parent", "part_of", "space", "stars", "symbol")

    def __init__(self, file: File, parent: Frame | None, symbol: Symbol) -> None:
        self.file = file
        self.parent = parent
        self.symbol = symbol  # where its edges start
        self.bound: dict[str, Binding] = {}
        self.stars: list[Import] = []
        self.space: Space | None = None
        self.part_of: Symbol | None = None  # the class whose members it binds or sees
        self.is_function = False

    def bind(self, name: str, entry: Entry) -> None:
        if binding := self.bound.get(name):
            binding.entries.append(entry)
        else:
            self.bound[name] = Binding(self, [entry])


Entry = Symbol | Name | Import


def bound_at(entry: Entry) -> int:
    return entry.definition.last_line if isinstance(entry, Symbol) else entry.line


class Binding:
    """All that gives one name a meaning in one scope."""

    __slots__ = ("entries", "frame")

    def __init__(self, frame: Frame, entries: list[Entry]) -> None:
        self.frame = frame
        self.entries = entries


class Space:
    """A namespace."""

    __slots__ = ("bound", "inner", "name", "outer", "rules")

    def __init__(self, rules: Rules, name: str, outer: Space | None) -> None:
        self.rules = rules
        self.name = name
        self.outer = outer
        self.inner: dict[str, Space] = {}
        self.bound: dict[str, list[Binding]] = {}

    def enter(self, dotted: str) -> Space:
        space = self
        for name in dotted.split(".", _MAX_NAMESPACES) if dotted else ():
            if name not in space.inner:
                full = f"{space.name}.{name}" if space.outer else name
                space.inner[name] = Space(self.rules, full, space)
            space = space.inner[name]
        return space


class Family:
    """The files of languages that link to each other."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.root = Space(rules, "", None)
        self.exporters: dict[str, list[File]] = defaultdict(list)  # by name


class File:
    __slots__ = ("exports", "facts", "family", "frames", "path", "rules", "symbols")

    def __init__(self, path: str, facts: Facts, family: Family) -> None:
        self.path, self.facts, self.family, self.rules = path, facts, family, family.rules
        self.symbols = [Symbol(Place(path, at), one) for at, one in enumerate(facts.definitions)]
        self.frames: list[Frame] = []
        for scope in facts.scopes:
            self.frames.append(Frame(self, None, self.symbols[scope.definition]))
        for frame, scope in zip(self.frames, facts.scopes, strict=True):
            frame.parent = None if scope.parent == NOWHERE else self.frames[scope.parent]
        self.exports = self.frames[self.rules.exports(path)]
        self._bind()
        self._share()

    def _bind(self) -> None:
        frames = self.frames
        self.symbols[FILE].frame = frames[FILE]
        for symbol in self.symbols[1:]:
            definition = symbol.definition
            frame = symbol.frame = frames[definition.scope]
            if definition.body != NOWHERE:
                body = symbol.body = frames[definition.body]
                body.is_function = symbol.kind in FUNCTIONS
                if symbol.kind in CLASSES:
                    body.part_of = symbol
                    symbol.parts.append(body)
            if not definition.owner:
                symbol.holder = frame.part_of
                frame.bind(member_name(symbol), symbol)
        for name in self.facts.names:
            frames[name.scope].bind(name.name, name)
        for one in self.facts.imports:
            if one.name == EVERYTHING and not one.alias:
                frames[one.scope].stars.append(one)
            elif one.alias:
                frames[one.scope].bind(one.alias, one)
        for frame in frames:
            for binding in frame.bound.values():
                if len(binding.entries) > 1:
                    binding.entries.sort(key=bound_at)

    def _share(self) -> None:
        for name in self.exports.bound:
            self.family.exporters[name].append(self)
        for scope, dotted in self.rules.namespaces(self.path).items():
            frame = self.frames[scope]
            space = frame.space = self.family.root.enter(dotted)
            for name, binding in frame.bound.items():
                shared = [one for one in binding.entries if not isinstance(one, Import)]
                if shared and not any(
                    isinstance(one, Symbol) and is_private(one) for one in shared
                ):
                    whole = len(shared) == len(binding.entries)
                    space.bound.setdefault(name, []).append(
                        binding if whole else Binding(frame, [*shared])
                    )


def is_private(symbol: Symbol) -> bool:
    return symbol.frame.file.rules.is_private(*symbol.place)


def member_name(symbol: Symbol) -> str:
    """A constructor that is named as its class must not hide the class."""
    name, holder = symbol.definition.name, symbol.holder
    if holder and holder.definition.name == name and symbol.kind in FUNCTIONS:
        return OWN_CLASS if OWN_CLASS in symbol.frame.file.rules.constructors else name
    return name


def _rules_of(language: str) -> type[Rules]:
    module = f"{__package__}.{_FAMILIES.get(language, language)}"
    rules: type[Rules] = import_module(module).RULES if find_spec(module) else Rules
    return rules


def arrange(files: Mapping[str, Facts]) -> dict[str, File]:
    """By path, in order. A file with no definitions has nothing to link."""
    files = dict(sorted(files.items()))
    readable = {path: facts for path, facts in files.items() if facts.definitions}
    rules = {language: _rules_of(language) for language in {f.language for f in readable.values()}}
    families = {kind: Family(kind(files)) for kind in set(rules.values())}
    return {
        path: File(path, facts, families[rules[facts.language]]) for path, facts in readable.items()
    }
