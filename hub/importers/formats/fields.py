"""Take values out of a parsed record, whatever was put there instead."""

import hashlib
import re
import unicodedata
from typing import Any

from hub.text.boilerplate import strip_boilerplate
from hub.text.cleaning import clean
from hub.text.secrets import mask

Record = dict[str, Any]

MAX_FIELD = 200

_TEXT_BLOCKS = ("text", "input_text", "output_text", "Text", "audio_transcription")
# Open models put it before the reply, unless their server takes it out.
_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)


def string(value: object) -> str:
    """A field that should be a string, fit to store; "" if it is anything else."""
    return clean(value) if isinstance(value, str) else ""


def part(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def identifier(value: object) -> str:
    # A table library writes 7 as 7.0.
    text = str(value).removesuffix(".0") if type(value) in (int, float) else string(value)
    return text if len(text) <= MAX_FIELD else digest(text)


def digest(*texts: str) -> str:
    """White space and the Unicode form do not count, as they differ between copies of a file."""
    words = "\0".join("".join(text.split()) for text in texts)
    return hashlib.sha256(unicodedata.normalize("NFC", words).encode()).hexdigest()[:32]


def spoken(content: object, role: str) -> str:
    """The words of a message, which is a string or a list of blocks."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            kind = block.get("type", block.get("content_type"))
            block = block.get("text") if kind in _TEXT_BLOCKS else None
        if text := string(block):
            text = strip_boilerplate(text) if role == "user" else _REASONING.sub("", text)
            texts.append(text.strip())
    return "\n\n".join(filter(None, texts))


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    text = mask(text)  # first: half a secret no longer looks like one
    if len(text) <= length:
        return text
    end = length - 1
    while end and "!" <= text[end] <= "~" and "!" <= text[end - 1] <= "~":
        end -= 1
    return text[:end].rstrip() + "…"
