"""Where C#'s names lead."""

from collections.abc import Iterable
from functools import cached_property

from assets.kinds.code.facts import OWN_CLASS
from assets.kinds.code.resolving.declared import Declared, words


class CSharp(Declared):
    implicit_self = overloads = calls_skip_variables = locals_hide_functions = True
    reopens_classes = sees_outer_namespaces = True
    constructors = (OWN_CLASS,)
    item_methods = words(
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Find Peek Pop Dequeue"
    )
    same_methods = words("Values Where OrderBy Distinct Skip Take ToList ToArray")
    _others = words("""
        Add AddRange Any Append Clear CompareTo ConfigureAwait Contains ContainsKey Count Dispose
        Equals GetEnumerator GetHashCode GetType Invoke Remove Replace Select Split StartsWith
        ToString Trim TryGetValue
    """)
    common_methods = item_methods | same_methods | _others

    @cached_property
    def _global_usings(self) -> list[str]:
        found = {
            one for _, facts in self.of_language("csharp") for one in facts.extra.get("global", ())
        }
        return sorted(found)

    def open_namespaces(self, path: str) -> Iterable[str]:
        return self._global_usings


RULES = CSharp
