"""Let feedback move a match up or down.

Each person has one voice, however many keys they have and however often they speak, and one voice
alone can reorder a pack but not keep an entry out of it.
"""

from collections import defaultdict
from dataclasses import replace

from django.db.models import F, Q, Window
from django.db.models.functions import RowNumber

from assets.models import Feedback
from assets.search.keywords import query_terms
from assets.search.scoring import Match
from hub.db.prepared import fetch

Verdict = Feedback.Verdict

# Shares of the score.
HELPFUL, IRRELEVANT, DOUBTED = 0.08, -0.15, -0.2
LOWEST_VOICE, LOWEST, HIGHEST = -0.2, -0.7, 0.3
RECENT_A_PERSON = 10
LIKE_QUERY = 0.3  # the share of terms that two queries must have in common
UNKNOWN_QUERY = 0.5  # how much `irrelevant` counts if it came without a pack

_JUDGED = "SELECT revision_id FROM assets_feedback WHERE revision_id = ANY(%(ids)s) GROUP BY 1"


def _likeness(asked: set[int], then: list[int]) -> float:
    if not then:
        return UNKNOWN_QUERY
    shared = len(asked.intersection(then)) / len(asked.union(then))
    return shared if shared >= LIKE_QUERY else 0


def _voice(said: list[tuple[str, list[int]]], asked: set[int]) -> float:
    """One person's effect, from their feedback, newest first."""
    general = next((verdict for verdict, _terms in said if verdict != Verdict.IRRELEVANT), None)
    effect = 0.0 if general is None else HELPFUL if general == Verdict.HELPFUL else DOUBTED
    alike = [_likeness(asked, terms) for verdict, terms in said if verdict == Verdict.IRRELEVANT]
    return max(effect + IRRELEVANT * max(alike, default=0), LOWEST_VOICE)


def _voices(revision_ids: list[int]) -> dict[int, dict[int, list[tuple[str, list[int]]]]]:
    # A doubt ends when a person has since vouched for the entry.
    answered = Q(verdict__in=[Verdict.WRONG, Verdict.OUTDATED]) & Q(
        created_at__lt=F("revision__entry__validated_at")
    )
    place = Window(RowNumber(), partition_by=["revision", "user"], order_by="-created_at")
    rows = (
        Feedback.objects.filter(revision__in=revision_ids)
        .exclude(answered | Q(verdict=Verdict.MISSED))
        .annotate(place=place)
        .filter(place__lte=RECENT_A_PERSON)
        .order_by("place")
    )
    found: dict[int, dict[int, list[tuple[str, list[int]]]]] = defaultdict(dict)
    for revision, user, verdict, terms in rows.values_list("revision", "user", "verdict", "terms"):
        found[revision].setdefault(user, []).append((verdict, terms))
    return found


def with_feedback(matches: list[Match], team_id: int, query: str) -> list[Match]:
    ids = [match.revision_id for match in matches if match.revision_id]
    if not ids or not (ids := [one for (one,) in fetch(_JUDGED, {"ids": ids})]):
        return matches
    voices, asked = _voices(ids), set(query_terms(team_id, query))
    moved = []
    for match in matches:
        effects = [_voice(said, asked) for said in voices.get(match.revision_id or 0, {}).values()]
        change = abs(match.score) * min(max(sum(effects), LOWEST), HIGHEST)
        alone = sum(effect < 0 for effect in effects) < 2
        parts = match.parts | ({"feedback": change} if change else {})
        moved.append(replace(match, parts=parts, spared=max(-change, 0) * alone))
    return sorted(moved, key=lambda match: -match.score)
