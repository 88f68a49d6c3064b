"""A script's calls and uses. Some calls define a route or a test."""

import re

from tree_sitter import Node

from assets.kinds.code.facts import BUILT_IN, CALL, FILE, ITEM, UNKNOWN, Expression, SymbolKind
from assets.kinds.code.readers.base import child, parts, visits, words
from assets.kinds.code.readers.building import Visits
from assets.kinds.code.readers.javascript_modules import inherit
from assets.kinds.code.readers.javascript_scopes import UNTOLD, Script, parameter
from assets.kinds.code.readers.javascript_values import (
    FUNCTIONS,
    callee_of,
    required,
    short_text,
    string_in,
    unwrapped,
    value_of,
)

_TESTS = words("describe context suite it test specify xdescribe xit fdescribe fit")
_VERBS = words("get post put patch delete head options all")
_ROUTERS = re.compile(r"(app|router|routes?|server|fastify)$", re.I)
_CLIENTS = re.compile(r"(\$|jquery|axios|https?|client|request|cache)$", re.I)
# Methods of arrays, with the position at which their callbacks take an item.
_ITEM_AT = {
    **dict.fromkeys(words("forEach map flatMap filter find findIndex findLast some every sort"), 0),
    "reduce": 1,
}


def _last_name(node: Node) -> Node:
    return child(node, "property") or node


def _use(script: Script, node: Node, scope: int) -> Visits:
    target = value_of(script, node, scope)
    is_prototype = short_text(script, child(node, "property")) == "prototype"
    if target[0] not in (UNKNOWN, BUILT_IN) and not is_prototype:
        script.refer(scope, "uses", target, _last_name(node))
    return visits(scope, child(node, "object"))


def _refer_call(script: Script, callee: Node | None, scope: int) -> Visits:
    """Gives what else the callee holds."""
    inner = unwrapped(script, callee)
    if inner is None:
        return visits(scope, callee)
    target = value_of(script, inner, scope)
    is_named = inner.type in ("identifier", "member_expression", "super")
    if (is_named or target[-1].isidentifier()) and target[0] != BUILT_IN:
        script.refer(scope, "calls", target, _last_name(inner))
    elif module := required(script, inner):
        script.add_import(scope, module, "", module, inner)
        script.refer(scope, "calls", (module,), inner)
    if is_named and callee and inner.id == callee.id:
        return visits(scope, child(inner, "object"))
    if is_named:
        script.called.add(inner.id)
    return visits(scope, callee)


def _name(script: Script, node: Node, scope: int) -> Visits:
    if node.id in script.called:
        return visits(scope, child(node, "object"))
    return _use(script, node, scope)


def _test_name(script: Script, target: Expression, arguments: list[Node]) -> str:
    """Such as `it "adds up"`, which no code can mistake for one of its names."""
    if target[0] not in _TESTS or not any(one.type in FUNCTIONS for one in arguments[1:]):
        return ""
    title = string_in(script, arguments[0])
    word = "describe" if "describe" in target else target[0]
    return f'{word} "{title}"' if title else ""


def _route_name(script: Script, callee: Node | None, arguments: list[Node]) -> str:
    """Such as `GET /items`. A client's `get("/items", options)` is none."""
    verb, receiver = script.text(child(callee, "property")), child(callee, "object")
    if verb not in _VERBS or not arguments:
        return ""
    chain = receiver
    for _ in _VERBS:  # as in `router.route("/a").get(…).post(…)`
        if chain is None or chain.type != "call_expression":
            break
        function = child(chain, "function")
        step = script.text(child(function, "property"))
        if step == "route" and (path := string_in(script, child(child(chain, "arguments"), 0))):
            return f"{verb.upper()} {path}"
        chain = child(function, "object") if step in _VERBS else None
    path = string_in(script, arguments[0]) or ""
    name = short_text(script, _last_name(chain or receiver or arguments[0]))
    has_handler = arguments[-1].type in FUNCTIONS and not _CLIENTS.search(name)
    is_route = len(arguments) > 1 and (has_handler or _ROUTERS.search(name))
    return f"{verb.upper()} {path}" if is_route and path[:1] in ("/", "*") else ""


def _type_callbacks(script: Script, target: Expression, arguments: list[Node]) -> None:
    """A callback's parameters are what the function that takes it says."""
    if target[0] in (UNKNOWN, BUILT_IN):
        return
    for position, argument in enumerate(arguments):
        is_choice = argument.type == "ternary_expression"
        for one in parts(argument, *FUNCTIONS) if is_choice else [argument]:
            if one.type not in FUNCTIONS:
                continue
            script.expected[one.id] = [(*target, parameter(position))]
            if position == 0 and len(target) > 1:
                receiver = target[:-1]
                if target[-1] in _ITEM_AT:
                    script.given[one.id] = [UNTOLD] * _ITEM_AT[target[-1]] + [(*receiver, ITEM)]
                elif target[-1] == "then":
                    script.given[one.id] = [receiver]


def _borrows(script: Script, callee: Node | None, arguments: list[Node]) -> bool:
    """Whether it is `f.call(this, …)`, and not a method that happens to be named `call`."""
    if script.text(child(callee, "property")) not in ("call", "apply") or not arguments:
        return False
    on_prototype = ".prototype." in short_text(script, callee)
    return on_prototype or arguments[0].type in ("this", "null", "undefined")


def _call(script: Script, node: Node, scope: int) -> Visits:
    if (module := required(script, node)) is not None:
        alias = script.stand_in(node) if script.is_named(node) else ""
        script.add_import(scope, module, "", alias, node)
        if node.parent and node.parent.type == "arrow_function":  # a component that loads late
            script.add_import(scope, module, "default", "", node)
        if alias and scope != FILE:
            script.add_name(FILE, alias, (alias,), read_in=scope)
        return
    callee = child(node, "function") or child(node, "constructor")
    listed = child(node, "arguments")
    arguments = parts(listed)
    if _borrows(script, callee, arguments):
        callee = child(callee, "object")
    target = value_of(script, callee, scope)
    yield from _refer_call(script, callee, scope)
    yield child(node, "type_arguments"), scope
    if len(arguments) == 2 and callee_of(script, node) in ("inherits", "util.inherits"):
        inherit(script, value_of(script, arguments[0], scope), arguments[1], scope)
    _type_callbacks(script, target, arguments)
    kind: SymbolKind = "function"
    if not (name := _test_name(script, target, arguments)):
        kind, name = "route", _route_name(script, callee, arguments)
    if name and listed:
        # A chain's later calls start where its first does.
        at = listed if target.count(CALL) else node
        scope = script.symbol(scope, scope, kind, name, at, signature=name)
        script.change(scope, at_top=False)
    yield from visits(scope, *arguments)


def _element(script: Script, node: Node, scope: int) -> Visits:
    """A function that is named as components are, and that renders, is one."""
    position = script.facts.scopes[scope].definition
    holder = script.facts.definitions[position]
    if holder.kind == "function" and holder.name[0].isupper():
        script.facts.definitions[position] = holder._replace(kind="component")
    name = child(node, "name")
    if name and (name.type == "member_expression" or script.text(name)[:1].isupper()):
        yield from _refer_call(script, name, scope)
    yield from visits(scope, *(one for one in parts(node) if not name or one.id != name.id))


def _skip(_script: Script, _node: Node, _scope: int) -> None:
    return None


HANDLERS = {
    **dict.fromkeys(("identifier", "shorthand_property_identifier"), _name),
    **dict.fromkeys(("member_expression", "nested_identifier"), _name),
    **dict.fromkeys(("call_expression", "new_expression"), _call),
    **dict.fromkeys(("jsx_opening_element", "jsx_self_closing_element"), _element),
    **dict.fromkeys(("jsx_closing_element", "jsx_namespace_name", "string"), _skip),
}
