"""Find what atoms have in common, by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from assets.kinds.chat.headings import language_of, word_for
from hub.text.terms import stem, words

SMALLEST_TOPIC = 3

# What memories of any subject are made of.
_VAGUE = frozenset(
    stem(word)
    for word in """add again agree already always avoid back bad better cannot cause change choose
    decide default does done down during either else every fail find first fix get give good
    instead keep last less let like look make mean must need never new next now off old once one
    only out over own per prefer put rather reason reject remember run same say see set since
    start stay still stop switch take team tell thing time try two under unless until up use
    want way without work""".split()  # noqa: SIM905
)
_VAGUE_CHARACTER = re.compile("[的了是在不要和与都就也把用这那为以们必须决定\u3040-\u309f]")
_WORD = re.compile(r"\w+")


def subjects(text: str) -> set[str]:
    return {
        term
        for term in words(text)
        if term.isalnum() and not term[0].isdigit() and len(term) >= (3 if term.isascii() else 2)
        if term not in _VAGUE and not _VAGUE_CHARACTER.search(term)
    }


def commonest(atoms: Mapping[str, set[str]]) -> tuple[str, list[str]] | None:
    """The best term to part some of these from the rest, and those that have it."""
    having = defaultdict(list)
    for atom, terms in atoms.items():
        for term in terms:
            having[term].append(atom)
    shared = [term for term, ids in having.items() if len(ids) >= SMALLEST_TOPIC]
    best = min(
        shared,
        key=lambda term: (len(having[term]) == len(atoms), -len(having[term]), -len(term), term),
        default=None,
    )
    return (best, having[best]) if best else None


def _spelling(term: str, texts: list[str]) -> str:
    """As people wrote it: a stem is no word."""
    written = (word for text in texts for word in _WORD.findall(text))
    found = Counter(word for word in written if stem(word.casefold()) == term)
    word = min(found, key=lambda one: (-found[one], one), default=term)
    return word.capitalize() if word.islower() else word


def title_for(repo: str, topic: str, texts: list[str]) -> str:
    names = [repo.split("/", 1)[-1], topic and _spelling(topic, texts)]  # without its host
    return ": ".join(filter(None, names)) or word_for("general", language_of(texts))
