from dataclasses import dataclass

from django import template

from assets.digests import Lapse, is_digest, is_untouched, read_ref, refs_of, stale_pages
from assets.models import Revision

register = template.Library()


@dataclass(frozen=True)
class Standing:
    edited: bool
    lapses: list[Lapse]


@register.simple_tag
def digest_standing(revision: Revision, number: int | str | None = None) -> Standing | None:
    """None unless a digest wrote the page. `number` is the version that is being read."""
    refs = refs_of([revision])[revision.pk] if is_digest(revision) else []
    if not any(map(read_ref, refs)):
        return None
    pins = {revision.asset_id: number} if isinstance(number, int) else None
    lapses = stale_pages([revision], pins).get(revision.pk, [])
    return Standing(not is_untouched(revision, refs), lapses)


@register.filter
def quotes(revision: Revision) -> list[dict[str, str]]:
    """Of a page as a digest wrote it: each statement with its quote, and where that is from."""
    items = [line[2:] for line in revision.text.split("\n") if line.startswith("- ")]
    rows = [(ref, row.quote) for row in revision.evidence.all() if (ref := read_ref(row.ref))]
    if len(items) != len(rows):
        return []
    return [
        {"statement": item.rpartition(" ([")[0], "quote": quote, "path": ref[0], "anchor": ref[2]}
        for item, (ref, quote) in zip(items, rows, strict=True)
        if quote
    ]
