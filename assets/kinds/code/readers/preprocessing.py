"""Make C and C++ readable without running the preprocessor.

What would mislead the grammar is overwritten with spaces, so all else keeps its line and column.
"""

import re

from tree_sitter import Language, Node, Parser

_MACRO = rb"(?:_*[A-Z][A-Z0-9_]{2,}|__[a-z]\w*)"
_ARGUMENTS = rb"(?:[ \t]*\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\))"
_NAME = rb"[A-Za-z_][\w:]*"

# Comments, strings and directives, which the patterns below must not look into.
_OPAQUE = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,4}'"""
    rb"|^[ \t]*\#(?:\\\n|/\*.*?(?:\*/|\Z)|[^\n])*",
    re.DOTALL | re.MULTILINE,
)
# `class EXPORT Cart {`, which is otherwise taken for a function, with no error.
_IN_CLASS_HEAD = re.compile(
    rb"\b(?:class|struct)[ \t]+(%b%b?)[ \t]+(?!final\b)%b\s*(?:final\s*)?(?::(?!:)|\{)"
    % (_MACRO, _ARGUMENTS, _NAME)
)
_ANNOTATIONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # Alone on a line, between declarations: `Q_OBJECT`, `BEGIN_NAMESPACE(shop)`.
        rb"(?:[;{}]|\A|^[ \t]*\n)[ \t]*\n?[ \t]*((?:%b%b?[ \t]*\n[ \t]*){1,200})(?![ \t]*[{}=|,)])"
        % (_MACRO, _ARGUMENTS),
        # Before a type: `EXPORT int total(`.
        rb"^[ \t]*(?:(?:static|extern|inline|virtual|explicit)[ \t]+)*"
        rb"(%b)[ \t]+(?=%b[\s*&<]+[\w*&~])" % (_MACRO, _NAME),
        # Before a constructor or a destructor: `INLINE Cart::Cart(`.
        rb"^[ \t]*(%b)[ \t]+(?=(\w+)::~?\2[ \t]*\()" % _MACRO,
        # After a declarator: `void lock() REQUIRES(mutex) __THROW;`.
        rb"\)(?:[ \t]+(?:const|noexcept|override))*((?:\s{1,80}%b%b?){1,6})(?=\s*[;{])"
        % (_MACRO, _ARGUMENTS),
        rb"[\w>*&] [a-z_]\w* ([A-Z][A-Z_]{2,}%b)(?=[ \t]*[;=])" % _ARGUMENTS,
        # Between a type and a name: `int WINAPI main(`.
        rb"^[a-z][\w \t*]{0,80}[ \t*](_*[A-Z][A-Z0-9_]{2,})\s+(?=[a-z]\w*[ \t]*\()",
    )
]
_CONDITION = re.compile(rb"[ \t]*\#[ \t]*(if|el|endif)(\s+0\b)?")


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def _without(source: bytes, patterns: list[re.Pattern[bytes]]) -> bytes:
    result, code = bytearray(source), _OPAQUE.sub(lambda found: _blank(found[0]), source)
    for pattern in patterns:
        for found in pattern.finditer(code):
            for at in range(*found.span(1)):
                if not code[at : at + 1].isspace():
                    result[at] = ord(" ")
    return bytes(result)


def _first_branches(source: bytes) -> bytes:
    """One branch of each `#if`, for where they split a statement or a pair of braces."""
    lines, continued = source.split(b"\n"), False
    states: list[str] = []  # of each open `#if`; one inside a branch that is left out is "past"
    for at, line in enumerate(lines):
        found = _CONDITION.match(line)
        if found and found[1] == b"if":
            is_live = not states or states[-1] == "taken"
            states.append("past" if not is_live else "waiting" if found[2] else "taken")
        elif found and states and found[1] == b"el":
            states[-1] = "taken" if states[-1] == "waiting" else "past"
        elif found and states:
            states.pop()
        if found or continued or (states and states[-1] != "taken"):
            opens_comment = found and b"/*" in line and b"*/" not in line
            lines[at] = b"/*".ljust(len(line)) if opens_comment else _blank(line)
        continued = bool(found or continued) and line.endswith(b"\\")
    return b"\n".join(lines)


def _faults(root: Node) -> int:
    count, waiting = 0, [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            count += 1 + node.end_point[0] - node.start_point[0]
        elif node.has_error:
            waiting += node.children
    return count


def readable(source: bytes, grammar: Language) -> bytes:
    parser = Parser(grammar)
    best = _without(source, [_IN_CLASS_HEAD])
    faults = _faults(parser.parse(best).root_node)
    if (
        faults
        and (fewer := _faults(parser.parse(plain := _without(best, _ANNOTATIONS)).root_node))
        < faults
    ):
        best, faults = plain, fewer
    # The other branches' symbols are lost, so it must mend more than a slip.
    if faults > 4 and 2 * _faults(parser.parse(plain := _first_branches(best)).root_node) < faults:
        best = plain
    return best
