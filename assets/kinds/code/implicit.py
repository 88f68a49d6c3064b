"""Symbols that run without being named, so that the graph lacks their callers."""

import re

from assets.models import Symbol

_SCRIPT = r"toString|toJSON|valueOf|then|\[?Symbol\..*"
_METHODS = {
    "python": r"__(?!init__)\w+__",
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "vue": _SCRIPT,
    "go": r"String|Error|Unwrap|ServeHTTP|(Unm|M)arshal[A-Z]\w*",
    "java": r"toString|equals|hashCode|compareTo|iterator|close",
    "rust": r"drop|fmt|deref(_mut)?|index(_mut)?|next|into_iter|from|eq|(partial_)?cmp|hash|poll"
    r"|(add|sub|mul|div|rem)(_assign)?|neg|not",
    "csharp": r"ToString|Equals|GetHashCode|CompareTo|GetEnumerator|Dispose(Async)?|this\[\]",
    "ruby": r"\W+|to_(s|str|a|ary|h|hash|proc)|inspect|each|hash|eql\?|method_missing",
    "php": r"__(?!construct$)\w+|offset(Get|Set|Exists|Unset)|getIterator|jsonSerialize",
}
_OPERATOR = re.compile(r"operator\b.+|~\w+")  # or a destructor, in C++ and C#


def is_implicit(symbol: Symbol) -> bool:
    """Such as `__len__`, which `len(rows)` calls, and a route, which a request does."""
    if symbol.kind == "route" or _OPERATOR.fullmatch(symbol.name):
        return True
    pattern = _METHODS.get(symbol.file.language)
    return symbol.kind == "method" and bool(pattern and re.fullmatch(pattern, symbol.name))
