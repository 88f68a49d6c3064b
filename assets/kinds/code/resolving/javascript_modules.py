"""Find the file that a script imports, as Node, TypeScript and bundlers do."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from assets.kinds.code.facts import Facts
from assets.kinds.code.languages import PROJECT
from assets.kinds.code.resolving.rules import EXTERNAL, Module

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".d.ts")
_SCRIPTS = ("javascript", "typescript", "tsx", "vue")
# An import names what is built, and the repository has what it is built from.
_BUILT_ENDING = re.compile(r"(\.d)?\.[cm]?ts$|\.[cm]?jsx?$")
_BUILT_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out|esm?|cjs)(/(esm?|cjs|types|src))?/")
_ASSET = re.compile(r"\.(s?css|sass|less|styl|json|svg|png|jpe?g|gif|webp|html|md|wasm|ya?ml)$")
_USUAL_ALIASES = ("@/", "~/")
_MAX_EXTENDS = 10


class _Config(NamedTuple):
    base: str | None = None
    paths: Mapping[str, list[str]] = {}
    paths_in: str = ""  # the folder of the file that gave them


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _upwards(folder: str) -> Iterator[str]:
    while folder.strip("/"):
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def _matched(patterns: Mapping[str, list[str]], name: str) -> list[str]:
    """The targets of the pattern that fits best, with its `*` filled in."""
    if name in patterns:
        return patterns[name]
    for pattern in sorted(patterns, key=lambda one: -one.find("*")):
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            middle = name[len(start) : len(name) - len(end)]
            return [one.replace("*", middle) for one in patterns[pattern]]
    return []


def _package_and_rest(module: str) -> tuple[str, str]:
    names, length = module.split("/"), 2 if module.startswith("@") else 1
    return "/".join(names[:length]), "/".join(names[length:])


class Modules:
    def __init__(self, files: Mapping[str, Facts]) -> None:
        self._scripts = {path for path, facts in files.items() if facts.language in _SCRIPTS}
        self._packages = {}  # by folder
        self._settings = {}  # by path
        self._settings_in: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path, facts in files.items():
            folder, name = posixpath.split(path)
            if facts.language == PROJECT and facts.extra and name == "package.json":
                self._packages[folder] = facts.extra
                self._by_name[facts.extra["name"]].append(folder)
            elif facts.language == PROJECT and facts.extra and name.endswith(".json"):
                self._settings[path] = facts.extra
                self._settings_in[folder].append(path)
        self._configs: dict[str, _Config] = {}
        self._found: dict[tuple[str, str], Module] = {}

    def find(self, path: str, module: str) -> Module:
        key = (posixpath.dirname(path), module.partition("?")[0])
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, folder: str, module: str) -> Module:
        missing = EXTERNAL if _ASSET.search(module) else None
        if module.split("/")[0] in (".", ".."):
            is_folder = module.rpartition("/")[2] in ("", ".", "..")
            path = _joined(folder, module)
            return (self._in_folder(path) if is_folder else self._at(path)) or missing
        for config in self._configs_for(folder):
            start = config.paths_in if config.base is None else config.base
            targets = [_joined(start, one) for one in _matched(config.paths, module)]
            if config.base is not None:
                targets.append(_joined(config.base, module))
            if found := self._first(targets):
                return found
        own = next((one for one in _upwards(folder) if one in self._packages), "")
        if module.startswith("#"):
            imports = self._packages[own]["imports"] if own in self._packages else {}
            return self._built(own, _matched(imports, module)) or missing
        if module.startswith(_USUAL_ALIASES):  # set in a bundler's own file, which is code
            roots = (_joined(own, "src"), own)
            return self._first(_joined(root, module[2:]) for root in roots) or missing
        name, rest = _package_and_rest(module)
        if (package := self._package_named(name, folder)) is not None:
            return self._in_package(package, rest) or missing
        return EXTERNAL

    def _first(self, paths: Iterable[str]) -> str | None:
        return next(filter(None, map(self._at, paths)), None)

    def _file(self, path: str) -> str | None:
        if path in self._scripts:
            return path
        stems = dict.fromkeys([path, _BUILT_ENDING.sub("", path)])
        named = (stem + ending for stem in stems for ending in _ENDINGS)
        return next((one for one in named if one in self._scripts), None)

    def _at(self, path: str) -> str | None:
        return self._file(path) or self._in_folder(path)

    def _in_folder(self, folder: str) -> str | None:
        entries = self._packages[folder]["entries"] if folder in self._packages else []
        return self._built(folder, entries) or self._file(_joined(folder, "index"))

    def _built(self, folder: str, targets: list[str]) -> str | None:
        """One of a package's files. Its source goes before what is built from it."""
        sources = [_BUILT_FOLDER.sub("src/", one) for one in targets]
        beside = [_BUILT_FOLDER.sub("", one) for one in targets]
        for target in [*sources, *targets, *beside]:
            path = _joined(folder, target)
            if found := self._file(path) or self._file(_joined(path, "index")):
                return found
        return None

    def _package_named(self, name: str, folder: str) -> str | None:
        """Of namesakes, the one that is nearest to the importing folder."""
        folders = self._by_name.get(name, []) if name else []
        for above in _upwards(folder):
            if near := [one for one in folders if not above or f"{one}/".startswith(f"{above}/")]:
                return min(near, key=len)
        return None

    def _in_package(self, folder: str, rest: str) -> str | None:
        exported = _matched(self._packages[folder]["exports"], f"./{rest}" if rest else ".")
        if found := self._built(folder, exported):
            return found
        if rest:
            return self._built(folder, [rest, f"src/{rest}"])
        return self._in_folder(folder) or self._file(_joined(folder, "src/index"))

    def _configs_for(self, folder: str) -> list[_Config]:
        """Those of the nearest folder that has any. Its `tsconfig.json` goes first, and may only
        refer to the others."""
        for above in _upwards(folder):
            if paths := self._settings_in.get(above):
                return [self._config(one) for one in sorted(paths, key=len)]
        return []

    def _config(self, path: str, depth: int = 0) -> _Config:
        if path in self._configs or depth > _MAX_EXTENDS:
            return self._configs.get(path, _Config())
        config = self._configs[path] = _Config()
        settings, folder = self._settings[path], posixpath.dirname(path)
        own = _Config(
            _joined(folder, settings["baseUrl"]) if settings["baseUrl"] else None,
            settings["paths"],
            folder,
        )
        extended = filter(None, (self._extended(folder, one) for one in settings["extends"]))
        for layer in [*(self._config(one, depth + 1) for one in extended), own]:
            if layer.base is not None:
                config = config._replace(base=layer.base)
            if layer.paths:
                config = config._replace(paths=layer.paths, paths_in=layer.paths_in)
        self._configs[path] = config
        return config

    def _extended(self, folder: str, written: str) -> str | None:
        name, rest = _package_and_rest(written)
        package = None if written.startswith(".") else self._package_named(name, folder)
        path = _joined(folder, written) if package is None else _joined(package, rest)
        named = (path, f"{path}.json", _joined(path, "tsconfig.json"))
        return next((one for one in named if one in self._settings), None)
