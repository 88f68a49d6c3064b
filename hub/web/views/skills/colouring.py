"""A text file as numbered lines, coloured by its syntax."""

import time
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from pathlib import PurePosixPath

from django.utils.safestring import SafeString, mark_safe
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from hub.text.diffs import lines_of

# Lexers are regular expressions, and a text can be made to be slow for them.
LONGEST_TEXT, LONGEST_LINE, SECONDS = 100_000, 1000, 1

_LEXERS = {
    "bash": ".sh .bash .zsh",
    "batch": ".bat .cmd",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++",
    "csharp": ".cs",
    "css": ".css",
    "go": ".go",
    "html": ".html .htm .vue",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "json": ".json",
    "jsx": ".jsx",
    "php": ".php",
    "powershell": ".ps1 .psm1",
    "python": ".py .pyi .pyw",
    "ruby": ".rb .rake",
    "rust": ".rs",
    "sql": ".sql",
    "toml": ".toml",
    "tsx": ".tsx",
    "typescript": ".ts .mts .cts",
    "xml": ".xml .xsd .svg",
    "yaml": ".yaml .yml",
}
_BY_ENDING = {ending: name for name, endings in _LEXERS.items() for ending in endings.split()}
_CLASSES = (
    (Comment, "remark"),
    (String, "string"),
    (Number, "number"),
    (Keyword, "keyword"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Tag, "name"),
)

Piece = tuple[str, str]  # a CSS class, or none, and some text of one line


@cache
def _class_of(token: tuple[str, ...]) -> str:
    return next((name for parent, name in _CLASSES if token[: len(parent)] == parent), "")


def _coloured(text: str, language: str) -> list[list[Piece]] | None:
    lines: list[list[Piece]] = [[]]
    spelt, deadline = [], time.monotonic() + SECONDS
    # PHP's lexer would take an excerpt, which has no opening tag, for HTML.
    lexer = get_lexer_by_name(language, startinline=language == "php" and "<?" not in text)
    for _at, token, value in lexer.get_tokens_unprocessed(text):
        if time.monotonic() > deadline:
            return None
        spelt.append(value)
        kind = _class_of(token)
        for at, part in enumerate(value.split("\n")):
            if at:
                lines.append([])
            if (line := lines[-1]) and line[-1][0] == kind:
                line[-1] = kind, line[-1][1] + part
            elif part:
                line.append((kind, part))
    # What a reader sees must be the file, whatever a lexer makes of it.
    return lines[:-1] if "".join(spelt) == text else None


def colour(path: str, lines: list[str], language: str = "") -> list[list[Piece]]:
    language, found = language or _BY_ENDING.get(PurePosixPath(path.lower()).suffix, ""), None
    text = "".join(f"{line}\n" for line in lines)
    if language and len(text) <= LONGEST_TEXT and all(len(one) <= LONGEST_LINE for one in lines):
        found = _coloured(text, language)
    return found or [[("", line)] for line in lines]


def spans(pieces: Iterable[Piece]) -> Iterator[str]:
    for kind, text in pieces:
        yield f'<span class="{kind}">{escape(text)}</span>' if kind else escape(text)


def numbered(path: str, text: str) -> SafeString:
    lines = colour(path, [line.removesuffix("\n") for line in lines_of(text)])
    rows = (
        f'<div id="L{n}"><i>{n}</i><code>{"".join(spans(line))}</code></div>'
        for n, line in enumerate(lines, 1)
    )
    return mark_safe("".join(rows))
