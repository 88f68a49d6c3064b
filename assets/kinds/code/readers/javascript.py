"""JavaScript with JSX, TypeScript and TSX, whose grammars differ little."""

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
_HANDLERS = {
    **javascript_calls.HANDLERS,
    **javascript_declarations.HANDLERS,
    **javascript_functions.HANDLERS,
    **javascript_modules.HANDLERS,
    **javascript_types.HANDLERS,
}


def grammar_for(language: str, source: bytes) -> Language:
    """That of TSX also reads most of Flow, and some JSX that JavaScript's cannot."""
    if language == "javascript":
        for grammar in (_GRAMMARS["javascript"], _GRAMMARS["tsx"]):
            if not Parser(grammar).parse(source).root_node.has_error:
                return grammar
    return _GRAMMARS[language]


def walk(script: Script, start: Visits | None = None) -> None:
    script.walk({kind: partial(handler, script) for kind, handler in _HANDLERS.items()}, start)


def read(path: str, source: bytes) -> Facts:
    language = language_of(path)
    script = Script(language, grammar_for(language, source), path, source)
    walk(script)
    javascript_modules.finish_exports(script)
    return script.close()
