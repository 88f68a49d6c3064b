"""Read Java."""

import tree_sitter_java
from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    CALL,
    EVERYTHING,
    FILE,
    ITEM,
    MANY,
    OWN_CLASS,
    SELF,
    SUPER,
    UNCOUNTED,
    Expression,
    Facts,
)
from assets.kinds.code.readers.base import Reader, Step, child, others, part, parts, visits, words
from assets.kinds.code.readers.building import Visits

GRAMMAR = Language(tree_sitter_java.language())

_BASES = ("superclass", "super_interfaces", "extends_interfaces")


class Java(Reader):
    keywords = {"this": SELF, "super": SUPER}
    members = {
        "field_access": ("object", "field"),
        "scoped_identifier": ("scope", "name"),
        "scoped_type_identifier": (0, -1),
        "method_reference": (0, -1),
    }
    calls = {
        "method_invocation": ("name", "arguments"),
        "object_creation_expression": ("type", "arguments"),
    }
    indexes = {"array_access": "array"}
    casts = {"cast_expression": "type"}
    wrappers = {"parenthesized_expression": 0, "annotated_type": -1, "wildcard": -1}
    built_in = words(
        """string_literal class_literal integral_type floating_point_type boolean_type void_type
        decimal_integer_literal"""
    )
    arrays = {"array_type": "element"}
    generics = {"generic_type": (0, -1)}
    lists = words(
        """List ArrayList LinkedList Set HashSet TreeSet LinkedHashSet Collection Iterable Iterator
        Queue Deque ArrayDeque Optional Stream"""
    )
    maps = words("Map HashMap TreeMap LinkedHashMap ConcurrentMap ConcurrentHashMap")
    blocks = words("block for_statement catch_clause try_with_resources_statement switch_rule")
    ignored = words("module_declaration break_statement continue_statement")

    def step(self, node: Node) -> Step:
        if node.type == "method_invocation":
            name, arguments = child(node, "name"), child(node, "arguments")
            adds: Expression = (self.text(name), CALL)
            if part(node, "super") not in (None, child(node, "object")):  # `Shape.super.draw()`
                adds = (CALL, *adds)
            return Step(child(node, "object"), adds, name, [arguments], self.count(arguments))
        if node.type == "field_access" and self.text(child(node, "field")) == "this":
            return Step(child(node, "object"), (CALL,))
        if node.type == "method_reference" and node.children[-1].type == "new":
            return Step(child(node, 0))
        return super().step(node)

    def is_standard(self, named: Expression) -> bool:
        imports = [one for one in self.facts.imports if one.alias == named[0]]
        imports = imports or [one for one in self.facts.imports if one.name == EVERYTHING]
        return named[0] in ("java", "Iterable") or any(
            n.module.startswith("java.") for n in imports
        )

    def on_package_declaration(self, node: Node, scope: int) -> None:
        name = ".".join(self.value(child(node, -1)))
        self.facts.extra["namespaces"] = {str(FILE): name}

    def on_import_declaration(self, node: Node, scope: int) -> None:
        *path, name = self.value(child(node, 0))
        if part(node, "asterisk"):
            self.builder.add_import(scope, ".".join([*path, name]), EVERYTHING, "", node)
        else:
            self.builder.add_import(scope, ".".join(path), name, name, node)

    def on_class_declaration(self, node: Node, scope: int) -> Visits:
        is_class = node.type not in ("interface_declaration", "annotation_type_declaration")
        inner = self.define(scope, "class" if is_class else "interface", node)
        clauses, components = parts(node, *_BASES), child(node, "parameters")
        for clause in clauses:
            yield from self.extend(inner, parts(part(clause, "type_list") or clause))
        for one in parts(components, "formal_parameter"):  # a record's, each with its accessor
            self.returns(self.define(inner, "method", one, arity=(0, 0)), self._type_of(one, one))
        yield from others(node, inner, child(node, "name"), *clauses)

    on_interface_declaration = on_annotation_type_declaration = on_class_declaration
    on_enum_declaration = on_record_declaration = on_class_declaration

    def on_class_body(self, node: Node, scope: int) -> Visits:
        around = node.parent
        if around and around.type == "object_creation_expression":
            base = child(around, "type")
            name = f"new {self.value(base)[-1]}"
            scope = self.builder.define(scope, "class", name, around, body=node, doc="")
            yield from self.extend(scope, [base])
        yield from others(node, scope)

    def on_enum_constant(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            inner = self.variable(scope, name, node, (OWN_CLASS, CALL))
            yield from others(node, inner, name)

    def on_type_parameter(self, node: Node, scope: int) -> Visits:
        bounds = parts(part(node, "type_bound"))
        self.type_parameter(scope, part(node, "type_identifier"), next(iter(bounds), None))
        return visits(scope, *bounds)

    def on_method_declaration(self, node: Node, scope: int) -> Visits:
        parameters = child(node, "parameters")
        least = len(parts(parameters, "formal_parameter"))
        is_open = not parameters or part(parameters, "spread_parameter")
        inner = self.define(scope, "method", node, arity=(least, UNCOUNTED if is_open else least))
        if type_ := child(node, "type"):
            self.returns(inner, self.instance(type_))
        return others(node, inner, child(node, "name"))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_explicit_constructor_invocation(self, node: Node, scope: int) -> Visits:
        arguments = child(node, "arguments")
        if keyword := child(node, "constructor"):
            target = SUPER if keyword.type == "super" else SELF
            self.builder.refer(scope, "calls", (target,), keyword, self.count(arguments))
        return visits(scope, arguments)

    def _type_of(self, declaration: Node, declarator: Node) -> Expression:
        type_ = child(declaration, "type")
        if self.text(type_) == "var":
            value = self.value(child(declarator, "value"))
            return (*value, ITEM) if declaration.type == "enhanced_for_statement" else value
        value = self.instance(type_)
        return (*value, MANY) if child(declarator, "dimensions") else value

    def _variable(self, scope: int, declaration: Node, declarator: Node) -> None:
        declared = self.text(child(declaration, "type")) != "var"
        value = self._type_of(declaration, declarator)
        self.bind(scope, child(declarator, "name"), value, declared=declared)

    def on_formal_parameter(self, node: Node, scope: int) -> Visits:
        self._variable(scope, node, node)
        return others(node, scope, child(node, "name"))

    on_resource = on_formal_parameter

    def on_enhanced_for_statement(self, node: Node, scope: int) -> Visits:
        return self.on_formal_parameter(node, self.builder.add_scope(scope))

    def on_spread_parameter(self, node: Node, scope: int) -> Visits:
        type_ = child(node, -2)
        self.bind(scope, child(child(node, -1), "name"), (*self.instance(type_), MANY))
        return visits(scope, type_)

    def on_catch_formal_parameter(self, node: Node, scope: int) -> Visits:
        types = parts(part(node, "catch_type"))
        self.declare(scope, child(node, "name"), types[0] if len(types) == 1 else None)
        return visits(scope, *types)

    def on_instanceof_expression(self, node: Node, scope: int) -> Visits:
        self.declare(scope, child(node, "name"), child(node, "right"))
        return others(node, scope)

    def on_type_pattern(self, node: Node, scope: int) -> Visits:
        self.declare(scope, child(node, -1), child(node, -2))
        return others(node, scope)

    on_record_pattern_component = on_type_pattern

    def on_lambda_expression(self, node: Node, scope: int) -> Visits:
        inner, parameters = self.builder.add_scope(scope), child(node, "parameters")
        for name in parts(node, "identifier")[:1] + parts(parameters, "identifier"):
            if name != child(node, "body"):
                self.bind(inner, name)
        return others(node, inner)

    def on_field_declaration(self, node: Node, scope: int) -> Visits:
        modifiers = part(node, "modifiers")
        is_static = modifiers and any(one.type == "static" for one in modifiers.children)
        yield from visits(scope, modifiers, child(node, "type"))
        for one in node.children_by_field_name("declarator"):
            name, value, inner = child(one, "name"), self._type_of(node, one), scope
            if name and (is_static or node.type == "constant_declaration"):
                inner = self.variable(scope, name, node, value)
            else:
                self._variable(scope, node, one)
            yield child(one, "value"), inner

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_element_value_pair(self, node: Node, scope: int) -> Visits:
        return visits(scope, child(node, "value"))

    def on_labeled_statement(self, node: Node, scope: int) -> Visits:
        return visits(scope, child(node, -1))


def read(path: str, source: bytes) -> Facts:
    return Java("java", GRAMMAR, path, source).read()
