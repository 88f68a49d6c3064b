"""The text of an entry of any kind, as a person reads and writes it."""

import codecs
from dataclasses import replace

from assets.drafts import Draft
from assets.kinds.skill.manifest import read_manifest
from assets.kinds.wiki.pages import read_page
from assets.models import Entry
from hub.text.cleaning import clean
from hub.text.decoding import decode, is_text
from hub.text.secrets import mask


def _stored_text(draft: Draft) -> str | None:
    if not draft.data:
        return draft.text
    if draft.kind == Entry.Kind.SKILL:
        return decode(draft.data)
    return draft.text or ("" if is_text(draft.data) else None)


def text_of(draft: Draft) -> str | None:
    """All of it, front matter included, with LF line endings. None if it is binary."""
    text = _stored_text(draft)
    return text and text.replace("\r\n", "\n")


def with_text(draft: Draft, text: str) -> Draft:
    """Secrets are masked. A file becomes UTF-8, and keeps CRLF and a UTF-8 byte-order mark."""
    if text == text_of(draft) and text:
        return draft
    text = mask(clean(text))
    if draft.data is None:
        return replace(draft, text=text)
    old = _stored_text(draft) or ""
    if 2 * old.count("\r\n") > old.count("\n"):
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    text = text.removeprefix("\ufeff")
    data = text.encode("utf-8-sig" if draft.data.startswith(codecs.BOM_UTF8) else "utf-8")
    if draft.kind == Entry.Kind.WIKI:
        page = read_page(draft.path, data, [])
        return replace(draft, title=page.title, summary=page.summary, text=text, data=data)
    if draft.kind != Entry.Kind.SKILL:
        return replace(draft, text=text, data=data)
    manifest = read_manifest(text, draft.title)
    return replace(
        draft, title=manifest.name, summary=manifest.description, text=manifest.body, data=data
    )
