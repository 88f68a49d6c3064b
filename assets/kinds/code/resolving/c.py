"""Where the names of C and C++ lead. As for the linker, all files share one namespace."""

from functools import cached_property
from pathlib import PurePosixPath

from assets.kinds.code.facts import OWN_CLASS
from assets.kinds.code.resolving.declared import Declared, words
from assets.kinds.code.resolving.rules import EXTERNAL, Module, Namespace


class C(Declared):
    implicit_self = overloads = sees_outer_namespaces = declares_in_order = True
    constructors = (OWN_CLASS,)
    call_method = "operator()"
    item_methods = words("at front back top value")
    same_methods = words("begin get lock data")
    common_methods = item_methods | words("""
        append c_str clear count data emplace emplace_back empty end erase find get insert length
        lock pop_back push_back release reserve reset resize size str substr swap unlock
    """)

    def find_module(self, path: str, module: str) -> Module:
        if not module.startswith(('"', "<")):
            return Namespace(module)
        name, is_quoted = module[1:-1], module[0] == '"'
        if is_quoted and (near := self.beside(path, name)):
            return near
        # A project's `compat/time.h` is not what `<time.h>` means.
        found = self.ending_in(name if is_quoted or "/" in name else f"include/{name}")
        return found[0] if len(found) == 1 else EXTERNAL

    @cached_property
    def _private(self) -> set[tuple[str, int]]:
        """What is static in a header is still seen by the files that include it."""
        own = self.marked("private") | self.marked("macros")
        hidden = {one for one in own if not PurePosixPath(one[0]).suffix.lower().startswith(".h")}
        return hidden | self.marked("prototypes")

    def is_private(self, path: str, definition: int) -> bool:
        return (path, definition) in self._private


RULES = C
