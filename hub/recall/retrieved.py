"""What the query brings into a pack. When in doubt, nothing."""

from dataclasses import replace

from assets.actions.entries import open_conflicts
from assets.models import Binding, Entry, Revision
from assets.models.entries import Pins
from assets.search.feedback import with_feedback
from assets.search.queries import Query, load_hits, visible_passages
from assets.search.ranking import Match, rank
from hub.accounts.actors import Actor
from hub.recall.items import Item, summary_of
from hub.recall.requests import RecallRequest, version_read

# Turns are evidence: nobody has vouched for them, so they are for search only.
KINDS = ("atom", "scenario", "persona", "skill", "wiki", "code")
# Less than a search gives them: shared words help to order hits, but do not make one relevant.
KEYWORD_WEIGHT = 0.02
THRESHOLD = 0.35
# A wrong skill costs a whole detour, and descriptions are written to sound apt.
SKILL_THRESHOLD = 0.48
ON_DEMAND_BONUS = 0.1
# An item far behind the best is on the same subject at most, and rarely an answer.
SHARE_OF_BEST = 0.5
CONSIDERED, MAX_ITEMS, MAX_SKILLS = 40, 12, 3


def _why(match: Match, on_demand: bool) -> str:
    parts = [f"keywords {match.keyword:.1f}"] if match.keyword else []
    if match.cosine is not None:
        parts.append(f"meaning {match.cosine:.2f}")
    lead = "Bound on demand, and matches" if on_demand else "Matches"
    return f"{lead} the query ({', '.join(parts)})"


def _candidates(
    actor: Actor, bindings: list[Binding], request: RecallRequest, pins: Pins
) -> list[Item]:
    query = Query(
        request.query, KINDS, None, request.scope, request.as_of, pins=pins, for_pack=True
    )
    matches = rank(
        visible_passages(actor, query),
        actor.team.pk,
        query.text,
        CONSIDERED,
        keyword_weight=KEYWORD_WEIGHT,
    )
    matches = with_feedback(matches, actor.team.pk, query.text)
    favoured = {b.asset_id for b in bindings if b.mode == Binding.Mode.ON_DEMAND}
    lowest = THRESHOLD - ON_DEMAND_BONUS if favoured else THRESHOLD
    found: list[tuple[float, Item]] = []
    for hit in load_hits([match for match in matches if match.score + match.spared >= lowest]):
        revision = hit.source
        assert isinstance(revision, Revision)
        asset, on_demand = revision.asset, revision.asset_id in favoured
        score = hit.match.score + ON_DEMAND_BONUS * on_demand
        merit = score + hit.match.spared
        version, why = version_read(asset, pins), _why(hit.match, on_demand)
        if revision.entry.kind == Entry.Kind.ATOM:
            found.append((merit, Item(asset, revision, version, revision.text, why, score=score)))
        elif merit >= SKILL_THRESHOLD:
            found.append((merit, summary_of(asset, revision, version, why, score)))
    floor = max([THRESHOLD, *(merit * SHARE_OF_BEST for merit, _item in found)])
    items = [item for merit, item in found if merit >= floor]
    # Of a private memory and its shared copy, the reviewed one comes first.
    return sorted(items, key=lambda item: (-round(item.score or 0, 3), not item.asset.shared))


def retrieved_items(
    actor: Actor,
    bindings: list[Binding],
    request: RecallRequest,
    pins: Pins,
    already: list[Item],
    room: int,
) -> list[Item]:
    candidates = _candidates(actor, bindings, request, pins)
    conflicts = open_conflicts(actor, [item.id for item in candidates]) if candidates else {}
    seen = {item.revision.digest for item in already if item.revision}
    chosen: list[Item] = []
    for candidate in candidates:
        assert candidate.revision is not None
        skills = sum(item.kind == Entry.Kind.SKILL for item in chosen)
        too_many = candidate.kind == Entry.Kind.SKILL and skills == MAX_SKILLS
        if too_many or candidate.revision.digest in seen or len(chosen) == MAX_ITEMS:
            continue
        labelled = replace(candidate, conflicts=conflicts.get(candidate.id, []))
        if item := labelled.within(min(room, request.item_cap)):
            seen.add(candidate.revision.digest)
            chosen.append(item)
            room -= item.tokens
    return chosen
