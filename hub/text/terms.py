"""Text to keyword terms: English stems, the parts of identifiers, and CJK character pairs."""

import functools
import re
import threading
import unicodedata

import Stemmer

_CJK = (
    "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
_WORD = rf"[^\W{_CJK}]+"
_TOKEN = re.compile(rf"([{_CJK}]+)|({_WORD}(?:[./'’-]{_WORD})*)")
_JOINT = re.compile(r"[_./-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Chinese question words and particles. They part a run, as a space would.
_PARTICLE = re.compile("为什么|怎么样|什么|怎么|怎样|如何|哪些|哪个|哪里|是否|请问|我们|吗|呢")
_CLITIC = re.compile(r"['’](?:s|t|d|m|re|ve|ll)\b", re.IGNORECASE)

_STOP_WORDS = frozenset(
    """a about after all also am an and any are aren as at be because been before being both but
    by can could couldn did didn do does doesn doing don each for from had has hasn have haven
    having he her here him his how i if in into is isn it its just me might more most my no nor
    not of on or other our ours please shall she should shouldn so some such than that the their
    them then there these they this those through to too us very was wasn we were what when where
    which while who whom why will with won would wouldn you your""".split()  # noqa: SIM905
)

_local = threading.local()


@functools.lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # one a thread: it keeps state
        _local.stemmer = Stemmer.Stemmer("english")
    if not word.isascii():
        word = "".join(
            letter
            for letter in unicodedata.normalize("NFD", word)
            if not "\u0300" <= letter <= "\u036f"
        )
    return str(_local.stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    found: list[str] = []
    text = _PARTICLE.sub(" ", _CLITIC.sub("", unicodedata.normalize("NFKC", text)))
    for run, word in _TOKEN.findall(text):
        if run:
            found += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
            continue
        parts = [part.casefold() for part in _JOINT.split(word) if part]
        if len(parts) > 1:
            found.append(_stem(word.casefold()[:200]))  # so that an exact identifier wins
        found += [_stem(part[:200]) for part in parts if part not in _STOP_WORDS]
    return found


def matchable_share(text: str) -> float:
    """How many of the text's terms are words. Many CJK pairs straddle two, and match nothing."""
    found = terms(text)
    pairs = sum(bool(re.match(f"[{_CJK}]", term)) for term in found)
    return 1 - 0.4 * pairs / max(len(found), 1)
