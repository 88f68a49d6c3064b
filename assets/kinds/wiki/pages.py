"""A wiki is its pages, each an entry. A page's text is all of its file, front matter included,
or for HTML, PDF and Word, the Markdown that was made of it."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath

from markdown_it import MarkdownIt

from assets.drafts import Draft
from assets.kinds.skill.files import read_text
from assets.kinds.skill.manifest import Manifest, read_manifest
from assets.kinds.wiki.converters.documents import KINDS, read_document
from assets.models import Entry
from hub.text.blocks import read_blocks

MARKDOWN = (".md", ".markdown")
CONVERTED = tuple(KINDS)  # their text is Markdown made from the file, not the file itself
ENDINGS = (*MARKDOWN, ".txt", *CONVERTED)
MAX_LABEL = 200  # characters of a title or a summary

_HEAD = 64_000  # how far into a page its title and summary are looked for
_INLINE = MarkdownIt()
# Obsidian's inline fields, and the marks of quotes and callouts, are not a page's opening words.
_MARKS = re.compile(r"^(?:[\w-]+:: .*|>[> ]*+(?!#)(?:\[![\w-]+\][+-]?)?)", re.MULTILINE)
# Front matter whose keys have spaces, as Obsidian allows, and which reads as prose for that.
_PROPERTIES = re.compile(r"\A---[ \r]*\n(?:(?=[^\n:]+:|[ \t]+-).*\n)+\s*---")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")


def split_page(text: str) -> Manifest:
    """Front matter is read as leniently as a skill's, but a page has no spec to be warned of."""
    return read_manifest(text, "") if text.strip("\ufeff").strip() else Manifest("", "", "", {}, [])


def _plain(markdown: str) -> str:
    [line] = _INLINE.parseInline(_WIKI_LINK.sub(r"\1", markdown[: 10 * MAX_LABEL]))
    shown = [token for token in line.children or () if token.type not in ("html_inline", "image")]
    return "".join(" " if token.type.endswith("break") else token.content for token in shown)


def _label(text: str) -> str:
    text = " ".join(_COLOUR.sub("", text).split())
    if len(text) <= MAX_LABEL:
        return text
    space = text.rfind(" ", MAX_LABEL // 2, MAX_LABEL)
    return text[: space if space > 0 else MAX_LABEL - 1] + "…"


def _field(fields: Mapping[str, object], name: str) -> str:
    value = next((value for key, value in fields.items() if key.lower() == name), None)
    return _label(str(value)) if isinstance(value, str | int | float) else ""


def _heading(body: str) -> str:
    return next((_label(_plain(one.text)) for one in read_blocks(body) if one.level == 1), "")


def _stem(path: str) -> str:
    return unicodedata.normalize("NFC", PurePosixPath(path).stem)  # macOS takes accents apart


def _read_converted(path: str, data: bytes, warnings: list[str]) -> Draft:
    document = read_document(path, data, warnings)
    page = split_page("\n" + _MARKS.sub("", document.text[:_HEAD]).removeprefix("---"))
    return Draft(
        kind=Entry.Kind.WIKI,
        path=path,
        title=_label(document.title) or _stem(path),
        summary=_label(_plain(page.description)),
        text=document.text,
        data=document.data,
    )


def read_page(path: str, data: bytes, warnings: list[str]) -> Draft:
    if path.lower().endswith(CONVERTED):
        return _read_converted(path, data, warnings)
    text, data = read_text(path, data, warnings)
    if "\n" not in text:  # as old Macs end lines
        text = text.replace("\r", "\n")
    page = split_page(_MARKS.sub("", text[:_HEAD]))
    if not page.fields and _PROPERTIES.match(text[:_HEAD]):
        page = split_page(_MARKS.sub("", _PROPERTIES.sub("", text[:_HEAD])))
    return Draft(
        kind=Entry.Kind.WIKI,
        path=path,
        title=_field(page.fields, "title") or _heading(page.body) or _stem(path),
        summary=_field(page.fields, "summary") or _label(_plain(page.description)),
        text=text,
        data=data,
    )
