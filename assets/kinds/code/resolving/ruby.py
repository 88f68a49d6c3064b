"""Where Ruby's names lead. All files share one namespace, whatever they require."""

from functools import cached_property

from assets.kinds.code.resolving.declared import Declared, words
from assets.kinds.code.resolving.rules import EXTERNAL, Module

_KERNEL = words("""
    alias_method attr_accessor attr_reader attr_writer autoload block_given? catch define_method
    extend fail format include lambda loop module_function open p pp print private private_constant
    proc protected public puts raise rand require require_relative sleep sprintf system throw warn
""")


class Ruby(Declared):
    implicit_self = reopens_classes = statics_apart = True
    constructors = ("initialize",)
    common_methods = _KERNEL | words("""
        all? any? call class clear close compact concat count delete dig downcase each
        each_with_index each_with_object empty? end_with? fetch find first flat_map flatten gsub
        hash include? inject inspect is_a? join key? keys last length map match match? max merge
        merge! message min name new nil? pop push read reduce reject respond_to? select send shift
        size slice sort sort_by split start_with? strip sub sum then to_a to_h to_i to_s to_sym uniq
        values write
    """)

    def find_module(self, path: str, module: str) -> Module:
        file = f"{module.removesuffix('.rb')}.rb"
        if file.startswith("./"):
            return self.beside(path, file) or EXTERNAL
        found = [
            one for root in ("lib", "test", "spec") for one in self.ending_in(f"{root}/{file}")
        ]
        found = found or [file] * (file in self.files)
        return found[0] if len(found) == 1 else EXTERNAL

    def predefined(self, path: str, name: str) -> Module:
        """A module's methods count on those of the classes that include it."""
        return EXTERNAL if name[:1].isupper() or name in self.common_methods else None

    @cached_property
    def _static(self) -> set[tuple[str, int]]:
        return self.marked("static")

    def is_static(self, path: str, definition: int) -> bool:
        return (path, definition) in self._static


RULES = Ruby
