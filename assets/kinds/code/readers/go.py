"""Read Go."""

import re

import tree_sitter_go
from tree_sitter import Language, Node

from assets.kinds.code.facts import CALL, EVERYTHING, ITEM, MANY, UNCOUNTED, Expression, Facts
from assets.kinds.code.readers.base import (
    NOT_KNOWN,
    Reader,
    Step,
    child,
    others,
    part,
    parts,
    visits,
    words,
)
from assets.kinds.code.readers.building import Visits

GRAMMAR = Language(tree_sitter_go.language())

# A package's name, as its path suggests it: `yaml` for `gopkg.in/yaml.v3`.
_USUAL_NAME = re.compile(r"(\w+)(?:[./]v\d+|[.-]go)?$")
_DECLARATIONS = words(
    "short_var_declaration var_declaration const_declaration range_clause receive_statement"
)


def _arity(method: Node) -> tuple[int, int]:
    """No least, as one call's results may be another's arguments."""
    found = parts(child(method, "parameters"))
    if any(one.type == "variadic_parameter_declaration" for one in found):
        return 0, UNCOUNTED
    return 0, sum(len(one.children_by_field_name("name")) or 1 for one in found)


class Go(Reader):
    names = words("identifier type_identifier package_identifier")
    members = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    calls = {
        "call_expression": ("function", "arguments"),
        "type_conversion_expression": ("type", "operand"),  # as `f[int](1)` is parsed
        "composite_literal": ("type", "body"),
    }
    indexes = {"index_expression": "operand"}
    casts = {"type_assertion_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "parenthesized_type": 0,
        "pointer_type": 0,
        "unary_expression": "operand",
        "slice_expression": "operand",
        "type_elem": 0,
        "type_constraint": 0,
    }
    built_in = words("interpreted_string_literal raw_string_literal int_literal float_literal")
    arrays = {
        "slice_type": "element",
        "array_type": "element",
        "implicit_length_array_type": "element",
        "map_type": "value",
        "channel_type": "value",
    }
    generics = {"generic_type": ("type", "type_arguments")}
    ignored = words("package_clause")

    def file_doc(self) -> str:
        clause = part(self.builder.root, "package_clause")
        self.facts.extra["package"] = self.text(child(clause, 0))
        return self.builder.doc_above(clause) if clause else ""

    def step(self, node: Node) -> Step:
        type_ = child(node, "type") if node.type == "composite_literal" else None
        if type_ and type_.type in self.arrays:
            return Step(None, self.instance(type_), None, parts(node))
        if node.type == "call_expression" and self.text(child(node, "function")) in ("new", "make"):
            arguments = child(node, "arguments")
            return Step(None, self.instance(child(arguments, 0)), None, [arguments])
        if node.type == "unary_expression" and self.text(child(node, "operator")) == "<-":
            return Step(child(node, "operand"), (ITEM,))
        return super().step(node)

    def on_import_spec(self, node: Node, scope: int) -> None:
        module = self.text(child(node, "path")).strip('"`')
        usual = _USUAL_NAME.search(module[-200:])
        alias = self.text(child(node, "name")) or (usual[1] if usual else "")
        name = EVERYTHING if alias == "." else ""
        self.builder.add_import(scope, module, name, "" if alias in "._" else alias, node)

    def on_keyed_element(self, node: Node, scope: int) -> Visits:
        key = child(node, "key")
        return others(node, scope, key if part(key, "identifier") else None)  # mostly a field

    def _whole(self, spec: Node) -> Node:
        """With its keyword, unless it is one of a group."""
        around = spec.parent
        return around if around and around.start_point[0] == spec.start_point[0] else spec

    def on_type_spec(self, node: Node, scope: int) -> Visits:
        type_, name = child(node, "type"), child(node, "name")
        if not (type_ and name):
            return
        if type_.type == "struct_type":
            body = child(type_, 0)
            inner = self.builder.define(scope, "class", name, self._whole(node), body=body)
            for field in parts(body, "field_declaration"):
                yield from self._field(field, inner)
        elif type_.type == "interface_type":
            whole, body = self._whole(node), type_.child(1)
            inner = self.builder.define(scope, "interface", name, whole, body=body)
            for one in parts(type_):
                if one.type == "method_elem":
                    yield from self._function(
                        one, self.define(inner, "method", one, arity=_arity(one))
                    )
                elif len(parts(one)) == 1:
                    yield from self.extend(inner, [one])
        else:
            inner = self.builder.define(scope, "type", name, self._whole(node))
            yield type_, inner
        yield child(node, "type_parameters"), inner

    def _field(self, field: Node, scope: int) -> Visits:
        type_, names = child(field, "type"), field.children_by_field_name("name")
        outside = self.facts.scopes[scope].parent  # a field is often named as its type
        for name in names or filter(None, [self.last_name(type_)]):
            self.bind(scope, name, self.instance(type_), read_in=outside, declared=True)
        return visits(scope, type_) if names else self.extend(scope, [type_])

    def on_field_declaration(self, node: Node, scope: int) -> Visits:
        return visits(scope, child(node, "type"))  # of a struct with no name

    def on_type_alias(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            type_ = child(node, "type")
            value = self.value(type_)
            yield type_, self.variable(scope, name, self._whole(node), value, kind="type")

    def on_type_parameter_declaration(self, node: Node, scope: int) -> Visits:
        for name in node.children_by_field_name("name"):
            self.type_parameter(scope, name, child(node, "type"))
        return visits(scope, child(node, "type"))

    def on_function_declaration(self, node: Node, scope: int) -> Visits:
        return self._function(node, self.define(scope, "function", node))

    def on_method_declaration(self, node: Node, scope: int) -> Visits:
        receiver = child(child(node, "receiver"), 0)
        owner = self.value(child(receiver, "type"))
        inner = self.define(scope, "method", node, owner=owner, arity=_arity(node))
        self.bind(inner, child(receiver, "name"), (*owner, CALL), read_in=scope, declared=True)
        return self._function(node, inner)

    def on_func_literal(self, node: Node, scope: int) -> Visits:
        return self._function(node, self.builder.add_scope(scope))

    def _function(self, node: Node, scope: int) -> Visits:
        """Parameters have a scope of their own, as in `func f(cart *cart.Cart)`."""
        result, inner = child(node, "result"), self.builder.add_scope(scope)
        declarations = parts(child(node, "parameters"))
        if result and result.type == "parameter_list":
            declarations += parts(result)
            result = child(child(result, 0), "type")
        else:
            yield result, scope
        self.returns(scope, self.instance(result))
        yield child(node, "type_parameters"), scope
        for one in declarations:
            value = self.instance(child(one, "type"))
            if one.type == "variadic_parameter_declaration":
                value = (*value, MANY)
            for name in one.children_by_field_name("name"):
                self.bind(inner, name, value, read_in=scope, declared=True)
            yield child(one, "type"), scope
        yield child(node, "body"), inner

    def on_parameter_declaration(self, node: Node, scope: int) -> Visits:
        return visits(scope, child(node, "type"))  # in the type of a function

    def _values(self, spec: Node) -> list[tuple[Node, Expression]]:
        """Of several results, only the first is known."""
        names = parts(child(spec, "left")) or spec.children_by_field_name("name")
        right, type_ = child(spec, "right") or child(spec, "value"), child(spec, "type")
        given = parts(right) if right and right.type == "expression_list" else [right]
        values = [self.value(one) for one in given] + [NOT_KNOWN] * len(names)
        if type_:
            values = [self.instance(type_)] * len(names)
        elif spec.type == "range_clause":
            values = [NOT_KNOWN, (*values[0], ITEM)]
        return [pair for pair in zip(names, values, strict=False) if pair[0].is_named]

    def on_var_spec(self, node: Node, scope: int) -> Visits:
        inner = scope
        for name, value in self._values(node):
            if self.text(name) != "_":
                whole, declared = self._whole(node), bool(child(node, "type"))
                inner = self.variable(scope, name, whole, value, declared=declared)
        return visits(inner, child(node, "type"), child(node, "value"))

    on_const_spec = on_var_spec

    def _in_order(self, nodes: list[Node], scope: int) -> Visits:
        """A local is seen only after its declaration, as in `cart := cart.New()`."""
        count = 0
        for node in nodes:
            if node.type in _DECLARATIONS and all(one.type != "=" for one in node.children):
                inner, count = self.after_declaration(scope, count), count + 1
                specs = parts(part(node, "var_spec_list") or node, "var_spec", "const_spec")
                for spec in specs or [node]:
                    for name, value in self._values(spec):
                        declared = bool(child(spec, "type"))
                        self.bind(inner, name, value, read_in=scope, declared=declared)
                    yield from visits(
                        scope, *(child(spec, at) for at in ("type", "value", "right"))
                    )
                scope = inner
            else:
                yield node, scope

    def on_statement_list(self, node: Node, scope: int) -> Visits:
        clause = part(node, "for_clause")
        return self._in_order(parts(clause) + [one for one in parts(node) if one != clause], scope)

    on_if_statement = on_for_statement = on_statement_list
    on_expression_switch_statement = on_communication_case = on_statement_list

    def on_type_switch_statement(self, node: Node, scope: int) -> Visits:
        alias = child(node, "alias")
        for one, outer in list(self._in_order([n for n in parts(node) if n != alias], scope)):
            inner = outer
            if one and one.type in ("type_case", "default_case"):
                inner, types = self.builder.add_scope(outer), one.children_by_field_name("type")
                value = self.instance(types[0]) if len(types) == 1 else NOT_KNOWN
                self.bind(inner, child(alias, 0), value, read_in=outer)
            yield one, inner


def read(path: str, source: bytes) -> Facts:
    return Go("go", GRAMMAR, path, source).read()
