"""A script's functions, with their parameters, overloads and blocks."""

from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from assets.kinds.code.facts import (
    CALL,
    ITEM,
    NOWHERE,
    OWN_CLASS,
    RETURNED,
    Expression,
    SymbolKind,
)
from assets.kinds.code.readers.base import child, parts, visits, words
from assets.kinds.code.readers.building import Visits, line_of
from assets.kinds.code.readers.javascript_scopes import (
    PRIMITIVE,
    UNTOLD,
    Script,
    Values,
    parameter,
)
from assets.kinds.code.readers.javascript_values import (
    FUNCTIONS,
    followed,
    key_of,
    types_of,
    unwrapped,
    values_of,
)

_SIGNATURES = words("function_signature method_signature abstract_method_signature")
_OVERLOADED = _SIGNATURES | words(
    "function_declaration generator_function_declaration method_definition"
)
_PROPERTY_MARKS = words("accessibility_modifier readonly override_modifier")


def has(node: Node, *tokens: str) -> bool:
    return any(one.type in tokens for one in node.children)


def pattern_names(
    script: Script, pattern: Node | None, values: Values, scope: int, aside: list[Node | None]
) -> Iterator[tuple[Node, Values]]:
    """Each name that it binds, with its values. Defaults and computed keys go to `aside`."""
    waiting = [(pattern, values)]
    while waiting:
        node, values = waiting.pop()
        if node is None:
            continue
        match node.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                yield node, values
            case "assignment_pattern" | "object_assignment_pattern":
                aside.append(default := child(node, "right"))
                waiting.append((child(node, "left"), values or values_of(script, default, scope)))
            case "pair_pattern":
                aside.append(child(node, "key"))
                waiting.append((child(node, "value"), values))
            case "rest_pattern":
                waiting.append((child(node, 0), values))
            case "array_pattern" | "object_pattern":
                for one in reversed(parts(node)):
                    key = child(one, "key") or child(one, "left") or one
                    step = ITEM if node.type == "array_pattern" else key_of(script, key)
                    is_rest = one.type == "rest_pattern"
                    waiting.append((one, values if is_rest else followed(values, step)))
            case _:
                aside.append(node)


def bind_pattern(
    script: Script,
    pattern: Node | None,
    values: Values,
    bound_in: int,
    read_in: int,
    declared: bool = False,
) -> list[Node | None]:
    """Gives the code inside the pattern."""
    aside: list[Node | None] = []
    for name, own in pattern_names(script, pattern, values, read_in, aside):
        script.bind(bound_in, script.text(name), own, read_in, name, declared)
    return aside


def enter_generics(script: Script, node: Node, scope: int) -> Visits:
    """A type parameter stands for its constraint."""
    found = parts(child(node, "type_parameters"), "type_parameter")
    if found:
        names = [script.text(child(one, "name")) for one in found]
        generics = {**script.contexts[scope].generics, **{name: [] for name in names}}
        script.change(scope, generics=generics)
        for name, one in zip(names, found, strict=True):
            generics[name] = types_of(script, child(one, "constraint"), scope)
    return [(child(one, key), scope) for one in found for key in ("constraint", "value")]


def _parameters(script: Script, node: Node, scope: int) -> Visits:
    outer = script.facts.scopes[scope].parent
    expected, given = script.expected.get(node.id, []), script.given.get(node.id, [])
    position = 0
    for one in parts(child(node, "parameters")) or filter(None, [child(node, "parameter")]):
        pattern, written = child(one, "pattern") or one, child(one, "type")
        types = types_of(script, written, scope)
        yield from visits(scope, written, child(one, "value"), *parts(one, "decorator"))
        if pattern.type == "this":
            script.change(scope, this=next(iter(types), UNTOLD), fields=NOWHERE)
            continue
        if types and types != [PRIMITIVE]:
            script.bind(scope, parameter(position), types, scope, one, declared=True)
        if written:
            values, read_in = types, scope
        elif values := given[position : position + 1] + followed(expected, parameter(position)):
            read_in = outer
        else:
            values, read_in = values_of(script, child(one, "value"), scope), scope
        aside = bind_pattern(script, pattern, values, scope, read_in, bool(written))
        yield from visits(scope, *aside)
        if has(one, *_PROPERTY_MARKS) and (fields := script.contexts[scope].fields) != NOWHERE:
            script.symbol(fields, fields, "variable", pattern, one, body=child(one, "value"))
            script.bind(fields, script.text(pattern), values, read_in, one, bool(written))
        position += 1


def _note_returned(script: Script, value: Node | None, scope: int) -> None:
    context = script.contexts[scope]
    if (inner := unwrapped(script, value)) and inner.type in FUNCTIONS:
        script.expected[inner.id] = list(context.returns)
    if context.function != NOWHERE and value and (values := values_of(script, value, scope)):
        script.bind(context.function, RETURNED, values, scope, value)


def enter_function(
    script: Script, node: Node, scope: int, this: Expression = UNTOLD, fields: int = NOWHERE
) -> Visits:
    """`scope` is the function's own. An arrow function keeps the `this` around it."""
    if node.type != "arrow_function":
        script.change(scope, this=this, fields=fields)
    yield from enter_generics(script, node, scope)
    written = child(node, "return_type") or child(node, "type")
    returns = types_of(script, written, scope)
    if written and returns:
        script.bind(scope, RETURNED, returns, scope, written, declared=True)
    infers = not written and not has(node, "*")
    script.change(
        scope,
        function=scope if infers else NOWHERE,
        returns=tuple(returns),
        variables=scope,
        at_top=False,
    )
    yield from _parameters(script, node, scope)
    yield written, scope
    for overload in script.overloads.get(node.id, ()):
        yield from enter_function(script, overload, script.scope(scope))
    body = child(node, "body")
    if body and body.type == "statement_block":
        inner = script.scope(scope)
        script.change(inner, variables=inner)
        yield from statements(script, body, inner)
    else:
        _note_returned(script, body, scope)
        yield body, scope


def define_function(
    script: Script,
    bound_in: int,
    seen: int,
    kind: SymbolKind,
    name: Node | str,
    node: Node,
    function: Node,
    **more: Any,
) -> int:
    """`node` is what names the function, and may be the function itself."""
    overloads = script.overloads.get(function.id, [])
    above = [script.exported.get(one.id, one) for one in overloads]
    if above:
        docs = [script.doc_above(one) for one in [more.get("outer") or node, *above]]
        more["doc"] = next(filter(None, docs), "")
    scope = script.symbol(bound_in, seen, kind, name, node, body=child(function, "body"), **more)
    if above:
        definitions = script.facts.definitions
        definitions[-1] = definitions[-1]._replace(first_line=line_of(above[0]))
    own = script.text(child(function, "name")) if function.type in FUNCTIONS else ""
    if own and not more.get("owner"):
        script.add_name(scope, own, (script.holder(scope).name,), read_in=bound_in)
    return scope


def constructed(script: Script, name: str, scope: int) -> tuple[Expression, int]:
    """`this` and the scope of its fields, in a function that is named as constructors are."""
    if script.is_typed or not name[:1].isupper():
        return UNTOLD, NOWHERE
    return (name, CALL), part_of(script, (name,), scope)


def part_of(script: Script, owner: Expression, scope: int) -> int:
    """A scope whose names are members of the owner."""
    part = script.scope(scope)
    script.add_name(part, OWN_CLASS, owner, read_in=scope)
    return part


def declaration_in(node: Node) -> Node:
    while node.type in ("export_statement", "ambient_declaration", "expression_statement"):
        inner = child(node, 0 if node.type != "export_statement" else "declaration")
        if inner is None:
            break
        node = inner
    return node


def without_overloads(script: Script, nodes: list[Node]) -> list[Node]:
    """A function's signatures are one symbol, which is the last of them."""
    kept: list[Node] = []
    above: list[Node] = []
    for node in nodes:
        inner = declaration_in(node)
        if inner.id != node.id and inner.type in _OVERLOADED:
            script.exported[inner.id] = node
        name = script.text(child(inner, "name")) if above and inner.type in _OVERLOADED else None
        if above and name == script.text(child(above[-1], "name")):
            kept.pop()
            script.overloads[inner.id] = above
            script.overloads.pop(above[-1].id, None)
        else:
            above = []
        kept.append(node)
        is_signature = inner.type in _SIGNATURES and not has(inner, "get", "set")
        above = [*above, inner] if is_signature else []
    return kept


def statements(script: Script, node: Node, scope: int) -> Visits:
    return visits(scope, *without_overloads(script, parts(node)))


def _declared(script: Script, node: Node, scope: int) -> Visits:
    name = child(node, "name") or script.own_name
    outer = script.exported.get(node.id)
    body = define_function(script, scope, scope, "function", name, node, node, outer=outer)
    return enter_function(script, node, body, *constructed(script, script.holder(body).name, scope))


def anonymous(script: Script, node: Node, scope: int) -> Visits:
    inner = script.scope(scope)
    script.stands_for(node, inner)
    if node.type in FUNCTIONS and (name := child(node, "name")):
        script.add_name(inner, name)
    return enter_function(script, node, inner)


def _return(script: Script, node: Node, scope: int) -> Visits:
    _note_returned(script, child(node, 0), scope)
    return visits(scope, *parts(node))


def _block(script: Script, node: Node, scope: int) -> Visits:
    return statements(script, node, script.scope(scope, at_top=False))


def _loop(script: Script, node: Node, scope: int) -> Visits:
    inner, right = script.scope(scope, at_top=False), child(node, "right")
    values = [PRIMITIVE]
    if has(node, "of"):
        values = followed(values_of(script, right, scope), ITEM)
    aside = [child(node, "left")]
    if kind := child(node, "kind"):
        bound_in = script.contexts[scope].variables if kind.type == "var" else inner
        aside = bind_pattern(script, child(node, "left"), values, bound_in, scope)
    return [(right, scope), *visits(inner, *aside, child(node, "body"))]


def _catch(script: Script, node: Node, scope: int) -> Visits:
    inner = script.scope(scope, at_top=False)
    aside = bind_pattern(script, child(node, "parameter"), [], inner, scope)
    return visits(inner, *aside, child(node, "body"))


HANDLERS = {
    **dict.fromkeys(FUNCTIONS | {"function_type", "constructor_type"}, anonymous),
    **dict.fromkeys(("statement_block", "for_statement", "switch_body"), _block),
    "function_declaration": _declared,
    "generator_function_declaration": _declared,
    "function_signature": _declared,
    "program": statements,
    "return_statement": _return,
    "for_in_statement": _loop,
    "catch_clause": _catch,
}
