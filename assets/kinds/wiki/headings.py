"""What a heading is called, and the anchor that leads to it."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

MAX_HEADING = 200  # characters
TRAIL_JOINT = " > "

_MARKUP = re.compile(
    r"`+(?P<code>[^`]*)`+"
    r"|\\(?P<escaped>[^\w\s])"
    r"|!?\[\[(?:[^\[\]|]*\|)?(?P<note>[^\[\]]*)\]\]"
    r"|!?\[(?P<label>[^\[\]]*)\]\([^()]*\)"
    r"|<!--.*?-->|%%.*?%%|</?(?:a|b|i|br|em|img|code|kbd|small|span|strong|su[bp])\b[^<>]*>"
    r"|\*+(?=\w)|(?<=\S)\*+|~~|(?<!\w)_+(?=\w)|(?<=[^\W_])_+(?!\w)"
)


def fold(name: str) -> str:
    """Equal for names that differ in case, or in how Unicode composes them."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def plain(heading: str) -> str:
    """As it reads, without its Markdown."""
    shown = _MARKUP.sub(lambda m: m[m.lastgroup] if m.lastgroup else "", heading[: 3 * MAX_HEADING])
    return " ".join(html.unescape(shown).split())[:MAX_HEADING]


def anchor(heading: str) -> str:
    """`Due dates (old)` gives `due-dates-old`."""
    name = unicodedata.normalize("NFKC", fold(plain(heading))).replace("\ufe0f", "")
    kept = "".join(one if unicodedata.category(one)[0] in "LNM" else " " for one in name)
    return "-".join(kept.split()) or "section"


def anchors(headings: Iterable[str]) -> list[str]:
    """For a page's headings in order. A repeat gets -1, the next -2."""
    found: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for heading in headings:
        name = base = anchor(heading)
        while name in found:
            repeats[base] += 1
            name = f"{base}-{repeats[base]}"
        found[name] = None
    return list(found)


def find_anchor(among: Sequence[str], fragment: str) -> str:
    """Where `Heading`, `Upper#Lower` or an anchor leads among a page's anchors; "" if nowhere."""
    if not fragment or fragment.startswith("^"):
        return ""
    for trail in ([fragment], re.split(f"#|{TRAIL_JOINT}", fragment)):
        at: int | None = -1
        for name in filter(str.strip, trail):
            at = None if at is None else _next(among, anchor(name), at + 1)
        if at is not None and at >= 0:
            return among[at]
    return ""


def _next(among: Sequence[str], wanted: str, start: int) -> int | None:
    places = range(start, len(among))
    repeat = re.compile(rf"{re.escape(wanted)}(?:-\d+)?")
    # Below another heading it may be a repeat. Code hosts drop the punctuation that we part at.
    if start and (at := next((n for n in places if repeat.fullmatch(among[n])), None)):
        return at
    if wanted in among[start:]:
        return among.index(wanted, start)
    return next((n for n in places if among[n].replace("-", "") == wanted.replace("-", "")), None)
