"""Text to keyword terms: English stems, identifiers and their parts, and CJK character pairs."""

import functools
import re
import threading
import unicodedata

import Stemmer

from hub.text.identifiers import identifiers

_CJK = (
    "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
_WORD = rf"[^\W{_CJK}]+"
_TOKEN = re.compile(rf"([{_CJK}]+)|({_WORD}(?:[./'’-]{_WORD})*)")
_ASCII_TOKEN = re.compile(r"\w++(?>(?:[./'-]\w++)*)", re.ASCII)
_JOINT = re.compile(r"[_./-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese question words and particles. They part a run, as a space would.
_PARTICLE = re.compile(
    "为什么|怎么样|怎么办|什么|怎么|怎样|如何|哪些|哪个|哪里|是否|请问|我们|吗|呢"
)
_CLITIC = re.compile(r"\bwon['’]t\b|['’](?:s|t|d|m|re|ve|ll)\b", re.IGNORECASE)

_STOP_WORDS = frozenset(
    """a about after all also am an and any are aren as at be because been before being both but
    by can could couldn did didn do does doesn doing don each for from had has hasn have haven
    having he her here him his how i if in into is isn it its just me might more most my no nor
    not of on or other our ours please shall she should shouldn so some such than that the their
    them then there these they this those through to too us very was wasn we were what when where
    which while who whom why will with would wouldn you your""".split()  # noqa: SIM905
)

# What the stemmer cannot bring together: "Who wrote it?" should find "I will write it".
_IRREGULAR = {
    form: word
    for word, *forms in (
        line.split("/")
        for line in """become/became begin/began/begun break/broke/broken bring/brought
        build/built buy/bought catch/caught child/children choose/chose/chosen come/came
        draw/drew/drawn drive/drove/driven eat/ate/eaten fall/fell/fallen feel/felt find/found
        fly/flew/flown forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given
        go/went/gone/goes grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held
        index/indices keep/kept know/knew/known lead/led lose/lost make/made mean/meant meet/met
        override/overrode/overridden pay/paid rebuild/rebuilt rewrite/rewrote/rewritten run/ran
        say/said see/saw/seen sell/sold send/sent show/shown sleep/slept speak/spoke/spoken
        spend/spent stick/stuck take/took/taken teach/taught tell/told think/thought
        throw/threw/thrown understand/understood win/won write/wrote/written""".split()  # noqa: SIM905
    )
    for form in forms
}

_local = threading.local()


@functools.lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # one a thread: it keeps state
        _local.stemmer = Stemmer.Stemmer("english")
    if not word.isascii():
        word = "".join(
            letter
            for letter in unicodedata.normalize("NFD", word)
            if not "\u0300" <= letter <= "\u036f"
        )
    return str(_local.stemmer.stemWord(_IRREGULAR.get(word, word)))


def _terms_of(word: str) -> tuple[str, ...]:
    parts = [part.casefold() for part in _JOINT.split(word) if part]
    whole = [stem(word.casefold()[:200])] if len(parts) > 1 else []
    return (*whole, *(stem(part[:200]) for part in parts if part not in _STOP_WORDS))


_terms_of_short = functools.lru_cache(maxsize=50_000)(_terms_of)


def words(text: str) -> list[str]:
    """In the order in which they stand."""
    found: list[str] = []
    text = unicodedata.normalize("NFKC", text)
    if "'" in text or "’" in text:
        text = _CLITIC.sub("", text)
    if text.isascii():  # the same in half the time, which an import of months notices
        for word in _ASCII_TOKEN.findall(text):
            found += _terms_of_short(word) if len(word) <= 24 else _terms_of(word)
        return found
    for run, word in _TOKEN.findall(_PARTICLE.sub(" ", text)):
        if run:
            found += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
        else:
            found += _terms_of_short(word) if len(word) <= 24 else _terms_of(word)
    return found


def exact_term(identifier: str) -> str:
    """Unstemmed, and like no word: `get_user` is not `get_users`."""
    return f"={identifier}"


def terms(text: str) -> list[str]:
    return words(text) + [exact_term(identifier) for identifier in identifiers(text)]


def matchable_share(text: str) -> float:
    """How many of the text's terms are words. Many CJK pairs straddle two, and match nothing."""
    if text.isascii():
        return 1
    found = terms(text)
    pairs = sum(bool(re.match(f"[{_CJK}]", term)) for term in found)
    return 1 - 0.4 * pairs / max(len(found), 1)
