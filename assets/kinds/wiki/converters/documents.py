"""Read an HTML, PDF or Word file as Markdown, and decide which bytes may be kept of it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from assets.kinds.wiki.converters import isolated
from assets.kinds.wiki.converters.charsets import decode_html
from assets.kinds.wiki.converters.results import Converted
from hub.errors import Invalid
from hub.isolation import processes
from hub.isolation.causes import Unreadable
from hub.text.cleaning import clean
from hub.text.decoding import decode
from hub.text.secrets import mask
from hub.text.standins import STAND_IN

KINDS = {".html": "html", ".htm": "html", ".pdf": "pdf", ".docx": "docx"}
_SHARE = {"html": 16, "pdf": 4, "docx": 4}  # a file may be this part of the memory, at most

_TITLED = re.compile(r'title: ("(?>(?:[^"\\\x00-\x1f]|\\["\\])*)")\n---\n')
_CAUSES = {
    "empty": gettext_noop("The file is empty."),
    "damaged": gettext_noop("The file is damaged or cut off. Save it again."),
    "not-pdf": gettext_noop("The file is named .pdf, but is not a PDF."),
    "not-docx": gettext_noop("The file is named .docx, but is not a Word document."),
    "old-word": gettext_noop("The file is in Word's old .doc format or RTF. Save it as .docx."),
    "password": gettext_noop("The file is encrypted. Save a copy without a password."),
    "scanned": gettext_noop("The PDF has no text: it is probably a scan. Run OCR on it first."),
    "garbled": gettext_noop(
        "The PDF's fonts do not say which letters they show. Export it again, or run OCR on it."
    ),
    "bomb": gettext_noop("The file unpacks to far more than a document of its size holds."),
    "nesting": gettext_noop("The file's structure is nested too deeply."),
    "time": gettext_noop(
        "Converting the file took more than the %(seconds)s seconds that its size allows, of at "
        "most %(most)s (HUB_MAX_CONVERT_SECONDS)."
    ),
    "memory": gettext_noop(
        "Converting the file takes more than %(megabytes)s MB of memory (HUB_MAX_CONVERT_MB)."
    ),
    "busy": gettext_noop("The hub is busy converting other files. Import this one again later."),
    "stopped": gettext_noop("The converter stopped while reading this file. Import it again."),
}
_NOTES = {
    "no-text": gettext_noop("The file shows no text, so a search finds only its title."),
    "scanned": gettext_noop(
        "Pages without readable text, perhaps scans, are left out: %(detail)s."
    ),
    "damaged": gettext_noop("Damaged pages are left out: %(detail)s."),
    "changes": gettext_noop(
        "The document has tracked changes. It is read as if all were accepted."
    ),
}


@dataclass(frozen=True)
class Document:
    text: str
    title: str
    data: bytes


def _refusal(cause: str, seconds: float = 0) -> Invalid:
    most, memory = settings.HUB_MAX_CONVERT_SECONDS, settings.HUB_MAX_CONVERT_MEMORY
    limits = {"seconds": f"{seconds:.0f}", "most": f"{most:g}", "megabytes": memory >> 20}
    return Invalid(_(_CAUSES[cause]) % limits)


def _convert(kind: str, data: bytes) -> Converted:
    most, memory = settings.HUB_MAX_CONVERT_SECONDS, settings.HUB_MAX_CONVERT_MEMORY
    # A small file that takes long is hostile, and need not be waited for.
    seconds = min(most, most / 12 + len(data) * most / 2e6)
    try:
        return Converted(**processes.read(isolated.__name__, kind, data, seconds, memory))
    except Unreadable as error:
        raise _refusal(error.cause, seconds) from None


def _stand_in(text: str, title: str) -> Document:
    """Markdown in place of the original. It depends on nothing else, so a re-import repeats it."""
    title = " ".join(re.sub(r"[\x00-\x1f]", " ", title).split())
    head = f"title: {json.dumps(title, ensure_ascii=False)}\n---\n"
    return Document(text, title, STAND_IN + (head + text).encode())


def _read_stand_in(data: bytes) -> Document:
    """One comes back when an export is imported."""
    text = decode(data.removeprefix(STAND_IN))
    if not (head := _TITLED.match(text)):
        raise _refusal("damaged")
    return _stand_in(mask(text[head.end() :]), mask(json.loads(head[1])))


def holds_secret(path: str, data: bytes) -> bool:
    """Of a PDF or Word file that can be read. Any other is not looked into."""
    with suppress(Invalid):
        if path.lower().endswith((".pdf", ".docx")):
            return read_document(path, data, []).data != data
    return False


def read_document(path: str, data: bytes, warnings: list[str]) -> Document:
    kind = KINDS["." + PurePosixPath(path).name.lower().rpartition(".")[2]]
    if len(data) * _SHARE[kind] > settings.HUB_MAX_CONVERT_MEMORY:
        raise _refusal("memory")
    if data.startswith(STAND_IN):
        return _read_stand_in(data)
    if not data and kind != "html":
        raise _refusal("empty")
    source = decode_html(path, data, warnings).encode() if kind == "html" else data
    converted = _convert(kind, source)
    warnings += [_(_NOTES[note]) % {"detail": detail} for note, detail in converted.notes.items()]
    found = clean(converted.text), clean(converted.title)
    text, title = map(mask, found)
    if converted.secret or (text, title) != found:
        warning = _(
            "%(path)s holds a secret that cannot be masked in the file, so the file was not kept. "
            "Its text was, with secrets masked, and downloads as Markdown."
        )
        warnings.append(warning % {"path": path})
        return _stand_in(text, title)
    if converted.masked_source:
        data = converted.masked_source.encode("utf-8-sig")  # the mark beats a declared encoding
        warning = _("Secrets were masked in %(path)s, so it does not read back byte for byte.")
        warnings.append(warning % {"path": path})
    return Document(text, title, data)
