"""Tell whether a query is one of the cases where a skill does not apply.

Such a case is worded much like the skill itself: "rolling back a release", beside "release the
service". So what counts is what it says beyond what the skill is for.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hub.text.terms import words

MOST_OF_IT = 0.6  # of a case's words, and of those that set it apart
# By meaning: how near the case is, and how much nearer than what the skill is for.
NEAR_WITH_A_WORD, NEAR, CLEARLY_NEARER = 0.45, 0.5, 0.1

_HAN = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af]+")
_FILLER = frozenset(
    words(
        """use user want need ask task case work project thing anything something simple general
        plain only one like etc e g example existing already new get make help"""
    )
)
_HAN_FILLER = re.compile("的|了|场景|情况|项目|任务|进行|使用|需要|相关|已经|一个|时$|等$|^在|^当")
_LEAD = re.compile(
    r"^\W*(?:(?:do not|don['’]t|never) use(?: (?:it|this(?: skill)?))?|does not apply|not(?= (?:for|when|if|on|in|to)\b)"
    r"|不适用于?|不适合|不要?用于|请勿用于)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"[(（][^()（）]*[)）]|(?:[,;:.—]|\s-)\s*(?:use|see|prefer|which|because|since)\b.*|[，；：。](?:请|改用|应).*",
    re.IGNORECASE,
)
_OR = re.compile(r"[,;，；、]|\bor\b|或者?", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not|no|non|never|without|except|other than|outside)\b|n['’]t\b|不是|不含|不在|没有|[以之]外|非(?!常)|未",
    re.IGNORECASE,
)
# "Postgres, not MySQL" is not about MySQL; "it does not run on MySQL" is.
_DISOWNED = re.compile(
    r"(?:(?:[,;(]|\b(?:and|but|this is|it['’]s))\s*not|\binstead of|\brather than)(?:\s+[\w.-]+){1,3}"
    r"|(?:(?<!是)不是|而非)[^，。；？,.;?]{1,10}",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    r"(?<=[.;!?])\s+|[。；！？\n]|(?=\b(?:but not|not for|except)\b)", re.IGNORECASE
)
_WARNING = re.compile(
    r"^\W*(?:(?:but )?not|do not|don['’]t|never|skip|except|does not|avoid)\b|不适[用合]|不要|不用于|请勿",
    re.IGNORECASE,
)
_NAME = re.compile(r"[A-Z]\w*")


@dataclass(frozen=True)
class Worded:
    text: str
    cosine: float | None  # with the query


def _units(text: str) -> Iterator[set[str]]:
    """For each word, or each Chinese character, the terms that stand for it in another text."""
    text = _HAN_FILLER.sub(" ", _NEGATION.sub(" ", text).strip())
    yield from ({word} for word in dict.fromkeys(words(_HAN.sub(" ", text))) if word not in _FILLER)
    for run in _HAN.findall(text):
        if pairs := len(run) > 1 and words(run):
            yield from filter(None, ({pair for pair in pairs if one in pair} for one in run))


def _purpose(texts: Iterable[Worded]) -> set[str]:
    """The words of what a skill is for. A description may also say what it is not for."""
    clauses = (clause for one in texts for clause in _CLAUSE.split(one.text))
    return {word for clause in clauses if not _WARNING.search(clause) for word in words(clause)}


def _share(units: list[set[str]], asked: set[str]) -> float:
    return sum(bool(unit & asked) for unit in units) / len(units) if units else 0


def _by_words(case: str, asked: set[str], purpose: set[str]) -> tuple[bool, bool]:
    """Whether the query has most of the case, and whether it has any of what sets that apart."""
    units = list(_units(case))
    own = [unit for unit in units if not unit & purpose]
    if not own:  # it is narrower only in how it puts the skill's own words together
        return len(units) > 1 and _share(units, asked) == 1, False
    # In "SQLite databases", the name is enough.
    names = {word for name in _NAME.findall(case) if not name.istitle() for word in words(name)}
    named = len(units) <= 2 and any(unit & names & asked for unit in own)
    most = min(_share(own, asked), _share(units, asked)) >= MOST_OF_IT
    return named or most, _share(own, asked) > 0


def is_excluded(query: str, purposes: list[Worded], cases: list[Worded]) -> bool:
    """`purposes` are the skill's name and description, and the cases where it applies."""
    purpose, meant = _purpose(purposes), _DISOWNED.sub(" ", query)
    for_it = max((one.cosine for one in purposes if one.cosine is not None), default=None)
    for case in cases:
        text = _ASIDE.sub(" ", _LEAD.sub("", case.text))
        # Neither terms nor vectors tell "without Docker" from "with Docker".
        negated = bool(_NEGATION.search(text))
        if negated and not _NEGATION.search(query):
            continue
        asked = set(words(query if negated else meant))
        found = [_by_words(one, asked, purpose) for one in _OR.split(text)]
        if any(most for most, _some in found):
            return True
        if case.cosine is None or for_it is None or (meant != query and not negated):
            continue
        if any(some for _most, some in found) and case.cosine >= max(NEAR_WITH_A_WORD, for_it):
            return True
        if asked - purpose - _FILLER and case.cosine >= max(NEAR, for_it + CLEARLY_NEARER):
            return True
    return False
