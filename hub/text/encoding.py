"""Turn a file's edited text back into bytes, as the file was saved."""

from hub.text.cleaning import clean
from hub.text.decoding import decode, is_text

_MARK = "\ufeff"
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_NARROW = ("utf-8", "gb18030", "cp1252")


def encoding_of(data: bytes) -> str:
    """The one in which `decode` reads this text file."""
    text = decode(data)
    # Without its zero bytes, English in a wide encoding reads the same in the next narrower one.
    for encoding in _WIDE + _NARROW if 0 in data else _NARROW + _WIDE:
        if clean(data.decode(encoding, "replace")).removeprefix(_MARK) == text:
            return encoding
    return "utf-8"


def encode_like(old: bytes, text: str) -> bytes:
    """In the old file's encoding if it reads back so, or else in UTF-8. Its mark stays."""
    encoding = encoding_of(old) if is_text(old) else "utf-8"
    marked = _MARK + text if old[:4].decode(encoding, "ignore").startswith(_MARK) else text
    if text and encoding != "utf-8":
        data = marked.encode(encoding, "replace")
        if is_text(data) and decode(data) == text:
            return data
    return marked.encode()
