"""All that gives a name a value in a Python file: assignments, loops, patterns and returns."""

from tree_sitter import Node

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    EACH,
    FILE,
    ITEM,
    MANY,
    RETURNED,
    SymbolKind,
)
from assets.kinds.code.readers.building import Visits, last_line_of, line_of
from assets.kinds.code.readers.python_expressions import NOT_KNOWN, annotated
from assets.kinds.code.readers.python_routes import string_in
from assets.kinds.code.readers.python_scopes import PATTERNS, Handlers, PythonFile, parts_of


def _variables(
    file: PythonFile, target: Node, scope: int, statement: Node, kind: SymbolKind
) -> list[int]:
    """Define those that a file or a class assigns for the first time. Gives their scopes."""
    if scope != FILE and scope not in file.class_bodies:
        return []
    found = []
    for one in parts_of(target) if target.type in PATTERNS else [target]:
        name = file.text(one)
        if one.type == "identifier" and (scope, name) not in file.bound and name != "__all__":
            file.bound.add((scope, name))
            found.append(file.within(scope, file.builder.define(scope, kind, one, statement)))
    return found


def _assignment(file: PythonFile, node: Node, scope: int) -> Visits:
    kind, value = node.child_by_field_name("type"), node.child_by_field_name("right")
    targets = [node.child_by_field_name("left")]
    while value and value.type == "assignment":
        targets.append(value.child_by_field_name("left"))
        value = value.child_by_field_name("right")
    values = annotated(file.text(kind)) if kind else [NOT_KNOWN]
    declared = values != [NOT_KNOWN]
    if not declared:
        values = file.values(value, scope)
    statement = node.parent or node
    line, until = last_line_of(node), last_line_of(statement.parent or statement)
    visits: list[tuple[Node | None, int]] = []
    owners: list[int] = []
    for target in filter(None, targets):
        if scope == FILE and file.text(target) == "__all__":
            file.listed = []
            _list(file, value)
        owners += _variables(file, target, scope, node, "variable")
        pairs = [(target, values)]
        if target.type == "pattern_list" and value and value.type == "expression_list":
            left, right = parts_of(target), parts_of(value)
            if len(left) == len(right):
                pairs = [(a, file.values(b, scope)) for a, b in zip(left, right, strict=True)]
        for one, its in pairs:
            visits += file.bind(
                one, scope, its, read_in=scope, line=line, until=until, declared=declared
            )
    within = owners[0] if len(owners) == 1 else scope
    return [*visits, (kind, within), (value, within)]


def _list(file: PythonFile, value: Node | None) -> None:
    names = [string_in(one, file.text) for one in parts_of(value)]
    if value and value.type in ("list", "tuple", "expression_list") and None not in names:
        file.listed = [*(file.listed or []), *filter(None, names)]
    else:
        file.listed_fully = False


def _augmented(file: PythonFile, node: Node, scope: int) -> Visits:
    if scope == FILE and file.text(node.child_by_field_name("left")) == "__all__":
        _list(file, node.child_by_field_name("right"))
    return [(one, scope) for one in node.named_children]


def _walrus(file: PythonFile, node: Node, scope: int) -> Visits:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name:
        values, home = file.values(value, scope), file.homes[scope]
        list(file.bind(name, home, values, read_in=scope, line=line_of(node)))
    return [(value, scope)]


def _type_alias(file: PythonFile, node: Node, scope: int) -> Visits:
    name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    while name and name.type != "identifier":
        name = next(iter(parts_of(name)), None)
    if name is None:
        return []
    inner = file.within(scope, file.builder.define(scope, "type", name, node))
    for one in annotated(file.text(value)):
        file.builder.add_name(scope, name, one[:-1] if one[-1] == CALL else NOT_KNOWN)
    return [(value, inner)]


def _loop_variable(file: PythonFile, node: Node, scope: int, read_in: int, until: int) -> Visits:
    target, source = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or source is None:
        return []
    value, line = file.value(source, read_in), last_line_of(source)
    pair = parts_of(target) if target.type in PATTERNS else []
    second, step = None, EACH
    if value[-2:] == ("values", CALL):
        value, step = value[:-2], ITEM
    elif len(pair) == 2 and value[-2:] == ("items", CALL):
        second, step = value[:-2], ITEM
    elif len(pair) == 2 and value == ("enumerate", CALL):
        inner = parts_of(source.child_by_field_name("arguments"))
        second = file.value(inner[0], read_in) if inner else None
    bound = [(pair[0], NOT_KNOWN), (pair[1], second)] if second else [(target, value)]
    visits: list[tuple[Node | None, int]] = [(source, read_in)]
    for one, its in bound:
        visits += file.bind(one, scope, [(*its, step)], read_in=read_in, line=line, until=until)
    return visits


def _for(file: PythonFile, node: Node, scope: int) -> Visits:
    rest = [(node.child_by_field_name(one), scope) for one in ("body", "alternative")]
    return [*_loop_variable(file, node, scope, scope, last_line_of(node)), *rest]


def _comprehension(file: PythonFile, node: Node, scope: int) -> Visits:
    inner = file.within(scope, file.builder.add_scope(scope))
    visits: list[tuple[Node | None, int]] = []
    read_in = scope  # only the first loop's source is read outside
    for one in node.named_children:
        if one.type == "for_in_clause":
            visits += _loop_variable(file, one, inner, read_in, 0)
            read_in = inner
        else:
            visits.append((one, inner))
    return visits


def _as(file: PythonFile, node: Node, scope: int) -> Visits:
    source, target = node.named_child(0), node.child_by_field_name("alias")
    if source is None or target is None:
        return [(one, scope) for one in node.named_children]
    holder = node.parent or node
    if holder.type == "except_clause":
        caught = parts_of(source) if source.type == "tuple" else [source]
        values = [(*file.value(one, scope), CALL) for one in caught] or [NOT_KNOWN]
    else:
        value = file.value(source, scope)
        # A generator that is made a context manager counts as a collection of what it yields.
        values = [(*value, "__enter__", CALL), (*value, "__aenter__", CALL), (*value, EACH)]
        if value == ("open", CALL):
            values = [(BUILT_IN,)]
        while holder.type != "with_statement" and holder.parent and holder.type != "block":
            holder = holder.parent
    line, until = last_line_of(node), last_line_of(holder)
    return [
        (source, scope),
        *file.bind(target, scope, values, read_in=scope, line=line, until=until),
    ]


def _case(file: PythonFile, node: Node, scope: int) -> None:
    waiting = [node]
    while waiting:
        one = waiting.pop()
        parts = parts_of(one)
        if one.type == "class_pattern" and parts:
            _refer_dotted(file, parts.pop(0), scope)
        elif one.type == "keyword_pattern":
            parts = parts[1:]
        elif one.type == "dotted_name" and len(parts) > 1:
            _refer_dotted(file, one, scope)
            continue
        elif one.type == "identifier":
            list(file.bind(one, scope, [NOT_KNOWN], read_in=scope, line=line_of(one)))
        waiting += parts


def _refer_dotted(file: PythonFile, node: Node, scope: int) -> None:
    if parts := parts_of(node):
        file.builder.refer(scope, "uses", tuple(map(file.text, parts)), parts[-1])


def _return(file: PythonFile, node: Node, scope: int) -> Visits:
    parts = parts_of(node)
    if parts and parts[0].type != "none" and scope not in file.typed:
        for value in file.values(parts[0], scope):
            file.builder.add_name(scope, RETURNED, value, line=line_of(node))
    return [(one, scope) for one in parts]


def _yield(file: PythonFile, node: Node, scope: int) -> Visits:
    parts = parts_of(node)
    if parts and scope not in file.typed:
        delegates = any(one.type == "from" for one in node.children)
        value = (*file.value(parts[0], scope), *([EACH] if delegates else []), MANY)
        file.builder.add_name(scope, RETURNED, value, line=line_of(node))
    return [(one, scope) for one in parts]


def _global(file: PythonFile, node: Node, scope: int) -> None:
    scopes = file.builder.facts.scopes
    for name in map(file.text, parts_of(node)):
        home = FILE
        if node.type == "nonlocal_statement" and scope != FILE:
            home = scopes[scope].parent
            while home != FILE and (home in file.class_bodies or (home, name) not in file.bound):
                home = scopes[home].parent
            home = home or scopes[scope].parent  # it is bound further down
        file.elsewhere[scope, name] = home


HANDLERS: Handlers = {
    "assignment": _assignment,
    "augmented_assignment": _augmented,
    "named_expression": _walrus,
    "type_alias_statement": _type_alias,
    "for_statement": _for,
    "as_pattern": _as,
    "case_pattern": _case,
    "return_statement": _return,
    "yield": _yield,
    "global_statement": _global,
    "nonlocal_statement": _global,
    "generator_expression": _comprehension,
    **{f"{kind}_comprehension": _comprehension for kind in ("list", "set", "dictionary")},
}
