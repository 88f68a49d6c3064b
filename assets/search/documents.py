"""Find scenarios and personas. Only lines in their own words are indexed, each as a passage."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q

from assets.kinds.chat.documents import CITES, Composed, Reading, compose_all
from assets.models import EntryLink, Revision
from assets.models.entries import DOCUMENTS, is_live
from assets.scopes import in_scope
from assets.search.pools import Query, visible_assets
from assets.search.scoring import Match
from hub.accounts.actors import Actor
from hub.text.terms import words

TITLE_SCORE = 0.7  # for matching every word of the query
TITLE_WORDS, TITLES = 8, 100
WHOLE_UP_TO = 4000  # characters; of a longer document, a hit has the lines that matched


def _by_title(revision: Revision, asked: set[str]) -> Match | None:
    if not (shared := asked.intersection(words(revision.title))):
        return None
    share = len(shared) / len(asked)
    ids = (0, revision.pk, None, revision.entry_id, revision.asset_id, revision.entry.kind)
    return Match(*ids, share, None, {"keywords": TITLE_SCORE * share})


def _through(actor: Actor, query: Query, atoms: Sequence[Match]) -> list[tuple[Revision, Match]]:
    """Each document of the kinds asked for, with the best of its atoms or else its title."""
    kinds = [kind for kind in query.kinds if kind in DOCUMENTS]
    links = EntryLink.objects.filter(
        kind=CITES, source__kind__in=kinds, target__in=[match.entry_id for match in atoms]
    )
    pairs, by_atom = list(links.values_list("source", "target")), {m.entry_id: m for m in atoms}
    live = Revision.objects.for_display().filter(
        is_live(query.pins),
        in_scope(query.scope, None, for_pack=False),
        entry__document__asset__in=visible_assets(actor, query),
    )
    asked = set(words(query.text[:2000])[:TITLE_WORDS])
    titled = Q(pk__in=[])
    for word in asked:
        titled |= Q(title__icontains=word.removesuffix("i"))  # "retry" has the stem "retri"
    found = list(live.filter(titled, entry__kind__in=kinds).order_by("-pk")[:TITLES])
    citing = {one.entry_id: one for one in live.filter(entry__in={one for one, _atom in pairs})}
    return [(citing[one], by_atom[atom]) for one, atom in pairs if one in citing] + [
        (one, match) for one in found if (match := _by_title(one, asked))
    ]


def _shown(composed: Composed, rows: list[int]) -> str:
    if len(composed.text) <= WHOLE_UP_TO:
        return composed.text
    chosen = [composed.rows[at] for at in sorted(set(rows))]
    return composed.markdown(chosen or composed.claims[:10])


def document_hits(
    actor: Actor,
    query: Query,
    lines: Sequence[tuple[Revision, Match, int]],
    atoms: Sequence[Match],
) -> list[tuple[Revision, str, Match]]:
    """`lines` matched in their own words, at these positions. Nothing counts that is not served."""
    found: list[tuple[Revision, Match, int | None]] = [*lines]
    if query.through_atoms:
        found += [(revision, match, None) for revision, match in _through(actor, query, atoms)]
    revisions = list({revision.pk: revision for revision, _match, _at in found}.values())
    reading = Reading(query.scope, query.as_of, query.pins)
    composed = {one.revision.pk: one for one in compose_all(revisions, reading)}
    best: dict[int, Match] = {}
    matched: dict[int, list[int]] = {}
    for revision, match, position in sorted(found, key=lambda one: -one[1].score):
        document = composed[revision.pk]
        rows = [
            at
            for at, row in enumerate(document.rows)
            if not row.withheld
            and (match.entry_id in row.cites if position is None else row.position == position)
        ]
        if rows or (not match.passage_id and document.claims):
            best.setdefault(revision.pk, match)
            matched.setdefault(revision.pk, []).extend(rows)
    hits = []
    for pk, match in best.items():
        document, revision = composed[pk], composed[pk].revision
        own = [document.rows[at] for at in matched[pk]]
        text = _shown(document, matched[pk]) if query.through_atoms else document.markdown(own)
        its = replace(match, revision_id=pk, entry_id=revision.entry_id, kind=revision.entry.kind)
        hits.append((document.as_served(), text, its))
    return hits
