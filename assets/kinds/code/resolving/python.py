"""Where Python's imports lead. Nothing says what is on the search path, so the layout must."""

import builtins
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from posixpath import splitext

from assets.kinds.code.facts import FILE, Facts
from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Module, Namespace, Rules

_Parts = tuple[str, ...]

_PACKAGE = "__init__"
_METHODS_OF = (str, bytes, list, dict, set)
_FILE_AND_LOG_METHODS = "read readline write close flush seek debug info warning error exception"
_PLAIN_FUNCTIONS = """
    str bytes int float bool list dict set frozenset tuple sorted open repr len format join split
    strip lower upper replace encode decode compile match search fullmatch getLogger dumps
    defaultdict deque datetime date timedelta now
"""


def _shared_length(one: _Parts, other: _Parts) -> int:
    return next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]),
        min(len(one), len(other)),
    )


class PythonRules(Rules):
    runs_in_order = outside_bases_hide = True
    built_ins = frozenset(name for name in dir(builtins) if not name.startswith("_"))
    constructors = ("__init__", "__new__")
    call_method, descriptor_method, values_method = "__call__", "__get__", "values"
    common_methods = frozenset(
        [name for kind in _METHODS_OF for name in dir(kind)] + _FILE_AND_LOG_METHODS.split()
    )
    item_methods = frozenset({"get", "pop", "popleft", "setdefault", "first", "last"})
    same_methods = frozenset({"values", "copy", "all", "filter", "exclude", "order_by"})
    plain_functions = frozenset(_PLAIN_FUNCTIONS.split())

    def __init__(self, files: Mapping[str, Facts]) -> None:
        super().__init__(files)
        self._modules: dict[_Parts, str] = {}  # a package's is its `__init__`
        self._parts: dict[str, _Parts] = {}
        self._packages: set[_Parts] = set()
        self._folders: set[_Parts] = set()
        own = [path for path, facts in files.items() if facts.language == "python"]
        # Later ones win: a source over its stub, and a package over a module.
        for path in sorted(own, key=lambda path: (not path.endswith(".pyi"), _PACKAGE in path)):
            parts = tuple(splitext(path)[0].split("/"))
            self._folders.update(parts[:end] for end in range(len(parts)))
            if parts[-1] == _PACKAGE:
                parts = parts[:-1]
                self._packages.add(parts)
            self._modules[parts], self._parts[path] = path, parts
        # By the first name of an import, the folders in which it may be found.
        self._roots: dict[str, list[_Parts]] = defaultdict(list)
        for parts in sorted({*self._modules, *self._folders} - {()}):
            if not self._in_package(parts[:-1]):
                self._roots[parts[-1]].append(parts[:-1])
        self._own_name = self._name_of_root(own)
        self._found: dict[tuple[_Parts, str], Module] = {}

    def _in_package(self, folder: _Parts) -> bool:
        """A folder with no `__init__` inside a package is a part of it, except at the top, where
        a stray one is common."""
        return folder in self._packages or any(
            folder[:end] in self._packages for end in range(1, len(folder))
        )

    def _name_of_root(self, paths: list[str]) -> str:
        """Where the top folder is itself a package, only its imports tell what it is called."""
        if () not in self._packages:
            return ""
        hits: Counter[str] = Counter()
        misses: Counter[str] = Counter()
        top = self.files[self._modules[()]]
        bound = {one.name for one in top.definitions if one.scope == FILE}
        bound.update(one.alias for one in top.imports)
        written = {(one.module, one.name) for path in paths for one in self.files[path].imports}
        for module, name in sorted(written):
            first, *rest = module.split(".")
            if first and first not in sys.stdlib_module_names and (rest or name):
                inside = self._exists(tuple(rest or [name])) or (not rest and name in bound)
                if inside and rest and name.isidentifier():
                    inside = self._offers(tuple(rest), name)
                (hits if inside else misses)[first] += 1
        return max(
            (one for one in hits if hits[one] > misses[one]), key=hits.__getitem__, default=""
        )

    def _exists(self, parts: _Parts) -> bool:
        return parts in self._modules or parts in self._folders

    def _offers(self, parts: _Parts, name: str) -> bool:
        if self._exists((*parts, name)):
            return True
        facts = self.files.get(self._modules.get(parts, ""))
        return facts is not None and (
            any(one.name == name for one in facts.definitions)
            or any(one.alias in (name, "") for one in facts.imports)
        )

    def _at(self, parts: _Parts) -> Module:
        if parts in self._modules:
            return self._modules[parts]
        return Folder("/".join(parts)) if parts in self._folders else None

    def find_module(self, path: str, module: str) -> Module:
        key = (tuple(path.split("/")[:-1]), module)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, folder: _Parts, module: str) -> Module:
        dotted = module.lstrip(".")
        names = tuple(dotted.split(".")) if dotted else ()
        if dots := len(module) - len(dotted):
            kept = len(folder) - dots + 1
            return self._at((*folder[:kept], *names)) if kept >= 0 else None
        if not names:
            return None
        if names[0] == self._own_name:
            return self._at(names[1:])
        roots = [root for root in self._roots.get(names[0], ()) if self._exists(root + names)]
        # A file's own folder and those above it are where it is run from.
        above = [root for root in roots if root == folder[: len(root)]]
        if names[0] in sys.stdlib_module_names:
            beside = folder in above and (*folder, names[0]) in self._modules
            return self._at(folder + names) if beside else EXTERNAL
        if real := [root for root in above if root + names in self._modules]:
            return self._at(max(real, key=len) + names)
        if elsewhere := [root for root in roots if self._is_installable(root, names)]:
            nearest = max(_shared_length(root, folder) for root in elsewhere)
            near = [root for root in elsewhere if _shared_length(root, folder) == nearest]
            least = min(map(len, near))
            near = [root for root in near if len(root) == least]
            return self._at(near[0] + names) if len(near) == 1 else None
        if above:
            return self._at(max(above, key=len) + names)
        # A stray `__init__` makes a package of the folder that the code is run from.
        for end in range(len(folder) + 1) if not self._own_name else ():
            root = folder[:end]
            if root + names in self._modules and root[-1:] in ((), ("src",)):
                return self._at(root + names)
        return EXTERNAL

    def _is_installable(self, root: _Parts, names: _Parts) -> bool:
        """Another folder's loose script is not on the search path, whatever it is called."""
        if root[-1:] in (("src",), ("lib",)):
            return True
        if (*root, names[0]) in self._packages:
            return True
        return len(names) > 1 and root + names in self._modules

    def submodule(self, module: str | Namespace | Folder, name: str) -> Module:
        if isinstance(module, Folder):
            return self._at((*filter(None, module.path.split("/")), name))
        parts = self._parts[str(module)]
        return self._at((*parts, name)) if parts in self._packages else None

    def in_everything(self, path: str, name: str) -> bool:
        listed = self.files[path].extra.get("all")
        return not name.startswith("_") if listed is None else name in listed


RULES = PythonRules
