"""Reduce a memory to sentences of terms."""

import re
from itertools import islice
from typing import Literal, NamedTuple

from reviews.claims.vocabulary import (
    ADDITIVE,
    ATTRIBUTES,
    CONDITIONS,
    DAYS,
    ENVIRONMENTS,
    FILLERS,
    LIGHT_VERBS,
    LIMITS,
    LINKS,
    LISTING,
    MULTIPLES,
    NEGATIONS,
    NUMBER_WORDS,
    ONE_OF_A_KIND,
    OPPOSITES,
    SOURCING,
    SYNONYMS,
    UNITS,
    stem,
    word_set,
)

_MAX_SENTENCES = 24

_Kind = Literal["word", "filler", "link", "not", "number", "amount", "time", "day", "path", "code"]
GRAMMAR = ("filler", "link", "not")


class Term(NamedTuple):
    kind: _Kind
    key: str  # equal for two spellings of one thing
    text: str
    fronted: bool = False  # from a clause that opened the sentence


class Sentence(NamedTuple):
    text: str
    terms: list[Term]


_REASON = re.compile(r"\b(?:because|since|so that|due to)\b[^.]*|(?:因为|以免)[^。]*", re.I)
_PADDING = re.compile(
    r"""^(?:note|reminder|update|important|fyi|heads[ ]up|注意|提醒)[:,：，]
    |^(?:remember|note|make[ ]sure|be[ ]sure)[ ](?:that|to)\b
    |\b(?:by[ ]default|in[ ](?:total|general|practice|memory|parallel)|(?:right|for)[ ]now
    |from[ ]now[ ]on|going[ ]forward|these[ ]days
    |at[ ](?:the[ ]moment|a[ ]time|all[ ]times))\b,?""",
    re.VERBOSE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!;](?:\s+|$)|[。！；\n]|, (?=(?:but|so|which)\b)"
)
_OPENING_CLAUSE = re.compile(
    rf"((?:{'|'.join(sorted(CONDITIONS))}|for|in|on|at|to)\b[^,]+),\s(.+)|([^，]+[时前后])，(.+)",
    re.IGNORECASE,
)
_NUMERAL = "|".join(word for word in (*NUMBER_WORDS, *MULTIPLES) if word.isascii())
_HAN_NUMERAL = "".join(word for word in (*NUMBER_WORDS, *MULTIPLES) if not word.isascii())
_SPELLED = (
    rf"(?:a[ ](?=dozen|hundred|thousand|million))?(?:{_NUMERAL})\b(?:[ -](?:{_NUMERAL})\b){{0,4}}"
)
_SPELLINGS = (
    (re.compile(r"\b(?:can|won)['’]t\b|n['’]t\b|\bno longer\b", re.I), " not"),
    (re.compile(r"\b(?:instead of|rather than)\b|而不是|而非", re.I), " not "),
    (re.compile(r"\b(?:up to|at most|a (?:maximum|total) of)\b|最多", re.I), ""),
    (re.compile(r"\b(?:about|around) (?=\d)", re.I), ""),
    (re.compile(r"\ba single\b", re.I), "1"),
    (re.compile(r"\b(?:limited|capped) (?:to|at)\b", re.I), "limit is"),
    (re.compile(r"\bdefaults to\b", re.I), "is"),
    (re.compile(r"\b(?:must|should) have\b", re.I), "need"),
    (_PADDING, ""),
    (re.compile("不可以"), "不 可以"),
    (re.compile(r"\btwice\b", re.I), "2 times"),
    (re.compile(r"\bonce\b(?=\W*$| a | per )", re.I), "1 time"),
)


def _longest_first(words: frozenset[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


# Chinese has no spaces: words of the tables are read whole, the rest character by character.
_COMPOUNDS = word_set(
    "不同 不过 不仅 别名 特别 分别 类别 识别 区别 用户 上线 下线 上传 下载 会议 启用"
)
_KNOWN = (FILLERS | LINKS | NEGATIONS | ATTRIBUTES | ONE_OF_A_KIND | LIMITS | ADDITIVE).union(
    OPPOSITES, SYNONYMS, _COMPOUNDS, LISTING, LIGHT_VERBS, ENVIRONMENTS, SOURCING
)
_END = r"(?![\w/-]|[.:]\w)"
_TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]+)`
    |(?P<day>\d{{4}}-\d\d-\d\d{_END}|\d{{1,2}}月\d{{1,2}}[日号]|(?:周|星期|礼拜)[一二三四五六日天])
    |(?P<time>(?P<hour>\d{{1,2}})(?=:\d\d|[ ]?[ap]m|[ ]?点)(?::(?P<minute>\d\d))?
        [ ]?(?P<half>[ap]m|点)?{_END})
    |(?P<amount>(?P<size>\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d+)?
        |{_SPELLED}|[{_HAN_NUMERAL}]{{1,8}})
        [ -]?(?P<unit>{_longest_first(frozenset(UNITS))})(?:(?<![a-z])|{_END}))
    |(?P<spelled>(?:{_SPELLED}|\d{{1,6}}(?:k|[ ](?:thousand|million))){_END})
    |(?P<number>[$€£¥]?v?\d+(?:,\d{{3}})*(?:\.\d+)*{_END})
    |(?P<latin>[~./$@\#]*+\w(?:[\w./@+\#-]|:(?=[\w/]))*(?<![.-]))
    |{_longest_first(frozenset(word for word in _KNOWN if not word.isascii()))}
    |[=:：]|(?u:\w)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def _literal(text: str) -> Term:
    key = text.lower().removeprefix("./").removeprefix("https://").removeprefix("http://")
    is_path = "/" in text or re.search(r"\w\.[a-z]{2,}\b", text)
    return Term("path" if is_path else "code", key.strip("/"), text)


def _read_word(text: str) -> list[Term]:
    word = text.lower().replace("：", ":")
    word = SYNONYMS.get(word, word)
    if word in OPPOSITES:
        return [Term("not", "not", text), Term("word", stem(OPPOSITES[word]), text)]
    if word in NEGATIONS:
        return [Term("not", "not", text)]
    if word in LINKS:
        return [Term("link", word, text)]
    if word in FILLERS and text != "A":  # "User A" is somebody
        return [Term("filler", word, text)]
    if word in DAYS:
        return [Term("day", DAYS[word], text)]
    if len(word) == 1 or word.replace("-", "").isalpha():
        return [Term("word", stem(word), text)]
    return [_literal(text)]


def _spelled_number(text: str) -> int:
    """The value of "twenty-five", "10k" or "三百二十"."""
    parts: list[int] = []
    for word in re.findall(r"\d+|[a-z]+|\w", text.lower().removeprefix("a ")):
        if multiple := MULTIPLES.get("thousand" if word == "k" else word):
            smaller = sum(part for part in parts if part < multiple)
            parts = [part for part in parts if part >= multiple] + [(smaller or 1) * multiple]
        else:
            parts.append(int(word) if word.isdigit() else NUMBER_WORDS[word])
    return sum(parts)


def _read_token(match: re.Match[str]) -> list[Term]:
    text = match[0].strip()
    if quoted := match["quoted"]:
        return _read(quoted) if " " not in quoted else [Term("code", quoted.lower(), quoted)]
    if match["day"]:
        if text[0].isdigit():
            return [Term("day", f"date{len(re.findall('-', text))} {text.rstrip('日号')}", text)]
        return [Term("day", f"weekday {text[-1].replace('天', '日')}", text)]
    if match["time"]:
        # Without the half of the day, since "9:00" may be either.
        return [Term("time", f"{int(match['hour']) % 12}:{match['minute'] or '00'}", text)]
    if match["amount"]:
        dimension, unit = UNITS[match["unit"].lower()]
        size = match["size"]
        amount = float(size.replace(",", "")) if size[0].isdigit() else _spelled_number(size)
        return [Term("amount", f"{dimension} {amount * unit:.12g}", text)]
    if match["spelled"]:
        return [Term("number", str(_spelled_number(text)), text)]
    if match["number"]:
        return [Term("number", text.lstrip("$€£¥vV").replace(",", ""), text)]
    return _read_word(text)


def _read(text: str) -> list[Term]:
    return [term for match in _TOKEN.finditer(text) for term in _read_token(match)]


def _read_sentence(text: str) -> list[Term]:
    text = re.sub(r"^A (?!single)", "", text.strip())
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    # "When X, do Y" is read as "do Y when X", so that either order gives the same terms.
    if opening := _OPENING_CLAUSE.fullmatch(text.strip()):
        clause, main = (_read(part) for part in opening.groups() if part)
        return _join_chinese_value(main) + [term._replace(fronted=True) for term in clause]
    return _join_chinese_value(_read(text))


def read_sentences(text: str) -> list[Sentence]:
    parts = (part for part in _SENTENCE_END.split(_REASON.sub("", text)) if part.strip())
    return [Sentence(part, _read_sentence(part)) for part in islice(parts, _MAX_SENTENCES)]


def _join_chinese_value(terms: list[Term]) -> list[Term]:
    """Read the two or three characters that end "负责人是张三" as one name."""
    for length in (2, 3):
        head, tail = terms[:-length], terms[-length:]
        if len(head) > 1 and head[-1].kind == "link" and head[-2].key in ATTRIBUTES:
            name = "".join(term.text for term in tail)
            if re.fullmatch(rf"[一-鿿]{{{length}}}", name) and not name.endswith("的"):
                return [*head, Term("word", name, name)]
    return terms


def content(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.kind not in GRAMMAR]


def content_keys(terms: list[Term]) -> list[str]:
    return [term.key for term in content(terms)]


def count_negations(terms: list[Term]) -> int:
    return sum(term.kind == "not" for term in terms)
