"""Where PHP's names lead."""

from assets.kinds.code.resolving.declared import Declared, words
from assets.kinds.code.resolving.rules import EXTERNAL, Module, Namespace


class Php(Declared):
    constructors = ("__construct",)
    call_method = "__invoke"
    common_methods = words("__toString count format getCode getIterator getMessage")

    def find_module(self, path: str, module: str) -> Module:
        if module.startswith("./"):
            return self.beside(path, module) or EXTERNAL
        return Namespace(module)


RULES = Php
