"""Read a Python file."""

import re
from collections.abc import Iterator
from inspect import cleandoc

import tree_sitter_python
from tree_sitter import Language, Node

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    EVERYTHING,
    FILE,
    ITEM,
    MANY,
    OWN_CLASS,
    RETURNED,
    SELF,
    EdgeKind,
    Expression,
    Facts,
    Reference,
    SymbolKind,
)
from assets.kinds.code.readers.building import (
    MAX_DOC,
    MAX_NAME,
    Builder,
    Handler,
    Visits,
    last_line_of,
    line_of,
)
from assets.kinds.code.readers.python_expressions import NOT_KNOWN, Expressions, annotated
from assets.kinds.code.readers.python_routes import (
    DJANGO_FUNCTIONS,
    decorator_route,
    django_route,
    string_in,
)

GRAMMAR = Language(tree_sitter_python.language())

_PATTERNS = {
    *("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"),
    *("list_splat_pattern", "dictionary_splat_pattern", "list_splat", "as_pattern_target"),
    "parenthesized_expression",
}
_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_MARKER_BASES = {"object", "ABC", "Generic", "Protocol"}  # these bring no methods
_DOTTED = re.compile(rb"[A-Za-z_]\w*(?:\.\w+)*")
_MAX_QUOTED_TYPE = 200  # bytes


def _parts(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type != "comment"] if node else []


class _Reader:
    def __init__(self, path: str, source: bytes) -> None:
        self.builder = Builder("python", GRAMMAR, path, source)
        self.text = self.builder.text
        self._expressions = Expressions(self.text)
        # These are by scope.
        self._receivers: dict[int, dict[str, str]] = {FILE: {}}
        self._classes: dict[int, int] = {}  # a method's, and those within it
        self._homes: dict[int, int] = {FILE: FILE}  # where `:=` binds
        self._class_bodies: set[int] = set()
        self._typed: set[int] = set()  # functions that say what they return
        self._elsewhere: dict[tuple[int, str], int] = {}  # by `global` and `nonlocal`
        self._bound: set[tuple[int, str]] = set()
        self._django_functions: set[str] = set()
        self._locals: set[tuple[int, str]] = set()  # parameters, and variables of functions
        self._imports: set[tuple[int, str]] = set()
        self._listed: list[str] | None = None  # `__all__`
        self._listed_fully = True

    def read(self) -> Facts:
        comprehensions = ("list", "set", "dictionary")
        handlers: dict[str, Handler] = {
            "identifier": self._use,
            "attribute": self._use,
            "call": self._call,
            "keyword_argument": lambda node, at: [(node.child_by_field_name("value"), at)],
            "function_definition": self._function,
            "class_definition": self._class,
            "decorated_definition": self._decorated,
            "lambda": self._lambda,
            "assignment": self._assignment,
            "augmented_assignment": self._augmented,
            "named_expression": self._walrus,
            "type_alias_statement": self._type_alias,
            "type": self._type,
            "for_statement": self._for,
            "as_pattern": self._as,
            "case_pattern": self._case,
            "return_statement": self._return,
            "yield": self._yield,
            "global_statement": self._global,
            "nonlocal_statement": self._global,
            "import_statement": self._import,
            "import_from_statement": self._import_from,
            "future_import_statement": lambda node, at: None,
            "generator_expression": self._comprehension,
            **{f"{kind}_comprehension": self._comprehension for kind in comprehensions},
        }
        self.builder.walk(handlers)
        facts = self.builder.finish(self._docstring(self.builder.root) or "")
        if self._listed is not None and self._listed_fully:
            facts.extra["all"] = dict.fromkeys(self._listed, True)
        facts.references = [one for one in facts.references if self._may_lead_somewhere(one)]
        return facts

    def _may_lead_somewhere(self, reference: Reference) -> bool:
        """Most names that are read are local variables."""
        if reference.kind != "uses" or len(reference.target) > 1:
            return True
        key = (reference.scope, reference.target[0])
        return key not in self._locals or key in self._imports

    def _docstring(self, body: Node | None) -> str | None:
        first = body.named_child(0) if body and body.named_child_count else None
        while first and first.type == "comment":
            first = first.next_named_sibling
        if first is None or first.type != "expression_statement":
            return None
        text = string_in(first.named_child(0), self.text)
        return None if text is None else cleandoc(text[: 4 * MAX_DOC])

    def _value(self, node: Node | None, scope: int) -> Expression:
        return self._expressions.of(node, self._receivers[scope])

    def _values(self, node: Node | None, scope: int) -> list[Expression]:
        return self._expressions.choices(node, self._receivers[scope])

    def _within(self, scope: int, inner: int) -> int:
        """A new scope starts with what the one around it knows."""
        self._receivers[inner] = self._receivers[scope]
        self._homes[inner] = self._homes[scope]
        if scope in self._classes:
            self._classes[inner] = self._classes[scope]
        return inner

    # References

    def _refer(self, node: Node, scope: int, kind: EdgeKind) -> Visits:
        """Gives what is left to visit."""
        if node.type == "identifier":
            at, rest = node, None
        elif node.type == "attribute":
            at, rest = node.child_by_field_name("attribute") or node, node.named_child(0)
        else:
            return [(node, scope)]
        target = self._value(node, scope)
        is_own = kind == "uses" and target in ((SELF,), (OWN_CLASS,))
        is_blind = target[0] == BUILT_IN or (kind == "uses" and target[0] == NOT_KNOWN[0])
        if not (is_own or is_blind):
            self.builder.refer(scope, kind, target, at)
        return [(rest, scope)]

    def _use(self, node: Node, scope: int) -> Visits:
        return self._refer(node, scope, "uses")

    def _call(self, node: Node, scope: int) -> Visits:
        function = node.child_by_field_name("function")
        arguments = node.child_by_field_name("arguments")
        if function is None:
            return [(arguments, scope)]
        if function.type == "list_splat" and function.named_child_count:
            function = function.named_children[0]  # the grammar reads `[*f()]` as `[(*f)()]`
        if function.end_byte - function.start_byte <= MAX_NAME:
            name = self.text(function)
            if name in self._django_functions and (route := django_route(node, self.text)):
                scope = self._within(scope, self.builder.define(scope, "route", route, node))
            elif name.startswith("__all__."):
                self._listed_fully = False
        if function.type == "subscript":  # `Box[int]()`, or `handlers[kind]()`
            value = self._value(function, scope)
            if value[-1] == ITEM and value[-2][:1].isupper() and not value[-2].isupper():
                generic, *rest = _parts(function)
                visits = [(one, scope) for one in (*rest, arguments)]
                return [*self._refer(generic, scope, "calls"), *visits]
        return [*self._refer(function, scope, "calls"), (arguments, scope)]

    def _type(self, node: Node, scope: int) -> Iterator[tuple[Node | None, int]]:
        """Names in quotes count too."""
        waiting = [node]
        while waiting:
            one = waiting.pop()
            if one.type == "string":
                self._quoted_type(one, scope)
            elif one.type in ("identifier", "attribute", "call"):
                yield one, scope
            elif not self.builder.source.startswith(
                (b"Literal[", b"typing.Literal["), one.start_byte
            ):
                waiting += one.named_children[::-1]

    def _quoted_type(self, node: Node, scope: int) -> None:
        row, column = node.start_point
        if row == node.end_point[0] and node.end_byte - node.start_byte <= _MAX_QUOTED_TYPE:
            for found in _DOTTED.finditer(self.builder.source[node.start_byte : node.end_byte]):
                names = tuple(found[0].decode().split("."))
                at = column + found.end() - len(names[-1])
                self.builder.facts.references.append(Reference(scope, "uses", names, row + 1, at))

    # Definitions

    def _decorated(self, node: Node, scope: int) -> Visits:
        inner = node.child_by_field_name("definition")
        if inner is None:
            return [(one, scope) for one in node.named_children]
        define = self._class if inner.type == "class_definition" else self._function
        return define(inner, scope, node)

    def _decorators(self, outer: Node | None) -> list[Node]:
        found = [one for one in _parts(outer) if one.type == "decorator"]
        return [part for one in found for part in _parts(one)]

    def _define(
        self, node: Node, scope: int, kind: SymbolKind, outer: Node | None, getter: bool = False
    ) -> tuple[int, int]:
        """Its body's scope, and that of what is written ahead of the body."""
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        self._bound.add((scope, self.text(name)))
        inner = self.builder.define(
            scope,
            kind,
            name or "",
            node,
            body=body,
            outer=outer,
            doc=self._docstring(body),
            getter=getter,
        )
        self._within(scope, inner)
        self._homes[inner] = inner
        head = self._within(scope, self.builder.add_scope(scope, beside=inner))
        for parameter in _parts(node.child_by_field_name("type_parameters")):
            for one in (inner, head):
                self.builder.add_name(one, self.text(parameter).partition(":")[0].strip("* "))
        return inner, head

    def _class(self, node: Node, scope: int, outer: Node | None = None) -> Visits:
        bases = _parts(node.child_by_field_name("superclasses"))
        named = [base.named_children[0] if base.type == "subscript" else base for base in bases]
        is_protocol = any(self._value(one, scope)[-1] == "Protocol" for one in named)
        inner, head = self._define(node, scope, "interface" if is_protocol else "class", outer)
        self._class_bodies.add(inner)
        visits: list[tuple[Node | None, int]] = [(one, head) for one in self._decorators(outer)]
        for base, name in zip(bases, named, strict=True):
            target = self._value(name, scope)
            if name.type in ("identifier", "attribute") and target[-1] not in _MARKER_BASES:
                at = name.child_by_field_name("attribute") or name
                self.builder.refer(inner, "extends", target, at)
                visits += [(one, head) for one in _parts(base)[1:] if base is not name]
            else:
                if name.type == "call":  # what it makes is not known
                    self.builder.refer(inner, "extends", (*target, ITEM), name)
                visits.append((base, head))
        return [*visits, (node.child_by_field_name("body"), inner)]

    def _function(self, node: Node, scope: int, outer: Node | None = None) -> Visits:
        decorators = self._decorators(outer)
        marks = {self._value(one, scope)[-1] for one in decorators}
        is_method = scope in self._class_bodies
        getter = is_method and any(mark.endswith("property") for mark in marks)
        inner, head = self._define(
            node, scope, "method" if is_method else "function", outer, getter
        )
        name = node.child_by_field_name("name")
        receiver = ""
        if is_method:
            self._receivers[inner], self._classes[inner] = {}, scope
            if marks & {"classmethod", "classproperty"} or self.text(name) in _CLASS_METHODS:
                receiver = OWN_CLASS
            elif "staticmethod" not in marks:
                receiver = SELF
        visits = [*((one, head) for one in decorators)]
        visits += self._parameters(node, inner, head, receiver)
        returns = node.child_by_field_name("return_type")
        if returns and (values := annotated(self.text(returns))) != [NOT_KNOWN]:
            self._typed.add(inner)
            for value in values:
                self.builder.add_name(inner, RETURNED, value, read_in=head, declared=True)
        for decorator in decorators:
            if name and (route := decorator_route(decorator, self.text)):
                at = self.builder.define(scope, "route", route, decorator, doc="")
                handler = (OWN_CLASS, self.text(name)) if is_method else (self.text(name),)
                self.builder.refer(at, "uses", handler, name)
        return [*visits, (returns, head), (node.child_by_field_name("body"), inner)]

    def _lambda(self, node: Node, scope: int) -> Visits:
        inner = self._within(scope, self.builder.add_scope(scope))
        self._homes[inner] = inner
        return [
            *self._parameters(node, inner, scope, ""),
            (node.child_by_field_name("body"), inner),
        ]

    def _parameters(
        self, node: Node, inner: int, head: int, receiver: str
    ) -> list[tuple[Node, int]]:
        visits = []
        for position, one in enumerate(_parts(node.child_by_field_name("parameters"))):
            kind, default = one.child_by_field_name("type"), one.child_by_field_name("value")
            visits += [(part, head) for part in (kind, default) if part]
            target = one if one.type == "identifier" else next(iter(_parts(one)), None)
            is_rest = one.type.endswith("splat_pattern")
            if target and target.type.endswith("splat_pattern"):
                target, is_rest = next(iter(_parts(target)), None), True
            if target is None:
                continue
            name = self.text(target)
            if receiver and not position and not is_rest:
                self._receivers[inner] = {name: receiver}
                continue
            if name in self._receivers[inner]:
                self._receivers[inner] = {}
            values = annotated(self.text(kind)) if kind else [NOT_KNOWN]
            if is_rest:
                values = [(BUILT_IN,) if v == NOT_KNOWN else (*v, MANY) for v in values]
            self._bound.add((inner, name))
            self._locals.add((inner, name))
            for value in values:
                self.builder.add_name(
                    inner, name, value, read_in=head, line=line_of(node), declared=bool(kind)
                )
        return visits

    # Names

    def _bind(
        self,
        target: Node,
        scope: int,
        values: list[Expression],
        *,
        read_in: int,
        line: int,
        until: int = 0,
        declared: bool = False,
    ) -> Iterator[tuple[Node | None, int]]:
        """Gives what is read in order to assign."""
        waiting = [(target, values)]
        while waiting:
            target, values = waiting.pop()
            home, name = self._home_of(target, scope)
            if name:
                self._bound.add((home, name))
                if home != FILE and home not in self._class_bodies:
                    self._locals.add((home, name))
                for at, value in enumerate(values):
                    self.builder.add_name(
                        home,
                        name,
                        value,
                        read_in=read_in,
                        line=line,
                        declared=declared,
                        until=until if home == scope and not at else 0,
                    )
            elif target.type in _PATTERNS:
                parts = _parts(target)
                whole = target.type in ("as_pattern_target", "parenthesized_expression")
                waiting += [(one, values if whole else [NOT_KNOWN]) for one in parts]
            if target.type in ("attribute", "subscript"):
                yield target, read_in

    def _home_of(self, target: Node, scope: int) -> tuple[int, str]:
        """The scope and the name that assigning to it binds."""
        if target.type == "identifier":
            name = self.text(target)
            return self._elsewhere.get((scope, name), scope), name
        if target.type == "attribute" and scope in self._classes:
            value = self._value(target, scope)
            if len(value) == 2 and value[0] in (SELF, OWN_CLASS):
                return self._classes[scope], value[1]
        return scope, ""

    def _variables(self, target: Node, scope: int, statement: Node, kind: SymbolKind) -> list[int]:
        """Define those that a file or a class assigns for the first time. Gives their scopes."""
        if scope != FILE and scope not in self._class_bodies:
            return []
        found = []
        for one in _parts(target) if target.type in _PATTERNS else [target]:
            name = self.text(one)
            if one.type == "identifier" and (scope, name) not in self._bound and name != "__all__":
                self._bound.add((scope, name))
                found.append(self._within(scope, self.builder.define(scope, kind, one, statement)))
        return found

    def _assignment(self, node: Node, scope: int) -> Visits:
        kind, value = node.child_by_field_name("type"), node.child_by_field_name("right")
        targets = [node.child_by_field_name("left")]
        while value and value.type == "assignment":
            targets.append(value.child_by_field_name("left"))
            value = value.child_by_field_name("right")
        values = annotated(self.text(kind)) if kind else [NOT_KNOWN]
        declared = values != [NOT_KNOWN]
        if not declared:
            values = self._values(value, scope)
        statement = node.parent or node
        line, until = last_line_of(node), last_line_of(statement.parent or statement)
        visits: list[tuple[Node | None, int]] = []
        owners: list[int] = []
        for target in filter(None, targets):
            if scope == FILE and self.text(target) == "__all__":
                self._listed = []
                self._list(value)
            owners += self._variables(target, scope, node, "variable")
            pairs = [(target, values)]
            if target.type == "pattern_list" and value and value.type == "expression_list":
                left, right = _parts(target), _parts(value)
                if len(left) == len(right):
                    pairs = [(a, self._values(b, scope)) for a, b in zip(left, right, strict=True)]
            for one, its in pairs:
                visits += self._bind(
                    one, scope, its, read_in=scope, line=line, until=until, declared=declared
                )
        within = owners[0] if len(owners) == 1 else scope
        return [*visits, (kind, within), (value, within)]

    def _list(self, value: Node | None) -> None:
        names = [string_in(one, self.text) for one in _parts(value)]
        if value and value.type in ("list", "tuple", "expression_list") and None not in names:
            self._listed = [*(self._listed or []), *filter(None, names)]
        else:
            self._listed_fully = False

    def _augmented(self, node: Node, scope: int) -> Visits:
        if scope == FILE and self.text(node.child_by_field_name("left")) == "__all__":
            self._list(node.child_by_field_name("right"))
        return [(one, scope) for one in node.named_children]

    def _walrus(self, node: Node, scope: int) -> Visits:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name:
            values, home = self._values(value, scope), self._homes[scope]
            list(self._bind(name, home, values, read_in=scope, line=line_of(node)))
        return [(value, scope)]

    def _type_alias(self, node: Node, scope: int) -> Visits:
        name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        while name and name.type != "identifier":
            name = next(iter(_parts(name)), None)
        if name is None:
            return []
        inner = self._within(scope, self.builder.define(scope, "type", name, node))
        for one in annotated(self.text(value)):
            self.builder.add_name(scope, name, one[:-1] if one[-1] == CALL else NOT_KNOWN)
        return [(value, inner)]

    def _loop_variable(self, node: Node, scope: int, read_in: int, until: int) -> Visits:
        target, source = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or source is None:
            return []
        value, line = self._value(source, read_in), last_line_of(source)
        pair = _parts(target) if target.type in _PATTERNS else []
        second = None
        if value[-2:] == ("values", CALL):
            value = value[:-2]
        elif len(pair) == 2 and value[-2:] == ("items", CALL):
            second = value[:-2]
        elif len(pair) == 2 and value == ("enumerate", CALL):
            inner = _parts(source.child_by_field_name("arguments"))
            second = self._value(inner[0], read_in) if inner else None
        bound = [(pair[0], NOT_KNOWN), (pair[1], second)] if second else [(target, value)]
        visits: list[tuple[Node | None, int]] = [(source, read_in)]
        for one, its in bound:
            visits += self._bind(
                one, scope, [(*its, ITEM)], read_in=read_in, line=line, until=until
            )
        return visits

    def _for(self, node: Node, scope: int) -> Visits:
        rest = [(node.child_by_field_name(one), scope) for one in ("body", "alternative")]
        return [*self._loop_variable(node, scope, scope, last_line_of(node)), *rest]

    def _comprehension(self, node: Node, scope: int) -> Visits:
        inner = self._within(scope, self.builder.add_scope(scope))
        visits: list[tuple[Node | None, int]] = []
        read_in = scope  # only the first loop's source is read outside
        for one in node.named_children:
            if one.type == "for_in_clause":
                visits += self._loop_variable(one, inner, read_in, 0)
                read_in = inner
            else:
                visits.append((one, inner))
        return visits

    def _as(self, node: Node, scope: int) -> Visits:
        source, target = node.named_child(0), node.child_by_field_name("alias")
        if source is None or target is None:
            return [(one, scope) for one in node.named_children]
        holder = node.parent or node
        if holder.type == "except_clause":
            caught = _parts(source) if source.type == "tuple" else [source]
            values = [(*self._value(one, scope), CALL) for one in caught] or [NOT_KNOWN]
        else:
            value = self._value(source, scope)
            # A generator that is made a context manager counts as a collection of what it yields.
            values = [(*value, "__enter__", CALL), (*value, "__aenter__", CALL), (*value, ITEM)]
            if value == ("open", CALL):
                values = [(BUILT_IN,)]
            while holder.type != "with_statement" and holder.parent and holder.type != "block":
                holder = holder.parent
        line, until = last_line_of(node), last_line_of(holder)
        return [
            (source, scope),
            *self._bind(target, scope, values, read_in=scope, line=line, until=until),
        ]

    def _case(self, node: Node, scope: int) -> None:
        waiting = [node]
        while waiting:
            one = waiting.pop()
            parts = _parts(one)
            if one.type == "class_pattern" and parts:
                self._refer_dotted(parts.pop(0), scope)
            elif one.type == "keyword_pattern":
                parts = parts[1:]
            elif one.type == "dotted_name" and len(parts) > 1:
                self._refer_dotted(one, scope)
                continue
            elif one.type == "identifier":
                list(self._bind(one, scope, [NOT_KNOWN], read_in=scope, line=line_of(one)))
            waiting += parts

    def _refer_dotted(self, node: Node, scope: int) -> None:
        if parts := _parts(node):
            self.builder.refer(scope, "uses", tuple(map(self.text, parts)), parts[-1])

    def _return(self, node: Node, scope: int) -> Visits:
        parts = _parts(node)
        if parts and parts[0].type != "none" and scope not in self._typed:
            for value in self._values(parts[0], scope):
                self.builder.add_name(scope, RETURNED, value, line=line_of(node))
        return [(one, scope) for one in parts]

    def _yield(self, node: Node, scope: int) -> Visits:
        parts = _parts(node)
        if parts and scope not in self._typed:
            delegates = any(one.type == "from" for one in node.children)
            value = (*self._value(parts[0], scope), *([ITEM] if delegates else []), MANY)
            self.builder.add_name(scope, RETURNED, value, line=line_of(node))
        return [(one, scope) for one in parts]

    def _global(self, node: Node, scope: int) -> None:
        scopes = self.builder.facts.scopes
        for name in map(self.text, _parts(node)):
            home = FILE
            if node.type == "nonlocal_statement" and scope != FILE:
                home = scopes[scope].parent
                while home != FILE and (
                    home in self._class_bodies or (home, name) not in self._bound
                ):
                    home = scopes[home].parent
                home = home or scopes[scope].parent  # it is bound further down
            self._elsewhere[scope, name] = home

    # Imports

    def _imported(self, node: Node) -> Iterator[tuple[Node, str, str]]:
        """Each with its name and its alias."""
        for one in node.children_by_field_name("name"):
            name = one.child_by_field_name("name") if one.type == "aliased_import" else one
            yield one, self._dotted(name), self.text(one.child_by_field_name("alias"))

    def _dotted(self, node: Node | None) -> str:
        return re.sub(r"[\s\\]", "", self.text(node))

    def _add_import(self, scope: int, module: str, name: str, alias: str, node: Node) -> None:
        scope = self._elsewhere.get((scope, alias), scope)
        self._bound.add((scope, alias))
        self._imports.add((scope, alias))
        self.builder.add_import(scope, module, name, alias, node)

    def _import(self, node: Node, scope: int) -> None:
        for one, module, alias in self._imported(node):
            first = module.partition(".")[0]
            if not alias and first != module:
                self._add_import(scope, module, "", "", one)
            self._add_import(scope, module if alias else first, "", alias or first, one)

    def _import_from(self, node: Node, scope: int) -> None:
        module = self._dotted(node.child_by_field_name("module_name"))
        if any(one.type == "wildcard_import" for one in node.named_children):
            self.builder.add_import(scope, module, EVERYTHING, "", node)
        for one, name, alias in self._imported(node):
            self._add_import(scope, module, name, alias or name, one)
            if name in DJANGO_FUNCTIONS and module in ("django.urls", "django.conf.urls"):
                self._django_functions.add(alias or name)


def read(path: str, source: bytes) -> Facts:
    return _Reader(path, source).read()
