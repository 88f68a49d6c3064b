"""Read Rust. An `Option` or a `Result` counts as a collection, from which `?` takes an item."""

import re

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

from assets.kinds.code.facts import (
    CALL,
    EVERYTHING,
    FILE,
    ITEM,
    OWN_CLASS,
    SELF,
    UNKNOWN,
    Expression,
    Facts,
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
from assets.kinds.code.readers.building import Visits, line_of

GRAMMAR = Language(tree_sitter_rust.language())

_TEST = re.compile(r"#\[(\w+::)*(test|rstest|test_case|bench)\b")
_PATH = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_QUOTING = words("quote quote_spanned parse_quote stringify")  # what they hold is not run
_MAX_MACROS = 16  # one inside another, each of which parses all that it holds again
_BOXING = {(box, "new") for box in ("Box", "Rc", "Arc")}
_PATTERN_NAMES = words("identifier shorthand_field_identifier")


class Rust(Reader):
    names = words("identifier type_identifier self crate super")
    members = {
        "field_expression": ("value", "field"),
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }
    calls = {"call_expression": ("function", "arguments"), "struct_expression": ("name", "body")}
    indexes = {"index_expression": 0, "try_expression": 0}
    casts = {"type_cast_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "await_expression": 0,
        "unary_expression": 0,
        "reference_expression": "value",
        "reference_type": "type",
        "pointer_type": "type",
        "dynamic_type": "trait",
        "abstract_type": "trait",
        "bounded_type": 0,
        "bracketed_type": 0,
        "qualified_type": "alias",
    }
    built_in = words("primitive_type string_literal raw_string_literal integer_literal")
    arrays = {"array_type": "element"}
    generics = {
        "generic_type": ("type", "type_arguments"),
        "generic_type_with_turbofish": ("type", "type_arguments"),
        "generic_function": ("function", "type_arguments"),
    }
    boxes = words("Box Rc Arc Pin Cow MutexGuard Ref RefMut")
    lists = words("Vec VecDeque HashSet BTreeSet Option Result Mutex RwLock RefCell")
    maps = words("HashMap BTreeMap")
    ignored = words("attribute_item inner_attribute_item lifetime label visibility_modifier")

    def file_doc(self) -> str:
        found = parts(self.builder.root, "line_comment")
        lines = [self.text(one)[3:].strip() for one in found if child(one, "inner")]
        return "\n".join(lines)

    def step(self, node: Node) -> Step:
        if node.type in self.names and (name := self.text(node)) in ("self", "Self"):
            is_path = node.parent and node.parent.type.startswith("scoped_")
            start = OWN_CLASS if name == "Self" else name if is_path else SELF
            return Step(None, (start,), node)
        callee = child(node, "function") if node.type == "call_expression" else None
        if callee and callee.type == "scoped_identifier" and self.value(callee)[-2:] in _BOXING:
            return Step(child(child(node, "arguments"), 0))
        return super().step(node)

    def type_arguments(self, node: Node | None) -> list[Node]:
        return [one for one in super().type_arguments(node) if one.type != "lifetime"]

    def _attributes(self, node: Node) -> list[Node]:
        found, above = [], node.prev_sibling
        while above and (above.type == "attribute_item" or above.is_extra):
            found += [] if above.is_extra else [above]
            above = above.prev_sibling
        return found

    def _item(
        self,
        scope: int,
        kind: SymbolKind,
        node: Node,
        name: str | None = None,
        body: Node | None = None,
    ) -> int:
        attributes = self._attributes(node)
        above = [self.builder.doc_above(one) for one in [*attributes[::-1], node]]
        body = body or (child(node, "body") if node.type != "enum_variant" else None)
        inner = self.builder.define(
            scope,
            kind,
            name or child(node, "name") or "?",
            node,
            body=body,
            doc="\n".join(filter(None, above)),
            owner=self._owners.get(scope, ()),
        )
        if attributes:
            one = self.facts.definitions[-1]._replace(first_line=line_of(attributes[-1]))
            if any(_TEST.match(self.text(attribute)) for attribute in attributes):
                one = one._replace(signature=f"#[test] {one.signature}")
            self.facts.definitions[-1] = one
        return inner

    # Modules

    def on_mod_item(self, node: Node, scope: int) -> Visits:
        name, body = self.text(child(node, "name")), child(node, "body")
        around = self.namespace_at(scope)
        if body:
            inner = self.open_namespace(scope, name)
            for keyword in ("self", "super"):
                self._import(inner, (keyword,), "", keyword, node)
            yield body, inner
        else:
            paths = [
                found[1] for one in self._attributes(node) if (found := _PATH.match(self.text(one)))
            ]
            self.facts.extra.setdefault("mods", []).append([around, name, *paths[:1]])
        self._import(scope, ("self", name), "", name, node)

    def _import(self, scope: int, path: Expression, name: str, alias: str, node: Node) -> None:
        """The module starts with the inline modules that it is written in, then a space."""
        module = f"{self.namespace_at(scope)} {'::'.join(path)}"
        self.builder.add_import(scope, module, name, alias, node)

    def on_use_declaration(self, node: Node, scope: int) -> None:
        waiting: list[tuple[Expression, Node | None]] = [((), child(node, "argument"))]
        while waiting:
            before, one = waiting.pop()
            if not one:
                continue
            if one.type == "use_list":
                waiting += [(before, inner) for inner in parts(one)[::-1]]
            elif one.type == "scoped_use_list":
                waiting.append(((*before, *self._path(child(one, "path"))), child(one, "list")))
            elif one.type == "use_wildcard":
                self._import(scope, (*before, *self._path(child(one, 0))), EVERYTHING, "", one)
            else:
                is_renamed = one.type == "use_as_clause"
                path = (*before, *self._path(child(one, "path") if is_renamed else one))
                path = path[:-1] if path[1:] and path[-1] == "self" else path
                alias = self.text(child(one, "alias")) or path[-1]
                if path[1:] and path[-1] != "super":
                    self._import(scope, path[:-1], path[-1], alias, one)
                else:
                    self._import(scope, path, "", alias, one)

    def _path(self, node: Node | None) -> Expression:
        return tuple(filter(None, "".join(self.text(node).split()).split("::")))

    def on_extern_crate_declaration(self, node: Node, scope: int) -> None:
        name = self.text(child(node, "name"))
        self._import(scope, (name,), "", self.text(child(node, "alias")) or name, node)

    # Types

    def on_struct_item(self, node: Node, scope: int) -> Visits:
        inner = self._item(scope, "interface" if node.type == "trait_item" else "class", node)
        body, bounds = child(node, "body"), child(node, "bounds")
        self._fields(inner, body)
        yield from self.extend(inner, parts(bounds))
        yield from others(node, inner, child(node, "name"), bounds)

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _fields(self, scope: int, body: Node | None, variant: str = "") -> None:
        """Those of a variant are the enum's, with names such as `Sold.0`."""
        fields = [
            (self.text(child(n, "name")), child(n, "type"))
            for n in parts(body, "field_declaration")
        ]
        fields += [
            (str(at), n) for at, n in enumerate(body.children_by_field_name("type") if body else [])
        ]
        for name, type_ in fields:
            self.builder.add_name(scope, variant + name, self.instance(type_), declared=True)

    def on_enum_variant(self, node: Node, scope: int) -> Visits:
        name, body = child(node, "name"), child(node, "body")
        inner = self._item(scope, "variable", node)
        if name and not body:
            self.builder.add_name(scope, name, (OWN_CLASS, CALL), declared=True)
        self._fields(scope, body, f"{self.text(name)}.")
        return others(node, inner, name)

    def on_impl_item(self, node: Node, scope: int) -> Visits:
        outside, type_ = self.builder.add_scope(scope), child(node, "type")
        inner = self.builder.add_scope(outside)
        owner = self.value(type_)
        if owner in [(self.text(child(n, "name")),) for n in parts(child(node, "type_parameters"))]:
            owner = (UNKNOWN, *owner)  # `impl<T: Priced> Taxed for T` adds nothing to `Priced`
        self._owners[inner] = owner
        self.builder.add_name(inner, OWN_CLASS, owner, read_in=outside)
        yield from visits(outside, child(node, "type_parameters"), part(node, "where_clause"))
        yield from self.extend(inner, [child(node, "trait")])
        yield child(node, "body"), inner

    def on_type_parameter(self, node: Node, scope: int) -> Visits:
        name, bounds = child(node, "name"), parts(child(node, "bounds"))
        for one in parts(part(node.parent and node.parent.parent, "where_clause")):
            if self.text(child(one, "left")) == self.text(name):
                bounds += parts(child(one, "bounds"))
        self.type_parameter(scope, name, next((b for b in bounds if b.type != "lifetime"), None))
        return others(node, scope, name)

    def on_type_item(self, node: Node, scope: int) -> Visits:
        name, type_ = child(node, "name"), child(node, "type")
        is_alias = node.type == "type_item"
        inner = self._item(scope, "type" if is_alias else "variable", node)
        if name:
            value = self.value(type_) if is_alias else self.instance(type_)
            self.builder.add_name(scope, name, value, read_in=inner, declared=True)
        return others(node, inner, name)

    on_const_item = on_static_item = on_type_item

    # Functions

    def on_function_item(self, node: Node, scope: int) -> Visits:
        kind = "method" if scope in self._owners else self.method_or_function(scope)
        inner = self._item(scope, kind, node)
        if type_ := child(node, "return_type"):
            self.returns(inner, self.instance(type_))
        return others(node, inner, child(node, "name"))

    on_function_signature_item = on_function_item

    def on_parameter(self, node: Node, scope: int) -> Visits:
        yield from self._match(
            child(node, "pattern"), self.instance(child(node, "type")), scope, scope
        )
        yield child(node, "type"), scope

    def on_closure_expression(self, node: Node, scope: int) -> Visits:
        inner, parameters = self.builder.add_scope(scope), child(node, "parameters")
        for one in parts(parameters):
            yield from (
                [(one, inner)]
                if one.type == "parameter"
                else self._match(one, NOT_KNOWN, inner, scope)
            )
        yield from others(node, inner, parameters)

    def _match(self, pattern: Node | None, value: Expression, scope: int, read_in: int) -> Visits:
        """Bind the pattern's names. One with a capital is a constant or a variant."""
        waiting = [(pattern, value)]
        while waiting:
            node, value = waiting.pop()
            if not node:
                continue
            if node.type in _PATTERN_NAMES and not self.text(node)[:1].isupper():
                self.bind(scope, node, value, read_in=read_in)
            elif node.type in ("ref_pattern", "mut_pattern", "reference_pattern"):
                waiting.append((child(node, -1), value))
            elif node.type.endswith("_pattern"):
                type_, guard = child(node, "type"), child(node, "condition")
                inner = [one for one in parts(node) if one not in (type_, guard)]
                waiting += self._taken_apart(node, inner, value)
                yield from visits(scope, type_, guard)
            else:
                yield node, read_in

    def _taken_apart(
        self, pattern: Node, inner: list[Node], value: Expression
    ) -> list[tuple[Node | None, Expression]]:
        *path, name = self.value(child(pattern, "type"))
        if pattern.type == "match_pattern" or name in ("Some", "Ok"):
            return [(one, value if name == UNKNOWN else (*value, ITEM)) for one in inner]
        found: list[tuple[Node | None, Expression]] = []
        is_counted = not any(one.type == "remaining_field_pattern" for one in inner[:-1])
        is_counted &= not any(one.type == "_" for one in pattern.children)
        for at, one in enumerate(inner):
            field = self.text(child(one, "name")) or (str(at) if is_counted else "")
            is_variant = path and (path[-1] == OWN_CLASS or path[-1][:1].isupper())
            value = (*path, f"{name}.{field}") if is_variant else (*path, name, field)
            if one.type == "field_pattern":
                found.append((child(one, "pattern") or child(one, "name"), value))
            else:
                found.append((one, value))
        return found

    def _in_order(self, nodes: list[Node], scope: int) -> Visits:
        """Each `let` may hide an earlier name. Items are seen in the whole block."""
        block, count = scope, 0
        for node in nodes:
            if node.type in ("let_declaration", "let_condition"):
                inner, count = self.after_declaration(scope, count), count + 1
                type_ = child(node, "type")
                value = self.instance(type_) if type_ else self.value(child(node, "value"))
                yield from self._match(child(node, "pattern"), value, inner, scope)
                yield from others(node, scope, child(node, "pattern"))
                scope = inner
            else:
                is_item = node.type.endswith("_item") or node.type in (
                    "use_declaration",
                    "else_clause",
                )
                yield node, block if is_item else scope

    def on_block(self, node: Node, scope: int) -> Visits:
        return self._in_order(parts(node), self.builder.add_scope(scope))

    def on_if_expression(self, node: Node, scope: int) -> Visits:
        chain = part(node, "let_chain")
        return self._in_order(parts(chain) + [one for one in parts(node) if one != chain], scope)

    on_while_expression = on_if_expression

    def on_for_expression(self, node: Node, scope: int) -> Visits:
        inner, given = self.builder.add_scope(scope), child(node, "value")
        yield from self._match(child(node, "pattern"), (*self.value(given), ITEM), inner, scope)
        yield from [(given, scope), (child(node, "body"), inner)]

    def on_match_expression(self, node: Node, scope: int) -> Visits:
        value = self.value(child(node, "value"))
        yield child(node, "value"), scope
        for arm in parts(child(node, "body"), "match_arm"):
            inner = self.builder.add_scope(scope)
            yield from self._match(child(arm, "pattern"), value, inner, scope)
            yield child(arm, "value"), inner

    # Macros have their `!` in their names, as a function may have the same.

    def on_macro_definition(self, node: Node, scope: int) -> None:
        if "macros" not in self.facts.extra:
            self.facts.extra["macros"] = self.builder.add_scope(FILE)
        name = child(node, "name")
        body = name and name.next_sibling
        self._item(self.facts.extra["macros"], "function", node, f"{self.text(name)}!", body)

    def on_macro_invocation(self, node: Node, scope: int) -> Visits:
        """The grammar leaves the arguments as tokens. Most are a tuple, an array or a block."""
        at, tokens = self.last_name(child(node, "macro")), part(node, "token_tree")
        if not (at and tokens):
            return
        self.builder.refer(scope, "calls", (f"{self.text(at)}!",), at)
        while self._macro_ends and self._macro_ends[-1] <= node.start_byte:
            self._macro_ends.pop()
        if self.text(at) not in _QUOTING and len(self._macro_ends) < _MAX_MACROS:
            self._macro_ends.append(node.end_byte)
            root = (
                Parser(GRAMMAR, included_ranges=[tokens.range]).parse(self.builder.source).root_node
            )
            block = part(child(root, 0), "block")
            if block and not root.has_error and self.builder.holder(scope).kind != "function":
                yield from others(block, scope)  # items, as in `cfg_unix! { mod pipe; }`
            else:
                yield root, self.builder.add_scope(scope)

    def read(self) -> Facts:
        self._owners: dict[int, Expression] = {}  # by the scope of an `impl`
        self._macro_ends: list[int] = []  # of the calls that are being read, in bytes
        return super().read()


def read(path: str, source: bytes) -> Facts:
    return Rust("rust", GRAMMAR, path, source).read()
