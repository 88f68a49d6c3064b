"""Tell whether two short memories contradict each other.

Both are reduced to sentences of terms. Two sentences conflict when they say the same but for a
negation, or but for one value in a place that takes only one. A false conflict keeps a good memory
waiting for a person, so a difference not known to be harmless is taken to mean another subject.
"""

import re
from itertools import product
from typing import NamedTuple

from reviews.claims.reading import Sentence, content_keys, read_sentences
from reviews.claims.sentences import conflict_between
from reviews.claims.vocabulary import ENVIRONMENTS

_MAX_LENGTH = 2_000
_MAX_TERMS = 60  # a longer sentence is no plain claim
_MAX_UNSHARED = 12
_MAX_COMPARISONS = 16
_NARROWS = re.compile(
    r"\b(?:only|except|unless|appl(?:y|ies)|(?:this|that)(?: is|['’]s) (?:for|about|on|in))\b"
    r"|^but\b|仅|只|适用|除非|除了",
    re.IGNORECASE,
)


class _Claim(NamedTuple):
    sentence: Sentence
    keys: frozenset[str]
    lead_in: list[str]  # the keys of the sentences before it
    scope: frozenset[str]  # how the other sentences narrow it


def _claims(sentences: list[Sentence]) -> list[_Claim]:
    keys = [content_keys(sentence.terms) for sentence in sentences]
    scopes = [
        frozenset(own) if _NARROWS.search(sentence.text) else ENVIRONMENTS.intersection(own)
        for sentence, own in zip(sentences, keys, strict=True)
    ]
    # "If CI fails, stop. Do not merge." keeps its condition through the second sentence.
    conditions = [{term.key for term in one.terms if term.fronted} for one in sentences]
    return [
        _Claim(
            sentence,
            frozenset(keys[n]),
            [key for earlier in keys[:n] for key in earlier],
            frozenset().union(*scopes[:n], *scopes[n + 1 :], *conditions[:n]).difference(keys[n]),
        )
        for n, sentence in enumerate(sentences)
        if len(sentence.terms) <= _MAX_TERMS and not sentence.text.rstrip().endswith(("?", "？"))
    ]


def _may_share_subject(a: _Claim, b: _Claim) -> bool:
    # After "This is billing" and "This is search", "the port" is two ports.
    led_apart = a.lead_in and b.lead_in and a.lead_in != b.lead_in
    return not led_apart and a.scope == b.scope and len(a.keys ^ b.keys) <= _MAX_UNSHARED


def _unrepeated(claims: list[_Claim], others: list[_Claim]) -> list[_Claim]:
    """What both memories say is not what they disagree on."""
    repeated = [other.sentence.terms for other in others]
    return [claim for claim in claims if claim.sentence.terms not in repeated]


def find_conflict(a: str, b: str) -> str | None:
    """What the two differ in, with `a`'s side first; None if both can be true."""
    if max(len(a), len(b)) > _MAX_LENGTH:
        return None
    first, second = _claims(read_sentences(a)), _claims(read_sentences(b))
    said = {key for x in first for key in x.keys}, {key for y in second for key in y.keys}
    candidates = product(_unrepeated(first, second), _unrepeated(second, first))
    pairs = [(x, y) for x, y in candidates if _may_share_subject(x, y)]
    pairs.sort(key=lambda pair: len(pair[0].keys ^ pair[1].keys))
    found = (conflict_between(x.sentence, y.sentence, said) for x, y in pairs[:_MAX_COMPARISONS])
    return next(filter(None, found), None)
