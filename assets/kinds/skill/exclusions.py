"""Tell whether a query is one of the cases where a skill does not apply.

Such a case is worded much like the skill itself: "rolling back a release", beside "release the
service". So what counts is what it says beyond what the skill is for. Vectors do not
help: a case is near any query that shares one word with it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from hub.text.terms import stem, words

MOST_OF_IT = 0.6  # of a case's words, and of those that set it apart
REACH = 3  # words, within which two belong together

_HAN = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af]+")
_FILLER = frozenset(
    words(
        """use user want need ask task case work project thing anything something simple general
        plain only one like etc e g example existing already new get make help"""
    )
)
_HAN_FILLER = re.compile("的|了|场景|情况|项目|任务|进行|使用|需要|相关|已经?|一个|时$|等$|^在|^当")
_LEAD = re.compile(
    r"^\W*(?:(?:do not|don['’]t|never) use(?: (?:it|this(?: skill)?))?|does not apply"
    r"|not(?= (?:for|when|if|on|in|to)\b)"
    r"|不适用于?|不适合|不要?用于|请勿用于)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"[(（][^()（）]*[)）]|(?:[,;:.—]|\s-)\s*(?:use|see|prefer|which|because|since)\b.*"
    r"|[，；：。](?:请|改用|应).*",
    re.IGNORECASE,
)
_OR = re.compile(r"[,;，；、]|\bor\b|(?<=s)\sand\b|或者?", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not|no|non|never|without|except|other than|outside)\b|n['’]t\b"
    r"|不是|不含|不在|没有|[以之]外|非(?!常)|未",
    re.IGNORECASE,
)
# "Postgres, not MySQL" is not about MySQL; "it does not run on MySQL" is.
_DISOWNED = re.compile(
    r"(?:(?:[,;(]|\b(?:and|but|this is|it['’]s))\s*not"
    r"|\binstead of|\brather than)(?:\s+[\w.-]+){1,3}"
    r"|(?:(?<!是)不是|而非)[^，。；？,.;?]{1,10}",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    r"(?<=[.;!?])\s+|[。；！？\n]|(?=\b(?:but not|not for|except)\b)", re.IGNORECASE
)
_WARNING = re.compile(
    r"^\W*(?:(?:but )?not|do not|don['’]t|never|skip|except|does not|avoid)\b"
    r"|不适[用合]|不要|不用于|请勿",
    re.IGNORECASE,
)
_RULED_OUT = re.compile(
    r"\b(?:not|never|without|other than)\s+(?:(?:for|on|in|to|with)\s+)?[\w.-]+"
    r"|(?:不含|不包括|不是|而非)[^，。；）]{1,6}",
    re.IGNORECASE,
)
_PHRASE = re.compile(r"[,.;:!?](?:\s|$)|\b(?:and|then|but)\b|[，。；：！？\n]")
_NAME = re.compile(r"[A-Z]\w*")


def _units(text: str) -> Iterator[set[str]]:
    """For each word, or each Chinese character, the terms that stand for it in another text."""
    text = _HAN_FILLER.sub(" ", _NEGATION.sub(" ", text).strip())
    yield from ({word} for word in dict.fromkeys(words(_HAN.sub(" ", text))) if word not in _FILLER)
    for run in _HAN.findall(text):
        if pairs := len(run) > 1 and words(run):
            yield from filter(None, ({pair for pair in pairs if one in pair} for one in run))


def _purpose(texts: Iterable[str]) -> set[str]:
    """The words of what a skill is for. A description may also say what it is not for."""
    clauses = (clause for one in texts for clause in _CLAUSE.split(one))
    meant = (_RULED_OUT.sub(" ", clause) for clause in clauses if not _WARNING.search(clause))
    return {word for clause in meant for word in words(clause)}


def _share(units: list[set[str]], asked: set[str]) -> float:
    return sum(bool(unit & asked) for unit in units) / len(units) if units else 0


class _Query:
    """Read once, for all the cases."""

    def __init__(self, text: str) -> None:
        self.phrases = [words(phrase) for phrase in _PHRASE.split(text)]
        self.words = set().union(*self.phrases)
        pairs = (pair for phrase in self.phrases for pair in pairwise(phrase))
        self._spellings = self.words | {stem("".join(pair)) for pair in pairs}

    def spelt_as(self, case: str) -> set[str]:
        """Its words as the case has them: "rollback" is "roll back", and the reverse."""
        parted = (pair for pair in pairwise(words(case)) if stem("".join(pair)) in self.words)
        return self._spellings.union(*parted)


def _stand_together(case: str, query: _Query, own: set[str], others: set[str]) -> bool:
    """One word says little, unless the query uses it of the same thing as the case does."""
    first = case.split()[0].lower()
    is_verb = (
        first.endswith("ing") and stem(first) in own
    )  # "writing tests": not "tests that write"
    reach = REACH * (2 if _HAN.search(case) else 1)
    for found in query.phrases:
        for at, word in enumerate(found):
            near = found[at if is_verb else max(at - reach, 0) : at + reach + 1]
            if word in own and others.intersection(near):
                return True
    return False


def _is_case(case: str, query: _Query, purpose: set[str]) -> bool:
    """Whether the query has most of the case's words, and most of those that set it apart."""
    units, asked = list(_units(case)), query.spelt_as(case)
    own = [unit for unit in units if not unit & purpose]
    if not own:  # it is narrower only in how it puts the skill's own words together
        return len(units) > 1 and _share(units, asked) == 1
    # In "SQLite databases", the name is enough.
    names = {word for name in _NAME.findall(case) if not name.istitle() for word in words(name)}
    if len(units) <= (4 if _HAN.search(case) else 2) and any(one & names & asked for one in own):
        return True
    if min(_share(own, asked), _share(units, asked)) < MOST_OF_IT:
        return False
    apart = set().union(*own)
    is_one_word = len(own) <= (2 if all(map(_HAN.match, apart)) else 1)
    if is_one_word and len(units) > len(own) and apart & query.words:
        return _stand_together(case, query, apart, set().union(*units) - apart)
    return True


def _denied(text: str) -> set[str]:
    """The words that a negation is about."""
    denied: set[str] = set()
    for clause in _PHRASE.split(text):
        for found in _NEGATION.finditer(clause):
            after = words(clause[found.end() :])[: REACH + 1]
            denied.update(after or words(clause[: found.start()])[-REACH:])
    return denied - _FILLER


def is_excluded(query: str, purposes: Iterable[str], cases: Iterable[str]) -> bool:
    """`purposes` are the skill's name and description, and the cases where it applies."""
    purpose, denied = _purpose(purposes), _denied(query)
    said, meant = _Query(query), _Query(_DISOWNED.sub(" ", query))
    for line in cases:
        parts = [one for one in _OR.split(_ASIDE.sub(" ", _LEAD.sub("", line))) if one.strip()]
        # A list of bare words means each of them, even one that the description has too.
        bare = all(len(one.split()) == len(words(one)) == 1 for one in parts)
        for one in parts:
            if _NEGATION.search(one):  # terms alone do not tell "without Docker" from "with Docker"
                if _denied(one) & denied and _is_case(one, said, purpose):
                    return True
            elif _is_case(one, meant, set() if bare else purpose):
                return True
    return False
