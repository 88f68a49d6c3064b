"""A Python file's imports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from assets.kinds.code.facts import EVERYTHING
from assets.kinds.code.readers.python_routes import DJANGO_FUNCTIONS
from assets.kinds.code.readers.python_scopes import Handlers, PythonFile


def _imported(file: PythonFile, node: Node) -> Iterator[tuple[Node, str, str]]:
    """Each with its name and its alias."""
    for one in node.children_by_field_name("name"):
        name = one.child_by_field_name("name") if one.type == "aliased_import" else one
        yield one, _dotted(file, name), file.text(one.child_by_field_name("alias"))


def _dotted(file: PythonFile, node: Node | None) -> str:
    return re.sub(r"[\s\\]", "", file.text(node))


def _add_import(
    file: PythonFile, scope: int, module: str, name: str, alias: str, node: Node
) -> None:
    scope = file.elsewhere.get((scope, alias), scope)
    file.bound.add((scope, alias))
    file.imports.add((scope, alias))
    file.builder.add_import(scope, module, name, alias, node)


def _import(file: PythonFile, node: Node, scope: int) -> None:
    for one, module, alias in _imported(file, node):
        first = module.partition(".")[0]
        if not alias and first != module:
            _add_import(file, scope, module, "", "", one)
        _add_import(file, scope, module if alias else first, "", alias or first, one)


def _import_from(file: PythonFile, node: Node, scope: int) -> None:
    module = _dotted(file, node.child_by_field_name("module_name"))
    if any(one.type == "wildcard_import" for one in node.named_children):
        file.builder.add_import(scope, module, EVERYTHING, "", node)
    for one, name, alias in _imported(file, node):
        _add_import(file, scope, module, name, alias or name, one)
        if name in DJANGO_FUNCTIONS and module in ("django.urls", "django.conf.urls"):
            file.django_functions.add(alias or name)


HANDLERS: Handlers = {
    "import_statement": _import,
    "import_from_statement": _import_from,
    "future_import_statement": lambda file, node, scope: None,
}
