"""Show what changed between two texts, word by word."""

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from hub.text.diffs import Run, word_runs

CONTEXT_LINES = 3


def _shown(run: Run) -> str:
    if run.op != "equal":
        return format_html("<del>{}</del>" if run.op == "delete" else "<ins>{}</ins>", run.text)
    lines = run.text.splitlines(keepends=True)
    if len(lines) <= 3 * CONTEXT_LINES:
        return format_html("{}", run.text)
    head, tail = "".join(lines[:CONTEXT_LINES]), "".join(lines[-CONTEXT_LINES:])
    return format_html('{}<span class="fold">⋯</span>{}', head, tail)


def word_diff(old: str, new: str) -> SafeString:
    return mark_safe("".join(map(_shown, word_runs(old, new))))
