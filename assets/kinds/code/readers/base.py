"""One walker for the languages whose expressions are alike. Each describes its grammar in tables,
and has a method `on_<type of node>` for each kind of declaration."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, NamedTuple

from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    FILE,
    ITEM,
    MANY,
    RETURNED,
    UNCOUNTED,
    UNKNOWN,
    Expression,
    Facts,
    SymbolKind,
)
from assets.kinds.code.readers.building import MAX_QUALIFIED, MAX_STEPS, Builder, Handler, Visits

# Where a child is: the name of its field, or its position among the named children.
Where = str | int
NOT_KNOWN: Expression = (UNKNOWN,)

_ANNOTATIONS = ("annotation", "marker_annotation", "attribute_list")
_MAX_DECLARATIONS = 100  # in one block, that each open a scope
_MAX_ANNOTATIONS = 120  # bytes; longer ones would crowd the name out of the signature


class Step(NamedTuple):
    """The outermost part of an expression: of `a.b`, the step is `.b` and `a` is inner."""

    inner: Node | None
    adds: Expression = ()
    name: Node | None = None  # the node of the last name that it adds
    aside: Iterable[Node | None] = ()  # what else there is to visit, such as arguments
    arguments: int | None = None  # None unless it is a call


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def parts(node: Node | None, *types: str) -> list[Node]:
    """The named children, of those types if any are given. Never comments."""
    found = node.named_children if node else []
    return [one for one in found if (one.type in types if types else not one.is_extra)]


def child(node: Node | None, where: Where) -> Node | None:
    if isinstance(where, str):
        return node.child_by_field_name(where) if node else None
    found = parts(node)
    return found[where] if -len(found) <= where < len(found) else None


def part(node: Node | None, *types: str) -> Node | None:
    return next(iter(parts(node, *types)), None)


def visits(scope: int, *nodes: Node | None) -> list[tuple[Node | None, int]]:
    return [(node, scope) for node in nodes]


def others(node: Node, scope: int, *but: Node | None) -> list[tuple[Node | None, int]]:
    return [(one, scope) for one in node.named_children if one not in but]


class Reader:
    # Expressions, and the names of types, by type of node.
    names: ClassVar = words("identifier type_identifier")
    keywords: ClassVar[Mapping[str, str]] = {}  # such as `this`, and how it starts an expression
    members: ClassVar[Mapping[str, tuple[Where, Where]]] = {}  # the owner, the name
    calls: ClassVar[Mapping[str, tuple[Where, Where]]] = {}  # the callee, the arguments
    indexes: ClassVar[Mapping[str, Where]] = {}  # the collection
    casts: ClassVar[Mapping[str, Where]] = {}  # the type
    wrappers: ClassVar[Mapping[str, Where]] = {}  # as good as what they hold: brackets, pointers
    built_in: ClassVar = words("")  # literals and primitive types
    # Types.
    arrays: ClassVar[Mapping[str, Where]] = {}  # the element
    generics: ClassVar[Mapping[str, tuple[Where, Where]]] = {}  # the name, the arguments
    # Generic types by name: as good as their argument, or a collection of it.
    boxes: ClassVar = words("")
    lists: ClassVar = words("")
    maps: ClassVar = words("")  # of their second argument
    # Statements.
    blocks: ClassVar = words("")  # they open a scope
    ignored: ClassVar = words("")

    def __init__(self, language: str, grammar: Language, path: str, source: bytes) -> None:
        self.builder = Builder(language, grammar, path, source)
        self.facts = self.builder.facts
        self.text = self.builder.text
        self._locals: set[tuple[int, str]] = set()

    def read(self) -> Facts:
        tables = self.names, self.members, self.calls, self.indexes, self.casts
        handlers: dict[str, Handler] = {kind: self.evaluate for one in tables for kind in one}
        handlers |= dict.fromkeys(self.blocks, self.enter)
        handlers |= dict.fromkeys(self.ignored, lambda node, scope: None)
        handlers |= {name[3:]: getattr(self, name) for name in dir(self) if name.startswith("on_")}
        self.builder.walk(handlers)
        return self.builder.finish(self.file_doc())

    def file_doc(self) -> str:
        return ""

    def enter(self, node: Node, scope: int) -> Visits:
        return others(node, self.builder.add_scope(scope))

    def after_declaration(self, scope: int, count: int) -> int:
        """The scope that a block's declaration opens, after `count` others. The last ones of a
        very long block share one, as it would otherwise count as deep nesting."""
        return self.builder.add_scope(scope) if count < _MAX_DECLARATIONS else scope

    def step(self, node: Node) -> Step:
        kind = node.type
        if kind in self.names:
            return Step(None, (self.text(node),), node)
        if kind in self.members:
            owner, name = (child(node, where) for where in self.members[kind])
            return self.member(owner, name)
        if kind in self.calls:
            callee, arguments = (child(node, where) for where in self.calls[kind])
            aside = [one for one in node.named_children if one != callee]
            return Step(callee, (CALL,), None, aside, self.count(arguments))
        if kind in self.keywords:
            return Step(None, (self.keywords[kind],), node)
        if kind in self.casts:
            return Step(None, self.instance(child(node, self.casts[kind])), None, parts(node))
        if kind in self.built_in:
            return Step(None, (BUILT_IN,), None, parts(node))
        if kind in self.generics:
            name, arguments = (child(node, where) for where in self.generics[kind])
            return Step(name, aside=[arguments])
        for table, adds in ((self.wrappers, ()), (self.indexes, (ITEM,))):
            if kind in table and (inner := child(node, table[kind])):
                adds = () if part(node, "range_expression") else adds  # a slice
                return Step(inner, adds, None, [one for one in parts(node) if one != inner])
        return Step(None, NOT_KNOWN, None, [node])

    def member(self, owner: Node | None, name: Node | None) -> Step:
        arguments = None
        if name and name.type in self.generics:
            name, arguments = (child(name, where) for where in self.generics[name.type])
        return Step(owner, (self.text(name),), name, [arguments])

    def count(self, arguments: Node | None) -> int:
        return len(parts(arguments))

    def _steps(self, node: Node | None) -> list[Step]:
        found = []
        while node:
            found.append(self.step(node))
            node = found[-1].inner
        return found[::-1]

    def value(self, node: Node | None) -> Expression:
        return tuple(one for step in self._steps(node) for one in step.adds) or NOT_KNOWN

    def instance(self, type_: Node | None) -> Expression:
        """A value of that type."""
        if not type_:
            return NOT_KNOWN
        if type_.type in self.wrappers:
            return self.instance(child(type_, self.wrappers[type_.type]))
        if type_.type in self.arrays:
            return (*self.instance(child(type_, self.arrays[type_.type])), MANY)
        named = self.value(type_)
        if (arguments := self.type_arguments(type_)) and self.is_standard(named):
            if named[-1] in self.boxes:
                return self.instance(arguments[0])
            if named[-1] in self.lists:
                return (*self.instance(arguments[0]), MANY)
            if named[-1] in self.maps and arguments[1:]:
                return (*self.instance(arguments[1]), MANY)
        return named if named[0] in (UNKNOWN, BUILT_IN) else (*named, CALL)

    def is_standard(self, named: Expression) -> bool:
        """Whether a generic type is the language's own, and not the project's of that name."""
        return True

    def type_arguments(self, node: Node | None) -> list[Node]:
        while node and node.type in self.members:
            node = child(node, self.members[node.type][1])
        if node and node.type in self.generics:
            return parts(child(node, self.generics[node.type][1]))
        return []

    def evaluate(self, node: Node, scope: int) -> Visits:
        """Note each call in a chain such as `a.b().c()`, and the names that it starts with."""
        so_far: Expression = ()
        named = None  # the node of the last name, until something is done to it
        for step in self._steps(node):
            if step.arguments is not None:
                if at := step.name or named:
                    target = (*so_far, *step.adds)
                    target = target[: -1 - target[::-1].index(CALL)]
                    self.builder.refer(scope, "calls", target, at, step.arguments)
                named = named if step.name else None
            if named and step.adds:
                self._use(scope, so_far, named)
            if step.adds:
                named = step.name if step.arguments is None else None
            so_far = (*so_far, *step.adds)
            if len(so_far) > MAX_STEPS:
                so_far = (UNKNOWN, *so_far[-2:])
            for one in step.aside:
                yield from others(node, scope) if one == node else [(one, scope)]
        if named:
            self._use(scope, so_far, named)

    def _use(self, scope: int, target: Expression, at: Node) -> None:
        if target[0] in (UNKNOWN, BUILT_IN):
            return
        if target[1:] or not (target[0].startswith("<") or self.is_local(scope, target[0])):
            self.builder.refer(scope, "uses", target, at)

    def is_local(self, scope: int, name: str) -> bool:
        while scope >= 0 and (scope, name) not in self._locals:
            scope = self.facts.scopes[scope].parent
        return scope >= 0

    def last_name(self, node: Node | None) -> Node | None:
        return next((step.name for step in self._steps(node)[::-1] if step.name), None)

    def extend(self, scope: int, bases: Iterable[Node | None]) -> Iterator[tuple[Node | None, int]]:
        for base in bases:
            if at := self.last_name(base):
                self.builder.refer(scope, "extends", self.value(base), at)
                yield from visits(scope, *self.type_arguments(base))

    def bind(
        self,
        scope: int,
        name: Node | None,
        value: Expression = NOT_KNOWN,
        *,
        read_in: int | None = None,
        declared: bool = False,
    ) -> None:
        """A parameter, local or field, which is no symbol."""
        if name:
            self._locals.add((scope, self.text(name)))
            self.builder.add_name(scope, name, value, read_in=read_in, declared=declared)

    def declare(self, scope: int, name: Node | None, type_: Node | None) -> None:
        self.bind(scope, name, self.instance(type_), declared=bool(type_))

    def type_parameter(self, scope: int, name: Node | None, bound: Node | None = None) -> None:
        """It stands for its bound, and hides any class of its name."""
        self.bind(scope, name, self.value(bound), declared=True)

    def returns(self, scope: int, value: Expression) -> None:
        self.builder.add_name(scope, RETURNED, value, declared=True)

    def define(
        self,
        scope: int,
        kind: SymbolKind,
        node: Node,
        *,
        name: Node | str | None = None,
        owner: Expression = (),
        arity: tuple[int, int] = (0, UNCOUNTED),
    ) -> int:
        """For a node with the usual fields, `name` and `body`."""
        body, signature = child(node, "body"), None
        marks = parts(part(node, "modifiers") or node, *_ANNOTATIONS)
        if marks and marks[-1].end_byte - node.start_byte > _MAX_ANNOTATIONS:
            start, end = marks[-1].end_byte, body.start_byte if body else node.end_byte
            signature = self.builder.source[start:end].decode(errors="replace").replace("\0", "")
        return self.builder.define(
            scope,
            kind,
            name or child(node, "name") or "?",
            node,
            body=body,
            signature=signature,
            owner=owner,
            least=arity[0],
            most=arity[1],
        )

    def variable(
        self,
        scope: int,
        name: Node,
        node: Node,
        value: Expression,
        *,
        outer: Node | None = None,
        kind: SymbolKind = "variable",
        declared: bool = True,
    ) -> int:
        """One that is a symbol. Its initializer is to be visited in the scope that this gives."""
        self.builder.add_name(scope, name, value, declared=declared)
        return self.builder.define(scope, kind, name, node, outer=outer)

    def method_or_function(self, scope: int) -> SymbolKind:
        inside = self.builder.holder(scope).kind in ("class", "interface")
        return "method" if inside else "function"

    def class_around(self, scope: int) -> int:
        """The scope of its body, or the file's if there is none."""
        while scope != FILE and self.method_or_function(scope) != "method":
            scope = self.facts.scopes[scope].parent
        return self.builder.holder(scope).body

    def open_namespace(self, scope: int, name: str) -> int:
        """`name` is joined by dots, and continues the namespace that `scope` is in."""
        known = self.facts.extra.setdefault("namespaces", {})
        inner = self.builder.add_scope(scope)
        known[str(inner)] = ".".join(filter(None, [self.namespace_at(scope), name]))[:MAX_QUALIFIED]
        return inner

    def namespace_at(self, scope: int) -> str:
        known: dict[str, str] = self.facts.extra.get("namespaces", {})
        while scope >= 0 and str(scope) not in known:
            scope = self.facts.scopes[scope].parent
        return known.get(str(scope), "")

    def mark(self, label: str, body: int) -> None:
        """List the definition that has that scope in the facts' extras, for the rules to read."""
        self.facts.extra.setdefault(label, []).append(self.facts.scopes[body].definition)
