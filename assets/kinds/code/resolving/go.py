"""Where Go's names lead. A package is a folder, and a namespace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from posixpath import basename, dirname, join, normpath

from assets.kinds.code.facts import FILE, Definition, Facts, Link, Place
from assets.kinds.code.resolving.declared import words
from assets.kinds.code.resolving.rules import EXTERNAL, Module, Namespace, Rules

_MAX_IMPLEMENTERS = 30  # of one interface; more than that match by chance


def _namespace(folder: str, package: str) -> str:
    return f"{folder}/{package}".replace(".", "\n")  # a dot would split it


class Go(Rules):
    # Files for different systems define the same names, so each is a guess.
    overloads = True
    nearest_base_first = True
    common_methods = words(
        "Add Close Done Err Error Get Len Lock Read Set String Unlock Wait Write"
    )

    def __init__(self, files: Mapping[str, Facts]) -> None:
        super().__init__(files)
        self._packages: dict[str, str] = {}  # by folder, the one that can be imported
        self._modules: dict[str, list[str]] = defaultdict(list)  # their folders, by path
        for path, facts in files.items():
            if facts.language == "go" and not path.endswith("_test.go"):
                if self._packages.get(dirname(path), "main") == "main":
                    self._packages[dirname(path)] = facts.extra.get("package", "main")
            elif basename(path) == "go.mod" and facts.extra.get("module"):
                self._modules[facts.extra["module"]].append(dirname(path))

    def namespaces(self, path: str) -> Mapping[int, str]:
        return {FILE: _namespace(dirname(path), self.files[path].extra.get("package", ""))}

    def _folder(self, path: str, module: str) -> str | None:
        steps = module.split("/")
        for end in range(len(steps), 0, -1):
            roots = self._modules.get("/".join(steps[:end]), [])
            around = [root for root in roots if path.startswith(join(root, ""))]
            for root in sorted(around, key=len, reverse=True) or roots:
                folder = normpath(join(root, *steps[end:], "."))
                if (folder := "" if folder == "." else folder) in self._packages:
                    return folder
        return None

    def find_module(self, path: str, module: str) -> Module:
        if (folder := self._folder(path, module)) is not None:
            return Namespace(_namespace(folder, self._packages[folder]))
        # With no go.mod, a folder of that name may be what is meant.
        steps = module.split("/")
        ends = ("/".join(steps[at:]) for at in range(1, len(steps)))
        is_maybe_own = (
            not self._modules and "." in steps[0] and any(e in self._packages for e in ends)
        )
        return None if is_maybe_own else EXTERNAL

    def predefined(self, path: str, name: str) -> Module:
        """A package need not be named as its folder."""
        for one in self.files[path].imports:
            folder = self._folder(path, one.module)
            if folder is not None and self._packages[folder] == name:
                return self.find_module(path, one.module)
        return EXTERNAL

    def _definitions(self) -> Iterator[tuple[Place, Definition, Definition]]:
        """Each with the one that it is written in."""
        for path, facts in self.files.items():
            for at, one in enumerate(facts.definitions if facts.language == "go" else ()):
                yield Place(path, at), one, facts.definitions[facts.scopes[one.scope].definition]

    def more_links(self) -> Iterable[Link]:
        """Go does not say what implements an interface: guess each type that has its methods."""
        wanted: dict[tuple[str, str], dict[tuple[str, int], Place]] = defaultdict(dict)
        offered: dict[tuple[str, int], dict[tuple[str, str], Place]] = defaultdict(dict)
        for place, one, around in self._definitions():
            if one.owner:
                offered[one.name, one.most][dirname(place.path), one.owner[-1]] = place
            elif one.kind == "method":
                wanted[place.path, around.name][one.name, one.most] = place
        for methods in wanted.values():
            rarest = min((offered[method] for method in methods), key=len)
            fitting = (one for one in rarest if all(one in offered[method] for method in methods))
            types = list(islice(fitting, _MAX_IMPLEMENTERS + 1))
            for type_ in sorted(types) if len(types) <= _MAX_IMPLEMENTERS else ():
                for method, target in methods.items():
                    source = offered[method][type_]
                    line = self.files[source.path].definitions[source.definition].line
                    yield Link(source, target, "overrides", method[0], line, 0, True)


RULES = Go
