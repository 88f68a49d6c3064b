"""Tell whether two short memories contradict each other.

Both are reduced to terms. They conflict when the terms are the same but for a negation, or but for
one value in a place that takes only one. A false conflict keeps a good memory waiting for a
person, so any other difference is taken to mean another subject.
"""

import re
import threading
from collections import Counter
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

import Stemmer

_MAX_LENGTH = 2_000
_local = threading.local()  # a stemmer must not be shared between threads

_Kind = Literal["word", "filler", "link", "not", "number", "amount", "time", "day", "path", "code"]
_GRAMMAR = ("filler", "link", "not")


class _Term(NamedTuple):
    kind: _Kind
    key: str  # equal for two spellings of one thing
    text: str


def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return str(_local.stemmer.stemWord(word))


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


# Vocabulary

_FILLERS = _words(
    """a an the our my we i us you your it its s do does did must should shall will would always
    ever please now currently current still just actually really next for of on in at to into under
    inside with by as that be been has have need needs use uses used using let decided agreed
    decision rule
    的 了 我们 我 请 都 要 会 应该 应当 必须 需要 总是 始终 永远 一律 现在 目前 当前 已经 已 使用
    采用 用 在 于 里 中 下 上 把 将 对 决定 一定 进行"""
)
# Words that join a subject to its value.
_LINKS = _words(
    """is are = : live lives located stored kept reside resides belong belongs go goes set changed
    moved equals 是 为 位于 放在 存放在 保存在 存在 改为 改成 改到 设为 设置为 定在"""
)
_NEGATIONS = _words(
    """not never no cannot avoid
    不 不要 不能 不得 不许 不准 不可 不再 不用 不应该 不应 禁止 严禁
    请勿 切勿 绝不 从不 没有 无需 别"""
)
_OPPOSITES = {
    "disabled": "enabled", "disable": "enable", "forbidden": "allowed", "prohibited": "allowed",
    "banned": "allowed", "disallowed": "allowed", "optional": "required", "false": "true",
    "unsupported": "supported", "禁用": "启用", "关闭": "启用",
}  # fmt: skip
_SYNONYMS = {
    "postgresql": "postgres", "prod": "production", "favorite": "favourite", "color": "colour",
    "db": "database", "k8s": "kubernetes", "repo": "repository", "max": "maximum",
    "min": "minimum", "mandatory": "required", "permitted": "allowed", "开启": "启用",
    "golang": "go", "js": "javascript", "ts": "typescript", "gray": "grey",
}  # fmt: skip
# Nouns that take one number or name; where they stand in the sentence does not matter.
_ATTRIBUTES = _stems(
    """port version timeout limit size count threshold ttl interval budget quota ceiling deadline
    length level price rate retention region branch owner lead editor name timezone language
    端口 端口号 版本 超时 上限 阈值 大小 预算 区域 分支 负责人 编辑器 名称 时区 语言 级别 颜色"""
)
_ONE_OF_A_KIND = _stems("favourite preferred default primary 最喜欢 默认 首选")
_LIMITS = _stems("exceed more less longer larger over above below beyond 超过 少于 低于")
# With these, both statements can be true: they list things, or tell of two occasions.
_ADDITIVE = _stems(
    """also too support accept include contain allow expose open can may some sometimes another
    there see add fix read edit ignore exclude was were took had got ran went found met said
    也 还 支持 包含 包括 可以 允许 开放 修复 新增 花了"""
)
# Nouns whose number says which one is meant.
_NUMBERED = _stems(
    """note ticket issue item step fact memory entry case task bug pr test number no row line page
    phase option service server worker shard user team project topic rule sprint batch slot build"""
)
_QUALITIES = _stems(
    """fast slow new old good bad great free stable ready down up out open closed empty full large
    small big safe secure public private green red broken wrong fine clean busy away late tight"""
)
_ADJECTIVE = re.compile(r"(?:ed|ing|ble|ive|ful|less|ly|ous)$")
# What comes before one of these is part of the subject.
_VERBS = _words("must should uses has needs")
_USES = _words("use uses 使用 用") | _stems("run require target")
_COUNTING = _stems("than least most run require keep get every")
_OWNING = _stems("owned maintained")
_PLACING = _stems("put keep store save write place")
_SOURCING = _stems("deploy serve build load")
_PLACES = _words("in at to into under inside 在")
# Choices of which one job takes just one.
_INDENTS = _stems("tabs spaces")
_RIVALS = [_INDENTS] + [
    _stems(family)
    for family in (
        "npm pnpm yarn bun",
        "pip poetry uv pipenv",
        "postgres mysql mariadb sqlite mongodb",
        "jest vitest mocha",
        "pytest unittest",
        "vim emacs zed vscode",
        "react vue angular svelte",
        "camelcase snake_case kebab-case pascalcase",
        "hourly daily weekly monthly quarterly yearly",
    )
]

_NUMBER_WORDS = {
    word: value
    for words in (
        "zero one two three four five six seven eight nine ten",
        "零 一 二 三 四 五 六 七 八 九 十",
    )
    for value, word in enumerate(words.split())
} | {"两": 2}
# Each unit as a multiple of its dimension's base, so that 60 seconds equal 1 minute.
_UNITS = {
    unit: (dimension, size)
    for dimension, size, units in (
        ("s", 0.001, "ms millisecond milliseconds 毫秒"),
        ("s", 1, "s sec secs second seconds 秒 秒钟"),
        ("s", 60, "min mins minute minutes 分钟"),
        ("s", 3_600, "h hr hrs hour hours 小时 个小时"),
        ("s", 86_400, "d day days 天"),
        ("s", 604_800, "week weeks 周"),
        ("s", 2_592_000, "month months 个月"),
        ("s", 31_104_000, "year years"),
        ("bytes", 1, "byte bytes 字节"),
        ("bytes", 2**10, "kb kib"),
        ("bytes", 2**20, "mb mib"),
        ("bytes", 2**30, "gb gib"),
        ("bytes", 2**40, "tb tib"),
        ("times", 1, "time times x 次"),
        ("percent", 1, "% percent"),
        ("things", 1, "个 条 台 人 位 名"),
    )
    for unit in units.split()
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april june july august september october november december"
_DAYS = {
    name + plural: f"{dimension} {name}"
    for dimension, names in (("weekday", _WEEKDAYS), ("month", _MONTHS))
    for name in names.split()
    for plural in ("", "s")
}

# Reading a statement

_REASON = re.compile(r"\b(?:because|since|so that|due to)\b[^.]*|(?:因为|以免)[^。]*", re.I)
_SPELLINGS = (
    (re.compile(r"\b(?:can|won)['’]t\b|n['’]t\b|\bno longer\b", re.I), " not"),
    (re.compile(r"\b(?:instead of|rather than)\b|而不是|而非", re.I), " not "),
    (re.compile(r"\bup to\b|最多", re.I), ""),
    (re.compile("不可以"), "不 可以"),
    (re.compile(r"\btwice\b", re.I), "2 times"),
    (re.compile(r"\bonce\b(?=\W*$| a | per )", re.I), "1 time"),
)


def _longest_first(words: frozenset[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


# Chinese has no spaces: words of the tables are read whole, the rest character by character.
_COMPOUNDS = _words(
    "不同 不过 不仅 别名 特别 分别 类别 识别 区别 用户 上线 下线 上传 下载 会议 启用"
)
_KNOWN = (
    _FILLERS | _LINKS | _NEGATIONS | _ATTRIBUTES | _ONE_OF_A_KIND | _LIMITS | _ADDITIVE
).union(_OPPOSITES, _SYNONYMS, _COMPOUNDS)
_END = r"(?![\w/-]|[.:]\w)"
_TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]+)`
    |(?P<day>\d{{4}}-\d\d-\d\d{_END}|\d{{1,2}}月\d{{1,2}}[日号]|(?:周|星期|礼拜)[一二三四五六日天])
    |(?P<time>(?P<hour>\d{{1,2}})(?=:\d\d|[ ]?[ap]m|[ ]?点)(?::(?P<minute>\d\d))?
        [ ]?(?P<half>[ap]m|点)?{_END})
    |(?P<amount>(?P<size>\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d+)?|{"|".join(_NUMBER_WORDS)})
        [ -]?(?P<unit>{_longest_first(frozenset(_UNITS))})(?:(?<![a-z])|{_END}))
    |(?P<number>[$€£¥]?v?\d+(?:,\d{{3}})*(?:\.\d+)*{_END})
    |(?P<latin>[~./$@\#]*+\w(?:[\w./@+\#-]|:(?=[\w/]))*(?<![.-]))
    |{_longest_first(frozenset(word for word in _KNOWN if not word.isascii()))}
    |[=:：]|(?u:\w)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def _literal(text: str) -> _Term:
    key = text.lower().removeprefix("./").removeprefix("https://").removeprefix("http://")
    is_path = "/" in text or re.search(r"\w\.[a-z]{2,}\b", text)
    return _Term("path" if is_path else "code", key.strip("/"), text)


def _read_word(text: str) -> list[_Term]:
    word = text.lower().replace("：", ":")
    word = _SYNONYMS.get(word, word)
    if word in _OPPOSITES:
        return [_Term("not", "not", text), _Term("word", _stem(_OPPOSITES[word]), text)]
    if word in _NEGATIONS:
        return [_Term("not", "not", text)]
    if word in _LINKS:
        return [_Term("link", word, text)]
    if word in _FILLERS and text != "A":  # "User A" is somebody
        return [_Term("filler", word, text)]
    if word in _DAYS:
        return [_Term("day", _DAYS[word], text)]
    if word in _NUMBER_WORDS and word.isascii():
        return [_Term("number", str(_NUMBER_WORDS[word]), text)]
    if len(word) == 1 or word.replace("-", "").isalpha():
        return [_Term("word", _stem(word), text)]
    return [_literal(text)]


def _read_token(match: re.Match[str]) -> list[_Term]:
    text = match[0].strip()
    if quoted := match["quoted"]:
        return _read(quoted) if " " not in quoted else [_Term("code", quoted.lower(), quoted)]
    if match["day"]:
        if text[0].isdigit():
            return [_Term("day", f"date{len(re.findall('-', text))} {text.rstrip('日号')}", text)]
        return [_Term("day", f"weekday {text[-1].replace('天', '日')}", text)]
    if match["time"]:
        # Without the half of the day, since "9:00" may be either.
        return [_Term("time", f"{int(match['hour']) % 12}:{match['minute'] or '00'}", text)]
    if match["amount"]:
        dimension, unit = _UNITS[match["unit"].lower()]
        size = _NUMBER_WORDS.get(match["size"].lower())
        amount = float(match["size"].replace(",", "")) if size is None else size
        return [_Term("amount", f"{dimension} {amount * unit:.12g}", text)]
    if match["number"]:
        return [_Term("number", text.lstrip("$€£¥vV").replace(",", ""), text)]
    return _read_word(text)


def _read(text: str) -> list[_Term]:
    return [term for match in _TOKEN.finditer(text) for term in _read_token(match)]


def _terms(text: str) -> list[_Term]:
    text = _REASON.sub("", re.sub(r"^A ", "", text))
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    return _join_chinese_value(_read(text))


def _join_chinese_value(terms: list[_Term]) -> list[_Term]:
    """Read the two or three characters that end "负责人是张三" as one name."""
    for length in (2, 3):
        head, tail = terms[:-length], terms[-length:]
        if len(head) > 1 and head[-1].kind == "link" and head[-2].key in _ATTRIBUTES:
            name = "".join(term.text for term in tail)
            if re.fullmatch(rf"[一-鿿]{{{length}}}", name) and not name.endswith("的"):
                return [*head, _Term("word", name, name)]
    return terms


def _content(terms: list[_Term]) -> list[_Term]:
    return [term for term in terms if term.kind not in _GRAMMAR]


def _keys(terms: list[_Term]) -> list[str]:
    return [term.key for term in _content(terms)]


def _negations(terms: list[_Term]) -> int:
    return sum(term.kind == "not" for term in terms)


# Comparing two statements


def _denies(negative: list[_Term], positive: list[_Term]) -> bool:
    """Whether one forbids just what the other asks for, however many times it asks."""
    denied, asked = _keys(negative), _keys(positive)
    if not denied:
        return False
    count = next((n for n, key in enumerate(asked) if key.startswith("times ")), len(asked))
    readings = (asked, asked[:count], asked[:count] + asked[count + 1 :])
    if denied in readings:
        return True
    # "Never retry webhooks" also denies "Webhooks are retried", where the verb comes last.
    is_order = next(term.kind for term in negative if term.kind != "filler") == "not"
    verb = 1 if denied[0].isascii() else 2
    is_passive = verb == 2 or any(term.kind == "link" for term in positive)
    return is_order and is_passive and denied[verb:] + denied[:verb] in readings


def _swapped(a: list[_Term], b: list[_Term]) -> tuple[_Term, _Term] | None:
    """The choices in "use X, not Y" against "use Y, not X"."""
    first, second = _content(a), _content(b)
    if len(first) != len(second):
        return None
    pairs = [(x, y) for x, y in zip(first, second, strict=True) if x.key != y.key]
    if len(pairs) != 2 or (pairs[0][0].key, pairs[0][1].key) != (pairs[1][1].key, pairs[1][0].key):
        return None
    for terms, chosen, refused in zip((a, b), *pairs, strict=True):
        between = terms[terms.index(chosen) + 1 : terms.index(refused)]
        if not _negations(between) or _content(between) or any(t.kind == "link" for t in between):
            return None
    return pairs[0]


def _only_difference(a: list[_Term], b: list[_Term]) -> tuple[int, int] | None:
    """Where each has the one term that the other lacks, if they agree in all the rest."""
    counts_a, counts_b = Counter(_keys(a)), Counter(_keys(b))
    places, frames = [], []
    for terms, extra in ((a, counts_a - counts_b), (b, counts_b - counts_a)):
        found = [index for index, term in enumerate(terms) if term.key in extra]
        if len(found) != 1 or extra.total() != 1:
            return None
        places.append(found[0])
        frames.append([key for key in _keys(terms) if key not in extra and key not in _ATTRIBUTES])
    return (places[0], places[1]) if frames[0] == frames[1] else None


def _is_additive(terms: list[_Term]) -> bool:
    if any(term.key in _ADDITIVE for term in terms):
        return True
    for term, following in pairwise(terms):
        if term.kind == "link" or term.key in ("be", "decided", "agreed"):
            return False  # what follows is a state: "are retried", "is pinned"
        # A past event, unless the word describes a noun: "retry failed jobs".
        describes = following.kind == "word" and following.text.endswith("s")
        if term.kind == "word" and re.search(r"[^e]ed$", term.text) and not describes:
            return term.key not in _ONE_OF_A_KIND
    return False


class _Place(NamedTuple):
    """What stands around a term."""

    before: list[_Term]
    subject: list[_Term]  # the content before it
    joint: set[str]  # the small words between that and the term
    linked: bool  # one of which is like "is"
    after: list[_Term]


def _place(terms: list[_Term], index: int) -> _Place:
    before = terms[:index]
    joint = list(takewhile(lambda term: term.kind in _GRAMMAR, reversed(before)))
    linked = any(term.kind == "link" for term in joint)
    return _Place(before, _content(before), {t.key for t in joint}, linked, terms[index + 1 :])


def _holds_number(term: _Term, place: _Place) -> bool:
    before, subject, joint, linked, after = place
    next_word = after[0] if after and after[0].kind == "word" else None
    if next_word and re.fullmatch(r"[a-z]+[^su]s", next_word.text):
        # "needs 3 replicas", as opposed to "service 3 listens"
        return before[-1].kind != "word" or before[-1].key in _LIMITS | _COUNTING
    if not subject:
        return False
    if linked or joint & {"to", "at"} or (next_word and next_word.key in _ATTRIBUTES):
        return True
    if subject[-1].key in _ATTRIBUTES:
        return len(before) > 1
    # A version: "uses Node 18".
    named = subject[-1].key not in _NUMBERED and (subject[-1].text[0].isupper() or "." in term.key)
    return named and not next_word and any(t.key in _USES for t in before[:-1])


def _holds_path(place: _Place) -> bool:
    keys = {term.key for term in place.before}
    if keys & {"a", "an"}:
        return False
    if place.subject[-1].key == "from" and not _content(place.after):
        return bool(keys & _SOURCING)
    placed = keys & _PLACING or any(term.kind == "link" for term in place.before)
    return place.linked or bool(placed and place.joint & _PLACES)


def _holds_name(term: _Term, place: _Place) -> bool:
    before, subject, joint, linked, after = place
    if _content(after) or joint & {"a", "an", ":"}:
        return False
    if subject[-1].key in _OWNING and "by" in joint:
        return True
    attribute = subject[-1].key in _ATTRIBUTES
    if not linked:
        return term.kind == "code" and subject[-1].key in ("region", "version") and len(subject) > 1
    if term.kind == "code" or term.text[0].isupper():
        # "The broker is Kafka" names the one broker; "Ann is Canadian" is one of many facts.
        definite = before[0].key in ("the", "our", "my") and before[-1].kind == "link"
        definite = definite and not term.text.isupper()  # "The API is REST" only describes it
        if definite or (subject[-1].kind == "code" and "=" in joint):
            return True
    elif term.key in _QUALITIES or _ADJECTIVE.search(term.text):
        return subject[-1].key == "colour"
    return attribute or any(term.key in _ONE_OF_A_KIND for term in subject)


def _is_value(terms: list[_Term], index: int) -> bool:
    """Whether the term says something of the subject, as opposed to saying which subject."""
    term, place = terms[index], _place(terms, index)
    if not place.before or place.before[-1].key == "第":
        return False
    if any(later.kind == "link" or later.key in _VERBS for later in place.after):
        return False
    if term.kind == "number":
        return _holds_number(term, place)
    if not place.subject:  # but "use deploy/live/ for manifests" names its subject afterwards
        purpose = [later.key for later in place.after[:1]] == ["for"]
        return term.kind == "path" and purpose and place.before[-1].key in _USES
    if term.kind in ("amount", "time"):
        return True
    if term.kind == "day":
        return place.linked or bool(place.joint & {"on", "by", "在"})
    return _holds_path(place) if term.kind == "path" else _holds_name(term, place)


def _excludes(x: _Term, y: _Term) -> bool:
    """Whether two values are of one sort, and neither is a more exact form of the other."""
    if {x.kind, y.kind} != {"word", "code"} and x.kind != y.kind:
        return False
    if x.kind in ("amount", "day"):
        return x.key.split()[0] == y.key.split()[0]
    short, long = sorted((x.key, y.key), key=len)
    if x.kind == "number":
        return not long.startswith(short + ".")
    if x.kind == "word" and not short.isascii():
        return short not in long
    return not re.search(rf"(?:^|[/ ]){re.escape(short)}(?:$|[/ :.-])", long)


def _are_rivals(a: list[_Term], i: int, b: list[_Term], j: int) -> bool:
    chosen = all(
        (len(_content(terms)) > 1 or terms[place].key in _INDENTS)
        and place > 0
        and not any(term.kind == "link" for term in terms[place:])
        and (terms[place - 1].kind in _GRAMMAR or terms[place - 1].key == "prefer")
        and terms[place - 1].key not in ("for", "on", "in", "the", "of")
        for terms, place in ((a, i), (b, j))
    )
    return chosen and any({a[i].key, b[j].key} <= family for family in _RIVALS)


def _differing_values(a: list[_Term], b: list[_Term]) -> tuple[_Term, _Term] | None:
    places = _only_difference(a, b)
    if places is None or _is_additive(a) or _is_additive(b):
        return None
    i, j = places
    if _negations(a) and not (_LIMITS.intersection(_keys(a)) and a[i].kind in ("number", "amount")):
        return None  # two bans stand together, unless both set the same limit
    if _are_rivals(a, i, b, j) or (_excludes(a[i], b[j]) and _is_value(a, i) and _is_value(b, j)):
        return a[i], b[j]
    return None


def _against(a: str, b: str) -> str:
    a, b = (text if len(text) <= 60 else text[:59] + "…" for text in (a, b))
    return f'"{a}" against "{b}"'


def find_conflict(a: str, b: str) -> str | None:
    """What the two differ in, with `a`'s side first; None if both can be true."""
    if max(len(a), len(b)) > _MAX_LENGTH:
        return None
    first, second = _terms(a), _terms(b)
    negations = _negations(first), _negations(second)
    if negations[0] == negations[1]:
        values = _swapped(first, second) or _differing_values(first, second)
        return _against(values[0].text, values[1].text) if values else None
    if sorted(negations) == [0, 1]:
        negative, positive = (first, second) if negations[0] else (second, first)
        if _denies(negative, positive):
            return _against(*(" ".join(text.split()).rstrip(".。") for text in (a, b)))
    return None
