"""What only TypeScript declares: interfaces, aliases, enums and namespaces."""

from tree_sitter import Node

from assets.kinds.code.facts import CALL, OBJECT, RETURNED
from assets.kinds.code.readers.base import child, part, parts, visits
from assets.kinds.code.readers.building import Visits
from assets.kinds.code.readers.javascript_declarations import class_members, extend_type
from assets.kinds.code.readers.javascript_functions import anonymous, enter_generics, statements
from assets.kinds.code.readers.javascript_scopes import CALL_SIGNATURE, Script
from assets.kinds.code.readers.javascript_values import is_dictionary, key_of, type_name, types_of


def _interface(script: Script, node: Node, scope: int) -> Visits:
    block, outer = child(node, "body"), script.exported.get(node.id)
    name = child(node, "name") or ""
    body = script.symbol(scope, scope, "interface", name, node, body=block, outer=outer)
    yield from enter_generics(script, node, body)
    for one in parts(part(node, "extends_type_clause")):
        yield from extend_type(script, one, body)
    yield from class_members(script, block, body)


def _intersected(node: Node | None) -> list[Node]:
    found = []
    while node and node.type == "intersection_type":
        found += parts(node)[1:]
        node = child(node, 0)
    return [*filter(None, [node]), *reversed(found)]


def _alias(script: Script, node: Node, scope: int) -> Visits:
    name, value, outer = child(node, "name"), child(node, "value"), script.exported.get(node.id)
    block = value if value and value.type == "object_type" and not is_dictionary(value) else None
    body = script.symbol(scope, scope, "type", name or "", node, body=block, outer=outer)
    yield from enter_generics(script, node, body)
    if len(sides := _intersected(value)) > 1 or block:
        for one in sides:
            read = class_members if one.type == "object_type" else extend_type
            yield from read(script, one, body)
        return
    # Naming a type is a call of it, so an alias of anything else is a function that gives that.
    values = [
        one[:-1] if one[-1] == CALL else script.made_up(body, {RETURNED: [one]}, node)
        for one in types_of(script, value, body)
    ]
    script.bind(scope, script.text(name), values, body, node, declared=True)
    yield value, body


def _object_type(script: Script, node: Node, scope: int) -> Visits:
    """One that is written in place, whose members are no symbols."""
    members = script.scope(scope)
    script.stands_for(node, members)
    for one in parts(node):
        name, written = key_of(script, child(one, "name")), child(one, "type")
        if one.type == "property_signature":
            script.bind(members, name, types_of(script, written, scope), scope, one, declared=True)
            yield written, scope
        elif one.type == "index_signature":
            yield one, scope
        else:
            script.add_name(members, name or CALL_SIGNATURE, (script.stand_in(one),))
            yield from anonymous(script, one, scope)


def _enum(script: Script, node: Node, scope: int) -> Visits:
    block, outer = child(node, "body"), script.exported.get(node.id)
    body = script.symbol(
        scope, scope, "class", child(node, "name") or "", node, body=block, outer=outer
    )
    for one in parts(block):
        member = script.symbol(
            body, body, "variable", key_of(script, child(one, "name") or one), one
        )
        yield child(one, "value"), member


def _namespace(script: Script, node: Node, scope: int) -> Visits:
    name, block, outer = child(node, "name"), child(node, "body"), script.exported.get(node.id)
    if name is None or block is None:
        return ()
    if name.type == "string":  # `declare module "other"`, whose exports are not this file's
        return statements(script, block, script.scope(scope))
    for one in script.text(name).split("."):
        if (scope, one) not in script.objects:
            body = script.symbol(scope, scope, "variable", one, node, body=block, outer=outer)
            script.change(body, variables=body)
            script.add_name(scope, one, (OBJECT,), read_in=body)
            script.objects[scope, one] = body
        scope = script.objects[scope, one]
    return statements(script, block, scope)


def _named_type(script: Script, node: Node, scope: int) -> Visits:
    if script.text(node) not in script.contexts[scope].generics:
        script.refer(scope, "uses", type_name(script, node, scope), child(node, "name") or node)
    return visits(scope, child(node, "module"))


HANDLERS = {
    "interface_declaration": _interface,
    "type_alias_declaration": _alias,
    "object_type": _object_type,
    "enum_declaration": _enum,
    "internal_module": _namespace,
    "module": _namespace,
    "type_identifier": _named_type,
    "nested_type_identifier": _named_type,
}
