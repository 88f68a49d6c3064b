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


def is_change(text: str) -> bool:
    return _CHANGE.search(text) is not None


def replaces(new: str, old: str) -> bool:
    """Whether the new statement gives up the very thing that the old one chose or set."""
    if (redated := _REDATED.match(new)) and (subject := redated[1].lower()):
        return old.lower().removeprefix("the ").startswith(f"{subject} is ")
    choice = _CHOSEN.split(_AGAINST.split(old, maxsplit=1)[0], maxsplit=1)[1:]
    chosen = set(words(" ".join(choice)))
    given_up = (set(words(found[1] or found[2])) for found in _GIVEN_UP.finditer(new))
    return any(name and name <= chosen for name in given_up)
