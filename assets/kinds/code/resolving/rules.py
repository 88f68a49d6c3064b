"""What a language tells the resolver. Its module in this folder has a subclass, named `RULES`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Final

from assets.kinds.code.facts import FILE, Facts, Link


@dataclass(frozen=True, slots=True)
class Namespace:
    """Names that several files share. The outermost is "", and `a.b` is the member `b` of `a`."""

    name: str


@dataclass(frozen=True, slots=True)
class Folder:
    """A module with no file of its own. Its members come from `Rules.submodule`."""

    path: str


class Outside(Enum):
    OUTSIDE = "outside"


# Known to be the language's own or another project's, so it gives no edge and no guess.
EXTERNAL: Final = Outside.OUTSIDE

# A file's path or a namespace. None is unknown, and calls through it are guessed.
Module = str | Namespace | Folder | Outside | None


class Rules:
    """Languages with the same `RULES` are a family: they share namespaces, and guess each other's
    definitions.

    A bare name is looked up from its scope outwards. Each scope offers what is bound in it, then
    its namespace, then what it imports with EVERYTHING. Last comes `predefined`.
    """

    # A bare name in a method may be a member of its class, inherited ones included. Otherwise
    # the functions in a class do not see its scope.
    implicit_self = False
    # A scope is run from top to bottom, a class's too, and its code sees what is bound above.
    runs_in_order = False
    # A local variable hides an outer name only from its own line on.
    declares_in_order = False
    # Where `runs_in_order` holds, what a file sees above its own definition of the name.
    built_ins: frozenset[str] = frozenset()
    # A call of a class also calls the first of these that it has. OWN_CLASS stands for methods
    # that are named as their class.
    constructors: tuple[str, ...] = ()
    # Classes of one name in one namespace are parts of the same class.
    reopens_classes = False
    # Functions of one name in one scope are told apart by the number of arguments, and are
    # guesses if several fit. Otherwise the last one holds.
    overloads = False
    # Code in the namespace `a.b` also sees the names of `a`, and of the outermost.
    sees_outer_namespaces = False
    # A field and a method may share a name, so a call looks for functions first.
    calls_skip_variables = False
    # Even so, a local variable hides a function.
    locals_hide_functions = False
    # A class does not have its instances' methods, nor they the class's. See `is_static`.
    statics_apart = False
    # Of inherited members, the one that is fewest steps away holds. Otherwise the order is C3.
    nearest_base_first = False
    # A base outside the project hides the `common_methods` of the bases that follow it.
    outside_bases_hide = False
    # Methods of the language's own types. On an unknown receiver they are never guessed.
    common_methods: frozenset[str] = frozenset()
    # Methods of a collection that give one of its items, and those that give the same items.
    item_methods: frozenset[str] = frozenset()
    same_methods: frozenset[str] = frozenset()
    # The one of those that gives a KEYED collection's values.
    values_method = ""
    # External functions that never give back one of the project's objects. Nor does any class.
    plain_functions: frozenset[str] = frozenset()
    # The method that runs when an instance is called.
    call_method = ""
    # An instance that has this method, as a class's variable, stands for what the method gives.
    descriptor_method = ""

    def __init__(self, files: Mapping[str, Facts]) -> None:
        """`files` are all of the graph, of every language and of `project`, by path."""
        self.files = files

    def find_module(self, path: str, module: str) -> Module:
        """Where an `Import.module` written in that file leads. A namespace to which no file
        adds, and that holds no other, counts as EXTERNAL."""
        return None

    def submodule(self, module: str | Namespace | Folder, name: str) -> Module:
        """A member that the module does not bind itself."""
        return None

    def exports(self, path: str) -> int:
        """The scope whose names are the file's members. To export a name under another, add a
        scope with a Name or Import for each."""
        return FILE

    def whole_export(self, path: str) -> str:
        """The exported name, if any, that stands for the file when it is called or extended."""
        return ""

    def in_everything(self, path: str, name: str) -> bool:
        """Whether importing EVERYTHING from the file brings that name."""
        return True

    def namespaces(self, path: str) -> Mapping[int, str]:
        """By scope, the namespace that its definitions and names join. Imports never do."""
        return {}

    def is_private(self, path: str, definition: int) -> bool:
        """Whether it stays out of its namespace and of other files' guesses, as `static` in C."""
        return False

    def is_static(self, path: str, definition: int) -> bool:
        """Only needed where a class and its instances may each have a method of one name."""
        return False

    def more_links(self) -> Iterable[Link]:
        """Those that no reference stands for."""
        return ()

    def open_namespaces(self, path: str) -> Iterable[str]:
        """Those whose members the file sees with no import, after all else."""
        return ()

    def predefined(self, path: str, name: str) -> Module:
        """A bare name that nothing binds. With None, a call of it is guessed."""
        return EXTERNAL
