"""The builder of a script's facts. It knows what `this`, `var` and `return` mean in each scope."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    BUILT_IN,
    FILE,
    NOWHERE,
    OBJECT,
    TYPE,
    UNKNOWN,
    Expression,
    Facts,
    SymbolKind,
)
from assets.kinds.code.readers.building import Builder, line_of

# What something may be, as either side of a union may.
Values = list[Expression]
MAX_VALUES = 4
UNTOLD: Expression = (UNKNOWN,)
PRIMITIVE: Expression = (BUILT_IN,)

CALL_SIGNATURE = "<call>"  # the member that stands for an interface's call signature
THIS = "<this>"  # a name in a function's scope, for the type of its `this`
GUARDED = "<is>"  # a name in a function's scope, for the type in its `value is Type`
WHOLE = "<whole>"  # the export that `module.exports = …` and `export = …` make


def parameter(position: int) -> str:
    """A name in a function's scope, for that parameter's type."""
    return f"<{position}>"


class Context(NamedTuple):
    this: Expression = UNTOLD
    fields: int = NOWHERE  # the scope in which `this.x = …` binds
    variables: int = FILE  # the scope in which `var` binds
    function: int = NOWHERE  # the scope in which `return` binds; none if its type is declared
    returns: tuple[Expression, ...] = ()  # the declared type
    generics: Mapping[str, Values] = {}  # type parameters, each with its constraint
    at_top: bool = True  # variables are symbols here


class Members(NamedTuple):
    """Where an object literal's members go."""

    scope: int
    owner: Expression = ()
    are_symbols: bool = True


class Script(Builder):
    def __init__(self, language: str, grammar: Language, path: str, source: bytes) -> None:
        super().__init__(language, grammar, path, source)
        self.contexts = {FILE: Context()}
        self.is_typed = language in ("typescript", "tsx")
        file = PurePosixPath(path)
        stem = file.name.split(".")[0] or file.name
        # For what is exported with no name.
        self.own_name = (file.parent.name if stem == "index" else "") or stem
        self.exports = self.facts.extra["exports"] = self.scope(FILE)
        # What is known of a node before it is visited, by its id.
        self.planned: dict[int, Members] = {}
        self.expected: dict[int, Values] = {}  # a function's type
        self.given: dict[int, list[Expression]] = {}  # the values of a callback's parameters
        self.exported: dict[int, Node] = {}  # a declaration's `export` statement
        self.overloads: dict[int, list[Node]] = {}  # the signatures above a function
        self.objects: dict[tuple[int, str], int] = {}  # by variable, the scope of its members
        self.called: set[int] = set()  # names in brackets, whose calls are already noted
        self.named: dict[int, tuple[int, Expression]] = {}  # a function's scope and name
        self.chained: list[tuple[Node, int]] = []  # assignments of functions that have a name
        self.receivers: dict[int, Expression] = {}  # an object's `this`, if it is another
        self.untyped_fields: set[tuple[int, str]] = set()
        self.from_frameworks: dict[str, str] = {}  # by alias, what is imported from React or Vue
        self.local_names: set[str] = set()  # of parameters and variables, in any function so far
        self._stand_ins: dict[int, str] = {}
        self._assignments: list[tuple[int, str, Values, int]] = []

    def scope(self, parent: int, **changes: Any) -> int:
        scope = self.add_scope(parent)
        self.contexts[scope] = self.contexts[parent]._replace(**changes)
        return scope

    def change(self, scope: int, **changes: Any) -> None:
        self.contexts[scope] = self.contexts[scope]._replace(**changes)

    def symbol(
        self, bound_in: int, seen: int, kind: SymbolKind, name: Node | str, node: Node, **more: Any
    ) -> int:
        """Its code sees the scope `seen`, as an object's method does not see its neighbours."""
        body = self.define(bound_in, kind, name, node, **more)
        self.facts.scopes[body] = self.facts.scopes[body]._replace(parent=seen)
        self.contexts[body] = self.contexts[seen]
        return body

    def bind(
        self, scope: int, name: str, values: Values, read_in: int, at: Node, declared: bool = False
    ) -> None:
        if not self.contexts[scope].at_top:
            self.local_names.add(name)
        for value in list(dict.fromkeys(values))[:MAX_VALUES] or [UNTOLD]:
            self.add_name(scope, name, value, read_in=read_in, line=line_of(at), declared=declared)

    def add_import(self, scope: int, module: str, name: str, alias: str, node: Node) -> None:
        if module in ("react", "preact/hooks", "vue"):
            self.from_frameworks[alias] = name
        super().add_import(scope, module, name, alias, node)

    def assign(self, scope: int, name: str, values: Values, at: Node) -> None:
        """To a variable, which may be declared further down."""
        self._assignments.append((scope, name, values[:MAX_VALUES], line_of(at)))

    def stand_in(self, node: Node) -> str:
        """A made-up name for something that has none. Its visit says what it stands for."""
        return self._stand_ins.setdefault(node.id, f"<#{len(self._stand_ins)}>")

    def is_named(self, node: Node) -> bool:
        return node.id in self._stand_ins

    def stands_for(self, node: Node, scope: int) -> None:
        if self.is_named(node):
            self.add_name(FILE, self.stand_in(node), (OBJECT,), read_in=scope)

    def made_up(self, scope: int, members: Mapping[str, Values], at: Node) -> Expression:
        """An object with these members, which are read in that scope."""
        inner = self.scope(scope)
        for name, values in members.items():
            self.bind(inner, name, values, scope, at, declared=True)
        self.add_name(FILE, f"<@{inner}>", (OBJECT,), read_in=inner)
        return (f"<@{inner}>",)

    def _binder(self, scope: int, name: str, bound: Mapping[tuple[int, str], bool]) -> int:
        while scope != NOWHERE and (scope, name) not in bound:
            scope = self.facts.scopes[scope].parent
        return scope

    def _bound(self) -> dict[tuple[int, str], bool]:
        """Each scope's names, and whether they can be a symbol's. No code sees a class's."""
        facts = self.facts
        bound = {(one.scope, one.name): False for one in facts.names}
        bound.update({(one.scope, one.alias): True for one in facts.imports})
        bound.update({(d.scope, d.name): True for d in facts.definitions[1:] if not d.owner})
        classes = {d.body for d in facts.definitions if d.kind in ("class", "interface", "type")}
        return {key: is_symbol for key, is_symbol in bound.items() if key[0] not in classes}

    def close(self) -> Facts:
        """Uses of local variables are left out, as they lead to no symbol."""
        facts, bound = self.facts, self._bound()
        for scope, name, values, line in self._assignments:
            if (binder := self._binder(scope, name, bound)) != NOWHERE:
                for value in values:
                    self.add_name(binder, name, value, read_in=scope, line=line)

        def may_lead(scope: int, name: str) -> bool:
            binder = self._binder(scope, name, bound)
            return bound.get((binder, name), False)

        facts.references = [
            one
            for one in facts.references
            if one.kind != "uses"
            or one.target[1:] not in ((), (TYPE,))
            or may_lead(one.scope, one.target[0])
        ]
        return self.finish(self._file_doc())

    def _file_doc(self) -> str:
        first = next((one for one in self.root.children if one.type != "hash_bang_line"), None)
        if first is None or first.type != "comment" or first.start_byte in self._docs:
            return ""
        self._docs.add(first.start_byte)
        return self._comment_text(first)
