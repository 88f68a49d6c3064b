"""Join a PDF's lines into paragraphs, list items, tables and code."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from assets.kinds.wiki.converters import escaping
from assets.kinds.wiki.converters.pdf_lines import BULLET, WIDE, Line
from hub.text.secrets import mask

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(\S*?)([^\W\d_]+)[-\u2010]")
_ITEM = re.compile(r" *(?:-|\d+\.) ")
_LEADER = re.compile(r"(?:\. ?){4} ?\w+$")  # ends a line of the contents
_STOPS = tuple(".!?:。！？：")


class Layout:
    """What is usual in one document: its words, its line spacing and the width of its lines."""

    def __init__(self, lines: list[Line]) -> None:
        whole = re.sub(r"(?<!\w)\w+[-\u2010]\n\w+", " ", "\n".join(line.text for line in lines))
        self._words = set(_WORD.findall(whole.lower()))
        steps = [round((a.y - b.y) / b.size, 1) for a, b in pairwise(lines) if not self._ends(a)]
        spacing = Counter(step for step in steps if 0.9 <= step <= 2.6).most_common(1)
        self._spacing = spacing[0][0] if spacing else 1.2
        widths = sorted(line.end - line.x for line in lines)
        self._width = widths[len(widths) * 9 // 10]

    @staticmethod
    def _ends(line: Line) -> bool:
        return bool(line.level) or line.text.endswith(_STOPS)

    def _is_hyphenated(self, first: str, second: str) -> bool:
        """Whether the hyphen is the line's alone. The rest of the document is the dictionary."""
        if first + second in self._words:
            return True
        return f"{first}-{second}" not in self._words and not {first, second} <= self._words

    def join(self, lines: list[Line]) -> str:
        parts = [lines[0].text]
        for line in lines[1:]:
            tail, head = parts[-1].split()[-1][-200:], line.text.split()[0][:200]
            broken, word = _BROKEN.fullmatch(tail), _WORD.match(head)
            if broken and word and head[0].islower() and not re.search(r"[-\d/_]", broken[1]):
                dropped = self._is_hyphenated(broken[2].lower(), word[0].lower())
                parts[-1] = parts[-1][:-1] + ("" if dropped else "-")
            elif not _runs_on(tail, head):
                parts.append(" ")
            parts.append(line.text)
        return " ".join("".join(parts).split())

    def _continues(self, last: Line, line: Line) -> bool:
        if line.level or line.fixed or abs(last.size - line.size) > 0.1 * line.size:
            return False
        if _LEADER.search(last.text[-20:]):
            return False
        width = last.end - last.x
        if BULLET.match(line.text) and not line.text[0].isdigit():
            return False
        if BULLET.match(line.text) and (self._ends(last) or width < 0.8 * self._width):
            return False
        if line.y > last.y:  # the next column or page
            return not self._ends(last) and (line.text[0].islower() or width > 0.8 * self._width)
        if last.y - line.y > 1.2 * self._spacing * line.size:
            return False
        if self._ends(last):
            indented = line.x - last.x > 0.8 * line.size and not BULLET.match(last.text)
            return width > 0.8 * self._width and not indented
        return width > (0.35 if line.text[0].islower() else 0.6) * self._width

    def _paragraph(self, lines: list[Line], indent: int) -> str:
        text = self.join(lines)
        links = dict.fromkeys(link for line in lines for link in line.links)
        unseen = "".join(
            f" <{escaping.link_target(link)}>" for link in links if link.rstrip("/") not in text
        )
        bullet = BULLET.match(text)
        words = escaping.escape_opening(escaping.escape(text[bullet.end() if bullet else 0 :]))
        mark = "    " * indent + (f"{bullet[1]}. " if bullet[1] else "- ") if bullet else ""
        return mark + words + unseen

    def markdown(self, lines: list[Line]) -> str:
        blocks = list(self._blocks(lines))
        tight = [_ITEM.match(one) and _ITEM.match(other) for one, other in pairwise(blocks)]
        ends = [*("\n" if close else "\n\n" for close in tight), "\n"]
        return "".join(block + end for block, end in zip(blocks, ends, strict=False))

    def _blocks(self, lines: list[Line]) -> Iterator[str]:
        at = 0
        items: list[float] = []  # where the open list items start
        while at < len(lines):
            first, end = lines[at], at + 1
            rows = _rows(lines, at)
            if first.level or first.fixed or rows or not BULLET.match(first.text):
                items = []
            else:
                items = [*(x for x in items if x < first.x - first.size / 2), first.x]
            if first.level:
                yield f"{'#' * min(first.level, 6)} {escaping.escape(first.text)}"
            elif rows:
                end = at + len(rows)
                yield escaping.table([[escaping.escape(t) for _x, t in row.cells] for row in rows])
            elif first.fixed:
                while end < len(lines) and lines[end].fixed and not lines[end].level:
                    end += 1
                yield _code(lines[at:end])
            else:
                while (
                    end < len(lines)
                    and self._continues(lines[end - 1], lines[end])
                    and not _rows(lines, end)
                ):
                    end += 1
                yield self._paragraph(lines[at:end], len(items) - 1)
            at = end


def _runs_on(tail: str, head: str) -> bool:
    """Whether a line goes on without a space: in Chinese, after a hyphen, or within a secret."""
    if (WIDE.match(tail[-1]) and WIDE.match(head)) or re.search(r"\w[-\u2010]$", tail):
        return True
    if len(tail) < 4 or not re.match(r"[\w+/=-]*(?:\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z])", head):
        return False
    return mask(tail + head) != mask(tail) + mask(head)


def _aligned(above: tuple[float, str], below: tuple[float, str], size: float) -> bool:
    """On the left or, as numbers are, on the right."""
    start = above[0] - below[0]
    end = start + (len(above[1]) - len(below[1])) * size / 2
    return abs(start) <= 3 * size or abs(end) <= size


def _rows(lines: list[Line], at: int) -> list[Line]:
    """The table that starts here, if one does: lines whose cells stand under one another."""
    first, end = lines[at], at + 1
    if len(first.cells) < 2 or first.fixed or first.level or BULLET.match(first.text):
        return []
    while end < len(lines) and len(lines[end].cells) == len(first.cells):
        pairs = zip(lines[end - 1].cells, lines[end].cells, strict=True)
        if lines[end].level or not all(_aligned(a, b, first.size) for a, b in pairs):
            break
        end += 1
    return lines[at:end] if end - at > 1 else []


def _code(lines: list[Line]) -> str:
    left = min(line.x for line in lines)
    rows: list[str] = []
    for line in lines:
        indent = " " * min(80, round((line.x - left) / (0.6 * line.size)))
        text = indent + " ".join(cell for _x, cell in line.cells).rstrip()
        if rows and text[0] != " " and _runs_on(rows[-1].split()[-1][-200:], text[:200]):
            rows[-1] += text
        else:
            rows.append(text)
    return escaping.fenced("\n".join(rows))
