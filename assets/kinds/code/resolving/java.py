"""Where Java's names lead."""

from assets.kinds.code.facts import OWN_CLASS
from assets.kinds.code.resolving.declared import Declared, words


class Java(Declared):
    implicit_self = overloads = calls_skip_variables = declares_in_order = True
    constructors = (OWN_CLASS,)
    item_methods = words(
        "get getFirst getLast getOrDefault next poll peek pop orElse orElseGet orElseThrow"
    )
    same_methods = words("values iterator stream filter sorted findFirst findAny toList")
    _others = words("""
        add addAll append apply accept build clear close collect compareTo contains containsKey
        equals forEach getClass getKey getMessage getName getValue hashCode hasNext isEmpty length
        map put remove run set size startsWith substring test toString trim valueOf
    """)
    common_methods = item_methods | same_methods | _others


RULES = Java
