"""Find the contradictions in a pack that no link records, as nobody could read both sides.

They are found anew for each pack: a link would tell others of a private memory.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product

from assets.models import Revision
from hub.text.terms import words
from reviews.claims import find_conflict

MAX_COMPARED = 16  # pairs, the most alike first
SHARED_WORDS = 3  # or half of the shorter atom's
LONGEST = 600  # characters: reading more takes too long


def _plausible(atoms: Iterable[Revision]) -> Iterator[tuple[float, Revision, Revision]]:
    """Pairs, with how alike they are. Those of one asset were compared when they were written."""
    by_asset = defaultdict(list)
    for atom in atoms:
        # A rejected approach does not claim what its words say.
        if atom.type != Revision.Type.REJECTED_APPROACH and len(atom.text) <= LONGEST:
            by_asset[atom.asset_id].append(atom)
    if len(by_asset) < 2:
        return
    worded = [[(one, set(words(one.text))) for one in some] for some in by_asset.values()]
    for first, second in combinations(worded, 2):
        for (one, mine), (other, theirs) in product(first, second):
            shared = len(mine & theirs)
            enough = shared and shared >= min(SHARED_WORDS, len(mine) / 2, len(theirs) / 2)
            if enough and one.text != other.text and one.scope.overlaps(other.scope):
                yield shared / (len(mine) + len(theirs)), one, other


def rivals_among(atoms: Iterable[Revision], others: Iterable[Revision] = ()) -> dict[str, set[str]]:
    """By id, those that each contradicts. `others` are not compared with each other."""
    own = {atom.entry_id: atom for atom in atoms}
    pairs = _plausible(({one.entry_id: one for one in others} | own).values()) if own else ()
    wanted = (pair for pair in pairs if pair[1].entry_id in own or pair[2].entry_id in own)
    found = defaultdict(set)
    for _alike, one, other in heapq.nlargest(MAX_COMPARED, wanted, key=lambda pair: pair[0]):
        if find_conflict(one.text, other.text):
            found[one.entry_id].add(other.entry_id)
            found[other.entry_id].add(one.entry_id)
    return dict(found)
