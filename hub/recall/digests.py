"""A digest page takes no place in a pack for what its source or another digest says there."""

from collections import defaultdict
from typing import NamedTuple

from assets.digests import is_digest, is_untouched, read_ref
from assets.models import Entry, Evidence
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.models import Reason
from hub.text.terms import words


class _Quote(NamedTuple):
    path: str
    words: frozenset[str]  # none in the index, which only links


def _answers(assembly: Assembly, digests: list[Item]) -> dict[Item, list[_Quote]]:
    """The quotes behind each page that are nearest the query. An edited page has none here."""
    evidence: dict[int | None, list[tuple[str, str]]] = defaultdict(list)
    rows = Evidence.objects.filter(revision__in=[item.revision_id for item in digests])
    for pk, ref, quote in rows.order_by("pk").values_list("revision", "ref", "quote"):
        evidence[pk].append((ref, quote))
    asked, answers = set(words(assembly.query.text)), {}
    for item in digests:
        own = evidence[item.revision_id]
        if item.revision and is_untouched(item.revision, [ref for ref, _quote in own]):
            quotes = [
                _Quote(cited[0], frozenset(words(quote)))
                for ref, quote in own
                if (cited := read_ref(ref))
            ]
            most = max((len(asked & one.words) for one in quotes), default=0)
            answers[item] = [one for one in quotes if len(asked & one.words) == most]
    return answers


def without_retold(assembly: Assembly, items: list[Item], given: list[Item]) -> list[Item]:
    """A source also moves up to the place of the first digest page that cites it."""
    digests = [item for item in items if item.revision and is_digest(item.revision)]
    if not digests:
        return items
    answers = _answers(assembly, digests)
    sources = {
        (item.asset_id, item.revision.entry.path): item
        for item in [*given, *items]
        if item.revision and item.kind == Entry.Kind.WIKI
    }
    told: dict[tuple[str, _Quote], Item] = {}

    def teller(asset: str, quote: _Quote) -> Item | None:
        source = sources.get((asset, quote.path))
        # A source comes as one passage, which may be another than the quote's.
        if source and quote.words <= set(words(f"{source.title} {source.text}")):
            return source
        return told.get((asset, quote))

    kept: list[Item] = []
    for item in items:
        quotes = answers.get(item, [])
        tellers = [teller(item.asset_id, quote) for quote in quotes]
        found = [one for one in tellers if one]
        kept += [one for one in found if one in items]
        if found and all(one or not q.words for one, q in zip(tellers, quotes, strict=True)):
            assembly.leave_out(item, Reason.DUPLICATE, found[0])
        else:
            kept.append(item)
            told = {(item.asset_id, quote): item for quote in quotes} | told
    return list(dict.fromkeys(kept))
