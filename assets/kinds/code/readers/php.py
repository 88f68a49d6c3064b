"""Read PHP. Variables and properties keep their `$`, so they never meet a function's name."""

import re

import tree_sitter_php
from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    FILE,
    ITEM,
    MANY,
    OWN_CLASS,
    ROOT,
    SELF,
    UNKNOWN,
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

GRAMMAR = Language(tree_sitter_php.language_php())

_PARENT = "parent::"  # not SUPER, which would look in the class's traits first
_KEYWORDS = {"$this": SELF, "self": OWN_CLASS, "static": OWN_CLASS}
_METHOD_CALLS = words(
    "member_call_expression nullsafe_member_call_expression scoped_call_expression"
)
_PROPERTIES = words("member_access_expression nullsafe_member_access_expression")
_DOC_TYPE = re.compile(
    r"@(var|return|param)\s+(?:null\||\?)?(\$this|[\w\\]+)(\[\])?(?:\|null)?(?:[ \t]+(\$\w+)|\s|$)"
)
_NO_CLASS = words("array iterable mixed object callable")
_INCLUDED = re.compile(
    r"""\(?(?:(?:__DIR__|dirname\(__FILE__\))\s*\.\s*['"]/|['"])([^'"$]+)['"]\)?"""
)


def _path(name: str) -> Expression:
    if keyword := _KEYWORDS.get(name):
        return (keyword,)
    if name == "parent":
        return (OWN_CLASS, _PARENT)
    first, *rest = name.removeprefix("namespace\\").split("\\")
    return (first or ROOT, *rest)


class Php(Reader):
    names = words("name qualified_name relative_name variable_name relative_scope")
    members = dict.fromkeys(_PROPERTIES, ("object", "name")) | {
        "scoped_property_access_expression": ("scope", "name"),
        "class_constant_access_expression": (0, -1),
    }
    calls = dict.fromkeys(_METHOD_CALLS, ("name", "arguments")) | {
        "function_call_expression": ("function", "arguments"),
        "object_creation_expression": (0, 1),
    }
    indexes = {"subscript_expression": 0}
    wrappers = dict.fromkeys(
        words("parenthesized_expression clone_expression named_type optional_type"), 0
    )
    built_in = words("string encapsed_string integer float boolean")
    ignored = words("goto_statement named_label_statement declare_directive")

    def step(self, node: Node) -> Step:
        if node.type in self.names:
            return Step(None, _path(self.text(node)), node)
        if node.type in _METHOD_CALLS or node.type in _PROPERTIES:
            owner, name = child(node, "object") or child(node, "scope"), child(node, "name")
            if not name or name.type != "name":  # `$this->$name()`
                return Step(None, NOT_KNOWN, None, parts(node))
            if node.type in _PROPERTIES:
                return Step(owner, (f"${self.text(name)}",))
            arguments = child(node, "arguments")
            return Step(owner, (self.text(name), CALL), name, [arguments], self.count(arguments))
        if (
            node.type == "class_constant_access_expression"
            and self.text(child(node, -1)) == "class"
        ):
            return Step(child(node, 0))
        return super().step(node)

    def instance(self, type_: Node | None) -> Expression:
        if type_ and type_.type in ("union_type", "type_list"):
            types = [one for one in parts(type_) if self.text(one) not in ("null", "false")]
            type_ = types[0] if len(types) == 1 else None
        if type_ and type_.type == "primitive_type" and self.text(type_) not in _NO_CLASS:
            return (BUILT_IN,)
        return (SELF,) if self.text(type_) == "static" else super().instance(type_)

    def _documented(self, doc: str) -> dict[str, Expression]:
        """The types that a doc comment gives, by parameter, or under `var` or `return`."""
        found: dict[str, Expression] = {}
        for tag, name, many, variable in _DOC_TYPE.findall(doc):
            if name not in _NO_CLASS:
                value = (SELF,) if name in ("$this", "static") else (*_path(name), CALL)
                found[variable if tag == "param" else tag] = (*value, MANY) if many else value
        return found

    def _typed(self, type_: Node | None, documented: Expression | None) -> Expression:
        value = self.instance(type_)
        return documented if documented and value[0] == UNKNOWN else value

    def on_program(self, node: Node, scope: int) -> Visits:
        """Without braces, a namespace lasts until the next."""
        for one in parts(node):
            if one.type == "namespace_definition":
                scope = self.open_namespace(FILE, ".".join(_path(self.text(child(one, "name")))))
                yield child(one, "body"), scope
            else:
                yield one, scope

    def on_namespace_use_declaration(self, node: Node, scope: int) -> None:
        prefix = self.text(part(node, "namespace_name"))
        for clause in parts(child(node, "body") or node, "namespace_use_clause"):
            *path, name = f"{prefix}\\{self.text(child(clause, 0))}".strip("\\").split("\\")
            alias = self.text(child(clause, "alias")) or name
            self.builder.add_import(scope, ".".join(path), name, alias, clause)

    def on_require_expression(self, node: Node, scope: int) -> Visits:
        if found := _INCLUDED.fullmatch(self.text(child(node, 0))):
            self.builder.add_import(scope, f"./{found[1]}", "", "", node)
        return others(node, scope)

    on_require_once_expression = on_require_expression
    on_include_expression = on_include_once_expression = on_require_expression

    def on_class_declaration(self, node: Node, scope: int) -> Visits:
        is_class = node.type not in ("interface_declaration", "trait_declaration")
        name = "class@anonymous" if node.type == "anonymous_class" else None
        inner = self.define(scope, "class" if is_class else "interface", node, name=name)
        # A trait's methods come before the parent's.
        for clause in parts(child(node, "body"), "use_declaration") + parts(
            node, "base_clause", "class_interface_clause"
        ):
            yield from self.extend(inner, parts(clause, *self.names))
        if parent := child(part(node, "base_clause"), 0):
            self.builder.add_name(inner, _PARENT, (*self.value(parent), CALL), read_in=scope)
        yield part(node, "arguments"), scope
        yield from visits(inner, child(node, "attributes"), child(node, "body"))

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def on_use_declaration(self, node: Node, scope: int) -> None:
        """Read with its class."""

    def on_function_definition(self, node: Node, scope: int) -> Visits:
        inner = self.define(scope, self.method_or_function(scope), node)
        documented = self._documented(self.builder.holder(inner).doc)
        self.returns(inner, self._typed(child(node, "return_type"), documented.get("return")))
        self._parameters(node, inner, documented)
        return others(node, inner, child(node, "name"))

    on_method_declaration = on_function_definition

    def on_anonymous_function(self, node: Node, scope: int) -> Visits:
        inner = self.builder.add_scope(scope)
        self._parameters(node, inner, {})
        return others(node, inner)

    on_arrow_function = on_anonymous_function

    def _parameters(self, node: Node, scope: int, documented: dict[str, Expression]) -> None:
        for one in parts(child(node, "parameters")):
            name = child(one, "name")
            value = self._typed(child(one, "type"), documented.get(self.text(name)))
            if one.type == "variadic_parameter":
                value = (*value, MANY)
            self.bind(scope, name, value, declared=value != NOT_KNOWN)
            if one.type == "property_promotion_parameter":
                self.bind(self.facts.scopes[scope].parent, name, value, declared=True)

    def on_property_declaration(self, node: Node, scope: int) -> Visits:
        above = node.prev_sibling
        doc = self.text(above) if above and above.type == "comment" else ""
        value = self._typed(child(node, "type"), self._documented(doc).get("var"))
        for one in parts(node, "property_element") if value != NOT_KNOWN else ():
            self.bind(scope, child(one, "name"), value, declared=True)
        return others(node, scope)

    def on_const_declaration(self, node: Node, scope: int) -> Visits:
        for one in parts(node, "const_element"):
            if name := child(one, 0):
                value = child(one, 1)
                yield value, self.variable(scope, name, node, self.value(value))

    def on_enum_case(self, node: Node, scope: int) -> Visits:
        if name := child(node, "name"):
            yield child(node, "value"), self.variable(scope, name, node, (OWN_CLASS, CALL))

    def _assign(self, scope: int, target: Node | None, value: Expression) -> None:
        if not target:
            return
        if target.type == "variable_name":
            self.bind(scope, target, value)
        elif target.type in ("list_literal", "by_ref"):
            for one in parts(target):
                self._assign(scope, one, NOT_KNOWN)
        elif len(named := self.value(target)) == 2 and named[0] in (SELF, OWN_CLASS):
            around = self.class_around(scope)
            if around != FILE:
                self.builder.add_name(around, named[1], value, read_in=scope)

    def on_assignment_expression(self, node: Node, scope: int) -> Visits:
        right = child(node, "right")
        if right and right.type != "null":
            self._assign(scope, child(node, "left"), self.value(right))
        return others(node, scope)

    on_reference_assignment_expression = on_assignment_expression

    def on_foreach_statement(self, node: Node, scope: int) -> Visits:
        target = child(node, 1)
        if target and target.type == "pair":
            self._assign(scope, child(target, 0), NOT_KNOWN)
            target = child(target, 1)
        self._assign(scope, target, (*self.value(child(node, 0)), ITEM))
        return others(node, scope)

    def on_catch_clause(self, node: Node, scope: int) -> Visits:
        self._assign(scope, child(node, "name"), self.instance(child(node, "type")))
        return others(node, scope)

    def on_argument(self, node: Node, scope: int) -> Visits:
        return others(node, scope, child(node, "name"))

    def is_local(self, scope: int, name: str) -> bool:
        return name.startswith("$")


def read(path: str, source: bytes) -> Facts:
    return Php("php", GRAMMAR, path, source).read()
