"""A Python file's calls and uses. Some calls define a route."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from assets.kinds.code.facts import (
    BUILT_IN,
    ITEM,
    OWN_CLASS,
    SELF,
    EdgeKind,
    Reference,
)
from assets.kinds.code.readers.building import MAX_NAME, Visits
from assets.kinds.code.readers.python_expressions import NOT_KNOWN
from assets.kinds.code.readers.python_routes import django_route
from assets.kinds.code.readers.python_scopes import Handlers, PythonFile, parts_of

_DOTTED = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*(?:\.[\w\x80-\xff]+)*")
_MAX_QUOTED_TYPE = 200  # bytes


def _refer(file: PythonFile, node: Node, scope: int, kind: EdgeKind) -> Visits:
    """Gives what is left to visit."""
    if node.type == "identifier":
        at, rest = node, None
    elif node.type == "attribute":
        at, rest = node.child_by_field_name("attribute") or node, node.named_child(0)
    else:
        return [(node, scope)]
    target = file.value(node, scope)
    is_own = kind == "uses" and target in ((SELF,), (OWN_CLASS,))
    is_blind = target[0] == BUILT_IN or (kind == "uses" and target[0] == NOT_KNOWN[0])
    if not (is_own or is_blind):
        file.builder.refer(scope, kind, target, at)
    return [(rest, scope)]


def _use(file: PythonFile, node: Node, scope: int) -> Visits:
    return _refer(file, node, scope, "uses")


def _call(file: PythonFile, node: Node, scope: int) -> Visits:
    function = node.child_by_field_name("function")
    arguments = node.child_by_field_name("arguments")
    if function is None:
        return [(arguments, scope)]
    if function.type == "list_splat" and function.named_child_count:
        function = function.named_children[0]  # the grammar reads `[*f()]` as `[(*f)()]`
    if function.end_byte - function.start_byte <= MAX_NAME:
        name = file.text(function)
        if name in file.django_functions and (route := django_route(node, file.text)):
            scope = file.within(scope, file.builder.define(scope, "route", route, node))
        elif name.startswith("__all__."):
            file.listed_fully = False
    if function.type == "subscript":  # `Box[int]()`, or `handlers[kind]()`
        value = file.value(function, scope)
        if value[-1] == ITEM and value[-2][:1].isupper() and not value[-2].isupper():
            generic, *rest = parts_of(function)
            visits = [(one, scope) for one in (*rest, arguments)]
            return [*_refer(file, generic, scope, "calls"), *visits]
    return [*_refer(file, function, scope, "calls"), (arguments, scope)]


def _type(file: PythonFile, node: Node, scope: int) -> Iterator[tuple[Node | None, int]]:
    """Names in quotes count too."""
    waiting = [node]
    while waiting:
        one = waiting.pop()
        if one.type == "string":
            _quoted_type(file, one, scope)
        elif one.type in ("identifier", "attribute", "call"):
            yield one, scope
        elif not file.builder.source.startswith((b"Literal[", b"typing.Literal["), one.start_byte):
            waiting += one.named_children[::-1]


def _quoted_type(file: PythonFile, node: Node, scope: int) -> None:
    row, column = node.start_point
    if row == node.end_point[0] and node.end_byte - node.start_byte <= _MAX_QUOTED_TYPE:
        for found in _DOTTED.finditer(file.builder.source[node.start_byte : node.end_byte]):
            names = tuple(found[0].decode().split("."))
            at = column + found.end() - len(names[-1])
            file.builder.facts.references.append(Reference(scope, "uses", names, row + 1, at))


HANDLERS: Handlers = {
    "identifier": _use,
    "attribute": _use,
    "call": _call,
    "type": _type,
    "keyword_argument": lambda file, node, scope: [(node.child_by_field_name("value"), scope)],
}
