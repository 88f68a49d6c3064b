"""Where imports lead, and what a module exports."""

from typing import TYPE_CHECKING, NamedTuple

from assets.kinds.code.facts import EVERYTHING, Import
from assets.kinds.code.resolving.rules import EXTERNAL, Folder, Module, Namespace
from assets.kinds.code.resolving.tables import (
    Family,
    File,
    Frame,
    Space,
    Symbol,
)
from assets.kinds.code.resolving.values import (
    NOT_KNOWN,
    OUTSIDE,
    Found,
    Package,
    Value,
)

if TYPE_CHECKING:
    from assets.kinds.code.resolving.lookup import Lookup


class _Reach(NamedTuple):
    """What a scope gets by importing everything."""

    files: dict[File, tuple[int, File | None]]  # each with its rank, and the file it comes through
    others: list[Value]


class Modules:
    def __init__(self, lookup: "Lookup", files: dict[str, File]) -> None:
        self._lookup = lookup
        self._files = files
        self._found: dict[tuple[File, str], Value] = {}
        self._reaches: dict[Frame, _Reach] = {}

    def find(self, file: File, written: str) -> Value:
        key = (file, written)
        if key not in self._found:
            self._found[key] = self.value_of(
                file.family, file.rules.find_module(file.path, written)
            )
        return self._found[key]

    def value_of(self, family: Family, module: Module) -> Value:
        if isinstance(module, str):
            return self._files.get(module)
        if isinstance(module, Folder):
            return Package(module, family)
        if not isinstance(module, Namespace):
            return module
        value: Value = family.root
        for name in module.name.split(".") if module.name else ():
            if isinstance(value, Space) and name in value.inner:
                value = value.inner[name]
            elif found := self._lookup.members.find(value, name):
                value = found.value
            else:
                return EXTERNAL
        return value

    def imported(self, file: File, one: Import) -> Found:
        module = self.find(file, one.module)
        if one.name in ("", EVERYTHING):
            return Found(module)
        if module is file and (inner := file.rules.submodule(file.path, one.name)):
            return Found(self.value_of(file.family, inner))
        if found := self._lookup.members.find(module, one.name):
            return found
        return OUTSIDE if isinstance(module, Space) else NOT_KNOWN

    def whole_export(self, file: File) -> Found:
        name = file.rules.whole_export(file.path)
        return (self.exported(file, name) if name else None) or NOT_KNOWN

    def exported(self, file: File, name: str) -> Found | None:
        if binding := file.exports.bound.get(name):
            return self._lookup.bindings.meaning(binding)
        return self.starred(file.exports, name) if file.exports.stars else None

    def _reach(self, frame: Frame) -> _Reach:
        if reach := self._reaches.get(frame):
            return reach
        reach = self._reaches[frame] = _Reach({}, [])
        waiting: list[tuple[Frame, File | None]] = [(frame, None)]
        for importer, through in waiting:
            for one in reversed(importer.stars):
                module = self.find(importer.file, one.module)
                if not isinstance(module, File):
                    if module not in (None, EXTERNAL, *reach.others):
                        reach.others.append(module)
                elif module not in reach.files:
                    reach.files[module] = (len(reach.files), through)
                    waiting.append((module.exports, module))
        return reach

    def starred(self, frame: Frame, name: str) -> Found | None:
        files, others = self._reach(frame)
        exporters = frame.file.family.exporters.get(name, ())
        if len(exporters) < len(files):
            near = sorted((one for one in exporters if one in files), key=lambda f: files[f][0])
        else:
            near = [one for one in files if name in one.exports.bound]
        for file in near:
            through: File | None = file
            while through and through.rules.in_everything(through.path, name):
                through = files[through][1]
            if through is None:
                return self._lookup.bindings.meaning(file.exports.bound[name])
        for other in others:
            if isinstance(other, Symbol):
                found = self._lookup.members.inherited(other, name)
            else:
                found = self._lookup.members.find(other, name) if isinstance(other, Space) else None
            if found:
                return found
        return None
