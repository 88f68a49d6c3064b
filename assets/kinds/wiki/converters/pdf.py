"""A PDF as Markdown, in sections by its outline or else by its pages."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from pypdf import PdfReader
from pypdf.errors import LimitReachedError

from assets.kinds.wiki.converters.html import given_title
from assets.kinds.wiki.converters.pdf_blocks import Layout
from assets.kinds.wiki.converters.pdf_lines import Line, body_size, drop_margins, read_lines
from assets.kinds.wiki.converters.pdf_unseen import drawing, leniently, unseen_text
from assets.kinds.wiki.converters.results import Converted
from hub.isolation.causes import Unreadable
from hub.text.secrets import has_mask, mask

_MAX_RATIO = 50  # of what draws the pages, unpacked, to the file
_LARGE = 1.2  # times the size of the body text, for a line to be a heading


class _Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    top: float | None


def _open(data: bytes) -> PdfReader:
    if b"%PDF-" not in data[:1024]:
        raise Unreadable("not-pdf")
    try:
        reader = PdfReader(io.BytesIO(data))
    except NotImplementedError:  # encrypted to a certificate, or by a rights server
        raise Unreadable("password") from None
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("password")
    return reader


def _refuse_bomb(reader: PdfReader, size: int) -> None:
    """Unpacking is quick, and reading what was unpacked is not."""
    room = (2 << 20) + _MAX_RATIO * size
    for page in reader.pages:
        if (room := room - len(drawing(page))) < 0:
            raise Unreadable("bomb")


def _read_pages(reader: PdfReader) -> tuple[list[list[Line]], dict[str, str]]:
    pages: list[list[Line]] = []
    missing: dict[str, list[int]] = {"damaged": [], "garbled": [], "scanned": []}
    for number, page in enumerate(reader.pages, 1):
        try:
            lines = read_lines(page)
            if lines is None or (not lines and drawing(page).strip() and page.images):
                missing["garbled" if lines is None else "scanned"].append(number)
        except (MemoryError, LimitReachedError):
            raise
        except Exception:
            lines = None
            missing["damaged"].append(number)
        pages.append(lines or [])
    if not any(pages):
        raise Unreadable(next((cause for cause in missing if missing[cause]), "scanned"))
    missing["scanned"] = sorted(missing["scanned"] + missing.pop("garbled"))
    return pages, {
        cause: ", ".join(map(str, numbers[:20])) + ("…" if numbers[20:] else "")
        for cause, numbers in missing.items()
        if numbers
    }


def _bookmarks(reader: PdfReader, items: list[Any], level: int) -> Iterator[_Bookmark]:
    for item in items:
        if isinstance(item, list):
            yield from _bookmarks(reader, item, level + 1)
        elif (page := reader.get_destination_page_number(item)) is not None:
            top = float(item.top) if isinstance(item.top, int | float) else None
            if title := " ".join(str(item.title or "").split()):
                yield _Bookmark(title, level, page, top)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def _heading(text: str, level: int) -> Line:
    return Line(0, 1, False, [(0, text)], level=level)


def _place(mark: _Bookmark, lines: list[Line]) -> None:
    """Makes a heading of the lines that say the bookmark's title, or adds one where it points."""
    wanted = _letters(mark.title)
    after = max((at + 1 for at, line in enumerate(lines) if line.level), default=0)
    below = [at for at in range(after, len(lines)) if mark.top is None or lines[at].y <= mark.top]
    for at in [*below, *range(len(lines))]:
        for end in range(at + 1, min(at + 3, len(lines)) + 1):
            text = " ".join(line.text for line in lines[at:end])
            unnumbered = _letters(re.sub(r"^[\d.]+\s", "", text))
            if wanted in (_letters(text), unnumbered) and not any(x.level for x in lines[at:end]):
                lines[at:end] = [_heading(text if end == at + 1 else mark.title, mark.level)]
                return
    lines.insert(below[0] if below else len(lines), _heading(mark.title, mark.level))


def _take_title(given: str, lines: list[Line], body: float, sections: set[str]) -> str:
    """A file's properties may still hold its template's title, so the page comes first."""
    largest = max(line.size for line in lines)
    start = next(at for at, line in enumerate(lines) if line.size == largest)
    shown = list(next(groupby(lines[start:], lambda line: line.size))[1])
    text = " ".join(line.text for line in shown)
    if largest < _LARGE * body or len(text) > 200 or len(_letters(text)) < 2:
        return given
    if _letters(text) in sections and _letters(text) != _letters(given):
        return given
    on_page = given and _letters(given) in _letters("".join(line.text for line in lines))
    if on_page and _letters(given) not in _letters(text):
        return given
    del lines[start : start + len(shown)]
    return given if _letters(given) == _letters(text) else text


def _mark_large(lines: list[Line], body: float, layout: Layout) -> list[Line]:
    marked: list[Line] = []
    for size, group in groupby(lines, lambda line: line.size):
        run = list(group)
        large = size >= _LARGE * body and len(run) < 3 and len(layout.join(run)) < 150
        marked += [_heading(layout.join(run), 3)] if large else run
    return marked


def _convert(data: bytes) -> Converted:
    reader = _open(data)
    _refuse_bomb(reader, len(data))
    pages, notes = _read_pages(reader)
    shown = (line.text for lines in pages for line in lines)
    plain = "\n".join([*shown, *unseen_text(reader, data)])
    marks, given = [], ""
    with leniently():
        marks = list(_bookmarks(reader, reader.outline, 2))
    with leniently():
        given = given_title(str(reader.metadata.title or "")) if reader.metadata else ""
    body = body_size(pages)
    layout = Layout([line for lines in pages for line in lines])
    drop_margins(pages, body)
    if marks and sum(mark.level == 2 for mark in marks) == 1 and marks[0].page == 0 and marks[1:]:
        given = marks.pop(0).title  # one bookmark that holds all others is the title
        marks = [mark._replace(level=mark.level - 1) for mark in marks]
    marks = [mark for mark in marks if _letters(mark.title) != _letters(given)]
    sections = {_letters(mark.title) for mark in marks}
    title = _take_title(given, pages[0], body, sections) if pages[0] else given
    for mark in marks:
        _place(mark, pages[mark.page])
    lines = [_heading(title, 1)] if title else []
    for number, page in enumerate(pages, 1):
        if not marks and page:
            page = [_heading(f"Page {number}", 2), *_mark_large(page, body, layout)]
        lines += page
    text = layout.markdown(lines)
    # One that runs over two lines shows only once they are joined, and may be masked by now.
    secret = mask(plain) != plain or (has_mask(text) and not has_mask(plain))
    return Converted(text, title, secret, notes=notes)


def convert(data: bytes) -> Converted:
    try:
        return _convert(data)
    except LimitReachedError:
        raise Unreadable("bomb") from None
