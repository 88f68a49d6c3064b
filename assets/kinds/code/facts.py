"""What one file says of itself, in the same terms for every language.

Facts depend on that file alone, so a sync reads only what changed. Where a name leads depends on
the other files, and is for `resolving` to find.

Facts are stored, and a stored file is never read again: its symbols and the edges of past versions
depend on the order of its definitions. So every release must resolve the facts of all earlier ones:

- A row is stored as a list. Add a field only at its end, with a default.
- A mark in an expression keeps its text and its meaning. Add another instead.
- Rules take a key that `extra` lacks as saying nothing.
- For any other change, raise FORMAT and convert the older ones in `Facts.of`.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

FORMAT = 1

SymbolKind = Literal[
    "file", "function", "method", "class", "interface", "type", "variable", "route", "component"
]
EdgeKind = Literal["calls", "uses", "imports", "extends", "overrides"]

# A name and what is done to it: `a.b().c` is ("a", "b", CALL, "c"). An instance of a class is a
# call of it, whether it comes from `new Cart()` or from an annotation: ("Cart", CALL).
Expression = tuple[str, ...]
CALL = "()"
MANY = "[*]"  # a collection of what went before: `Cart[]` is ("Cart", CALL, MANY)
KEYED = "{*}"  # as MANY, but a loop over it gives its keys
ITEM = "[]"  # one out of a collection: `rows[0]` is ("rows", ITEM)
EACH = "[each]"  # what a loop gives, in a language that has KEYED; in the others that is ITEM
TYPE = "<type>"  # after a name that means a type, where a value may have the same name
# These only start an expression.
SELF, SUPER, OWN_CLASS = "<self>", "<super>", "<class>"
ROOT = "<root>"  # the outermost namespace, as in `::std`
OBJECT = "<object>"  # its members, and what it returns, are what the scope that reads it binds
BUILT_IN = "<built-in>"  # a value of the language's own, such as a string
UNKNOWN = "<?>"  # anything else: `(a + b).save` is (UNKNOWN, "save")

EVERYTHING = "*"
RETURNED = "<return>"  # a name in a function's scope, for what it returns
# A step such as "<0>", which no source can write, is a name in the function's own scope.
INNER = "<"

# The first definition is the file itself, and the first scope is the file's.
FILE = 0
NOWHERE = -1
UNCOUNTED = -1


class Scope(NamedTuple):
    """Where names are bound: a file, a class's body, a function's, a lambda, a block."""

    parent: int  # NOWHERE for the file's
    definition: int  # the nearest one that it belongs to


class Definition(NamedTuple):
    name: str
    qualified: str  # within its file, joined by dots: `Cart.total`
    kind: SymbolKind
    scope: int  # where its name is bound
    body: int  # its own scope, or NOWHERE
    line: int  # from 1, that of its name
    first_line: int  # with its decorators
    last_line: int
    signature: str
    doc: str
    comments: str = ""  # those inside it that belong to no inner definition
    owner: Expression = ()  # its class, where that is written elsewhere, as in Go and Rust
    getter: bool = False  # naming it calls it
    least: int = 0  # arguments, which tell overloads apart
    most: int = UNCOUNTED


_OWNER = Definition._fields.index("owner")


def _definition(row: list[Any]) -> Definition:
    fields: list[Any] = [*row[:_OWNER], tuple(row[_OWNER]), *row[_OWNER + 1 :]]
    return Definition(*fields)


class Name(NamedTuple):
    """A parameter, variable or field. One of UNKNOWN value still hides an outer name."""

    scope: int  # for `self.x = …`, the class's
    name: str
    value: Expression
    read_in: int  # the scope in which the value's first name is looked up
    line: int
    declared: bool = False  # by a type, which outranks what is assigned
    until: int = 0  # the last line at which it has surely replaced what was assigned above


class Import(NamedTuple):
    scope: int
    module: str  # as written
    name: str  # "" for the module itself, or EVERYTHING
    alias: str  # the name that it binds; "" for none
    line: int


class Reference(NamedTuple):
    scope: int  # the edge starts at this scope's definition; for `extends`, it is the class's body
    kind: EdgeKind
    target: Expression  # of a call, without the last CALL
    line: int  # of the last name
    column: int  # from 0, in bytes
    arguments: int = UNCOUNTED  # of `uses`, 1 for an assignment, which a setter may take


@dataclass
class Facts:
    language: str
    definitions: list[Definition] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    # JSON that one language's rules need: a package's name, the scope of exports, path aliases.
    extra: dict[str, Any] = field(default_factory=dict)
    damaged: bool = False  # parsed with syntax errors, so definitions may be missing
    format: int = FORMAT

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        """From `vars(facts)` after a trip through JSON."""
        return cls(
            stored["language"],
            [_definition(row) for row in stored["definitions"]],
            [Scope(*row) for row in stored["scopes"]],
            [Name(at, name, tuple(value), *rest) for at, name, value, *rest in stored["names"]],
            [Import(*row) for row in stored["imports"]],
            [Reference(at, kind, tuple(to), *rest) for at, kind, to, *rest in stored["references"]],
            stored["extra"],
            stored.get("damaged", False),
        )


class Place(NamedTuple):
    path: str
    definition: int


class Link(NamedTuple):
    """An edge, as resolving finds it."""

    source: Place
    target: Place | None  # None where too many definitions have the name to guess among them
    kind: EdgeKind
    name: str  # the last, as written
    line: int
    column: int
    guess: bool  # matched by its name alone


class Unparsable(Exception):
    """Too much of the file is not of its language."""
