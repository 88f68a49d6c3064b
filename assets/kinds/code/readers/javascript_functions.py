"""A script's functions, with their parameters, overloads and blocks."""

import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from assets.kinds.code.facts import (
    CALL,
    ITEM,
    MANY,
    NOWHERE,
    OWN_CLASS,
    RETURNED,
    TYPE,
    Expression,
    SymbolKind,
)
from assets.kinds.code.readers.base import child, part, parts, visits, words
from assets.kinds.code.readers.building import MAX_STEPS, Visits, line_of
from assets.kinds.code.readers.javascript_scopes import (
    GUARDED,
    MAX_VALUES,
    PRIMITIVE,
    THIS,
    UNTOLD,
    Script,
    Values,
    parameter,
)
from assets.kinds.code.readers.javascript_values import (
    FUNCTIONS,
    callee_of,
    followed,
    key_of,
    short_text,
    tuple_of,
    types_of,
    unwrapped,
    value_of,
    values_of,
)

_SIGNATURES = words("function_signature method_signature abstract_method_signature")
_MAX_OVERLOADS = 100  # of one function, whose types are read
_OVERLOADED = _SIGNATURES | words(
    "function_declaration generator_function_declaration method_definition"
)
_JSDOC_TYPE = re.compile(
    r"@(param|returns?) +\{[?!]?(?:Promise\.?<)?(?!Object\b|Function\b)"
    r"([A-Z][\w.]*)(\[\])?>?\} *\[?([\w$.]*)"
)
_GUARD = re.compile(r"(?:^|\.)is[A-Z]\w*$")
_PROPERTY_MARKS = words("accessibility_modifier readonly override_modifier")


def has(node: Node, *tokens: str) -> bool:
    return any(one.type in tokens for one in node.children)


def _taken_apart(script: Script, pattern: Node, values: Values) -> Iterator[tuple[Node, Values]]:
    position = 0
    for one in pattern.children:
        position += one.type == ","
        if not one.is_named or one.is_extra:
            continue
        if one.type == "rest_pattern":
            yield one, values
        elif pattern.type == "array_pattern":
            yield one, followed(values, str(position)) + followed(values, ITEM)
        else:
            key = child(one, "key") or child(one, "left") or one
            yield one, followed(values, key_of(script, key))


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
                waiting += reversed(list(_taken_apart(script, node, values[:MAX_VALUES])))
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


def _documented(script: Script, scope: int) -> dict[str, Values]:
    """The types in a function's JSDoc, by parameter. That of its result is under RETURNED."""
    holder = script.holder(scope)
    found = _JSDOC_TYPE.findall(holder.doc) if holder.body == scope and not script.is_typed else []
    return {
        name if tag == "param" else RETURNED: [(*kind.split("."), TYPE, CALL, *[MANY][: len(many)])]
        for tag, kind, many, name in found
    }


def _parameters(script: Script, node: Node, scope: int, documented: dict[str, Values]) -> Visits:
    outer = script.facts.scopes[scope].parent
    expected, given = script.expected.get(node.id, []), script.given.get(node.id, [])
    position = 0
    for one in parts(child(node, "parameters")) or filter(None, [child(node, "parameter")]):
        pattern, written = child(one, "pattern") or one, child(one, "type")
        named = short_text(script, child(pattern, "left") or pattern)
        types = types_of(script, written, scope) or documented.get(named, [])
        yield from visits(scope, written, child(one, "value"), *parts(one, "decorator"))
        if pattern.type == "this":
            script.bind(scope, THIS, types, scope, one, declared=True)
            script.change(scope, this=(THIS,), fields=NOWHERE)
            continue
        if types and types != [PRIMITIVE]:
            script.bind(scope, parameter(position), types, scope, one, declared=True)
        if written or types:
            values, read_in = types, scope
        elif values := given[position : position + 1] + followed(expected, parameter(position)):
            read_in = outer
        else:
            values, read_in = values_of(script, child(one, "value"), scope), scope
        aside = bind_pattern(script, pattern, values, scope, read_in, bool(types))
        yield from visits(scope, *aside)
        if has(one, *_PROPERTY_MARKS) and (fields := script.contexts[scope].fields) != NOWHERE:
            script.symbol(fields, fields, "variable", pattern, one, body=child(one, "value"))
            script.bind(fields, script.text(pattern), values, read_in, one, bool(written))
        position += 1


def _note_returned(script: Script, value: Node | None, scope: int) -> None:
    context = script.contexts[scope]
    if (inner := unwrapped(script, value)) and inner.type in FUNCTIONS:
        script.expected[inner.id] = list(context.returns)
    if context.function == NOWHERE or inner is None:
        return
    values = values_of(script, value, scope)
    if inner.type == "array" and values == [PRIMITIVE]:
        items = [values_of(script, one, scope) for one in parts(inner)[:MAX_STEPS]]
        values = [tuple_of(script, items, scope, inner)]
    if values:
        script.bind(context.function, RETURNED, values, scope, inner)


def enter_function(
    script: Script, node: Node, scope: int, this: Expression = UNTOLD, fields: int = NOWHERE
) -> Visits:
    """`scope` is the function's own. An arrow function keeps the `this` around it."""
    if node.type != "arrow_function":
        if this == UNTOLD and (receivers := followed(script.expected.get(node.id, []), THIS)):
            this = (THIS,)
            script.bind(scope, THIS, receivers, script.facts.scopes[scope].parent, node)
        script.change(scope, this=this, fields=fields)
    yield from enter_generics(script, node, scope)
    written = child(node, "return_type") or child(node, "type")
    documented = _documented(script, scope)
    returns = types_of(script, written, scope) or documented.get(RETURNED, [])
    if returns:
        script.bind(scope, RETURNED, returns, scope, node, declared=bool(written))
    predicate = part(written, "type_predicate") or written
    if predicate and predicate.type == "type_predicate":
        guarded = types_of(script, child(predicate, "type"), scope)
        script.bind(scope, GUARDED, guarded, scope, node, declared=True)
    infers = not written and not has(node, "*")
    script.change(
        scope,
        function=scope if infers else NOWHERE,
        returns=tuple(returns),
        variables=scope,
        at_top=False,
    )
    yield from _parameters(script, node, scope, documented)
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
        above = [*above[: _MAX_OVERLOADS - 1], inner] if is_signature else []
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


def _tested(script: Script, node: Node) -> Node | None:
    """The local variable in `isCart(variable)`."""
    if node.type == "call_expression" and _GUARD.search(callee_of(script, node)):
        given = parts(child(node, "arguments"))
        if len(given) == 1 and short_text(script, given[0]) in script.local_names:
            return given[0]
    return None


def _narrowed(script: Script, condition: Node | None, scope: int) -> int:
    """Where the condition holds, `a instanceof B` or `isB(a)` says what `a` is."""
    inner, waiting = scope, [condition]
    for _ in range(MAX_STEPS):
        node = unwrapped(script, waiting.pop()) if waiting else None
        operator = child(node, "operator") if node and node.type == "binary_expression" else None
        left, right = child(node, "left"), child(node, "right")
        if operator and operator.type == "&&":
            waiting += [left, right]
        elif operator and operator.type == "instanceof" and left and left.type == "identifier":
            inner = script.scope(inner)
            values = [(*value_of(script, right, scope), TYPE, CALL)]
            script.bind(inner, script.text(left), values, scope, left, declared=True)
        elif node and (tested := _tested(script, node)):
            # The function may be no type guard, so the variable also stays what it was.
            name, inner = script.text(tested), script.scope(inner)
            values = [(*value_of(script, child(node, "function"), scope), GUARDED), (name,)]
            script.bind(inner, name, values, scope, tested)
        if not waiting:
            break
    return inner


def _choice(script: Script, node: Node, scope: int) -> Visits:
    condition = child(node, "condition")
    yield condition, scope
    yield child(node, "consequence"), _narrowed(script, condition, scope)
    yield child(node, "alternative"), scope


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
    "if_statement": _choice,
    "ternary_expression": _choice,
}
