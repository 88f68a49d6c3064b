"""Tell Markdown's prose from its code and headings, by CommonMark's rules and in one pass.

A full parser is many times slower, and takes quadratic time on some runs of quotes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_NESTING = 20
_QUOTE = 0  # among containers; a list item is the width of its indent

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_QUOTED = re.compile(" {0,3}> ?")
_ITEM = re.compile(r" {0,3}(?:[-+*]|(\d{1,9})[.)])(?: {1,4}(?=\S)| |$)")
_RULE = re.compile(r" {0,3}([-*_])(?>(?: *+\1){2,}) *$")
_UNDERLINE = re.compile(r" {0,3}(?:(=++)|-++) *$")
_HEADING = re.compile(r" {0,3}(#{1,6})(?: |$)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,}+)")
# What runs on over blank lines, and what ends it. %% opens a comment in Obsidian.
_SPANS = {"<!--": "-->", "%%": "%%", "<pre": "</pre>", "<script": "</script>", "<style": "</style>"}
_SPAN = re.compile(r" {0,3}(<!--|%%|<(?:pre|script|style)(?=[ >]|$))")


@dataclass(slots=True)
class Block:
    """A paragraph, a comment or a heading. Code makes none."""

    start: int  # of its first line
    lines: list[str]  # without the marks of quotes, lists and headings
    level: int = 0  # of a heading that is in no quote and no list

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def _inside(line: str, containers: list[int]) -> tuple[str, int]:
    """What is left of the line within the containers that it continues, and how many those are."""
    for kept, width in enumerate(containers):
        if width == _QUOTE and (mark := _QUOTED.match(line)):
            line = line[mark.end() :]
        elif width != _QUOTE and not line[:width].strip(" "):
            line = line[width:]
        else:
            return line, kept
    return line, len(containers)


def _opened(line: str, room: int, interrupts: bool) -> tuple[str, list[int]]:
    opened: list[int] = []
    while len(opened) < room:
        if mark := _QUOTED.match(line):
            opened.append(_QUOTE)
        elif (mark := _ITEM.match(line)) and not _RULE.match(line):
            if interrupts and not opened and (mark[1] not in (None, "1") or mark[0] == line):
                break
            opened.append(mark.end() + (not mark[0].endswith(" ")))
        else:
            break
        line = line[mark.end() :]
    return line, opened


def _closes(line: str, fence: str) -> bool:
    mark = line.strip(" ")
    return mark.startswith(fence) and not mark.strip(fence[0]) and not line.startswith("    ")


def _title(line: str) -> str:
    bare = line.rstrip("#")
    return (bare if not bare or bare.endswith(" ") else line).strip()


def _lines(markdown: str) -> Iterator[tuple[int, int, str]]:
    for found in _LINE.finditer(markdown):
        yield found.start(), found.end(), found[0].expandtabs(4).rstrip(" \r\n")


def read_blocks(markdown: str) -> list[Block]:
    blocks: list[Block] = []
    containers: list[int] = []
    fence = closer = ""
    in_paragraph = False
    last = {mark: markdown.rfind(mark) for mark in _SPANS.values()}
    for start, end, line in _lines(markdown):
        line, kept = _inside(line, containers)
        continues = kept == len(containers)
        if fence and continues:
            fence = "" if _closes(line, fence) else fence
            continue
        if closer and continues:
            blocks[-1].lines.append(line)
            closer = "" if closer in line else closer
            continue
        fence = closer = ""
        if in_paragraph and continues and (mark := _UNDERLINE.match(line)):
            blocks[-1].level = 0 if containers else 1 if mark[1] else 2
            in_paragraph = False
            continue
        line, opened = _opened(line, MAX_NESTING - kept, in_paragraph and continues)
        follows, in_paragraph = in_paragraph and not opened, False
        if not line or _RULE.match(line) or (line.startswith("    ") and not follows):
            pass
        elif mark := _FENCE.match(line):
            fence = mark[1]
        elif mark := _HEADING.match(line):
            level = 0 if kept or opened else len(mark[1])
            blocks.append(Block(start, [_title(line[mark.end() :])], level))
        elif (mark := _SPAN.match(line)) and not (follows and "%%" in blocks[-1].lines[-1]):
            blocks.append(Block(start, [line]))
            if _SPANS[mark[1]] not in line[mark.end() :] and last[_SPANS[mark[1]]] >= end:
                closer = _SPANS[mark[1]]
        elif follows:  # even without the marks of its containers
            blocks[-1].lines.append(line)
            in_paragraph = True
            continue
        else:
            blocks.append(Block(start, [line]))
            in_paragraph = True
        containers[kept:] = opened
    return blocks
