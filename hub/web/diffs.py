"""Show what changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

_TOKEN = re.compile(r"[A-Za-z0-9_]+|\s+|.")
# difflib is quadratic, so a longer run is shown as replaced whole.
MAX_TOKENS, MAX_LINES = 2500, 5000
CONTEXT_LINES = 3


def _replaced(old: str, new: str) -> Iterator[str]:
    if old:
        yield format_html("<del>{}</del>", old)
    if new:
        yield format_html("<ins>{}</ins>", new)


def _by_word(old: str, new: str) -> Iterator[str]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(before), len(after)) > MAX_TOKENS:
        yield from _replaced(old, new)
        return
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    for tag, i, j, k, m in matcher.get_opcodes():
        if tag == "equal":
            yield format_html("{}", "".join(before[i:j]))
        else:
            yield from _replaced("".join(before[i:j]), "".join(after[k:m]))


def _unchanged(lines: list[str]) -> str:
    if len(lines) <= 3 * CONTEXT_LINES:
        return format_html("{}", "".join(lines))
    head, tail = "".join(lines[:CONTEXT_LINES]), "".join(lines[-CONTEXT_LINES:])
    return format_html('{}<span class="fold">⋯</span>{}', head, tail)


def word_diff(old: str, new: str) -> SafeString:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    if max(len(before), len(after)) > MAX_LINES:
        return mark_safe("".join(_replaced(old, new)))
    parts: list[str] = []
    for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            parts.append(_unchanged(before[i:j]))
        else:
            parts += _by_word("".join(before[i:j]), "".join(after[k:m]))
    return mark_safe("".join(parts))
