"""Search: rank turns and entries, and load the best."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from assets.models import Revision, Turn
from assets.models.entries import UNSHOWN
from assets.search.conversations import named_speakers, rank_turns
from assets.search.feedback import with_feedback
from assets.search.pools import Query, visible_pool
from assets.search.questions import read_question
from assets.search.ranking import rank
from assets.search.scoring import Match, Weights
from hub.accounts.actors import Actor
from hub.db.prepared import fetch, load
from hub.text.periods import asks_when

WEIGHTS = Weights(keyword=0.06, identifier=0.3, date=0.15)
ROOM_TO_RISE = 10  # matches past the limit that feedback may lift into it

_TEXTS = "SELECT id, text FROM assets_passage WHERE id = ANY(%(ids)s::bigint[])"


@dataclass(frozen=True)
class Hit:
    source: Revision | Turn
    passage: str
    match: Match


def load_revisions(ids: Iterable[int | None]) -> dict[int | None, Revision]:
    """As `for_display`. For ids that a restricted query has just given."""
    related, deferred = ("entry", "asset", "author", "agent"), ("data", *UNSHOWN)
    return {one.pk: one for one in load(Revision, "id", filter(None, ids), related, deferred)}


def _hits(matches: list[Match]) -> list[Hit]:
    revisions = load_revisions(match.revision_id for match in matches)
    turn_ids = [match.turn_id for match in matches if match.turn_id]
    turns = {turn.pk: turn for turn in load(Turn, "id", turn_ids, ("session",))}
    texts = dict(fetch(_TEXTS, {"ids": [match.passage_id for match in matches]}))
    return [
        Hit(turns[m.turn_id] if m.turn_id else revisions[m.revision_id], texts[m.passage_id], m)
        for m in matches
        if m.passage_id in texts  # unless it was purged a moment ago
    ]


def search(actor: Actor, query: Query) -> list[Hit]:
    team, matches, question = actor.team.pk, [], None
    if kinds := [kind for kind in query.kinds if kind != "turn"]:
        pool = visible_pool(actor, replace(query, kinds=kinds))
        question = read_question(team, query.text, query.as_of)
        ranked = rank(pool, question, WEIGHTS, query.limit + ROOM_TO_RISE)
        matches += with_feedback(ranked, team, query.text)
    if "turn" in query.kinds:
        pool = visible_pool(actor, replace(query, kinds=["turn"], pins={}))
        speakers, text = named_speakers(pool, query.text)
        if question is None or text != query.text:
            question = read_question(team, text, query.as_of)
        question = replace(question, speakers=speakers)
        matches += rank_turns(pool, question, asks_when(text), query.limit)
    return _hits(sorted(matches, key=lambda match: -match.score)[: query.limit])
