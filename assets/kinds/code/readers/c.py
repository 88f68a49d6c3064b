"""Read C and C++. A pointer counts as a collection, from which `*` and `->` take an item."""

import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    CALL,
    EVERYTHING,
    FILE,
    ITEM,
    MANY,
    OWN_CLASS,
    ROOT,
    SELF,
    UNCOUNTED,
    Expression,
    Facts,
    Reference,
    SymbolKind,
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
from assets.kinds.code.readers.building import MAX_NAME, Visits
from assets.kinds.code.readers.preprocessing import readable

_ONLY_IN_CPP = re.compile(
    rb"^[ \t]*(?:namespace[\w: \t]*\s*\{|template[ \t]*<|(?:public|private|protected):"
    rb"|class[ \t]+\w[\w \t]*\s*[:{;]|using[ \t]+\w+[ \t]*[\w=:]|#include <[a-z_]+>)",
    re.MULTILINE,
)
_CALL_IN_MACRO = re.compile(
    rb'"(?:\\.|[^"\\])*"?|(\.|->|##|::)?\s?(?<![\w\x80-\xff])([A-Za-z_]\w*)[ \t]*\('
)
_MAKERS = words("""make_unique make_shared static_cast dynamic_cast reinterpret_cast const_cast""")


class Declarator(NamedTuple):
    name: Node | None
    function: Node | None  # the part with the parameters, unless it is a pointer to a function
    levels: Expression  # a MANY for each pointer or array
    is_reference: bool


def _declarator(node: Node | None) -> Declarator:
    function, levels, is_reference = None, 0, False
    while node and node.type.endswith("_declarator") and "binding" not in node.type:
        if node.type == "function_declarator":
            function = node
        elif "pointer" in node.type or "array" in node.type:
            function, levels = None, levels + 1
        is_reference |= node.type == "reference_declarator"
        node = child(node, "declarator") or child(node, 0 if "attributed" in node.type else -1)
    return Declarator(node, function, (MANY,) * levels, is_reference)


class C(Reader):
    names = words("identifier type_identifier namespace_identifier")
    members = {
        "field_expression": ("argument", "field"),
        "qualified_identifier": ("scope", "name"),
    }
    calls = {
        "call_expression": ("function", "arguments"),
        "new_expression": ("type", "arguments"),
    }
    indexes = {"subscript_expression": "argument"}
    casts = {"cast_expression": "type", "compound_literal_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "type_descriptor": "type",
        "dependent_type": 0,
        "dependent_name": 0,
        "struct_specifier": "name",
        "class_specifier": "name",
        "union_specifier": "name",
        "enum_specifier": "name",
    }
    built_in = words("primitive_type sized_type_specifier string_literal number_literal")
    generics = dict.fromkeys(
        words("template_type template_function template_method"), ("name", "arguments")
    )
    lists = words(
        "unique_ptr shared_ptr optional vector list deque set unordered_set array span queue stack"
    )
    maps = words("map unordered_map")
    blocks = words(
        "compound_statement for_statement while_statement catch_clause lambda_expression"
    )
    ignored = words(
        "preproc_call attribute_specifier attribute_declaration template_parameter_list"
    )
    _unnamed_until = 0  # the byte at which the last namespace with no name ends

    def step(self, node: Node) -> Step:
        if node.type == "qualified_identifier":
            return self._qualified(node)
        if node.type == "this":
            return Step(None, (SELF, MANY))
        owner, operator = child(node, "argument"), self.text(child(node, "operator"))
        if node.type == "pointer_expression":
            return Step(owner, (ITEM if operator == "*" else MANY,))
        if node.type == "field_expression" and (field := child(node, "field")):
            if field.type == "qualified_identifier":  # `cart.Base::total`
                return Step(field, aside=[owner])
            step = self.member(owner, child(field, 0) if field.type == "dependent_name" else field)
            return step._replace(adds=(ITEM, *step.adds)) if operator == "->" else step
        if node.type == "new_expression":
            return super().step(node)._replace(adds=(CALL, MANY))
        if node.type == "call_expression":
            callee = child(node, "function")
            types = self.type_arguments(callee)
            if types and self.text(self.last_name(callee)) in _MAKERS:
                arguments = child(node, "arguments")
                if self.text(self.last_name(callee)).startswith("make"):
                    return Step(types[0], (CALL, MANY), None, [arguments], self.count(arguments))
                return Step(None, self.instance(types[0]), None, [types[0], arguments])
        return super().step(node)

    def instance(self, type_: Node | None) -> Expression:
        return (*super().instance(type_), *_declarator(child(type_, "declarator")).levels)

    def _qualified(self, node: Node) -> Step:
        """The grammar nests `a::b::c` to the right."""
        path: list[str] = []
        aside: list[Node | None] = []
        last: Node | None = node
        while last and last.type == "qualified_identifier":
            scope = child(last, "scope")
            path += self.value(scope) if scope else [ROOT]
            aside += self.type_arguments(scope)
            last = child(last, "name")
        step = self.member(None, last)
        return Step(None, (*path, *step.adds), step.name, [*aside, *step.aside])

    def _is_in_function(self, scope: int) -> bool:
        return self.builder.holder(scope).kind in ("function", "method", "variable")

    def _has(self, node: Node, keyword: str) -> bool:
        found = parts(node, "storage_class_specifier", "type_qualifier")
        return any(self.text(one) == keyword for one in found)

    def _whole(self, node: Node) -> Node:
        around = node.parent
        return around if around and around.type == "template_declaration" else node

    def _type_parameters(self, node: Node, scope: int) -> None:
        for one in parts(child(self._whole(node), "parameters")):
            name = child(one, "name") or part(one, "type_identifier")
            self.type_parameter(scope, child(one, "declarator") or name)

    # The preprocessor

    def on_preproc_include(self, node: Node, scope: int) -> None:
        self.builder.add_import(FILE, self.text(child(node, "path")), "", "", node)

    def on_preproc_def(self, node: Node, scope: int) -> None:
        name, value, parameters = (
            child(node, "name"),
            child(node, "value"),
            child(node, "parameters"),
        )
        if not name or not (value or parameters):  # a guard or a switch
            return
        kind: SymbolKind = "function" if parameters else "variable"
        inner = self.builder.define(FILE, kind, name, node, body=value if parameters else None)
        self.mark("macros", inner)
        if not value:
            return
        own = {self.text(one) for one in [name, *parts(parameters)]}
        row, start = value.start_point
        for line in self.builder.source[value.start_byte : value.end_byte].split(b"\n"):
            row += 1
            for found in _CALL_IN_MACRO.finditer(line):
                if found[2] and not found[1] and (called := found[2].decode()) not in own:
                    target, column = (called[:MAX_NAME],), start + found.start(2)
                    self.facts.references.append(Reference(inner, "calls", target, row, column))
            start = 0

    on_preproc_function_def = on_preproc_def

    # Namespaces

    def on_namespace_definition(self, node: Node, scope: int) -> Visits:
        name = "".join(self.text(child(node, "name")).split()).replace("::", ".")
        if name and node.children[0].type != "inline":
            scope = self.open_namespace(scope, name)
        elif not name:
            self._unnamed_until = max(self._unnamed_until, node.end_byte)
        return visits(scope, child(node, "body"))

    def _is_private(self, node: Node) -> bool:
        return node.start_byte < self._unnamed_until or self._has(node, "static")

    def on_using_declaration(self, node: Node, scope: int) -> None:
        *path, name = [one for one in self.value(child(node, -1)) if one != ROOT]
        if any(one.type == "namespace" for one in node.children):
            self.builder.add_import(scope, ".".join([*path, name]), EVERYTHING, "", node)
        elif self.method_or_function(scope) != "method":  # else it is inherited anyway
            self.builder.add_import(scope, ".".join(path), name, name, node)

    def on_namespace_alias_definition(self, node: Node, scope: int) -> None:
        module = self.text(child(node, -1)).replace("::", ".").strip(".")
        self.builder.add_import(scope, module, "", self.text(child(node, "name")), node)

    # Types

    def on_struct_specifier(self, node: Node, scope: int) -> Visits:
        name, body, around = child(node, "name"), child(node, "body"), node.parent or node
        if not body:
            yield name, scope
            return
        is_typedef = around.type == "type_definition"
        if is_typedef and not name:
            name = _declarator(child(around, "declarator")).name
        is_enum = node.type == "enum_specifier"
        if not (name and (last := self.last_name(name))):
            yield body, scope if is_enum else self.builder.add_scope(scope)
            return
        inner = self.builder.define(
            scope,
            "class",
            last,
            around if is_typedef else node,
            body=body,
            outer=around if is_typedef else self._whole(node),
            owner=self.value(name)[:-1],
        )
        if self._is_private(node):
            self.mark("private", inner)
        self._type_parameters(node, inner)
        yield from self.extend(inner, parts(part(node, "base_class_clause")))
        is_scoped = any(one.type in ("class", "struct") for one in node.children)
        yield body, inner if is_scoped or not is_enum else scope

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def on_enumerator(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            yield child(node, "value"), self.variable(scope, name, node, NOT_KNOWN)

    def on_type_definition(self, node: Node, scope: int) -> Visits:
        type_ = child(node, "type")
        names = [_declarator(one).name for one in node.children_by_field_name("declarator")]
        value = self.value(type_)
        if child(type_, "body") and not child(type_, "name") and names:
            value = (self.text(names[0]),)
        inner = scope
        for name in names or [child(node, "name")]:
            if name and (self.text(name),) != value:
                inner = self.variable(
                    scope, name, node, value, outer=self._whole(node), kind="type"
                )
                self._type_parameters(node, inner)
        return visits(scope if child(type_, "body") else inner, type_)

    on_alias_declaration = on_type_definition

    def on_friend_declaration(self, node: Node, scope: int) -> Visits:
        return visits(
            self.facts.scopes[scope].parent if scope else scope, part(node, "function_definition")
        )

    # Functions and variables

    def _function(self, node: Node, declarator: Node, scope: int, bind_in: int) -> int:
        name, function, *_ = _declarator(declarator)
        step = self._qualified(name) if name else Step(None, ("?",))
        *owner, written = step.adds
        found = parts(child(function, "parameters"))
        if [self.text(one) for one in found] == ["void"]:
            found = []
        is_open = "..." in self.text(child(function, "parameters"))
        # Defaults are written only where a function is first declared, which may be elsewhere.
        in_class = self.method_or_function(scope) == "method"
        least = sum(one.type == "parameter_declaration" for one in found) if in_class else 0
        at: Node | str = step.name or written
        if name and name.type == "operator_cast":
            at = written.partition("(")[0]
        elif written.isupper() and not (child(node, "type") or in_class or owner):
            at = self.text(function)  # made by a macro, such as `TEST(Cart, AddsUp)`
        inner = self.builder.define(
            bind_in,
            "method" if in_class or owner else "function",
            at,
            node,
            body=part(node, "field_initializer_list") or child(node, "body"),
            outer=self._whole(node),
            owner=tuple(owner),
            least=least,
            most=UNCOUNTED if is_open else len(found),
        )
        if not in_class and not owner and self._is_private(node):
            self.mark("private", inner)
        self._type_parameters(node, inner)
        type_ = child(part(function, "trailing_return_type"), 0) or child(node, "type")
        if type_:
            self.returns(inner, (*self.instance(type_), *_declarator(declarator).levels))
        return inner

    def on_function_definition(self, node: Node, scope: int) -> Visits:
        declarator = child(node, "declarator")
        if part(node, "delete_method_clause"):
            return
        is_function = declarator and (
            _declarator(declarator).function or "operator" in self.text(declarator)
        )
        if not (declarator and is_function) or self._is_in_function(scope):
            # A macro that opens a block, such as `for_each(item) {`.
            yield child(node, "body"), scope
            return
        inner = self._function(node, declarator, scope, scope)
        yield child(_declarator(declarator).function, "parameters"), inner
        yield from others(node, inner, declarator)

    def on_field_initializer(self, node: Node, scope: int) -> Visits:
        """Of a base class, it calls the constructor."""
        first, arguments = child(node, 0), child(node, -1)
        if first and self.text(first)[:1].isupper():
            step = self._qualified(first)
            self.builder.refer(scope, "calls", step.adds, step.name or first, self.count(arguments))
        return visits(scope, arguments)

    def _typed(self, type_: Node | None, declarator: Declarator, given: Expression) -> Expression:
        if type_ and type_.type == "placeholder_type_specifier":
            return given
        return (*self.instance(type_), *declarator.levels)

    def on_parameter_declaration(self, node: Node, scope: int) -> Visits:
        declarator, type_ = _declarator(child(node, "declarator")), child(node, "type")
        if declarator.name and declarator.name.type == "identifier":
            value = self._typed(type_, declarator, NOT_KNOWN)
            self.bind(scope, declarator.name, value, declared=True)
        return visits(scope, type_, child(node, "default_value"))

    on_optional_parameter_declaration = on_variadic_parameter_declaration = on_parameter_declaration

    def on_lambda_capture_initializer(self, node: Node, scope: int) -> Visits:
        outside, given = self.facts.scopes[scope].parent, child(node, "right")
        self.bind(scope, child(node, "left"), self.value(given), read_in=outside)
        return visits(outside, given)

    def on_if_statement(self, node: Node, scope: int) -> Visits:
        """A long chain of `else if` must not count as deep nesting."""
        declares = part(child(node, "condition"), "declaration", "init_statement")
        return self.enter(node, scope) if declares else others(node, scope)

    def on_for_range_loop(self, node: Node, scope: int) -> Visits:
        inner, written = self.builder.add_scope(scope), child(node, "declarator")
        item = (*self.value(child(node, "right")), ITEM)
        self._local(inner, _declarator(written), child(node, "type"), item)
        return others(node, inner, written)

    def _local(
        self, scope: int, declarator: Declarator, type_: Node | None, given: Expression
    ) -> None:
        value = self._typed(type_, declarator, given)
        declared = value is not given
        if names := parts(declarator.name, "identifier"):  # `auto [key, value]`
            for name in names:
                self.bind(scope, name)
        else:
            self.bind(scope, declarator.name, value, declared=declared)

    def on_declaration(self, node: Node, scope: int) -> Visits:
        type_, written = child(node, "type"), node.children_by_field_name("declarator")
        is_local, is_field = self._is_in_function(scope), node.type == "field_declaration"
        inner = scope
        for one in written:
            declarator = _declarator(one)
            name, function = declarator.name, declarator.function
            given = child(one, "value") or child(node, "value") or child(node, "default_value")
            value = self._typed(type_, declarator, self.value(given))
            is_ahead = function and (is_local or self._has(node, "static"))  # of one in this file
            if not name or (is_ahead and self.facts.language == "c"):
                continue
            if function and not is_local:
                inner = self._prototype(node, one, scope, is_pure=bool(given))
                yield child(function, "parameters"), inner
                continue
            if is_local or (is_field and not self._has(node, "static")):
                self._local(scope, declarator, type_, self.value(given))
            elif (given or not self._has(node, "extern")) and name.type != "qualified_identifier":
                inner = self.variable(scope, name, node, value, outer=self._whole(node))
                if not is_field and self._is_private(node):
                    self.mark("private", inner)
            if not (is_field or declarator.levels or declarator.is_reference):
                self._construct(inner, type_, child(function, "parameters") or given)
            yield from visits(inner, given, child(one, "size"))
        if written or child(type_, "body"):
            yield type_, scope if child(type_, "body") else inner

    on_field_declaration = on_declaration

    def _construct(self, scope: int, type_: Node | None, given: Node | None) -> None:
        """`Cart cart(1);`"""
        is_made = not given or given.type.endswith("_list")
        if is_made and self.facts.language == "cpp" and (at := self.last_name(type_)):
            self.builder.refer(scope, "calls", self.value(type_), at, self.count(given))

    def _prototype(self, node: Node, declarator: Node, scope: int, is_pure: bool) -> int:
        """It is a symbol, as it often has the doc. It is bound out of sight, so that calls reach
        the definition, which it uses."""
        if is_pure:
            return self._function(node, declarator, scope, scope)
        inner = self._function(node, declarator, scope, self.builder.add_scope(scope))
        self.mark("prototypes", inner)
        one = self.builder.holder(inner)
        if at := _declarator(declarator).name:
            is_constructor = one.name == self.builder.holder(scope).name
            target = (OWN_CLASS, OWN_CLASS) if is_constructor else (*one.owner, one.name)
            self.builder.refer(self.builder.add_scope(scope, beside=inner), "uses", target, at)
        return inner


@cache
def _grammar(language: str) -> Language:
    return Language(import_module(f"tree_sitter_{language}").language())


def read_as(language: str, path: str, source: bytes) -> Facts:
    reader = C(language, _grammar(language), path, readable(source, _grammar(language)))
    reader.builder.source = source  # signatures are as they were written
    return reader.read()


def read(path: str, source: bytes) -> Facts:
    is_cpp = path.lower().endswith(".h") and _ONLY_IN_CPP.search(source)
    return read_as("cpp" if is_cpp else "c", path, source)
