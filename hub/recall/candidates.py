"""Rank what may enter a pack, and decide what does. When in doubt, nothing."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from django.db.models.functions import Left

from assets.models import Binding, Entry, Revision
from assets.models.entries import DOCUMENTS
from assets.search.feedback import with_feedback
from assets.search.pools import ENTRY_KINDS, Query, visible_pool
from assets.search.questions import Question, read_question
from assets.search.ranking import rank, rank_among
from assets.search.scoring import Match, Weights
from hub.decisions.deciding import Candidate, decide, is_remote
from hub.decisions.models import Decision
from hub.recall.assembly import Assembly
from hub.recall.documents import described_by_lines
from hub.recall.items import Item
from hub.recall.linked_tasks import favoured, learnt_in_linked_tasks
from hub.recall.models import Part, Reason
from hub.recall.skills import with_cards, without_irrelevant
from hub.recall.staleness import without_stale
from hub.text.prompts import topics_of

# Nobody has vouched for a turn, so turns are for search only. For source, see `code`.
RANKED_KINDS = tuple(kind for kind in ENTRY_KINDS if kind != Entry.Kind.CODE)
CONSIDERED, FOR_A_TOPIC, FROM_LINKS = 30, 3, 10
# For matching every word. Unlike raw BM25, it means the same in a library of any size.
KEYWORDS, FEWEST_WORDS = 0.3, 2
IDENTIFIER, DATE, ON_DEMAND = 0.3, 0.1, 0.1

WORTH_A_LOOK = 0.2  # below this, it is neither offered to the decision service nor traced
THRESHOLD = 0.38
TOPIC_THRESHOLD = 0.46  # each topic is one more chance of a match by accident
DOCUMENT_THRESHOLD = 0.6  # the best of its many passages is often near by chance
# A wrong skill costs a whole detour, and descriptions are written to sound apt. So the best must
# stand out from the crowd of those that came after the first few; its runners-up may trail it.
SKILL_BASE, CROWD_SHARE, SKILL_RANGE, RUNNER_UP = 0.243, 0.75, (0.36, 0.52), 0.08
CROWD, USUAL_CROWD = slice(3, 11), 0.24
# An item far behind the best is on the same subject at most, and rarely an answer.
SHARE_OF_BEST = 0.5
DOUBT = 0.05  # a score this far past its bar has a confidence of 0.73
OPENING_WORDS = 200  # characters of an atom, which has no other description


def _merit(match: Match) -> float:
    return match.score + match.spared


def _own_merit(match: Match) -> float:
    """What sets a bar for others. A link lets its memories in, and pushes none out."""
    return _merit(match) - match.parts.get(Part.TASK_LINK, 0)


def _ranked(
    assembly: Assembly, query: Query, question: Question, limit: int, learnt: Mapping[int, bool]
) -> list[Match]:
    all_words = max(question.attainable, FEWEST_WORDS * question.terms.rarest)
    question = replace(question, attainable=all_words)
    weights = Weights(KEYWORDS / all_words, IDENTIFIER, DATE)
    pool = visible_pool(assembly.actor, query)
    matches = [one for one in rank(pool, question, weights, limit) if one.revision_id not in learnt]
    if learnt:
        linked = favoured(rank_among(pool, question, weights, learnt), learnt)
        matches += sorted(linked, key=lambda one: -one.score)[:FROM_LINKS]
    matches = with_cards(assembly, matches, WORTH_A_LOOK - ON_DEMAND, pool, question, weights)
    matches = with_feedback(matches, assembly.actor.team.pk, assembly.request.query)
    on_demand = {one.asset_id for one in assembly.bindings if one.mode == Binding.Mode.ON_DEMAND}
    return [
        replace(match, parts=match.parts | {Part.BINDING.value: ON_DEMAND})
        if match.asset_id in on_demand
        else match
        for match in without_stale(assembly, without_irrelevant(assembly, matches))
    ]


def _skill_bar(matches: list[Match]) -> float:
    merits = sorted((_own_merit(m) for m in matches if m.kind == Entry.Kind.SKILL), reverse=True)
    crowd = merits[CROWD]
    crowd += [min([USUAL_CROWD, *crowd])] * (CROWD.stop - CROWD.start - len(crowd))
    lowest, highest = SKILL_RANGE
    bar = min(max(SKILL_BASE + CROWD_SHARE * fmean(crowd), lowest), highest)
    return bar - RUNNER_UP if merits and merits[0] >= bar else bar


class _Judged(NamedTuple):
    match: Match
    bar: float  # for its kind
    behind: float  # for its distance from the best

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp((max(self.bar, self.behind) - _merit(self.match)) / DOUBT))


def _against(matches: list[Match], bars: dict[str, float]) -> list[_Judged]:
    # A document's line may turn out not to be served, so it sets no bar.
    rivals = [one for one in matches if one.kind not in DOCUMENTS]
    best = max((_own_merit(one) - one.parts.get(Part.IDENTIFIER, 0) for one in rivals), default=0)
    return [
        _Judged(one, bars[one.kind], 0 if Part.TASK_LINK in one.parts else SHARE_OF_BEST * best)
        for one in matches
    ]


def _judged(assembly: Assembly) -> list[_Judged]:
    """Best first. An atom may answer the whole prompt, or any one of its topics."""
    team, query = assembly.actor.team.pk, assembly.query
    if not query.text:
        return []
    question = read_question(team, query.text, query.as_of)
    query = replace(query, kinds=[*query.kinds, Entry.Kind.CARD.value])
    considered = max(CONSIDERED, assembly.request.atoms.limit if assembly.request.atoms else 0)
    ranked = _ranked(assembly, query, question, considered, learnt_in_linked_tasks(assembly))
    bars = dict.fromkeys(RANKED_KINDS, THRESHOLD) | {"wiki": DOCUMENT_THRESHOLD}
    judged = _against(ranked, bars | {"skill": _skill_bar(ranked)})
    for topic in topics_of(query.text):
        # A model that has just failed is not waited for again.
        question = read_question(team, topic, query.as_of, use_vectors=question.model_answers)
        ranked = _ranked(assembly, replace(query, kinds=["atom"]), question, FOR_A_TOPIC, {})
        judged += _against(ranked, {"atom": TOPIC_THRESHOLD})
    surest = {one.match.entry_id: one for one in sorted(judged, key=lambda one: one.confidence)}
    worthy = [one for one in surest.values() if _merit(one.match) >= WORTH_A_LOOK]
    return sorted(worthy, key=lambda one: -one.match.score)


def _descriptions(assembly: Assembly, matches: list[Match]) -> dict[int | None, str]:
    revisions = Revision.objects.filter(pk__in=[match.revision_id for match in matches])
    rows = revisions.values_list("pk", "type", "title", "summary", Left("text", OPENING_WORDS))
    return {
        pk: f"{title}: {summary}" if title else f"{type}: {opening}"
        for pk, type, title, summary, opening in rows
    } | described_by_lines(assembly, matches)


def picked_matches(assembly: Assembly, given: list[Item]) -> tuple[list[Match], Decision | None]:
    """Best first, and besides what bindings have given. None of their content is loaded."""
    bound, request = {item.id for item in given}, assembly.request
    judged = [one for one in _judged(assembly) if one.match.entry_id not in bound]
    if not judged:
        return [], None
    matches = [one.match for one in judged]
    remote = is_remote() and not request.scorer_only
    described = _descriptions(assembly, matches) if remote else {}
    candidates = [
        Candidate(match.entry_id, match.kind, described.get(match.revision_id, ""), one.confidence)
        for match, one in zip(matches, judged, strict=True)
    ]
    decision = decide(assembly.actor, request.query, candidates, request.scorer_only)
    by_scorer = Decision.Service.SCORER in (decision.service, decision.fallback)
    for match, bar, _behind in judged:
        if match.entry_id not in decision.picks:
            low = Reason.WEAK if _merit(match) < bar else Reason.BEHIND
            assembly.leave_out(match, low if by_scorer else Reason.NOT_PICKED)
    picked = [match for match in matches if match.entry_id in decision.picks]
    if not by_scorer:
        picked.sort(key=lambda match: -decision.picks[match.entry_id])
    return picked, decision
