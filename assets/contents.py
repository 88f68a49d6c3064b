"""The text of an entry of any kind, as a person reads and writes it."""

from dataclasses import replace

from django.utils.translation import gettext as _

from assets.drafts import Draft
from assets.kinds.skill.manifest import read_manifest
from assets.kinds.wiki.pages import MARKDOWN, read_page
from assets.models import Entry
from hub.errors import Invalid
from hub.text.cleaning import clean
from hub.text.decoding import decode, is_text
from hub.text.encoding import encode_like
from hub.text.secrets import mask

WRITTEN = (*MARKDOWN, ".txt")  # the pages whose text is their file


def _stored_text(draft: Draft) -> str | None:
    if not draft.data:
        return draft.text
    if draft.kind == Entry.Kind.SKILL:
        return decode(draft.data)
    if draft.text or not is_text(draft.data):
        return draft.text or None
    return None if decode(draft.data) else ""  # an attachment is kept unread


def text_of(draft: Draft) -> str | None:
    """All of it, front matter included, with LF line endings. None if it is binary."""
    text = _stored_text(draft)
    return text and text.replace("\r\n", "\n")


def is_converted(draft: Draft) -> bool:
    """Its text was made from its file, and cannot be written back into it."""
    return draft.kind == Entry.Kind.WIKI and not draft.path.lower().endswith(WRITTEN)


def is_editable(draft: Draft) -> bool:
    return not is_converted(draft) and text_of(draft) is not None


def with_text(draft: Draft, text: str) -> Draft:
    """Secrets are masked. A file keeps CRLF, and its encoding if the text fits that."""
    if text == text_of(draft) and text:
        return draft
    if not is_editable(draft):
        raise Invalid(_("This file is kept as it came. Import it again to replace it."), "text")
    text = mask(clean(text))
    if draft.data is None:
        return replace(draft, text=text)
    old = _stored_text(draft) or ""
    if 2 * old.count("\r\n") > old.count("\n"):
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    text = text.removeprefix("\ufeff")
    data = encode_like(draft.data, text)
    if draft.kind == Entry.Kind.WIKI:
        page = read_page(draft.path, data, [])
        return replace(draft, title=page.title, summary=page.summary, text=text, data=data)
    if draft.kind != Entry.Kind.SKILL:
        return replace(draft, text=text, data=data)
    manifest = read_manifest(text, draft.title)
    return replace(
        draft, title=manifest.name, summary=manifest.description, text=manifest.body, data=data
    )
