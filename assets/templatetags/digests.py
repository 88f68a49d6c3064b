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
    cited = ((read_ref(row.ref), row.quote) for row in revision.evidence.all() if row.quote)
    return [{"path": ref[0], "section": ref[2], "text": quote} for ref, quote in cited if ref]
