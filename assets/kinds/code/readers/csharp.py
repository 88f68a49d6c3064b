"""Read C#."""

import re

import tree_sitter_c_sharp
from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    CALL,
    EVERYTHING,
    ITEM,
    OWN_CLASS,
    ROOT,
    SELF,
    SUPER,
    UNCOUNTED,
    Expression,
    Facts,
)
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

GRAMMAR = Language(tree_sitter_c_sharp.language())

_DOC_REFERENCE = re.compile(r'<\w+ (?:cref|name|langword)="([^"<]*)"\s*/?>')
_DOC_TAG = re.compile(r"</?(?:summary|remarks|returns|param|typeparam|exception|para|c|see)>")


class CSharp(Reader):
    names = words("identifier")
    keywords = {"this": SELF, "base": SUPER}
    members = {
        "member_access_expression": ("expression", "name"),
        "qualified_name": ("qualifier", "name"),
        "alias_qualified_name": ("alias", "name"),
        "member_binding_expression": ("condition", "name"),
    }
    calls = {
        "invocation_expression": ("function", "arguments"),
        "object_creation_expression": ("type", "arguments"),
    }
    indexes = {"element_access_expression": "expression"}
    casts = {"cast_expression": "type", "as_expression": "right"}
    wrappers = {
        "parenthesized_expression": 0,
        "await_expression": 0,
        "postfix_unary_expression": 0,
        "conditional_access_expression": -1,
        "nullable_type": "type",
        "ref_type": "type",
        "primary_constructor_base_type": "type",
    }
    built_in = words(
        "predefined_type string_literal interpolated_string_expression integer_literal"
    )
    arrays = {"array_type": "type"}
    generics = {"generic_name": (0, -1)}
    boxes = words("Task ValueTask")
    lists = words(
        """List IList IReadOnlyList IEnumerable ICollection IReadOnlyCollection HashSet ISet Queue
        Stack IQueryable ImmutableArray Span ReadOnlySpan"""
    )
    maps = words("Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary")
    blocks = words(
        """block for_statement using_statement catch_clause switch_section switch_expression_arm
        lambda_expression anonymous_method_expression query_expression"""
    )
    ignored = words("goto_statement preproc_define preproc_pragma")

    def read(self) -> Facts:
        definitions = super().read().definitions
        for at, one in enumerate(definitions):
            plain = _DOC_TAG.sub("", _DOC_REFERENCE.sub(r"\1 ", one.doc))
            lines = (" ".join(line.split()) for line in plain.split("\n"))
            definitions[at] = one._replace(doc="\n".join(filter(None, lines)))
        return self.facts

    def step(self, node: Node) -> Step:
        if node.type == "alias_qualified_name":
            return Step(None, (ROOT, self.value(child(node, "name"))[-1]), child(node, "name"))
        if node.type == "member_binding_expression":  # the `.b` of `a?.b`
            around = node.parent
            while around and not (
                around.type == "conditional_access_expression"
                and around.children[0].end_byte <= node.start_byte
            ):
                around = around.parent
            owner = self.value(child(around, "condition"))
            step = self.member(None, child(node, "name"))
            return step._replace(adds=(*owner, *step.adds))
        return super().step(node)

    def _dotted(self, node: Node | None) -> str:
        return ".".join(one for one in self.value(node) if one != ROOT)

    def _has(self, node: Node | None, *keywords: str) -> bool:
        found = node.children if node else []
        return any(
            (self.text(one) if one.type == "modifier" else one.type) in keywords for one in found
        )

    def on_using_directive(self, node: Node, scope: int) -> None:
        module = self._dotted(child(node, -1))
        if alias := self.text(child(node, "name")):
            module, _, name = module.rpartition(".")
            self.builder.add_import(scope, module, name, alias, node)
            return
        self.builder.add_import(scope, module, EVERYTHING, "", node)
        if self._has(node, "global"):
            self.facts.extra.setdefault("global", []).append(module)

    def on_namespace_declaration(self, node: Node, scope: int) -> Visits:
        name = child(node, "name")
        return others(node, self.open_namespace(scope, self._dotted(name)), name)

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_class_declaration(self, node: Node, scope: int) -> Visits:
        is_class = node.type != "interface_declaration"
        inner, bases = (
            self.define(scope, "class" if is_class else "interface", node),
            part(node, "base_list"),
        )
        yield from self.extend(inner, parts(bases))
        for one in [bases, *parts(bases)]:
            yield part(one, "argument_list"), inner
        yield from others(node, inner, child(node, "name"), bases)

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def on_delegate_declaration(self, node: Node, scope: int) -> Visits:
        return others(node, self.define(scope, "type", node), child(node, "name"))

    def on_enum_member_declaration(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            yield from others(node, self.variable(scope, name, node, (OWN_CLASS, CALL)), name)

    def on_type_parameter(self, node: Node, scope: int) -> None:
        name, bound = child(node, "name"), None
        for clause in parts(
            node.parent and node.parent.parent, "type_parameter_constraints_clause"
        ):
            if self.text(child(clause, 0)) == self.text(name):
                bound = next(filter(None, (child(one, "type") for one in parts(clause))), None)
        self.type_parameter(scope, name, bound)

    def _arity(self, parameters: Node | None) -> tuple[int, int]:
        found = parts(parameters, "parameter")
        # An extension method's first argument may stand before the dot.
        least = sum(not self._has(one, "=", "this", "params") for one in found)
        is_open = any(self._has(one, "params") for one in [parameters, *found])
        return least, UNCOUNTED if is_open else len(found)

    def on_method_declaration(self, node: Node, scope: int) -> Visits:
        written, parameters = child(node, "name"), child(node, "parameters")
        name = {
            "destructor_declaration": f"~{self.text(written)}",
            "operator_declaration": f"operator {self.text(child(node, 'operator'))}",
            "conversion_operator_declaration": f"operator {self.text(child(node, 'type'))}",
            "indexer_declaration": "this[]",
        }.get(node.type)
        # An interface's method that is implemented explicitly is not called by its bare name.
        if explicit := part(node, "explicit_interface_specifier"):
            name = f"{self.value(child(explicit, 0))[-1]}.{name or self.text(written)}"
        kind = self.method_or_function(scope)
        inner = self.define(scope, kind, node, name=name, arity=self._arity(parameters))
        if type_ := child(node, "returns") or child(node, "type"):
            self.returns(inner, self.instance(type_))
        self.bind(inner, child(parameters, "name"), self.instance(child(parameters, "type")))
        return others(node, inner, written)

    on_constructor_declaration = on_destructor_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_local_function_statement = on_indexer_declaration = on_method_declaration

    def on_constructor_initializer(self, node: Node, scope: int) -> Visits:
        arguments = part(node, "argument_list")
        target = SUPER if self._has(node, "base") else SELF
        self.builder.refer(scope, "calls", (target,), node, self.count(arguments))
        return visits(scope, arguments)

    def on_property_declaration(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            type_, value = child(node, "type"), child(node, "value")
            body = child(node, "accessors") or value
            inner = self.builder.define(scope, "variable", name, node, body=body)
            # Not as declared, so that in `Color Color` the type is not taken for the property.
            self.builder.add_name(scope, name, self.instance(type_))
            self.builder.add_name(inner, "value", self.instance(type_))
            self._construct(inner, type_, value)
            yield from others(node, inner, name)

    on_event_declaration = on_property_declaration

    def _construct(self, scope: int, type_: Node | None, value: Node | None) -> None:
        """`Cart cart = new();`"""
        if value and value.type == "implicit_object_creation_expression":
            count = self.count(part(value, "argument_list"))
            self.builder.refer(scope, "calls", self.value(type_), value, count)

    def _typed(self, type_: Node | None, otherwise: Expression = NOT_KNOWN) -> Expression:
        return self.instance(type_) if type_ and type_.type != "implicit_type" else otherwise

    def on_variable_declaration(self, node: Node, scope: int) -> Visits:
        type_, around = child(node, "type"), node.parent or node
        is_symbol = around.type == "field_declaration" and self._has(around, "const", "static")
        yield type_, scope
        for one in parts(node, "variable_declarator"):
            name, inner = child(one, "name"), scope
            given = child(one, -1) if self._has(one, "=") else None
            value = self._typed(type_, self.value(given))
            if name and is_symbol:
                inner = self.variable(scope, name, around, value)
            else:
                self.bind(scope, name, value, declared=self.text(type_) != "var")
            self._construct(inner, type_, given)
            yield from others(one, inner, name)

    def on_parameter(self, node: Node, scope: int) -> Visits:
        self.bind(scope, child(node, "name"), self._typed(child(node, "type")), declared=True)
        return others(node, scope, child(node, "name"))

    on_declaration_pattern = on_declaration_expression = on_catch_declaration = on_parameter
    on_recursive_pattern = on_var_pattern = on_from_clause = on_parameter

    def on_implicit_parameter(self, node: Node, scope: int) -> None:
        self.bind(scope, node)

    def on_parenthesized_variable_designation(self, node: Node, scope: int) -> None:
        for name in parts(node, "identifier"):
            self.bind(scope, name)

    def on_foreach_statement(self, node: Node, scope: int) -> Visits:
        inner, left = self.builder.add_scope(scope), child(node, "left")
        if left and left.type == "identifier":
            value = self._typed(child(node, "type"), (*self.value(child(node, "right")), ITEM))
            self.bind(inner, left, value, read_in=scope)
        return others(node, inner)

    def on_argument(self, node: Node, scope: int) -> Visits:
        return others(node, scope, child(node, "name"))

    def on_initializer_expression(self, node: Node, scope: int) -> Visits:
        """The names to the left in `new Cart { Total = 1 }` are that class's."""
        type_ = child(node.parent, "type")
        for one in parts(node):
            left = child(one, "left") if one.type == "assignment_expression" else None
            if left and type_:
                self.builder.refer(scope, "uses", (*self.instance(type_), self.text(left)), left)
            yield child(one, "right") if left else one, scope

    def on_attribute(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            *path, last = self.value(name)
            full = f"{last.removesuffix('Attribute')}Attribute"
            self.builder.refer(scope, "uses", (*path, full), name)
        return others(node, scope, name)

    def on_preproc_if(self, node: Node, scope: int) -> Visits:
        return others(node, scope, child(node, "condition"))


def read(path: str, source: bytes) -> Facts:
    return CSharp("csharp", GRAMMAR, path, source).read()
