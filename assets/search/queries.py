"""Search: rank turns and entries, and load the best."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from assets.digests import Cause, stale_pages
from assets.models import Entry, Revision, Turn
from assets.models.entries import DOCUMENTS, UNSHOWN
from assets.search.conversations import named_speakers, rank_turns
from assets.search.documents import document_hits
from assets.search.excerpts import load_excerpts
from assets.search.feedback import with_feedback
from assets.search.pools import Query, visible_pool
from assets.search.questions import read_question
from assets.search.ranking import rank
from assets.search.scoring import Match, Weights
from hub.accounts.actors import Actor
from hub.db.prepared import load
from hub.text.periods import asks_when

WEIGHTS = Weights(keyword=0.06, identifier=0.3, date=0.15)
ROOM_TO_RISE = 10  # matches past the limit that feedback may lift into it
ATOMS_A_DOCUMENT = 4  # many of the best atoms are in the same one


@dataclass(frozen=True)
class Hit:
    source: Revision | Turn
    passage: str
    match: Match
    # Of a wiki page.
    section: str = ""
    anchor: str = ""
    stale: bool = False  # a model wrote it from a source that has since changed


def load_revisions(ids: Iterable[int | None]) -> dict[int | None, Revision]:
    """As `for_display`. For ids that a restricted query has just given."""
    related, deferred = ("entry", "asset", "author", "agent"), ("data", *UNSHOWN)
    return {one.pk: one for one in load(Revision, "id", filter(None, ids), related, deferred)}


def _hits(actor: Actor, query: Query, matches: list[Match], atoms: list[Match]) -> list[Hit]:
    """`atoms` lead to the documents that cite them."""
    revisions = load_revisions(match.revision_id for match in matches)
    turn_ids = [match.turn_id for match in matches if match.turn_id]
    turns = {turn.pk: turn for turn in load(Turn, "id", turn_ids, ("session",))}
    excerpts = load_excerpts((match.passage_id for match in matches), query.text)
    stale = stale_pages(revisions.values(), query.pins)
    hits, lines = [], []
    for m in matches:
        if m.passage_id not in excerpts:  # it was purged a moment ago
            continue
        text, position, section, anchor = excerpts[m.passage_id]
        lapses = stale.get(m.revision_id or 0, [])
        if m.kind in DOCUMENTS:
            lines.append((revisions[m.revision_id], m, position))
        elif not any(lapse.cause == Cause.RESCOPED for lapse in lapses):  # or it is out of scope
            source = turns[m.turn_id] if m.turn_id else revisions[m.revision_id]
            hits.append(Hit(source, text, m, section, anchor, bool(lapses)))
    if lines or query.through_atoms:
        hits += [Hit(*found) for found in document_hits(actor, query, lines, atoms)]
    return sorted(hits, key=lambda hit: -hit.match.score)[: query.limit]


def search(actor: Actor, query: Query) -> list[Hit]:
    if query.tag:
        query = replace(query, kinds=[kind for kind in query.kinds if kind == Entry.Kind.WIKI])
    team, matches, question = actor.team.pk, [], None
    atoms: list[Match] = []
    if kinds := [kind for kind in query.kinds if kind != "turn"]:
        pool = visible_pool(actor, replace(query, kinds=kinds))
        question = read_question(team, query.text, query.as_of)
        ranked = rank(pool, question, WEIGHTS, query.limit + ROOM_TO_RISE)
        matches += with_feedback(ranked, team, query.text)
        if query.through_atoms:
            pool = visible_pool(actor, replace(query, kinds=["atom"]))
            atoms = rank(pool, question, WEIGHTS, ATOMS_A_DOCUMENT * query.limit + ROOM_TO_RISE)
    if "turn" in query.kinds:
        pool = visible_pool(actor, replace(query, kinds=["turn"], pins={}))
        speakers, text = named_speakers(pool, query.text)
        if question is None or text != query.text:
            question = read_question(team, text, query.as_of)
        question = replace(question, speakers=speakers)
        matches += rank_turns(pool, question, asks_when(text), query.limit)
    matches.sort(key=lambda match: -match.score)
    # A line that matched may turn out not to be served, and the next takes its place.
    spare = sum(match.kind in DOCUMENTS for match in matches)
    return _hits(actor, query, matches[: query.limit + spare], atoms)
