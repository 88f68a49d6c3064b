"""Where Java's names lead."""

from assets.kinds.code.facts import OWN_CLASS
from assets.kinds.code.resolving.declared import Declared


class Java(Declared):
    implicit_self = overloads = calls_skip_variables = True
    constructors = (OWN_CLASS,)
    item_methods = frozenset(
        [
            "get",
            "getFirst",
            "getLast",
            "getOrDefault",
            "next",
            "poll",
            "peek",
            "pop",
            "orElse",
            "orElseGet",
            "orElseThrow",
        ]
    )
    same_methods = frozenset(
        ["values", "iterator", "stream", "filter", "sorted", "findFirst", "findAny", "toList"]
    )
    common_methods = (
        item_methods
        | same_methods
        | frozenset(
            [
                "add",
                "addAll",
                "append",
                "apply",
                "accept",
                "build",
                "clear",
                "close",
                "collect",
                "compareTo",
                "contains",
                "containsKey",
                "equals",
                "forEach",
                "getClass",
                "getKey",
                "getMessage",
                "getName",
                "getValue",
                "hashCode",
                "hasNext",
                "isEmpty",
                "length",
                "map",
                "put",
                "remove",
                "run",
                "set",
                "size",
                "startsWith",
                "substring",
                "test",
                "toString",
                "trim",
                "valueOf",
            ]
        )
    )


RULES = Java
