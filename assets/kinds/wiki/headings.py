"""What a heading is called, and the anchor that leads to it."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

MAX_HEADING = 200  # characters
TRAIL_JOINT = " > "

_REPEAT = re.compile(r"-\d+$")
_STEP = re.compile(rf"#(?!#|$|{TRAIL_JOINT})|{TRAIL_JOINT}")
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


def spelling(heading: str) -> str:
    """Unlike their anchors, that of `C#` is not that of `C++`."""
    return fold(plain(heading))


def trail_of(fragment: str) -> list[str]:
    """The headings in `Upper#Lower` or `Upper > Lower`. That of `C#` keeps its mark."""
    return [name for name in _STEP.split(fragment) if name.strip()]


def below_title(section: str, title: str) -> str:
    """`Upper > Lower` without a first heading that is the page's title."""
    return "" if section == title else section.removeprefix(title + TRAIL_JOINT)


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


class Anchors:
    """A page's, in order. They are indexed, as its table of contents links to every one."""

    def __init__(self, names: Sequence[str], spellings: Sequence[str]) -> None:
        self._names = names
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, name in enumerate(names):
            keys = {("same", name), ("repeat", name), ("repeat", _REPEAT.sub("", name))}
            for key in (*keys, ("letters", name.replace("-", ""))):
                self._places[key].append(at)
        for at, spelt in enumerate(spellings):
            self._places["spelt", spelt].append(at)

    def _next(self, name: str, start: int) -> int | None:
        wanted = anchor(name)
        # Below another heading it may be a repeat. Code hosts drop the punctuation that we part at.
        alike = (("repeat" if start else "same", wanted), ("letters", wanted.replace("-", "")))
        for key in (("same", name), ("spelt", spelling(name)), *alike):
            places = self._places.get(key, [])
            if (at := bisect_left(places, start)) < len(places):
                return places[at]
        return None

    def find(self, fragment: str) -> str:
        """Where `Heading`, `Upper#Lower` or an anchor leads; "" if nowhere."""
        if not fragment or fragment.startswith("^"):
            return ""
        for trail in ([fragment], trail_of(fragment)):
            at: int | None = -1
            for name in filter(str.strip, trail):
                at = None if at is None else self._next(name, at + 1)
            if at is not None and at >= 0:
                return self._names[at]
        return ""
