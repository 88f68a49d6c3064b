"""Tell whether two short texts make the same claim, erring towards "no".

One small word turns a claim round ("on" or "off", "to" or "from", "<" or ">"), so only articles
and filler are passed over, and only a few verbs count as each other.
"""

import re
import unicodedata

from hub.text.terms import stem

SAME_WORDS = 0.7  # the share of the longer one's words that the shorter has

_TOKEN = re.compile(r"[a-z0-9_]+(?:[.:'-][a-z0-9_]+)*|-(?=\d)|!(?=[=\w])|[^\s.,;:!'\"`()。、-]")
_FILLER = re.compile(
    r"['’]s\b|\b(?:a(?= \w)|an|the|we|our|is|are|always|must|currently|now|still|really|please"
    r"|(?:note|remember)(?: that)?)\b|的"
)
_VERBS = {
    "use": re.compile(r"\b(?:uses?|(?:runs?|listens?|rel(?:y|ies)) on)\b"),
    "lie": re.compile(r"\b(?:lives?|sits?|kept|stored|held|located) in\b"),
}
_FRONTED = frozenset(["on", "in", "at", "for", "during", "before", "after"])
_TURNING = re.compile(
    r"n't$|\d|[\W_]|[不没无非禁勿别仅只除或]|^(?:[a-z]|no|not|never|cannot|none|nor|non|neither|without"
    r"|only|except|unless|or|but|if|when|before|after|until|off|stop|avoid|longer|instead"
    r"|was|were|will|may|might|can|could|would|should|sometimes|usually|rarely|formerly|once)$"
)


def outline(text: str) -> list[str]:
    text = _FILLER.sub(" ", unicodedata.normalize("NFKC", text).casefold()).replace("’", "'")
    for verb, others in _VERBS.items():
        text = others.sub(verb, " ".join(text.split()))
    return _TOKEN.findall(text)


def additions(few: list[str], many: list[str]) -> list[str] | None:
    """The words that one outline adds to another. None if they differ in any other way."""
    if not 0 < SAME_WORDS * len(many) <= len(few) <= len(many):
        return None
    if not set(map(stem, few[:3])) <= set(map(stem, many)):  # as it is for nearly every pair
        return None
    short, long = [stem(word) for word in few], [stem(word) for word in many]
    # "On Tuesdays we deploy": a phrase may have moved to the front.
    rotated = len(short) == len(long) and f" {' '.join(short)} " in f" {' '.join(long * 2)} "
    if rotated and _FRONTED.intersection([few[0], many[0]]):
        return []
    added, rest = [], short[::-1]
    for word, stemmed in zip(many, long, strict=True):
        if rest and stemmed == rest[-1]:
            rest.pop()
        else:
            added.append(word)
    return None if rest or any(map(_TURNING.search, added)) else added
