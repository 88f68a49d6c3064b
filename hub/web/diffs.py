"""Show what changed between two texts, word by word or line by line."""

from dataclasses import dataclass
from html import escape

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import ngettext

from hub.text.diffs import Run, line_blocks, lines_of, word_runs

CONTEXT_LINES = 3
MOST_ROWS = 3000  # past this many changed lines, a row for each would hold up the page
MOST_UNFOLDED = 300  # unchanged lines that a fold can be opened to
LONGEST_REWORDED = 20_000  # characters of a block in which single words are marked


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


@dataclass(frozen=True)
class LineDiff:
    html: SafeString
    added: int
    removed: int


def _row(kind: str, old: int | str, new: int | str, html: str) -> str:
    return f'<div class="{kind}"><i>{old}</i><i>{new}</i><code>{html}</code></div>'


def _side(runs: list[Run], op: str, tag: str) -> list[str]:
    """The lines of one side of a block, as HTML."""
    lines = [""]
    for run in runs:
        if run.op in ("equal", op):
            for line in lines_of(run.text):
                text = escape(line.removesuffix("\n"))
                lines[-1] += f"<{tag}>{text}</{tag}>" if text and run.op == op else text
                lines += [""] * line.endswith("\n")
    return lines if lines[-1] else lines[:-1]


def _changed(was: str, now: str, old: int, new: int) -> list[str]:
    runs, whole = [Run("delete", was), Run("insert", now)], " whole"
    if was and now and len(was) + len(now) <= LONGEST_REWORDED:
        words = word_runs(was, now)
        # Marking words helps only where the lines are still alike.
        if 2 * sum(len(run.text) for run in words if run.op == "equal") >= min(len(was), len(now)):
            runs, whole = words, ""
    cut, put = (
        enumerate(_side(runs, "delete", "del"), old),
        enumerate(_side(runs, "insert", "ins"), new),
    )
    return [_row(f"cut{whole}", n, "", html) for n, html in cut] + [
        _row(f"put{whole}", "", n, html) for n, html in put
    ]


def _kept(lines: list[str], old: int, new: int, first: bool, last: bool) -> list[str]:
    def rows(start: int, end: int) -> list[str]:
        return [
            _row("kept", old + n, new + n, escape(lines[n].rstrip("\n"))) for n in range(start, end)
        ]

    head, tail = CONTEXT_LINES * (not first), len(lines) - CONTEXT_LINES * (not last)
    if (count := tail - head) <= CONTEXT_LINES:
        return rows(0, len(lines))
    words = ngettext("%(count)s unchanged line", "%(count)s unchanged lines", count)
    label = escape(words % {"count": count})
    gap = f'<div class="gap">{label}</div>'
    if count <= MOST_UNFOLDED:
        gap = (
            f'<details><summary class="gap">{label}</summary>{"".join(rows(head, tail))}</details>'
        )
    return [*rows(0, head), gap, *rows(tail, len(lines))]


def line_diff(before: str, after: str) -> LineDiff:
    """The changed lines with their numbers and neighbours. No change is ever left out."""
    blocks = line_blocks(before, after)
    removed = sum(len(lines_of(was)) for was, now in blocks if was != now)
    added = sum(len(lines_of(now)) for was, now in blocks if was != now)
    if added + removed > MOST_ROWS:
        html = format_html('<pre class="text" tabindex="0">{}</pre>', word_diff(before, after))
        return LineDiff(html, added, removed)
    rows, old, new = [], 1, 1
    for at, (was, now) in enumerate(blocks):
        if was == now:
            rows += _kept(lines_of(was), old, new, at == 0, at == len(blocks) - 1)
        else:
            rows += _changed(was, now, old, new)
        old, new = old + len(lines_of(was)), new + len(lines_of(now))
    return LineDiff(mark_safe(f'<div class="diff">{"".join(rows)}</div>'), added, removed)
