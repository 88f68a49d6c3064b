"""A text file as numbered lines, coloured by its syntax."""

import time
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
    "css": ".css",
    "go": ".go",
    "html": ".html .htm",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "json": ".json",
    "powershell": ".ps1 .psm1",
    "python": ".py",
    "ruby": ".rb",
    "rust": ".rs",
    "sql": ".sql",
    "toml": ".toml",
    "typescript": ".ts .mts",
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


def _coloured(text: str, language: str) -> list[str] | None:
    lines, deadline = [""], time.monotonic() + SECONDS
    spelt = []
    for _at, token, value in get_lexer_by_name(language).get_tokens_unprocessed(text):
        if time.monotonic() > deadline:
            return None
        spelt.append(value)
        kind = next((name for parent, name in _CLASSES if token[: len(parent)] == parent), "")
        for line in lines_of(value):
            html = escape(line.removesuffix("\n"))
            lines[-1] += f'<span class="{kind}">{html}</span>' if kind and html else html
            lines += [""] * line.endswith("\n")
    # What a reader sees must be the file, whatever a lexer makes of it.
    return lines[:-1] if "".join(spelt) == text else None


def numbered(path: str, text: str) -> SafeString:
    plain = [line.removesuffix("\n") for line in lines_of(text)]
    language, lines = _BY_ENDING.get(PurePosixPath(path.lower()).suffix), None
    if language and len(text) <= LONGEST_TEXT and all(len(one) <= LONGEST_LINE for one in plain):
        lines = _coloured("".join(f"{line}\n" for line in plain), language)
    rows = (
        f'<div id="L{n}"><i>{n}</i><code>{html}</code></div>'
        for n, html in enumerate(lines or map(escape, plain), 1)
    )
    return mark_safe("".join(rows))
