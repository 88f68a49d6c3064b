"""Where Rust's names lead. A module is a file, or a namespace if it is written inline."""

from collections.abc import Iterable, Mapping
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from assets.kinds.code.facts import EVERYTHING, Facts
from assets.kinds.code.resolving.declared import words
from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Module, Namespace, Rules

_MACROS = "macros"  # the namespace of them all
_MAX_HOPS = 6  # through `use` declarations, on the way to a module


class Mod(NamedTuple):
    path: str
    inline: str = ""  # joined by dots


def _namespace(mod: Mod) -> str:
    return mod.path.replace(".", "\n") + f".{mod.inline}"


class Rust(Rules):
    # Several traits, or builds, may each define a name. Each is then a guess.
    overloads = calls_skip_variables = locals_hide_functions = True
    item_methods = words(
        "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut"
    )
    same_methods = words("""
        as_deref as_mut as_ref as_slice clone cloned context copied drain filter find first get
        get_mut into_iter iter iter_mut last lock map_err next ok ok_or ok_or_else pop read rev take
        values values_mut with_context write
    """)
    _others = words("""
        and_then as_bytes as_str clear cmp collect contains default eq extend fmt from insert into
        is_empty is_none is_some join len map max min new parse push remove to_owned to_string
    """)
    common_methods = item_methods | same_methods | _others

    def __init__(self, files: Mapping[str, Facts]) -> None:
        super().__init__(files)
        self._crates: dict[str, str] = {}  # the root file, by name
        self._children: dict[tuple[Mod, str], Mod] = {}
        self._parents: dict[Mod, Mod] = {}
        self._inline: dict[str, Mod] = {}  # by namespace
        self._uses: dict[tuple[Mod, str], list[str]] = {}  # the path, by what it is bound to
        self._followed: dict[tuple[Mod, str, int], Mod | None] = {}
        for path, facts in files.items():
            if facts.language == "rust":
                self._note(path, facts)
            elif basename(path) == "Cargo.toml" and facts.extra:
                root = normpath(join(dirname(path), facts.extra["lib"]))
                if root in files:
                    self._crates[facts.extra["name"]] = root

    def _note(self, path: str, facts: Facts) -> None:
        for inline in facts.extra.get("namespaces", {}).values():
            around, _, name = inline.rpartition(".")
            self._inline[_namespace(Mod(path, inline))] = Mod(path, inline)
            self._adopt(Mod(path, around), name, Mod(path, inline))
        for around, name, *stated in facts.extra.get("mods", ()):
            # Beside the file if that is a crate's root or a `mod.rs`, else in a folder of its name.
            folders = [dirname(path)] if stated and not around else [path[:-3], dirname(path)]
            for folder, file in (
                (a, b) for a in folders for b in stated or [f"{name}.rs", f"{name}/mod.rs"]
            ):
                found = normpath(join(folder, *around.split("."), file))
                if found in self.files and found != path:
                    self._adopt(Mod(path, around), name, Mod(found))
                    break
        for one in facts.imports:
            inline, _, written = one.module.partition(" ")
            if one.name != EVERYTHING:
                steps = filter(None, [*written.split("::"), one.name])
                self._uses[Mod(path, inline), one.alias] = list(steps)

    def _adopt(self, parent: Mod, name: str, child: Mod) -> None:
        self._children.setdefault((parent, name), child)
        self._parents.setdefault(child, parent)

    def _root(self, mod: Mod) -> Mod:
        seen = {mod}
        while (above := self._parents.get(mod)) and above not in seen:
            seen.add(mod := above)
        return mod

    def _step(self, mod: Mod, name: str, hops: int) -> Mod | None:
        if name in ("self", "super", "crate"):
            return {"self": mod, "super": self._parents.get(mod), "crate": self._root(mod)}[name]
        if found := self._children.get((mod, name)):
            return found
        steps = self._uses.get((mod, name))
        if not steps or hops >= _MAX_HOPS:
            return None
        if (mod, name, hops) not in self._followed:
            self._followed[mod, name, hops] = self._follow(mod, steps, hops + 1)
        return self._followed[mod, name, hops]

    def _follow(self, mod: Mod, steps: list[str], hops: int = 0) -> Mod | None:
        first, *rest = steps
        found = self._step(mod, first, hops)
        if not found and first in self._crates:
            found = Mod(self._crates[first])
        for name in rest:
            found = found and self._step(found, name, hops)
        return found

    def _as_module(self, mod: Mod) -> Module:
        return Namespace(_namespace(mod)) if mod.inline else mod.path

    def find_module(self, path: str, module: str) -> Module:
        inline, _, written = module.partition(" ")
        mod, steps = Mod(path, inline), written.split("::")
        if found := self._follow(mod, steps):
            return self._as_module(found)
        return None if steps[0] in ("self", "super") or self._follow(mod, steps[:1]) else EXTERNAL

    def submodule(self, module: str | Namespace | Folder, name: str) -> Module:
        mod = Mod(module) if isinstance(module, str) else None
        if isinstance(module, Namespace):
            mod = self._inline.get(module.name)
        found = mod and self._step(mod, name, _MAX_HOPS)
        return self._as_module(found) if found else None

    def namespaces(self, path: str) -> Mapping[int, str]:
        extra = self.files[path].extra
        inline = extra.get("namespaces", {}).items()
        found = {int(scope): _namespace(Mod(path, name)) for scope, name in inline}
        return found | ({extra["macros"]: _MACROS} if "macros" in extra else {})

    def open_namespaces(self, path: str) -> Iterable[str]:
        return (_MACROS,)

    def predefined(self, path: str, name: str) -> Module:
        found = self._follow(Mod(path), [name], _MAX_HOPS)
        return self._as_module(found) if found else EXTERNAL


RULES = Rust
