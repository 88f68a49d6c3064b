"""A script's variables, objects and classes."""

from typing import Any

from tree_sitter import Node

from assets.kinds.code.facts import CALL, FILE, NOWHERE, SELF, Expression, SymbolKind
from assets.kinds.code.readers.base import child, part, parts, visits, words
from assets.kinds.code.readers.building import Visits
from assets.kinds.code.readers.javascript_functions import (
    anonymous,
    bind_pattern,
    constructed,
    define_function,
    enter_function,
    enter_generics,
    has,
    pattern_names,
    without_overloads,
)
from assets.kinds.code.readers.javascript_scopes import (
    CALL_SIGNATURE,
    PRIMITIVE,
    UNTOLD,
    Members,
    Script,
)
from assets.kinds.code.readers.javascript_values import (
    FUNCTIONS,
    key_of,
    required,
    type_name,
    types_of,
    unwrapped,
    value_of,
    values_of,
)

_METHODS = words("method_definition method_signature abstract_method_signature")
_FIELDS = words("field_definition public_field_definition property_signature")
# Of a Vue component's options, those in whose functions `this` is the component.
_VUE_GROUPS = words("methods computed components watch")


def _name_of(script: Script, key: Node | None) -> Node | str:
    return key if key and key.type != "string" else key_of(script, key)


def _around(script: Script, value: Node | None, inner: Node, scope: int) -> Visits:
    """The rest of a value, such as the type in `inner as Type`."""
    node = inner
    while value and node.id != value.id and (parent := node.parent):
        if parent.type == "assignment_expression":
            script.chained.append((parent, scope))
        else:
            yield from visits(scope, *(one for one in parts(parent) if one.id != node.id))
        node = parent


def name_value(
    script: Script,
    bound_in: int,
    scope: int,
    name: Node | str,
    node: Node,
    value: Node | None,
    *,
    kind: SymbolKind = "function",
    is_symbol: bool = True,
    this: Expression = UNTOLD,
    fields: int = NOWHERE,
    **more: Any,
) -> Visits:
    """Give the value that name. A function, which is of that `kind`, or a class is always a
    symbol; anything else is one if `is_symbol`. `node` is the whole of what names it."""
    text = name if isinstance(name, str) else script.text(name)
    written, inner = child(node, "type"), unwrapped(script, value)
    types = types_of(script, written, scope)
    if inner and (inner.type in FUNCTIONS or inner.type == "class"):
        if inner.type == "class":
            body = script.symbol(
                bound_in, scope, "class", name, node, body=child(inner, "body"), **more
            )
            yield from enter_class(script, inner, body)
        else:
            script.expected[inner.id] = types
            body = define_function(script, bound_in, scope, kind, name, node, inner, **more)
            if kind == "function" and this == UNTOLD and inner.type != "arrow_function":
                this, fields = constructed(script, text, bound_in)
            yield from enter_function(script, inner, body, this, fields)
        script.named[inner.id] = (bound_in, (*more.get("owner", ()), text))
        yield written, body
        yield from _around(script, value, inner, body)
        return
    is_object = inner is not None and inner.type == "object"
    values = values_of(script, value, scope)
    declared = bool(written) and not (is_object and not types)
    if is_object and types:  # its own members are nearer than those of its type
        values = values[:1]
    elif declared:
        values = types
    body = scope
    if is_symbol:
        shown = inner if inner and inner.start_point[0] != inner.end_point[0] else None
        shown = shown if is_object else None
        body = script.symbol(bound_in, scope, "variable", name, node, body=shown, **more)
    if not more.get("owner"):
        script.bind(bound_in, text, values, scope, node, declared)
    if inner and is_object and inner.id not in script.planned:
        members = script.objects[bound_in, text] = script.scope(body)
        script.planned[inner.id] = Members(members)
    yield from visits(body, written, value)


def _import_of(script: Script, value: Node | None) -> tuple[str, str] | None:
    """The module and the name of `require("module").name`."""
    inner, name = unwrapped(script, value), ""
    if inner and inner.type == "member_expression":
        inner, name = (
            unwrapped(script, child(inner, "object")),
            script.text(child(inner, "property")),
        )
    module = required(script, inner)
    return None if module is None else (module, name)


def _declarator(script: Script, node: Node, bound_in: int, scope: int, outer: Node) -> Visits:
    pattern, value, written = child(node, "name"), child(node, "value"), child(node, "type")
    at_top = script.contexts[scope].at_top
    aside: list[Node | None] = []
    if imported := _import_of(script, value):
        module, member = imported
        found = list(
            pattern_names(script, pattern, [("", member)[: 1 + bool(member)]], scope, aside)
        )
        if all(len(own) == 1 and len(own[0]) <= 2 for _name, own in found):
            for name, own in found:
                script.add_import(bound_in, module, "".join(own[0]), script.text(name), name)
            return visits(scope, *aside)
    if pattern and pattern.type == "identifier":
        return name_value(
            script, bound_in, scope, pattern, node, value, is_symbol=at_top, outer=outer
        )
    values = types_of(script, written, scope) if written else values_of(script, value, scope)
    if at_top:
        for name, _values in pattern_names(script, pattern, [], scope, []):
            script.symbol(bound_in, scope, "variable", name, node, outer=outer)
    aside = bind_pattern(script, pattern, values, bound_in, scope, bool(written))
    return visits(scope, *aside, written, value)


def _variables(script: Script, node: Node, scope: int) -> Visits:
    bound_in = script.contexts[scope].variables if node.type == "variable_declaration" else scope
    found = parts(node, "variable_declarator")
    for one in found:
        outer = script.exported.get(node.id, node) if len(found) == 1 else one
        yield from _declarator(script, one, bound_in, scope, outer)


def _holds_functions(script: Script, node: Node | None, depth: int = 3) -> bool:
    if node is None or node.type != "object" or not depth:
        return node is not None and node.type in FUNCTIONS
    return any(
        one.type == "method_definition"
        or _holds_functions(script, unwrapped(script, child(one, "value")), depth - 1)
        for one in parts(node)
    )


def _vue_groups(script: Script, node: Node) -> dict[int, str]:
    groups = {
        one.id: key
        for one in parts(node, "pair")
        if (key := script.text(child(one, "key"))) in _VUE_GROUPS
        and (value := child(one, "value"))
        and value.type == "object"
    }
    is_component = script.facts.language == "vue" or "methods" in groups.values()
    return groups if is_component else {}


def _object(script: Script, node: Node, scope: int) -> Visits:
    members = script.planned.get(node.id)
    if members is None:
        # The callbacks among a call's options are a part of the function that makes the call.
        are_symbols = script.is_named(node) or script.contexts[scope].at_top
        if not (are_symbols or _holds_functions(script, node, 1)):
            yield from visits(scope, *parts(node))
            return
        members = Members(script.scope(scope), are_symbols=are_symbols)
    this = (*members.owner, CALL) if members.owner else (script.stand_in(node),)
    script.stands_for(node, members.scope)
    this = script.receivers.get(node.id, this)
    groups = _vue_groups(script, node)
    for one in parts(node):
        group, value = groups.get(one.id), child(one, "value")
        if value and (group == "watch" or node.id in script.receivers):
            script.receivers[value.id] = this
        if group and group != "watch":
            for inner in parts(value):
                if accessors := child(inner, "value"):
                    script.receivers[accessors.id] = this
                yield from _property(script, inner, scope, members, this, group == "computed")
        else:
            yield from _property(script, one, scope, members, this, has(one, "get"))


def _property(
    script: Script, node: Node, scope: int, members: Members, this: Expression, getter: bool
) -> Visits:
    is_method = node.type == "method_definition"
    key = child(node, "name" if is_method else "key") or node
    value = node if is_method else child(node, "value") or node
    inner = unwrapped(script, value)
    is_function = inner is not None and (is_method or inner.type in FUNCTIONS)
    if key.type == "computed_property_name":
        yield key, scope
    if node.type == "spread_element" or inner is None:
        yield node, scope
    elif is_function and not members.are_symbols:
        yield from enter_function(script, inner, script.scope(scope), this)
    elif members.are_symbols and (is_function or _holds_functions(script, inner)):
        name = _name_of(script, key)
        kind: SymbolKind = "function" if members.scope == script.exports else "method"
        more: dict[str, Any] = {"owner": members.owner, "getter": getter and is_function}
        if is_method:
            body = define_function(script, members.scope, scope, kind, name, node, node, **more)
            yield from enter_function(script, node, body, this)
        else:
            yield from name_value(
                script, members.scope, scope, name, node, value, kind=kind, this=this, **more
            )
    else:
        if members.are_symbols and (values := values_of(script, value, scope)) != [PRIMITIVE]:
            script.bind(members.scope, key_of(script, key), values, scope, node)
        yield value, scope


def _bases(script: Script, node: Node, body: int) -> Visits:
    heritage = part(node, "class_heritage")
    for one in parts(part(heritage, "extends_clause") or heritage):
        if one.type == "implements_clause":
            continue
        if one.type != "type_arguments":
            script.refer(
                body, "extends", value_of(script, one, body), child(one, "property") or one
            )
        if one.type not in ("identifier", "member_expression"):
            yield one, body
    for one in parts(part(heritage, "implements_clause")):
        yield from extend_type(script, one, body)


def extend_type(script: Script, node: Node, body: int) -> Visits:
    """`Partial<Base>` has the members of `Base`."""
    for value in types_of(script, node, body):
        if value[-1] == CALL:
            is_plain = value[:-1] == type_name(script, node, body)
            script.refer(body, "extends", value[:-1], node)
            if is_plain:
                return [(child(node, "type_arguments"), body)]
    return [(node, body)]


def enter_class(script: Script, node: Node, body: int) -> Visits:
    script.change(body, this=(SELF,), fields=body, at_top=False)
    yield from enter_generics(script, node, body)
    yield from visits(body, *parts(node, "decorator"))
    yield from _bases(script, node, body)
    yield from class_members(script, child(node, "body"), body)


def class_members(script: Script, block: Node | None, body: int) -> Visits:
    """Also those of an interface or an object type."""
    decorators: list[Node] = []
    for node in without_overloads(script, parts(block)):
        if node.type == "decorator":
            decorators.append(node)
            continue
        name = _name_of(script, child(node, "name") or child(node, "property"))
        decorators += parts(node, "decorator")
        written = child(child(node, "type"), 0)
        defined = len(script.facts.definitions)
        if node.type in _METHODS:
            doc = script.doc_above(decorators[0]) if decorators else None
            scope = define_function(
                script, body, body, "method", name, node, node, getter=has(node, "get"), doc=doc
            )
            yield from enter_function(script, node, scope, (SELF,), body)
        elif node.type == "property_signature" and written and written.type == "function_type":
            scope = script.symbol(body, body, "method", name, node)
            yield from enter_function(script, written, scope)
        elif node.type in _FIELDS:
            value = child(node, "value")
            if not written:
                script.untyped_fields.add((body, key_of(script, child(node, "name"))))
            yield from name_value(
                script, body, body, name, node, value, kind="method", this=(SELF,), fields=body
            )
        elif node.type in ("call_signature", "construct_signature"):
            script.add_name(body, CALL_SIGNATURE, (script.stand_in(node),))
            yield from anonymous(script, node, body)
        else:
            yield node, body
        if has(node, "static") and defined < len(script.facts.definitions):
            script.facts.extra.setdefault("static", []).append(defined)
        if decorators:
            yield from _decorated(script, decorators, defined, body)
        decorators = []


def _decorated(script: Script, decorators: list[Node], position: int, scope: int) -> Visits:
    definitions = script.facts.definitions
    if position < len(definitions):
        first = min(definitions[position].first_line, decorators[0].start_point[0] + 1)
        definitions[position] = definitions[position]._replace(first_line=first)
        scope = definitions[position].body
    return visits(scope, *decorators)


def _class(script: Script, node: Node, scope: int) -> Visits:
    name, outer = child(node, "name"), script.exported.get(node.id)
    # A class that is only a value binds its name for itself alone.
    bound_in = script.scope(scope) if node.type == "class" else scope
    block = child(node, "body")
    body = script.symbol(
        bound_in, bound_in, "class", name or "class", node, body=block, outer=outer
    )
    if script.is_named(node):
        own = (script.holder(body).name,)
        script.add_name(FILE, script.stand_in(node), own, read_in=bound_in)
    yield from visits(body, *parts(outer, "decorator"))
    yield from enter_class(script, node, body)


HANDLERS = {
    **dict.fromkeys(("class", "class_declaration", "abstract_class_declaration"), _class),
    "lexical_declaration": _variables,
    "variable_declaration": _variables,
    "object": _object,
}
