"""What a skill's card, and feedback that it was beside the point, do to its match."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from assets.kinds.skill.cards import EXCLUSIONS_FROM
from assets.kinds.skill.exclusions import is_excluded
from assets.models import Entry, Feedback, Revision
from assets.search.keywords import count_terms, query_terms
from assets.search.pools import Pool
from assets.search.questions import READ_AT_EACH_END, Question
from assets.search.ranking import rank_among
from assets.search.scoring import OWN_COSINE, SCORE, SIGNALS, Match, Weights
from hub.db.prepared import fetch
from hub.recall.assembly import Assembly
from hub.recall.models import Part, Reason

# A short phrase is near a query by chance more often than a whole description is.
HANDICAP = 0.1
LIKE_QUERY, SAME_QUERY = 0.3, 0.7  # shares of terms that two queries have in common
MOST_HEARD = 500
VOICES = 2  # people whose word counts for everyone
SKILL, CARD = Entry.Kind.SKILL, Entry.Kind.CARD

_IN_VERSION = """
    SELECT r.asset_id, e.kind, r.id
    FROM unnest(%(assets)s::varchar[], %(pins)s::int[]) wanted(asset, pin), LATERAL (
        SELECT id, asset_id, entry_id FROM assets_revision WHERE asset_id = wanted.asset
            AND added_in <= wanted.pin AND (removed_in IS NULL OR removed_in > wanted.pin)
    ) r
    JOIN assets_entry e ON e.id = r.entry_id
    WHERE e.kind IN ('skill', 'card') AND e.withdrawn_at IS NULL
"""
_WITH_CASES = """
    SELECT asset_id FROM assets_passage
    WHERE asset_id = ANY(%(assets)s::varchar[]) AND kind = 'card' GROUP BY 1
"""
_CASES = f"""
    SELECT asset_id, kind, position, text, {SCORE} FROM (
        SELECT {SIGNALS}, p.position, p.text, {OWN_COSINE} AS cosine FROM assets_passage p
        WHERE p.revision_id = ANY(%(revisions)s::bigint[]) AND (p.kind = 'card' OR p.position = 0)
    ) signals
"""
_OBJECTED_TO = """
    SELECT revision_id FROM assets_feedback
    WHERE revision_id = ANY(%(ids)s::bigint[]) AND verdict = 'irrelevant' GROUP BY 1
"""
_NEWEST = 2**31 - 1


def _revisions(assembly: Assembly, assets: list[str]) -> dict[str, dict[str, int]]:
    """By asset and kind, SKILL.md and the card in the version that is served."""
    pins = [assembly.query.pins.get(asset, _NEWEST) for asset in assets]
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for asset, kind, revision in fetch(_IN_VERSION, {"assets": assets, "pins": pins}):
        found[asset][kind] = revision
    return {asset: kinds for asset, kinds in found.items() if len(kinds) == 2}


def with_cards(
    assembly: Assembly,
    matches: list[Match],
    least: float,
    pool: Pool,
    question: Question,
    weights: Weights,
) -> list[Match]:
    """A card's match becomes its skill's. Those below `least` enter no pack, and are let be."""
    concerned = {m.asset_id for m in matches if m.kind in (SKILL, CARD) and m.score >= least}
    matches = [match for match in matches if match.kind != CARD]
    assets = concerned and [one for (one,) in fetch(_WITH_CASES, {"assets": list(concerned)})]
    if not assets or not (carded := _revisions(assembly, list(assets))):
        return matches
    ranked = {match.revision_id for match in matches}
    if unranked := {kinds[SKILL] for kinds in carded.values()} - ranked:
        matches += rank_among(pool, question, weights, unranked)

    purposes: dict[str, list[str]] = defaultdict(list)
    cases: dict[str, list[str]] = defaultdict(list)
    applying: dict[str, float] = defaultdict(float)
    revisions = [revision for kinds in carded.values() for revision in kinds.values()]
    params = question.params | weights.params() | {"revisions": revisions}
    for asset, kind, position, text, score in fetch(_CASES, params):
        (cases if position >= EXCLUSIONS_FROM else purposes)[asset].append(text)
        if kind == CARD and position < EXCLUSIONS_FROM:
            applying[asset] = max(applying[asset], score - HANDICAP)

    kept, query = [], assembly.query.text
    if len(query) > 2 * READ_AT_EACH_END:  # as it was read for ranking
        query = f"{query[:READ_AT_EACH_END]}\n{query[-READ_AT_EACH_END:]}"
    for match in matches:
        if (lift := applying.get(match.asset_id, match.score) - match.score) > 0:
            match = replace(match, parts=match.parts | {Part.APPLIES.value: lift})
        own = cases.get(match.asset_id)
        if own and is_excluded(query, purposes[match.asset_id], own):
            assembly.leave_out(match, Reason.DOES_NOT_APPLY)
        else:
            kept.append(match)
    return kept


def _is_like(asked: set[int], then: set[int], purpose: set[int]) -> bool:
    """Any two queries that find a skill share its words. What else they say tells them apart."""
    common = len(asked & then) / len(asked | then)
    if own := then - purpose:
        return common >= LIKE_QUERY and 2 * len(own & asked) >= len(own)
    return common >= SAME_QUERY


def _objectors(team: int, revisions: Collection[int], query: str) -> dict[int, set[int]]:
    """By revision, the people whose last word on a like query was `irrelevant`."""
    asked = set(query_terms(team, query))
    about = Revision.objects.filter(pk__in=revisions).values_list("pk", "title", "summary")
    purposes = {pk: set(count_terms(team, f"{name} {summary}")) for pk, name, summary in about}
    verdicts = [Feedback.Verdict.IRRELEVANT, Feedback.Verdict.HELPFUL]
    said = Feedback.objects.filter(revision__in=revisions, verdict__in=verdicts)
    said = said.filter(terms__overlap=list(asked)).order_by("-created_at")[:MOST_HEARD]
    last: dict[tuple[int, int], str] = {}
    for revision, user, verdict, terms in said.values_list("revision", "user", "verdict", "terms"):
        if _is_like(asked, set(terms), purposes[revision]):
            last.setdefault((revision, user), verdict)
    found = defaultdict(set)
    for (revision, user), verdict in last.items():
        if verdict == Feedback.Verdict.IRRELEVANT:
            found[revision].add(user)
    return found


def without_irrelevant(assembly: Assembly, matches: list[Match]) -> list[Match]:
    """One person's word keeps a skill out of their own packs, and two people's out of all."""
    skills = [match.revision_id for match in matches if match.kind == SKILL]
    if not skills or not (judged := [one for (one,) in fetch(_OBJECTED_TO, {"ids": skills})]):
        return matches
    actor = assembly.actor
    objectors = _objectors(actor.team.pk, judged, assembly.request.query)
    kept = []
    for match in matches:
        people = objectors.get(match.revision_id or 0, set())
        if actor.user.pk in people or len(people) >= VOICES:
            assembly.leave_out(match, Reason.IRRELEVANT)
        else:
            kept.append(match)
    return kept
