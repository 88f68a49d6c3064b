"""A script's imports and exports, and the assignments that define things."""

from tree_sitter import Node

from assets.kinds.code.facts import CALL, EVERYTHING, FILE, NOWHERE, OBJECT, UNKNOWN, Expression
from assets.kinds.code.readers.base import child, part, parts, visits
from assets.kinds.code.readers.building import Visits
from assets.kinds.code.readers.javascript_declarations import name_value
from assets.kinds.code.readers.javascript_functions import (
    declaration_in,
    has,
    part_of,
    pattern_names,
)
from assets.kinds.code.readers.javascript_scopes import WHOLE, Members, Script
from assets.kinds.code.readers.javascript_values import (
    FUNCTIONS,
    callee_of,
    key_of,
    required,
    short_text,
    string_in,
    unwrapped,
    value_of,
    values_of,
)

_EXPORTS = ("exports",)


def _specifiers(script: Script, node: Node | None) -> list[tuple[str, str, Node]]:
    """Each name, with its alias."""
    return [
        (key_of(script, name), key_of(script, child(one, "alias") or name), name)
        for one in parts(node)
        if (name := child(one, "name"))
    ]


def _import(script: Script, node: Node, scope: int) -> None:
    clause = part(node, "import_clause", "import_require_clause")
    module = string_in(script, child(node, "source") or child(clause, "source")) or ""
    if clause is None:
        script.add_import(scope, module, "", "", node)
    for one in parts(clause):
        if one.type == "identifier":
            name = "default" if clause and clause.type == "import_clause" else ""
            script.add_import(scope, module, name, script.text(one), one)
        elif one.type == "namespace_import":
            script.add_import(scope, module, "", script.text(child(one, 0)), one)
        for name, alias, at in _specifiers(script, one):
            script.add_import(scope, module, name, alias, at)


def _import_alias(script: Script, node: Node, scope: int) -> Visits:
    target = child(node, 1)
    script.bind(scope, script.text(child(node, 0)), [value_of(script, target, scope)], scope, node)
    return visits(scope, target)


def _declared_names(script: Script, node: Node, scope: int) -> list[str]:
    if declarators := parts(node, "variable_declarator"):
        return [
            script.text(name)
            for one in declarators
            for name, _values in pattern_names(script, child(one, "name"), [], scope, [])
        ]
    return [script.text(child(node, "name") or child(node, 0)).split(".")[0]]


def _export(script: Script, node: Node, scope: int) -> Visits:
    # A namespace's members are all that it binds.
    exports = script.exports if scope == FILE else script.scope(scope)
    module, clause = string_in(script, child(node, "source")), part(node, "export_clause")
    for name, alias, at in _specifiers(script, clause):
        if module is None:
            script.bind(exports, alias, [(name,)], scope, at)
        else:
            script.add_import(exports, module, name, alias, at)
    if module is not None and clause is None:
        alias = key_of(script, child(part(node, "namespace_export"), -1))
        alias = "default" if part(node, "namespace_export") and not alias else alias
        script.add_import(exports, module, "" if alias else EVERYTHING, alias, node)
    if child(node, "declaration"):
        inner = declaration_in(node)
        script.exported[inner.id] = node
        for name in _declared_names(script, inner, scope):
            script.bind(
                exports, "default" if has(node, "default") else name, [(name,)], scope, node
            )
        return visits(scope, inner)
    if value := child(node, "value"):
        return _export_value(script, exports, "default", node, value, scope)
    if has(node, "=") and (value := child(node, -1)):
        return _export_value(script, exports, WHOLE, node, value, scope)
    return ()


def _export_value(
    script: Script, exports: int, export: str, node: Node, value: Node, scope: int
) -> Visits:
    """What has no name of its own takes the file's."""
    inner = unwrapped(script, value)
    is_alias = inner is None or inner.type in ("identifier", "member_expression")
    if is_alias or required(script, inner) is not None:
        script.bind(exports, export, values_of(script, value, scope), scope, node)
        return visits(scope, value)
    bound_in, name = script.scope(scope), script.text(child(inner, "name")) or script.own_name
    script.bind(exports, export, [(name,)], bound_in, node)
    return name_value(script, bound_in, scope, name, node, value)


def _statement(node: Node) -> Node:
    return node.parent if node.parent and node.parent.type == "expression_statement" else node


def _whole_export(script: Script, node: Node, value: Node, scope: int) -> Visits:
    inner = unwrapped(script, value)
    if inner and inner.type == "object" and inner.id not in script.planned:
        script.planned[inner.id] = Members(script.exports)
        for one in parts(inner, "spread_element"):
            if module := required(script, child(one, 0)):
                script.add_import(script.exports, module, EVERYTHING, "", one)
    elif inner and inner.type == "object":
        script.bind(script.exports, WHOLE, values_of(script, value, scope), scope, node)
    else:
        return _export_value(script, script.exports, WHOLE, _statement(node), value, scope)
    return visits(scope, value)


def inherit(script: Script, heir: Expression, base: Node, scope: int) -> None:
    script.refer(part_of(script, heir, scope), "extends", value_of(script, base, scope), base)


def _prototype(script: Script, owner: Expression, value: Node, scope: int) -> None:
    if value.type == "object":
        script.planned[value.id] = Members(part_of(script, owner, scope), owner)
    elif value.type == "new_expression":
        inherit(script, owner, child(value, "constructor") or value, scope)
    elif callee_of(script, value) == "Object.create":
        inherit(script, owner, child(child(value, "arguments"), 0) or value, scope)


def _member(script: Script, node: Node, left: Node, value: Node, scope: int) -> Visits | None:
    """`a.b = …`, where that gives `a` a member."""
    receiver, name = child(left, "object"), child(left, "property")
    inner, context = unwrapped(script, value), script.contexts[scope]
    if receiver is None or name is None or inner is None:
        return None
    owner, outer = value_of(script, receiver, scope), _statement(node)
    is_code = inner.type in FUNCTIONS or inner.type == "class"
    if script.text(name) == "prototype":
        _prototype(script, owner, inner, scope)
    elif owner == _EXPORTS:
        is_symbol = context.at_top and inner.type not in ("identifier", "member_expression")
        is_symbol = is_symbol and required(script, inner) is None
        return name_value(
            script, script.exports, scope, name, outer, value, is_symbol=is_symbol, this=_EXPORTS
        )
    elif receiver.type == "this" and context.fields != NOWHERE:
        return _field(script, name, outer, value, scope, is_code)
    elif is_code and owner[0] != UNKNOWN and owner[-1].isidentifier():
        on_prototype = short_text(script, child(receiver, "property")) == "prototype"
        if (members := script.objects.get((scope, ".".join(owner)))) is not None:
            return name_value(script, members, scope, name, outer, value, kind="method", this=owner)
        if on_prototype or context.at_top:
            this = (*owner, CALL) if on_prototype else owner
            return name_value(
                script, scope, scope, name, outer, value, kind="method", this=this, owner=owner
            )
    return None


def _field(
    script: Script, name: Node, node: Node, value: Node, scope: int, is_code: bool
) -> Visits | None:
    """TypeScript declares its fields, so there one that this class lacks is an ancestor's."""
    context = script.contexts[scope]
    if not script.is_typed and is_code:
        this, fields = context.this, context.fields
        return name_value(
            script, fields, scope, name, node, value, kind="method", this=this, fields=fields
        )
    is_own = not script.is_typed or (context.fields, script.text(name)) in script.untyped_fields
    if is_own and (values := values_of(script, value, scope)):
        script.bind(context.fields, script.text(name), values, scope, node)
    return None


def _assignment(script: Script, node: Node, scope: int) -> Visits:
    left, value = child(node, "left"), child(node, "right")
    if left is None or value is None:
        return visits(scope, *parts(node))
    if short_text(script, left) == "module.exports":
        return _whole_export(script, node, value, scope)
    if left.type == "member_expression":
        if (found := _member(script, node, left, value, scope)) is not None:
            return found
    elif left.type != "subscript_expression" and short_text(script, left) != "exports":
        for name, own in pattern_names(script, left, values_of(script, value, scope), scope, []):
            script.assign(scope, script.text(name), own, name)
    return visits(scope, left, value)


def finish_exports(script: Script) -> None:
    """In `a = exports.b = function () {}`, the function is defined once, under its first name."""
    for node, scope in script.chained:
        inner = unwrapped(script, node)
        target = value_of(script, child(node, "left"), scope)
        if inner is None or inner.id not in script.named:
            continue
        read_in, function = script.named[inner.id]
        *owner, name = (*target, WHOLE) if target == _EXPORTS else target
        if not owner:
            script.assign(scope, name, [function], node)
            continue
        members = script.exports if owner == ["exports"] else script.objects.get((scope, owner[-1]))
        script.bind(
            members or part_of(script, tuple(owner), scope), name, [function], read_in, node
        )
    if b"exports" in script.source and not any(
        one.name == "exports" and one.scope == FILE for one in script.facts.names
    ):
        script.add_name(FILE, "exports", (OBJECT,), read_in=script.exports)
    if any(one.name == WHOLE for one in script.facts.names):
        script.add_name(script.exports, "default", (WHOLE,))


HANDLERS = {
    "import_statement": _import,
    "import_alias": _import_alias,
    "export_statement": _export,
    "assignment_expression": _assignment,
}
