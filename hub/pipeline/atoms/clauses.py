"""Read a quote with the clause that it was cut from, which may have said the opposite."""

import re

from assets.models import Revision
from hub.pipeline.atoms.stretches import Found

REACH = 200  # characters on each side
_JOINT = re.compile(
    r"[.!?](?=\s|$)|[,;:\n—，；：。！？]| - |\b(?:so|but|because|since)\b|所以|但是?|不过|因为",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"(?:\b(?:not|never|cannot|dont|no (?:longer|more|need)|avoid|stop|instead of|rather than)"
    r"|n['’]t)\b(?! forget)|[不没勿]|禁止|(?<![特分区级类识个])别(?![忘的人])",
    re.IGNORECASE,
)


def _sides(text: str, quote: str) -> tuple[str, str]:
    before, _quote, after = text.partition(quote) if quote and quote in text else ("", "", "")
    after = "" if _JOINT.match(quote[-1:]) else after[:REACH]
    joint = _JOINT.search(after)
    return _JOINT.split(before[-REACH:])[-1], after[: joint.end()] if joint else after


def clause_of(text: str, quote: str) -> str:
    before, after = _sides(text, quote)
    return f"{before}{quote}{after}".strip()


def drops_negation(found: Found) -> bool:
    """As "use Redis" does, of "do not use Redis"."""
    if found.type == Revision.Type.REJECTED_APPROACH or _NEGATION.search(found.text):
        return False
    return bool(_NEGATION.search(_sides(found.turn.text, found.quote)[0]))
