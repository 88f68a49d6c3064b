"""A Python file as it is read. It knows what `self` means in each scope, and where a name binds."""

from collections.abc import Callable, Iterator
from inspect import cleandoc

import tree_sitter_python
from tree_sitter import Language, Node

from assets.kinds.code.facts import FILE, OWN_CLASS, SELF, Expression
from assets.kinds.code.readers.building import MAX_DOC, Builder, Visits
from assets.kinds.code.readers.python_expressions import NOT_KNOWN, Expressions
from assets.kinds.code.readers.python_routes import string_in

_GRAMMAR = Language(tree_sitter_python.language())

PATTERNS = {
    *("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"),
    *("list_splat_pattern", "dictionary_splat_pattern", "list_splat", "as_pattern_target"),
    "parenthesized_expression",
}


def parts_of(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type != "comment"] if node else []


class PythonFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.builder = Builder("python", _GRAMMAR, path, source)
        self.text = self.builder.text
        self._expressions = Expressions(self.text, self._own_functions())
        # These are by scope.
        self.receivers: dict[int, dict[str, str]] = {FILE: {}}
        self.classes: dict[int, int] = {}  # a method's, and those within it
        self.homes: dict[int, int] = {FILE: FILE}  # where `:=` binds
        self.class_bodies: set[int] = set()
        self.typed: set[int] = set()  # functions that say what they return
        self.elsewhere: dict[tuple[int, str], int] = {}  # by `global` and `nonlocal`
        self.bound: set[tuple[int, str]] = set()
        self.django_functions: set[str] = set()
        self.locals: set[tuple[int, str]] = set()  # parameters, and variables of functions
        self.imports: set[tuple[int, str]] = set()
        self.listed: list[str] | None = None  # `__all__`
        self.listed_fully = True

    def _own_functions(self) -> set[str]:
        tops = (one.child_by_field_name("definition") or one for one in parts_of(self.builder.root))
        functions = (one for one in tops if one.type == "function_definition")
        return {self.text(one.child_by_field_name("name")) for one in functions}

    def docstring(self, body: Node | None) -> str | None:
        first = body.named_child(0) if body and body.named_child_count else None
        while first and first.type == "comment":
            first = first.next_named_sibling
        if first is None or first.type != "expression_statement":
            return None
        text = string_in(first.named_child(0), self.text)
        return None if text is None else cleandoc(text[: 4 * MAX_DOC])

    def value(self, node: Node | None, scope: int) -> Expression:
        return self._expressions.of(node, self.receivers[scope])

    def values(self, node: Node | None, scope: int) -> list[Expression]:
        return self._expressions.choices(node, self.receivers[scope])

    def within(self, scope: int, inner: int) -> int:
        """A new scope starts with what the one around it knows."""
        self.receivers[inner] = self.receivers[scope]
        self.homes[inner] = self.homes[scope]
        if scope in self.classes:
            self.classes[inner] = self.classes[scope]
        return inner

    def bind(
        self,
        target: Node,
        scope: int,
        values: list[Expression],
        *,
        read_in: int,
        line: int,
        until: int = 0,
        declared: bool = False,
    ) -> Iterator[tuple[Node | None, int]]:
        """Gives what is read in order to assign."""
        waiting = [(target, values)]
        while waiting:
            target, values = waiting.pop()
            home, name = self._home_of(target, scope)
            if target.type == "identifier" and name in self.receivers[scope]:
                self._release_receiver(scope, name)
            if name:
                self.bound.add((home, name))
                if home != FILE and home not in self.class_bodies:
                    self.locals.add((home, name))
                for at, value in enumerate(values):
                    self.builder.add_name(
                        home,
                        name,
                        value,
                        read_in=read_in,
                        line=line,
                        declared=declared,
                        until=until if home == scope and not at else 0,
                    )
            elif target.type in PATTERNS:
                parts = parts_of(target)
                whole = target.type in ("as_pattern_target", "parenthesized_expression")
                waiting += [(one, values if whole else [NOT_KNOWN]) for one in parts]
            if target.type == "attribute":
                last = target.child_by_field_name("attribute") or target
                self.builder.refer(read_in, "uses", self.value(target, read_in), last, arguments=1)
                yield target.child_by_field_name("object"), read_in
            elif target.type == "subscript":
                yield target, read_in

    def _release_receiver(self, scope: int, name: str) -> None:
        """From here on it is a variable like any other, as in `for cls in bases`."""
        if self.homes[scope] == scope:  # and not a comprehension's
            value = (self.receivers[scope][name],)
            self.builder.add_name(scope, name, value, line=self.builder.holder(scope).line)
        self.receivers[scope] = {}

    def _home_of(self, target: Node, scope: int) -> tuple[int, str]:
        """The scope and the name that assigning to it binds."""
        if target.type == "identifier":
            name = self.text(target)
            return self.elsewhere.get((scope, name), scope), name
        if target.type == "attribute" and scope in self.classes:
            value = self.value(target, scope)
            if len(value) == 2 and value[0] in (SELF, OWN_CLASS):
                return self.classes[scope], value[1]
        return scope, ""


Handlers = dict[str, Callable[[PythonFile, Node, int], Visits | None]]
