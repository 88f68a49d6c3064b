"""The routes of Flask, FastAPI and their like, and of Django."""

import re
from collections.abc import Callable

from tree_sitter import Node

from assets.kinds.code.readers.python_expressions import first_argument

_VERBS = {"get", "post", "put", "patch", "delete", "head", "options", "websocket"}
_ANY_VERB = {"route", "api_route"}
DJANGO_FUNCTIONS = {"path", "re_path", "url"}

_Text = Callable[[Node | None], str]


def string_in(node: Node | None, text: _Text) -> str | None:
    """What stands between the quotes."""
    if node is None or node.type != "string":
        return None
    return "".join(text(part) for part in node.named_children[1:-1])


def _keyword(call: Node, name: str, text: _Text) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    for one in arguments.named_children if arguments else ():
        if one.type == "keyword_argument" and text(one.child_by_field_name("name")) == name:
            return one.child_by_field_name("value")
    return None


def decorator_route(call: Node, text: _Text) -> str:
    """Such as `GET /items`. Empty for another decorator, such as `mock.patch("a.b")`."""
    function = call.child_by_field_name("function")
    if call.type != "call" or function is None or function.type != "attribute":
        return ""
    verb = text(function.child_by_field_name("attribute"))
    if verb not in _VERBS and verb not in _ANY_VERB:
        return ""
    path = string_in(_keyword(call, "path", text) or first_argument(call), text)
    if path is None or path[:1] not in ("", "/"):
        return ""
    verbs = [verb]
    if verb in _ANY_VERB:
        verbs = re.findall(r"""["'](\w+)["']""", text(_keyword(call, "methods", text))) or ["get"]
    return f"{','.join(verbs).upper()} {path or '/'}"


def django_route(call: Node, text: _Text) -> str:
    """Django's routes are for every method, and so are named by their path alone."""
    path = string_in(first_argument(call), text)
    return "" if path is None else "/" + path.removeprefix("^").removesuffix("$")
