"""What a script's expressions and types stand for."""

import re

from tree_sitter import Node

from assets.kinds.code.facts import (
    CALL,
    FILE,
    ITEM,
    MANY,
    RETURNED,
    SELF,
    SUPER,
    TYPE,
    UNKNOWN,
    Expression,
)
from assets.kinds.code.readers.base import child, parts, words
from assets.kinds.code.readers.building import MAX_STEPS
from assets.kinds.code.readers.javascript_scopes import (
    MAX_VALUES,
    PRIMITIVE,
    UNTOLD,
    Script,
    Values,
    parameter,
)

FUNCTIONS = words("arrow_function function_expression generator_function")
_TRANSPARENT = words(
    "parenthesized_expression non_null_expression await_expression satisfies_expression"
    " instantiation_expression jsx_expression"
)
_CASTS = words("as_expression type_assertion")
_LITERALS = words(
    "string template_string number regex true false array unary_expression update_expression"
    " jsx_element jsx_self_closing_element"
)
# Each gives back its first argument, or something that is used in its place.
_WRAPPERS = re.compile(
    r"(React\.)?(memo|forwardRef|useCallback)|defineComponent|Vue\.extend|reactive|markRaw"
    r"|Object\.(freeze|seal)|Promise\.resolve"
)
# React's and Vue's functions that keep a value, each with the step that gives it back.
_KEEPERS = {
    **dict.fromkeys(("useRef", "createRef"), "current"),
    **dict.fromkeys(("ref", "shallowRef", "computed"), "value"),
    "useState": "0",
    "createContext": RETURNED,
    **dict.fromkeys(("useMemo", "useContext"), ""),
}
_KEEPER_TYPES = {
    **dict.fromkeys(("RefObject", "MutableRefObject"), "current"),
    **dict.fromkeys(("ShallowRef", "ComputedRef"), "value"),
}

_SAME_TYPE = words("Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit")
_COLLECTIONS = words(
    "Array ReadonlyArray Set ReadonlySet Iterable AsyncIterable IterableIterator Generator Record"
)
_MAPS = words("Map ReadonlyMap WeakMap")
_TYPE_SHELLS = words("type_annotation parenthesized_type readonly_type constraint")
_MAX_DEPTH = 12


def unwrapped(script: Script, node: Node | None, casts: bool = True) -> Node | None:
    """Without brackets, `await`, `memo(…)` and whatever else leaves a value what it is."""
    for _ in range(MAX_STEPS):
        if node is None:
            break
        kind = node.type
        if kind in _TRANSPARENT:
            node = child(node, 0)
        elif kind in _CASTS and (casts or len(parts(node)) == 1):  # the latter is `as const`
            node = child(node, 0 if kind == "as_expression" else -1)
        elif kind == "assignment_expression":
            node = child(node, "right")
        elif kind == "call_expression" and _WRAPPERS.fullmatch(callee_of(script, node)):
            node = child(child(node, "arguments"), 0)
        else:
            break
    return node


def short_text(script: Script, node: Node | None) -> str:
    """Empty for what is too long to be a name that the reader knows."""
    return script.text(node) if node and node.end_byte - node.start_byte < 60 else ""


def callee_of(script: Script, call: Node) -> str:
    return short_text(script, child(call, "function"))


def string_in(script: Script, node: Node | None) -> str | None:
    is_string = node and node.type in ("string", "template_string")
    return script.text(node)[1:-1] if is_string else None


def key_of(script: Script, node: Node | None) -> str:
    return string_in(script, node) or script.text(node)


def required(script: Script, node: Node | None) -> str | None:
    """The module of `require("…")` or `import("…")`."""
    if node and node.type == "call_expression" and callee_of(script, node) in ("require", "import"):
        module = string_in(script, child(child(node, "arguments"), 0))
        return None if module is None or "${" in module else module
    return None


def value_of(script: Script, start: Node | None, scope: int) -> Expression:
    steps: list[str] = []
    node = unwrapped(script, start, casts=False)
    while node and len(steps) <= MAX_STEPS and (step := _step(script, node)):
        inner, name = step
        steps.extend(name)
        node = unwrapped(script, inner, casts=False)
    value = (*_start(script, node, scope), *reversed(steps))
    return value[1:] if value[:2] == ("module", "exports") else value


def _step(script: Script, node: Node) -> tuple[Node | None, Expression] | None:
    """Of `a.b`, the node `a` and what is done to it."""
    match node.type:
        case "member_expression" | "nested_identifier":
            name = script.text(child(node, "property"))
            return child(node, "object"), () if name == "prototype" else (name,)
        case "nested_type_identifier":
            return child(node, "module"), (script.text(child(node, "name")),)
        case "subscript_expression":
            index = child(node, "index")
            key = key_of(script, index) if index and index.type == "string" else ITEM
            return child(node, "object"), (key,)
        case "new_expression" if not _is_typed_collection(script, node):
            return child(node, "constructor"), (CALL,)
        case "call_expression" if _hook(script, node) == "useContext":
            if child(node, "type_arguments"):
                return None
            return child(child(node, "arguments"), 0), (CALL,)
        case "call_expression" if _hook(script, node) in _KEEPERS:
            return None
        case "call_expression" if required(script, node) is None:
            function = child(node, "function")
            if short_text(script, child(function, "property")) == "bind":
                return child(function, "object"), ()
            return function, (CALL,)
    return None


def _hook(script: Script, call: Node) -> str:
    """The name that React or Vue gives the function. Empty if it is not imported from them."""
    first, _, member = callee_of(script, call).partition(".")
    imported = script.from_frameworks.get(first)
    return "" if imported is None else member if imported in ("", "default") else imported


def _kept(script: Script, call: Node, scope: int) -> Expression:
    hook, first = _hook(script, call), child(child(call, "arguments"), 0)
    if types := child(call, "type_arguments"):
        held = types_of(script, child(types, 0), scope)
    else:
        held = values_of(script, first, scope)
        is_lazy = hook == "useState" and first and first.type in FUNCTIONS
        if is_lazy or hook in ("useMemo", "computed"):
            held = followed(held, CALL)
    if not (step := _KEEPERS[hook]):
        return next(iter(held), UNTOLD)
    return script.made_up(
        scope, {step: held, "Provider": [PRIMITIVE]} if step == RETURNED else {step: held}, call
    )


def _is_typed_collection(script: Script, new: Node) -> bool:
    name = short_text(script, child(new, "constructor"))
    return (name in _MAPS or name in _COLLECTIONS) and child(new, "type_arguments") is not None


def _start(script: Script, node: Node | None, scope: int) -> Expression:
    if node is None:
        return UNTOLD
    kind = node.type
    if kind in ("identifier", "shorthand_property_identifier", "type_identifier"):
        return (script.text(node),)
    if kind == "this":
        return script.contexts[scope].this
    if kind == "super":
        return (SUPER,)
    if kind in FUNCTIONS or kind in ("object", "class") or required(script, node) is not None:
        return (script.stand_in(node),)
    if kind == "call_expression" and _hook(script, node) in _KEEPERS:
        return _kept(script, node, scope)
    if kind in _CASTS:
        written = child(node, -1) if kind == "as_expression" else child(child(node, 0), 0)
        return next(iter(types_of(script, written, scope)), UNTOLD)
    if kind == "new_expression" and _is_typed_collection(script, node):
        name = script.text(child(node, "constructor"))
        return next(iter(_applied(script, name, node, scope, 0) or ()), PRIMITIVE)
    return PRIMITIVE if kind in _LITERALS else UNTOLD


def values_of(script: Script, start: Node | None, scope: int) -> Values:
    """All that it may be. `null` and `undefined` are nothing."""
    found: Values = []
    waiting = [start]
    while waiting and len(found) < MAX_VALUES:
        node = unwrapped(script, waiting.pop(), casts=False)
        if node is None or node.type in ("null", "undefined"):
            continue
        if node.type == "ternary_expression":
            waiting += [child(node, "alternative"), child(node, "consequence")]
        elif node.type == "binary_expression":
            operator = script.text(child(node, "operator"))
            if operator in ("||", "??", "&&"):
                waiting += [child(node, "right"), None if operator == "&&" else child(node, "left")]
            else:
                found.append(PRIMITIVE)
        elif node.type == "array" and (first := child(node, 0)) and first.type == "new_expression":
            found += [(*value_of(script, one, scope), MANY) for one in parts(node)[:MAX_VALUES]]
        else:
            found.append(value_of(script, node, scope))
    return found


def followed(values: Values, *steps: str) -> Values:
    return [(*value, *steps) for value in values if value[0] != UNKNOWN]


def tuple_of(script: Script, items: list[Values], scope: int, at: Node) -> Expression:
    """An array whose items differ by position, such as a hook returns."""
    known = {str(n): values for n, values in enumerate(items) if values not in ([], [PRIMITIVE])}
    return script.made_up(scope, known, at) if known else PRIMITIVE


def is_dictionary(node: Node) -> bool:
    """As is `{[key: string]: Item}`."""
    return [one.type for one in parts(node)] == ["index_signature"]


def type_name(script: Script, node: Node | None, scope: int) -> Expression:
    """Of a named type, without its arguments."""
    if node and node.type == "generic_type":
        node = child(node, "name")
    return (*value_of(script, node, scope), TYPE)


def types_of(script: Script, node: Node | None, scope: int, depth: int = 0) -> Values:
    """What a value of that type may be."""
    while node and node.type in _TYPE_SHELLS:
        node = child(node, 0)
    if node is None or depth > _MAX_DEPTH:
        return []

    def inner(one: Node | None) -> Values:
        return types_of(script, one, scope, depth + 1)

    match node.type:
        case "type_identifier" if script.text(node) in script.contexts[scope].generics:
            return script.contexts[scope].generics[script.text(node)]
        case "type_identifier" | "nested_type_identifier" | "member_expression":
            return [(*type_name(script, node, scope), CALL)]
        case "generic_type":
            found = _applied(script, script.text(child(node, "name")), node, scope, depth)
            return [(*type_name(script, node, scope), CALL)] if found is None else found
        case "union_type" | "intersection_type":
            found = list(dict.fromkeys(value for one in parts(node) for value in inner(one)))
            return found if len(found) <= MAX_VALUES else []
        case "array_type":
            return followed(inner(child(node, 0)), MANY) or [PRIMITIVE]
        case "tuple_type":
            items = [inner(child(one, "type") or one) for one in parts(node)]
            return [tuple_of(script, items, scope, node)]
        case "object_type" if is_dictionary(node):
            return followed(inner(child(child(node, 0), "type")), MANY)
        case "lookup_type":
            key = string_in(script, child(child(node, 1), 0))
            return followed(inner(child(node, 0)), key or ITEM)
        case "type_query":
            return [value_of(script, child(node, 0), scope)]
        case "this_type":
            return [(SELF,)]
        case "object_type" | "function_type" | "constructor_type":
            return [(script.stand_in(node),)]
        case "predefined_type" if script.text(node) in ("string", "number", "boolean", "symbol"):
            return [PRIMITIVE]
    return []


def _applied(script: Script, name: str, node: Node, scope: int, depth: int) -> Values | None:
    """The generic types that all code uses. None for any other."""
    arguments = child(node, "type_arguments")

    def argument(position: int) -> Values:
        return types_of(script, child(arguments, position), scope, depth + 1)

    if name in _SAME_TYPE:
        return argument(0)
    if name in _COLLECTIONS:
        return followed(argument(-1 if name == "Record" else 0), MANY) or [PRIMITIVE]
    if name in ("ReturnType", "InstanceType"):
        return followed(argument(0), CALL)
    if name.removeprefix("React.") in ("FC", "FunctionComponent"):
        return [script.made_up(scope, {parameter(0): argument(0)}, node)]
    if step := _KEEPER_TYPES.get(name.removeprefix("React.")):
        return [script.made_up(scope, {step: argument(0)}, node)]
    if name in _MAPS:
        if not (held := [one for one in argument(1) if one != PRIMITIVE]):
            return [PRIMITIVE]
        get = script.made_up(scope, {RETURNED: held}, node)
        values = script.made_up(scope, {RETURNED: followed(held, MANY)}, node)
        return [script.made_up(FILE, {"get": [get], "values": [values]}, node)]
    return None
