"""Drop what matches the query but would mislead, or would only say something again."""

import functools
from dataclasses import replace

from assets.models import Entry
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.models import Part, Reason
from hub.text.identifiers import identifiers, look_alike, without_identifiers
from hub.text.terms import words
from reviews.claims import find_conflict
from reviews.claims.vocabulary import ENVIRONMENTS
from reviews.likeness import pivots

SAME_WORDS = 0.8  # the share of the longer one's words that the shorter has
# With more, a query is a pasted trace or diff, and is not about any one of them.
FEW_IDENTIFIERS = 8
# Verbs that one writer swaps for another without meaning anything by it, and filler.
_LIGHT = frozenset(words("use run listen live keep store hold located sit rely"))
_FILLER = frozenset(words("always must need currently now note remember team every still really"))


def _names_another(query: str, text: str) -> bool:
    """Whether the text is about a look-alike of the query's identifier, and not the rest of it."""
    asked, named = identifiers(query), identifiers(text)[:50]
    if not any(look_alike(one, other) for one in asked for other in named):
        return False
    rest = set(words(without_identifiers(query)))
    return len(rest.intersection(words(text))) < 2


def about_the_query(assembly: Assembly, items: list[Item]) -> list[Item]:
    """To an embedder, ERR_SETTLE_TIMEOUT and ERR_SETTLE_REFUSED are much the same."""
    query = assembly.request.query
    if len(query) > 2000 or not 0 < len(identifiers(query)) <= FEW_IDENTIFIERS:
        return items
    kept = []
    for item in items:
        judged = item.kind == Entry.Kind.ATOM and Part.IDENTIFIER not in item.parts
        if judged and _names_another(query, item.text):
            assembly.leave_out(item, Reason.OTHER_IDENTIFIER)
        else:
            kept.append(item)
    return kept


def _outline(text: str) -> list[str]:
    said = (word for word in words(text) if word not in _FILLER)
    return ["" if word in _LIGHT else word for word in dict.fromkeys(said)]


def _follows(few: list[str], many: list[str]) -> bool:
    """In the same order, but for a phrase that was moved to the front."""
    kept = [word for word in many if word in few]
    turns = range(len(few)) if len(few) > 2 else [0]
    return any(few[turn:] + few[:turn] == kept for turn in turns)


def _same_claim(one: str, other: str, outlines: list[list[str]]) -> bool:
    few, many = sorted(outlines, key=len)
    return (
        len(few) >= SAME_WORDS * len(many) > 0
        and all(word in many for word in few)
        and _follows(few, many)
        and not ENVIRONMENTS.intersection(many).difference(few)
        and pivots(one) == pivots(other)
        and set(identifiers(one)) == set(identifiers(other))
        and find_conflict(one, other) is None
    )


def without_repeats(assembly: Assembly, items: list[Item], given: list[Item]) -> list[Item]:
    """Of those that say the same, the best attested takes the place of the first."""
    outline = functools.cache(_outline)

    def same(one: Item, other: Item) -> bool:
        mine, theirs = one.revision, other.revision
        if mine is None or theirs is None or other.id in one.conflicts:
            return False
        if mine.digest == theirs.digest:
            return True
        return (
            one.kind == other.kind == Entry.Kind.ATOM
            and _same_claim(mine.text, theirs.text, [outline(mine.text), outline(theirs.text)])
            and (mine.scope, mine.valid_to) == (theirs.scope, theirs.valid_to)
        )

    def attested(item: Item) -> tuple[bool, bool, bool]:
        return assembly.received.has(item), item.tier == Entry.Tier.STRONG, item.asset.shared

    kept: list[Item] = []
    for item in items:
        if bound := next((other for other in given if same(item, other)), None):
            assembly.leave_out(item, Reason.DUPLICATE, bound)
            continue
        at = next((at for at, other in enumerate(kept) if same(item, other)), None)
        if at is None:
            kept.append(item)
            continue
        better, worse = sorted([kept[at], item], key=attested, reverse=True)
        assembly.leave_out(worse, Reason.DUPLICATE, better)
        # A conflict or a reason of either holds for both.
        conflicts = list(dict.fromkeys(better.conflicts + worse.conflicts))
        kept[at] = replace(better, conflicts=conflicts, reasons=better.reasons or worse.reasons)
    return kept


def without_superseded(assembly: Assembly, items: list[Item], given: list[Item]) -> list[Item]:
    """What was superseded is no longer live, but a private copy or a fork of it may be."""
    newer = [item for item in [*given, *items] if item.superseded]
    kept = []
    for item in items:
        if successor := next((other for other in newer if other.supersedes(item)), None):
            assembly.leave_out(item, Reason.SUPERSEDED, successor)
        else:
            kept.append(item)
    return kept
