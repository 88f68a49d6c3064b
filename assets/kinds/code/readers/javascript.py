"""JavaScript with JSX, TypeScript and TSX, whose grammars differ little."""

import re
from functools import partial

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Parser

from assets.kinds.code.facts import Facts
from assets.kinds.code.languages import language_of
from assets.kinds.code.readers import (
    javascript_calls,
    javascript_declarations,
    javascript_functions,
    javascript_modules,
    javascript_types,
)
from assets.kinds.code.readers.building import Visits
from assets.kinds.code.readers.javascript_scopes import Script

_GRAMMARS = {
    "javascript": Language(tree_sitter_javascript.language()),
    "typescript": Language(tree_sitter_typescript.language_typescript()),
    "tsx": Language(tree_sitter_typescript.language_tsx()),
}
_GENERIC_SIGNATURE = re.compile(rb"(?<=[ \t\n])[ \t](?=<[A-Z]\w*+[ ,>])")
_HANDLERS = {
    **javascript_calls.HANDLERS,
    **javascript_declarations.HANDLERS,
    **javascript_functions.HANDLERS,
    **javascript_modules.HANDLERS,
    **javascript_types.HANDLERS,
}


def _parses(grammar: Language, source: bytes) -> bool:
    return not Parser(grammar).parse(source).root_node.has_error


def _with_semicolons(grammar: Language, source: bytes) -> bytes:
    """The grammar takes a line that starts with `<T>` for more of the type above, and may then
    lose the whole file. Every byte keeps its place."""
    mended = _GENERIC_SIGNATURE.sub(b";", source)
    helps = mended != source and not _parses(grammar, source) and _parses(grammar, mended)
    return mended if helps else source


def grammar_for(language: str, source: bytes) -> Language:
    """That of TSX also reads most of Flow, and some JSX that JavaScript's cannot."""
    if language == "javascript":
        for grammar in (_GRAMMARS["javascript"], _GRAMMARS["tsx"]):
            if _parses(grammar, source):
                return grammar
    return _GRAMMARS[language]


def walk(script: Script, start: Visits | None = None) -> None:
    script.walk({kind: partial(handler, script) for kind, handler in _HANDLERS.items()}, start)


def read(path: str, source: bytes) -> Facts:
    language = language_of(path)
    grammar = grammar_for(language, source)
    code = _with_semicolons(grammar, source) if language == "typescript" else source
    script = Script(language, grammar, path, code)
    script.source = source
    walk(script)
    javascript_modules.finish_exports(script)
    return script.close()
