"""The lines of a PDF's page. A PDF has no more than pieces of text, and where to draw them."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pypdf import PageObject

from assets.kinds.wiki.converters.escaping import visible

WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60]")
BULLET = re.compile(r"[•◦▪▫■□●○‣∙·\uf0b7\uf0a7\uf0d8\uf0fc]\s*|[-–*]\s+|(\d{1,3})[.)]\s+")

_FIXED = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
# Ligatures, and the radicals that some fonts give for the characters that look the same.
_LOOKALIKE = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


@dataclass
class Line:
    y: float
    size: float
    fixed: bool  # in a font of fixed width
    # Pieces that stand well apart, each with where it starts.
    cells: list[tuple[float, str]] = field(default_factory=list)
    # The same, parted also where the gap is too narrow to tell a cell from a word.
    pieces: list[tuple[float, str]] = field(default_factory=list)
    end: float = 0  # estimated
    level: int = 0  # of a heading
    links: list[str] = field(default_factory=list)

    @property
    def x(self) -> float:
        return self.cells[0][0]

    @property
    def text(self) -> str:
        return " ".join(text.strip() for _x, text in self.cells)


def _add(line: Line, x: float, y: float, text: str, size: float, fixed: bool) -> None:
    so_far = line.text
    if so_far and size < 0.85 * line.size and y > line.y + size / 4 and text.strip().isdecimal():
        text = "^" + text.lstrip()  # 10² must not read as 102
        for parts in (line.cells, line.pieces):
            parts[-1] = parts[-1][0], parts[-1][1].rstrip()
    after_words = so_far and not BULLET.fullmatch(so_far + " ")
    apart = after_words and text.strip() and x - line.end >= 0.8 * size
    spaced = after_words and text.strip() and text[0] == " " and line.cells[-1][1][-1:] != " "
    for parts, is_new in ((line.cells, apart), (line.pieces, apart or spaced)):
        if parts and not is_new:
            parts[-1] = parts[-1][0], parts[-1][1] + text
        else:
            parts.append((x, text))
    if text.strip():
        line.size, line.fixed = max(line.size, size), line.fixed and fixed
        letters = len(text.rstrip() if fixed else text.strip()) + len(WIDE.findall(text))
        line.end = x + size * letters * (0.6 if fixed else 0.5)


def _in_columns(above: Line, below: Line) -> bool:
    """Whether their pieces start at the very same places, and not for having the same label."""
    labels = {re.sub(r"\d", "0", line.pieces[0][1]) for line in (above, below)}
    pairs = zip(above.pieces[1:], below.pieces[1:], strict=True)
    return len(labels) == 2 and all(abs(one[0] - other[0]) < 0.05 for one, other in pairs)


def _part_narrow_cells(lines: list[Line]) -> None:
    """A tight table shows in two rows that line up, below one of as many pieces: often centred."""
    for (head, first), second in zip(pairwise(lines), lines[2:], strict=False):
        rows = (head, first, second)
        alike = len(head.pieces) == len(first.pieces) == len(second.pieces) > 1
        if alike and not any(row.fixed for row in rows) and _in_columns(first, second):
            for row in rows:
                row.cells = row.pieces


def _attach_links(page: PageObject, lines: list[Line]) -> None:
    for reference in page.annotations or ():
        try:
            link = reference.get_object()
            address, (_left, low, _right, high) = link["/A"]["/URI"], map(float, link["/Rect"])
        except (KeyError, TypeError, ValueError):  # a note, or a link within the file
            continue
        line = next((one for one in lines if min(low, high) - 2 <= one.y <= max(low, high)), None)
        if line and isinstance(address, str) and address.startswith(("http://", "https://")):
            line.links.append(str(address))


def read_lines(page: PageObject) -> list[Line] | None:
    """In the order of drawing, which keeps columns apart. None if the text is gibberish."""
    lines: list[Line] = []
    ended = True

    def visit(text: str, cm: Any, tm: Any, font: Any, size: float) -> None:
        nonlocal ended
        x, y = tm[4] * cm[0] + tm[5] * cm[2] + cm[4], tm[4] * cm[1] + tm[5] * cm[3] + cm[5]
        scale = math.hypot(tm[2] * cm[0] + tm[3] * cm[2], tm[2] * cm[1] + tm[3] * cm[3])
        size = round(abs(size) * scale, 1) or 1
        fixed = bool(font and _FIXED.search(str(font.get("/BaseFont", ""))))
        text = text.replace("\x7f", "•")  # as Windows' encoding is defined for PDF
        text = _LOOKALIKE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        for number, piece in enumerate(text.split("\n")):
            ended = ended or number > 0
            if ended and (piece.strip() or (piece and fixed)):
                lines.append(Line(y - 1.2 * size * number, size, True))
                ended = False
            if piece and not ended:
                _add(lines[-1], x, y, piece, size, fixed)

    text = "".join(page.extract_text(visitor_text=visit).split())
    if len(_UNREADABLE.findall(text)) * 3 > len(text):
        return None
    _part_narrow_cells(lines)
    for line in lines:  # a soft hyphen counts only at the end of a line
        line.cells = [(x, re.sub("\xad(?=\\s*$)", "\u2010", cell)) for x, cell in line.cells]
        line.cells = [(x, visible(cell)) for x, cell in line.cells]
    lines = [line for line in lines if line.text.strip()]
    _attach_links(page, lines)
    return lines


def body_size(pages: list[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += 1 if line.fixed else len(line.text)
    return sizes.most_common(1)[0][0]


def drop_margins(pages: list[list[Line]], body: float) -> None:
    """Running heads and page numbers: outermost lines that most pages have, in the same place."""

    def marks(number: int, line: Line) -> set[tuple[int, str]]:
        """Its text, and its text with each number in turn counted from the page's."""
        text, height = line.text, round(line.y / 4)
        counted = {
            f"{text[: found.start()]}\0{int(found[0]) - number}{text[found.end() :]}"
            for found in re.finditer(r"\d{1,5}", text[:200])
        }
        return {(height, mark) for mark in {text, *counted}}

    def outermost(lines: list[Line]) -> list[Line]:
        ordered = sorted(lines, key=lambda line: line.y)
        edges = [(ordered[0], ordered[1]), (ordered[-1], ordered[-2])] if len(lines) > 1 else []
        apart = [line for line, inner in edges if abs(line.y - inner.y) > 1.7 * body]
        return [line for line in apart if line.size <= 1.1 * body]

    found = [(at, line) for at, lines in enumerate(pages) for line in outermost(lines)]
    counts = Counter(mark for at, line in found for mark in marks(at, line))
    often = 2 if len(pages) == 2 else max(3, len(pages) / 3)
    for at, line in found:
        if any(counts[mark] >= often for mark in marks(at, line)):
            pages[at] = [other for other in pages[at] if other is not line]
