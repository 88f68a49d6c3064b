"""Read Ruby, where any name that is no variable is a call."""

import tree_sitter_ruby
from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    CALL,
    FILE,
    OWN_CLASS,
    RETURNED,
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
    parts,
    visits,
    words,
)
from assets.kinds.code.readers.building import Visits

GRAMMAR = Language(tree_sitter_ruby.language())

_MIXINS = words("include prepend extend")
_ATTRIBUTES = words("attr_reader attr_accessor")
_CLASS_MAKERS = {("Struct", "new"), ("Class", "new"), ("Data", "define")}
# Their symbols name methods that a framework will call.
_CALLBACKS = ("before_", "after_", "around_", "validate", "helper_method", "rescue_from")


class Ruby(Reader):
    names = words("identifier constant instance_variable class_variable super")
    keywords = {"self": SELF}
    members = {"scope_resolution": ("scope", "name")}
    indexes = {"element_reference": "object"}
    wrappers = {"parenthesized_statements": -1}
    built_in = words("string array hash integer float simple_symbol regex string_array true false")
    blocks = words("block do_block lambda")

    def read(self) -> Facts:
        # Whether a name is a variable depends on where it stands, which `step` is not told.
        self._scope = FILE
        self._singletons: dict[int, int] = {}  # by scope, the byte at which `class << self` ends
        self._results: list[tuple[int, Node | None]] = []  # read once the variables are known
        facts = super().read()
        for scope, node in self._results:
            self._result(scope, node)
        # A later mixin comes before an earlier one, and the superclass last.
        bases = [one for one in facts.references if one.kind == "extends"]
        facts.references = [one for one in facts.references if one.kind != "extends"] + bases[::-1]
        return facts

    def _value_in(self, scope: int, node: Node | None) -> Expression:
        self._scope = scope
        return self.value(node)

    def evaluate(self, node: Node, scope: int) -> Visits:
        self._scope = scope
        return super().evaluate(node, scope)

    def is_local(self, scope: int, name: str) -> bool:
        """A block sees the variables around it. A method and a class do not."""
        while (scope, name) not in self._locals:
            if self.builder.holder(scope).body == scope:
                return False
            scope = self.facts.scopes[scope].parent
        return True

    def step(self, node: Node) -> Step:
        kind = node.type
        if kind in ("instance_variable", "class_variable"):
            return Step(None, (SELF, self.text(node)))
        if kind == "scope_resolution" and not child(node, "scope"):
            return Step(None, (ROOT, self.text(child(node, "name"))), child(node, "name"))
        if kind == "identifier" and self.is_local(self._scope, self.text(node)):
            return super().step(node)
        if kind not in ("call", "identifier", "super"):
            return super().step(node)
        receiver, method = child(node, "receiver"), child(node, "method") or node
        name = self.text(method) if method.type != "call" else "call"  # as in `block.()`
        adds: Expression = (name, CALL)
        if method.type == "super":
            adds = (SUPER, self.builder.holder(self._scope).name, CALL)
        elif name == "new" and (not receiver or self.text(receiver) in ("self", "self.class")):
            receiver, adds = None, (OWN_CLASS, CALL)
        elif name == "new" and receiver and receiver.type in ("constant", "scope_resolution"):
            method, adds = self.last_name(receiver) or method, (*self.value(receiver), CALL)
            receiver = None
        elif name == "class" and self.text(receiver) == "self":
            # In a module, it is whichever class includes it.
            is_known = self.builder.holder(self.class_around(self._scope)).kind == "class"
            return Step(None, (OWN_CLASS,) if is_known else NOT_KNOWN)
        elif name in ("freeze", "dup", "tap") and receiver:
            return Step(receiver, aside=[child(node, "block")])
        elif not receiver and method.type == "constant":  # `Array(items)` does not call the class
            return Step(None, NOT_KNOWN, aside=[child(node, "arguments"), child(node, "block")])
        elif not receiver and self._is_in_inner_class():
            adds = (SELF, *adds)
        return Step(
            receiver, adds, method, [child(node, "arguments"), child(node, "block")], UNCOUNTED
        )

    def _is_in_inner_class(self) -> bool:
        """It sees the constants of the classes around it, but not their methods."""
        own = self.class_around(self._scope)
        return own != FILE and self.class_around(self.facts.scopes[own].parent) != FILE

    def on_call(self, node: Node, scope: int) -> Visits:
        name, given = self.text(child(node, "method")), parts(child(node, "arguments"))
        if child(node, "receiver"):
            return self.evaluate(node, scope)
        in_class = self.method_or_function(scope) == "method"
        symbols = [one for one in given if one.type == "simple_symbol"]
        if name in ("require", "require_relative", "autoload") and given:
            if [one.type for one in parts(given[-1])] == ["string_content"]:
                start = "./" if name == "require_relative" else ""
                self.builder.add_import(scope, start + self.text(child(given[-1], 0)), "", "", node)
        elif in_class and name in _MIXINS:
            named = [one for one in given if one.type in ("constant", "scope_resolution")]
            return list(self.extend(scope, named[::-1]))
        elif in_class and name in _ATTRIBUTES:
            for one in symbols:
                attribute = self.text(one)[1:]
                inner = self.builder.define(scope, "method", attribute, node)
                self._mark_if_singleton(node, scope, inner)
                self.builder.add_name(inner, RETURNED, (SELF, f"@{attribute}"))
        elif in_class and name.startswith(_CALLBACKS):
            for one in symbols:
                self.builder.refer(scope, "uses", (SELF, self.text(one)[1:]), one)
        return self.evaluate(node, scope)

    def _class(self, node: Node, scope: int, written: Node | None) -> int:
        """`class Shop::Cart` belongs to `Shop`."""
        *path, name = self.value(written)
        return self.builder.define(
            scope,
            "interface" if node.type == "module" else "class",
            self.last_name(written) or name,
            node,
            signature=self.text(node)[:1000].partition("\n")[0].partition("#")[0],
            owner=() if path == [ROOT] else tuple(path),
        )

    def on_class(self, node: Node, scope: int) -> Visits:
        inner = self._class(node, scope, child(node, "name"))
        base = child(child(node, "superclass"), 0)
        if base and base.type in ("constant", "scope_resolution"):
            yield from self.extend(inner, [base])
        else:
            yield base, scope
        yield child(node, "body"), inner

    on_module = on_class

    def on_singleton_class(self, node: Node, scope: int) -> Visits:
        body = child(node, "body")
        self._singletons[scope] = node.end_byte
        return visits(scope, body)

    def _mark_if_singleton(self, node: Node, scope: int, inner: int) -> None:
        if node.start_byte < self._singletons.get(scope, 0):
            self.mark("static", inner)

    def on_method(self, node: Node, scope: int) -> Visits:
        parameters, body, owner = (
            child(node, "parameters"),
            child(node, "body"),
            child(node, "object"),
        )
        heading = parameters or child(node, "name") or node
        is_owned = owner and owner.type == "constant"
        inner = self.builder.define(
            scope,
            "method" if is_owned else self.method_or_function(scope),
            child(node, "name") or "?",
            node,
            body=heading.next_sibling,
            owner=self.value(owner) if is_owned else (),
        )
        if owner:
            self.mark("static", inner)
        else:
            self._mark_if_singleton(node, scope, inner)
        last = child(body, -1) if body and body.type == "body_statement" else body
        self._results.append((inner, last))
        return visits(inner, parameters, body)

    on_singleton_method = on_method

    def _result(self, scope: int, node: Node | None) -> None:
        if node and node.type not in ("nil", "return"):
            if node.type in ("assignment", "operator_assignment"):
                node = child(node, "left")
            body = self.builder.holder(scope).body
            self.builder.add_name(body, RETURNED, self._value_in(scope, node), read_in=scope)

    def on_return(self, node: Node, scope: int) -> Visits:
        self._results.append((scope, child(child(node, 0), 0)))
        return others(node, scope)

    def on_method_parameters(self, node: Node, scope: int) -> Visits:
        for one in parts(node):
            if one.type == "destructured_parameter":
                yield from self.on_method_parameters(one, scope)
            else:
                self.bind(scope, one if one.type == "identifier" else child(one, "name"))
                yield child(one, "value"), scope

    on_block_parameters = on_lambda_parameters = on_method_parameters

    def _assign(self, target: Node | None, value: Expression, scope: int) -> Visits:
        if not target:
            return
        if target.type == "identifier":
            around = scope
            while (
                self.is_local(around, self.text(target))
                and (around, self.text(target)) not in self._locals
            ):
                around = self.facts.scopes[around].parent
            self.bind(around, target, value, read_in=scope)
        elif target.type in ("instance_variable", "class_variable"):
            if (around := self.class_around(scope)) != FILE:
                self.builder.add_name(around, target, value, read_in=scope)
        elif target.type == "call" and (method := child(target, "method")):
            receiver = child(target, "receiver")
            setter = (*self._value_in(scope, receiver), f"{self.text(method)}=")
            self.builder.refer(scope, "calls", setter, method)
            yield receiver, scope
        elif target.type == "keyword_pattern" and not child(target, "value"):  # `in {total:}`
            self.bind(scope, child(target, "key"))
        elif target.type.endswith(("_list", "_assignment", "_pattern", "_variable")):
            for one in parts(target):
                yield from self._assign(one, NOT_KNOWN, scope)
        else:
            yield target, scope

    def on_assignment(self, node: Node, scope: int) -> Visits:
        left, right = child(node, "left"), child(node, "right")
        value = self._value_in(scope, right)
        if left and left.type == "constant":
            maker = self.text(child(right, "receiver"))[:10], self.text(child(right, "method"))
            if maker not in _CLASS_MAKERS:
                yield right, self.variable(scope, left, node, value, declared=False)
                return
            inner = self._class(node, scope, left)
            yield from self.extend(
                inner, parts(child(right, "arguments"), "constant", "scope_resolution")
            )
            yield child(child(right, "block"), "body"), inner
            return
        if left and right and right.type == "nil" and left.type != "call":
            self._locals.add((scope, self.text(left)))
        else:
            yield from self._assign(left, value, scope)
        yield right, scope

    on_operator_assignment = on_assignment

    def on_exception_variable(self, node: Node, scope: int) -> Visits:
        classes = parts(child(node.parent, "exceptions"))
        value = (*self._value_in(scope, classes[0]), CALL) if len(classes) == 1 else NOT_KNOWN
        return self._assign(child(node, 0), value, scope)

    def on_for(self, node: Node, scope: int) -> Visits:
        yield from self._assign(child(node, "pattern"), NOT_KNOWN, scope)
        yield from others(node, scope, child(node, "pattern"))

    on_in_clause = on_for

    def on_alias(self, node: Node, scope: int) -> None:
        name, old = (self.text(child(node, at)).lstrip(":") for at in ("name", "alias"))
        inner = self.builder.define(scope, "method", name, node)
        self._mark_if_singleton(node, scope, inner)
        self.builder.refer(inner, "calls", (SELF, old), node)


def read(path: str, source: bytes) -> Facts:
    return Ruby("ruby", GRAMMAR, path, source).read()
