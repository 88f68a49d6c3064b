"""The text that a PDF holds beside what its pages show, which may hold a secret too."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import IndirectObject, StreamObject

_REVISIONS = 50


@contextlib.contextmanager
def leniently() -> Iterator[None]:
    """For a part that the text can do without. On damage, pypdf raises errors of every type."""
    try:
        yield
    except (MemoryError, LimitReachedError):
        raise
    except Exception:
        return


def drawing(page: PageObject) -> bytes:
    """The instructions that draw a page."""
    with leniently():
        return b"" if (contents := page.get_contents()) is None else contents.get_data()
    return b""


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for inner in value.values():
            yield from _strings(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)
    if isinstance(value, StreamObject) and value.get("/Type") in ("/Metadata", "/EmbeddedFile"):
        yield value.get_data().replace(b"\0", b"").decode(errors="replace")  # UTF-16 too


def _objects(reader: PdfReader) -> Iterator[str]:
    """Properties, bookmarks, comments, form fields, links and attached text files."""
    numbers = [(number, age) for age, table in reader.xref.items() for number in table]
    for number, age in [*numbers, *((number, 0) for number in reader.xref_objStm)]:
        with leniently():
            yield from _strings(reader.get_object(IndirectObject(number, age, reader)))


def unseen_text(reader: PdfReader, data: bytes) -> Iterator[str]:
    """An editor may save by appending, so that a page's earlier text is still in the file."""
    yield from _objects(reader)
    seen = {hash(drawing(page)) for page in reader.pages}
    for end in [found.end() for found in re.finditer(rb"%%EOF", data)][:-1][:_REVISIONS]:
        with leniently():
            earlier = PdfReader(io.BytesIO(data[:end]))
            for page in earlier.pages:
                if (drawn := hash(drawing(page))) not in seen:
                    seen.add(drawn)
                    yield page.extract_text()
            yield from _objects(earlier)
