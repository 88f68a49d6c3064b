"""Tell whether a statement is made as a change, and what it does away with."""

import re

from hub.pipeline.rules import cues
from hub.text.terms import words

_CHANGE = cues.pattern(r"""\b(?:now|current(?:ly)?|no longer|any ?more|changed|switch(?:ed|ing)
    |moved|moving|migrat(?:ed|ing)|going forward|these days|as of|new)\b
    |改[为成用到]|换[成了到]|切换到|迁移到|不再|现在|目前|以后|今后""")
_NAME = r"(?:the )?([A-Za-z][\w.+#-]{1,40})"
_GIVEN_UP = cues.pattern(rf"""\b(?:(?:switch|mov|migrat)(?:ed|ing) (?:\S+ ){{0,4}}?(?:from|off)
    |no longer use|stopped using|dropped|ditched|abandoned) {_NAME}
    |(?:从|不再使?用|放弃了|弃用了) ?{_NAME}""")
_AGAINST = cues.pattern(r"""\b(?:instead of|rather than|over|not|never|because|since|from|against
    |rejected|tried|no longer|stopped|dropped)\b|n't|而不是|因为|不|放弃|从""")
_CHOSEN = cues.pattern(r"\b(?:uses?|using|with|chose|picked|adopted|on|to)\b|用|选")
_REDATED = re.compile(r"(?:the )?(.{3,40}?) (?:has )?(?:changed|moved) to ", re.IGNORECASE)
_NEWS = cues.pattern(r"""\b(?:now\W*$|(?:is|are) now|no longer|any ?more\W*$|changed to)
    |(?:改[为成用到]|换[成到]).+了\W*$|不再""")
_LONGEST_NEWS = 160


def is_news(sentence: str) -> bool:
    """Whether it reports a change. Mostly that is of the work in hand, and worth nothing later."""
    if len(sentence) > _LONGEST_NEWS or not _NEWS.search(sentence):
        return False
    doubts = (cues.QUESTION, cues.UNSURE, cues.CONDITIONAL, cues.REPORTED, cues.REQUEST)
    return not any(doubt.search(sentence) for doubt in doubts)


def is_change(text: str) -> bool:
    return _CHANGE.search(text) is not None


def replaces(new: str, old: str) -> bool:
    """Whether the new statement gives up the very thing that the old one chose or set."""
    redated = _REDATED.match(new)
    if redated and old.lower().removeprefix("the ").startswith(f"{redated[1].lower()} is "):
        return True
    choice = _CHOSEN.split(_AGAINST.split(old, maxsplit=1)[0], maxsplit=1)[1:]
    chosen = set(words(" ".join(choice)))
    given_up = (set(words(found[1] or found[2])) for found in _GIVEN_UP.finditer(new))
    return any(name and name <= chosen for name in given_up)
