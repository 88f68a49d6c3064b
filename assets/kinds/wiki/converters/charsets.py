"""The text of an HTML file, which may say what encoding it is in, and may be wrong."""

import codecs
import contextlib
import re

from hub.text.cleaning import clean
from hub.text.decoding import decode, encoding_warnings, is_unicode

_DECLARED = re.compile(
    rb"""<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,99}?encoding)\s*=[\s"']*([\w:.-]{2,30})""",
    re.IGNORECASE,
)
_LABELS = {"x-gbk": "gbk", "x-sjis": "cp932", "windows-31j": "cp932", "windows-874": "cp874"}
# As in browsers, an old name stands for the larger encoding that grew out of it.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_WIDER |= {"big5": "cp950", "iso8859-1": "cp1252", "ascii": "cp1252", "tis-620": "cp874"}
# Python also has codecs that are no encodings of files, such as `unicode_escape`.
_LEGACY = re.compile(r"cp\d+|iso8859-\d+|iso2022_jp|gb18030|big5hkscs|euc_jp|koi8-.|mac-\w+")


def _declared(data: bytes) -> str | None:
    found = _DECLARED.search(data, 0, 16_384)
    label = found[1].decode().lower() if found else ""
    try:
        name = codecs.lookup(_LABELS.get(label, label)).name
    except LookupError:
        return None
    name = _WIDER.get(name, name)
    return name if _LEGACY.fullmatch(name) else None


def decode_html(path: str, data: bytes, warnings: list[str]) -> str:
    """Saving a page as Unicode leaves its old declaration, so the bytes come first."""
    declared = _declared(data)
    if declared and (not is_unicode(data) or (declared == "iso2022_jp" and data.isascii())):
        with contextlib.suppress(UnicodeDecodeError):
            return clean(data.decode(declared))
    text = decode(data)
    warnings += encoding_warnings(path, data)
    return text
