"""Drop what matches the query but would mislead, or would only say something again."""

import functools
from collections.abc import Callable
from dataclasses import replace

from assets.models import Entry, Revision
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.models import Part, Reason
from hub.text.identifiers import identifiers, look_alike, without_identifiers
from hub.text.rewording import additions, outline
from hub.text.terms import words
from reviews.claims import find_conflict
from reviews.claims.vocabulary import ENVIRONMENTS

# With more, a query is a pasted trace or diff, and is not about any one of them.
FEW_IDENTIFIERS = 8
REJECTED = Revision.Type.REJECTED_APPROACH


def _names_another(query: str, asked: list[str], text: str) -> bool:
    """Whether the text is about a look-alike of the query's identifier, and not the rest of it."""
    named = identifiers(text)[:50]
    if not any(look_alike(one, other) for one in asked for other in named):
        return False
    rest = set(words(without_identifiers(query)))
    return len(rest.intersection(words(text))) < 2


def about_the_query(assembly: Assembly, items: list[Item]) -> list[Item]:
    """To an embedder, ERR_SETTLE_TIMEOUT and ERR_SETTLE_REFUSED are much the same."""
    query = assembly.request.query
    if len(query) > 2000 or not 0 < len(asked := identifiers(query)) <= FEW_IDENTIFIERS:
        return items
    kept = []
    for item in items:
        judged = item.kind == Entry.Kind.ATOM and Part.IDENTIFIER not in item.parts
        if judged and _names_another(query, asked, item.text):
            assembly.leave_out(item, Reason.OTHER_IDENTIFIER)
        else:
            kept.append(item)
    return kept


def _covers(one: Item, other: Item, outlines: Callable[[str], list[str]]) -> bool:
    """Whether the first says what the second does, in as many words or a few more."""
    mine, theirs = one.revision, other.revision
    if mine is None or theirs is None or other.id in one.conflicts:
        return False
    if one.is_document or other.is_document:  # its other lines are compared once they are known
        return False
    if (mine.type == REJECTED) != (theirs.type == REJECTED):  # the same words, the opposite sense
        return False
    if mine.digest == theirs.digest:
        return True
    if not one.kind == other.kind == Entry.Kind.ATOM:
        return False
    added = additions(outlines(theirs.text), outlines(mine.text))
    return (
        added is not None
        and not ENVIRONMENTS.intersection(words("".join(added)) + words(" ".join(added)))
        and (mine.scope, mine.valid_to) == (theirs.scope, theirs.valid_to)
        and find_conflict(mine.text, theirs.text) is None
    )


def is_covered(item: Item, others: list[Item]) -> bool:
    outlines = functools.cache(outline)
    return any(_covers(other, item, outlines) for other in others)


def without_repeats(assembly: Assembly, items: list[Item], given: list[Item]) -> list[Item]:
    """Of those that say the same, the fullest and best attested takes the place of the first."""
    covers = functools.partial(_covers, outlines=functools.cache(outline))

    def attested(item: Item) -> tuple[bool, bool, bool]:
        return assembly.received.has(item), item.tier == Entry.Tier.STRONG, item.asset.shared

    def replaces(one: Item, other: Item) -> bool:
        return covers(one, other) and attested(one) >= attested(other)

    kept: list[Item] = []
    for item in items:
        if bound := next((other for other in given if covers(other, item)), None):
            assembly.leave_out(item, Reason.DUPLICATE, bound)
            continue
        for at, other in enumerate(kept):
            pairs = [(other, item), (item, other)]
            if pair := next((pair for pair in pairs if replaces(*pair)), None):
                better, worse = pair
                assembly.leave_out(worse, Reason.DUPLICATE, better)
                # A conflict or a reason of either holds for both.
                conflicts = list(dict.fromkeys(better.conflicts + worse.conflicts))
                reasons = better.reasons or worse.reasons
                kept[at] = replace(better, conflicts=conflicts, reasons=reasons)
                break
        else:
            kept.append(item)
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
