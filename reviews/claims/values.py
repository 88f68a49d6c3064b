"""Tell a value, of which a subject has only one, from a term that says which subject."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from reviews.claims.reading import GRAMMAR, Term, content
from reviews.claims.vocabulary import (
    ADDITIVE,
    ADJECTIVE,
    ATTRIBUTES,
    CONDITIONS,
    COUNTING,
    DIRECTIONS,
    INDENTS,
    LIMITS,
    LISTING,
    NUMBERED,
    ONE_OF_A_KIND,
    OWNING,
    PLACES,
    PLACING,
    PLURALS,
    QUALITIES,
    RIVALS,
    SOURCING,
    STATUS_NOUNS,
    USES,
    VERBS,
)


def is_additive(terms: list[Term], index: int) -> bool:
    keys = {term.key for term in terms}
    if keys & ADDITIVE or (keys & LISTING and not _is_quantity(terms, index)):
        return True
    terms = _main_clause(terms)
    for term, following in pairwise(terms):
        if term.kind == "link" or term.key in ("be", "get", "decided", "agreed"):
            return False  # what follows is a state: "are retried", "is pinned"
        # A past event, unless the word describes a noun: "retry failed jobs".
        describes = following.kind == "word" and following.text.endswith("s")
        if term.kind == "word" and re.search(r"[^e]ed$", term.text) and not describes:
            return term.key not in ONE_OF_A_KIND
    return False


class _Place(NamedTuple):
    """What stands around a term."""

    before: list[Term]
    subject: list[Term]  # the content before it
    joint: set[str]  # the small words between that and the term
    linked: bool  # one of which is like "is"
    after: list[Term]


def _place(terms: list[Term], index: int) -> _Place:
    before = terms[:index]
    joint = list(takewhile(lambda term: term.kind in GRAMMAR, reversed(before)))
    linked = any(term.kind == "link" for term in joint)
    return _Place(before, content(before), {t.key for t in joint}, linked, terms[index + 1 :])


def _main_clause(terms: list[Term]) -> list[Term]:
    ends = (n for n, t in enumerate(terms) if n and (t.fronted or t.text.lower() in CONDITIONS))
    return terms[: next(ends, len(terms))]


def _is_plural(term: Term) -> bool:
    """Or a verb of the third person, which looks the same."""
    return term.text in PLURALS or bool(re.fullmatch(r"[A-Za-z-]+[^su]s", term.text))


def _counts(term: Term, place: _Place) -> bool:
    """Whether a number is as in "holds 3 entries", as opposed to "service 3 listens"."""
    phrase = list(takewhile(lambda t: t.kind == "word" and t.key not in DIRECTIONS, place.after))
    if not (place.before and phrase and (term.key == "1" or any(map(_is_plural, phrase[:3])))):
        return False
    if phrase[0].key in STATUS_NOUNS and re.fullmatch(r"[2-5]\d\d", term.key):
        return False  # "502 errors"
    last = place.before[-1]
    if last.kind != "word":
        # "Jobs with 2 GPUs go first" says which jobs.
        selects = last.key in ("with", "of", "for") and content(place.after[1:])
        return last.key != "the" and not (selects and not _is_plural(phrase[-1]))
    if last.key in LIMITS | COUNTING:
        # "Cache 3 holds sessions" opens with a noun, and a verb follows.
        return len(place.subject) > 1 or not (_is_plural(phrase[0]) and phrase[1:])
    is_year = re.fullmatch(r"20[1-4]\d", term.text)
    if is_year or len(place.before) < 2 or not last.text.islower():
        return False
    # Any other verb is known by agreeing with its subject.
    previous = place.before[-2]
    if _is_plural(last):
        return previous.kind not in GRAMMAR or previous.key == "it"
    agrees = _is_plural(previous) or previous.key in ("we", "must", "should", "can", "may")
    verb_follows = _is_plural(phrase[0]) and any(t.kind == "word" for t in place.after[1:3])
    return agrees and last.key not in NUMBERED | ATTRIBUTES and not verb_follows


def _is_quantity(terms: list[Term], index: int) -> bool:
    term, place = terms[index], _place(terms, index)
    if term.kind == "amount":  # but "4 GB disks" are a sort of disk
        return not (place.after and _is_plural(place.after[0]))
    return term.kind == "number" and _counts(term, place)


def _holds_number(term: Term, place: _Place) -> bool:
    before, subject, joint, linked, after = place
    next_word = after[0] if after and after[0].kind == "word" else None
    if _counts(term, place):
        return True
    if next_word and _is_plural(next_word):
        return False
    if not subject:
        return False
    if linked or joint & {"to", "at"} or (next_word and next_word.key in ATTRIBUTES):
        return True
    if subject[-1].key in ATTRIBUTES:
        return len(before) > 1
    # A version: "uses Node 18".
    named = subject[-1].key not in NUMBERED and (subject[-1].text[0].isupper() or "." in term.key)
    return named and not next_word and any(t.key in USES for t in before[:-1])


def _holds_path(place: _Place) -> bool:
    keys = {term.key for term in place.before}
    if keys & {"a", "an"}:
        return False
    if place.subject[-1].key == "from" and not content(place.after):
        return bool(keys & SOURCING)
    if place.subject[-1].key == "从":
        return any(term.key in SOURCING for term in place.after[:1])
    placed = keys & PLACING or any(term.kind == "link" for term in place.before)
    return place.linked or bool(placed and place.joint & PLACES)


def _holds_name(term: Term, place: _Place) -> bool:
    before, subject, joint, linked, after = place
    if content(after) or joint & {"a", "an", ":"}:
        return False
    if subject[-1].key in OWNING and "by" in joint:
        return True
    attribute = subject[-1].key in ATTRIBUTES
    if not linked:
        return term.kind == "code" and subject[-1].key in ("region", "version") and len(subject) > 1
    if term.kind == "code" or term.text[0].isupper():
        # "The broker is Kafka" names the one broker; "Ann is Canadian" is one of many facts.
        definite = before[0].key in ("the", "our", "my") and before[-1].kind == "link"
        definite = definite and not term.text.isupper()  # "The API is REST" only describes it
        if definite or (subject[-1].kind == "code" and "=" in joint):
            return True
    elif term.key in QUALITIES or ADJECTIVE.search(term.text):
        return subject[-1].key == "colour"
    return attribute or any(term.key in ONE_OF_A_KIND for term in subject)


def is_value(terms: list[Term], index: int) -> bool:
    """Whether the term says something of the subject, as opposed to saying which subject."""
    main = _main_clause(terms)
    if index >= len(main):
        # A clause says when the rest applies, unless it sets a threshold: "after 3 attempts".
        return terms[len(main)].text.lower() in ("after", "if") and _is_quantity(terms, index)
    term, place = terms[index], _place(main, index)
    if not place.before or place.before[-1].key == "第":
        return False
    if any(later.kind == "link" or later.key in VERBS for later in place.after):
        return False
    if term.kind == "number":
        return _holds_number(term, place)
    if not place.subject:  # but "use deploy/live/ for manifests" names its subject afterwards
        purpose = [later.key for later in place.after[:1]] == ["for"]
        return term.kind == "path" and purpose and place.before[-1].key in USES
    if term.kind in ("amount", "time"):
        return True
    if term.kind == "day":
        return place.linked or bool(place.joint & {"on", "by", "在"})
    return _holds_path(place) if term.kind == "path" else _holds_name(term, place)


def excludes(x: Term, y: Term) -> bool:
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


def are_rivals(a: list[Term], i: int, b: list[Term], j: int) -> bool:
    chosen = all(
        (len(content(terms)) > 1 or terms[place].key in INDENTS)
        and place > 0
        and not any(term.kind == "link" for term in terms[place:])
        and (terms[place - 1].kind in GRAMMAR or terms[place - 1].key == "prefer")
        and terms[place - 1].key not in ("for", "on", "in", "the", "of")
        for terms, place in ((a, i), (b, j))
    )
    return chosen and any({a[i].key, b[j].key} <= family for family in RIVALS)
