"""Python's values and annotations, as expressions."""

import re
from collections.abc import Callable

from tree_sitter import Node

from assets.kinds.code.facts import (
    BUILT_IN,
    CALL,
    EACH,
    ITEM,
    KEYED,
    MANY,
    OWN_CLASS,
    SELF,
    SUPER,
    UNKNOWN,
    Expression,
)
from assets.kinds.code.readers.building import MAX_STEPS

NOT_KNOWN: Expression = (UNKNOWN,)

_LITERALS = {
    *("string", "concatenated_string", "integer", "float", "true", "false", "comparison_operator"),
    *("dictionary", "dictionary_comprehension", "not_operator"),
}
_COLLECTIONS = {"list", "set", "tuple"}
_COMPREHENSIONS = {"list_comprehension", "set_comprehension", "generator_expression"}
# These give what they are given, as far as its members go.
_SAME = {"copy", "deepcopy", "sorted", "reversed", "list", "tuple", "set", "iter"}
_MAX_NESTING = 8

_WRAPPERS = {
    *("Optional", "Union", "Annotated", "Final", "ClassVar", "Required", "NotRequired"),
    *("Awaitable", "Mapped", "InitVar"),
}
_SEQUENCES = {
    *("list", "set", "frozenset", "deque", "List", "Set", "FrozenSet", "Deque", "Sequence"),
    *("MutableSequence", "Collection", "Iterable", "Iterator", "Generator", "AbstractSet"),
    *("AsyncIterable", "AsyncIterator", "AsyncGenerator", "QuerySet"),
}
_MAPPINGS = {"dict", "defaultdict", "Dict", "DefaultDict", "Mapping", "MutableMapping"}
_VAGUE = {"Any", "object", "Callable", "None", "TypeAlias", *_WRAPPERS}
_TYPE_TOKEN = re.compile(r"\.\.\.|\w+(?:\.\w+)*|[\[\]|,]")
_MAX_ANNOTATION = 500  # characters


def _type_choices(tokens: list[str], depth: int) -> list[Expression]:
    """Takes one type, such as `a.B[C] | None`, off the end of the reversed tokens."""
    choices = []
    while tokens and tokens[-1] not in "],":
        token = tokens.pop()
        if token == "|":
            continue
        arguments: list[list[Expression]] = []
        if token == "[" or tokens[-1:] == ["["]:
            if token != "[":
                tokens.pop()
            while tokens and depth < _MAX_NESTING:
                arguments.append(_type_choices(tokens, depth + 1))
                if not tokens or tokens.pop() == "]":
                    break
        choices += _applied(token, arguments)
    return choices


def _applied(dotted: str, arguments: list[list[Expression]]) -> list[Expression]:
    name = dotted.rpartition(".")[2]
    if dotted == "...":
        return [()]
    if name == "Self":
        return [(SELF,)]
    if arguments:
        if name in _WRAPPERS:
            return [one for some in arguments[: None if name == "Union" else 1] for one in some]
        if name in ("type", "Type"):
            return [one[:-1] for one in arguments[0] if one[-1:] == (CALL,)]
        if name in _SEQUENCES or (name in ("tuple", "Tuple") and arguments[1:] == [[()]]):
            return [(*one, MANY) for one in arguments[0] if one] or [(BUILT_IN,)]
        if name in _MAPPINGS:
            return [(*one, KEYED) for one in arguments[-1] if one] or [(BUILT_IN,)]
    return [] if name in _VAGUE or dotted == "[" else [(*dotted.split("."), CALL)]


def annotated(text: str) -> list[Expression]:
    """What a name of that type may hold. Quotes make no difference, so this reads the text."""
    if "Literal[" in text:
        return [(BUILT_IN,)]
    tokens = _TYPE_TOKEN.findall(text[:_MAX_ANNOTATION])[::-1]
    return [one for one in _type_choices(tokens, 0) if one] or [NOT_KNOWN]


def first_argument(call: Node) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    if arguments is None or arguments.type != "argument_list":
        return None
    return next((one for one in arguments.named_children if one.type != "comment"), None)


class Expressions:
    def __init__(self, text: Callable[[Node | None], str], own_functions: set[str]) -> None:
        self._text = text
        self._own_functions = own_functions  # which may be named as the language's

    def of(self, node: Node | None, receiver: dict[str, str], depth: int = 0) -> Expression:
        """`receiver` has the name of the method's first parameter, with SELF or OWN_CLASS."""
        steps: list[str] = []
        while node and len(steps) < MAX_STEPS:
            kind = node.type
            if kind == "identifier":
                name = self._text(node)
                return _simplified((receiver.get(name, name), *steps[::-1]))
            if kind == "attribute":
                steps.append(self._text(node.child_by_field_name("attribute")))
                node = node.child_by_field_name("object")
            elif kind == "call":
                function = node.child_by_field_name("function")
                if start := self._special_call(node, function, receiver, depth):
                    return _simplified((*start, *steps[::-1]))
                steps.append(CALL)
                node = function
            elif kind == "subscript":
                index = node.child_by_field_name("subscript")
                if not (index and index.type == "slice"):
                    steps.append(ITEM)
                node = node.child_by_field_name("value")
            elif kind in ("parenthesized_expression", "await", "named_expression", "list_splat"):
                node = next((n for n in node.named_children[::-1] if n.type != "comment"), None)
            else:
                return (*self._literal(node, receiver, depth), *steps[::-1])
        return (UNKNOWN, *steps[::-1])

    def _literal(self, node: Node, receiver: dict[str, str], depth: int) -> Expression:
        kind = node.type
        if kind in _COLLECTIONS and node.named_child_count and depth < _MAX_NESTING:
            items = node.named_children
            if len(items) <= _MAX_NESTING and all(one.type == "call" for one in items):
                values = {self.of(one, receiver, depth + 1) for one in items}
                if len(values) == 1:
                    return (*values.pop(), MANY)
        if kind == "binary_operator":
            left = node.child_by_field_name("left")
            kind = left.type if left else kind
        is_literal = kind in _LITERALS or kind in _COLLECTIONS or kind in _COMPREHENSIONS
        return (BUILT_IN,) if is_literal else NOT_KNOWN

    def _special_call(
        self, call: Node, function: Node | None, receiver: dict[str, str], depth: int
    ) -> Expression:
        if function is None or function.end_byte - function.start_byte > len("copy.deepcopy"):
            return ()
        if self._text(function) in self._own_functions:
            return ()
        name = self._text(function).removeprefix("typing.").removeprefix("copy.")
        if name == "super":
            return (SUPER,) if self._names_own_class(first_argument(call)) else NOT_KNOWN
        if name == "TypeVar":
            return NOT_KNOWN
        if name not in ("type", "cast", "next", *_SAME) or depth >= _MAX_NESTING:
            return ()
        if not (argument := first_argument(call)):
            return ()
        if name == "cast":
            return annotated(self._text(argument))[0]
        value = self.of(argument, receiver, depth + 1)
        if name == "type":
            return (OWN_CLASS,) if value == (SELF,) else NOT_KNOWN
        if name == "next":
            return (*value, EACH)
        return value if "copy" in name else (*value, EACH, MANY)

    def _names_own_class(self, argument: Node | None) -> bool:
        """`super(Base, self)` skips more than the class that it is written in."""
        around = argument
        while around and around.type != "class_definition":
            around = around.parent
        name = around.child_by_field_name("name") if around else None
        return self._text(name) == self._text(argument).rpartition(".")[2]

    def choices(self, node: Node | None, receiver: dict[str, str]) -> list[Expression]:
        """Each side of `a or b`, and of `a if x else b`."""
        found: list[Expression] = []
        waiting = [node]
        while waiting and len(found) < _MAX_NESTING:
            node = waiting.pop()
            kind = node.type if node else ""
            if node and kind in ("conditional_expression", "boolean_operator"):
                sides = [one for one in node.named_children if one.type != "comment"]
                waiting += [sides[-1]]
                if self._text(node.child_by_field_name("operator")) != "and":
                    waiting.append(sides[0])
            elif node and kind == "parenthesized_expression" and node.named_child_count == 1:
                waiting.append(node.named_children[0])
            else:
                found.append(self.of(node, receiver))
        return list(dict.fromkeys(found))


def _simplified(expression: Expression) -> Expression:
    return (OWN_CLASS, *expression[2:]) if expression[:2] == (SELF, "__class__") else expression
