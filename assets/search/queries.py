from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Q, QuerySet

from assets.access import PRIVATE
from assets.models import Asset, Entry, Passage, Revision, Turn
from assets.models.entries import Pins, is_live
from assets.scopes import Scope, in_scope
from assets.search.feedback import with_feedback
from assets.search.ranking import Match, rank
from hub.accounts.actors import Actor

KINDS = ("turn", "atom", "scenario", "persona", "skill", "wiki", "code")
ROOM_TO_RISE = 10  # matches past the limit that feedback may lift into it


@dataclass(frozen=True)
class Query:
    text: str
    kinds: Sequence[str] = KINDS
    asset: Asset | None = None
    scope: Scope = field(default_factory=Scope)
    as_of: datetime | None = None
    limit: int = 10
    pins: Pins = field(default_factory=dict)
    for_pack: bool = False
    whole_library: bool = False  # even for an agent that keeps to its bindings


@dataclass(frozen=True)
class Hit:
    source: Revision | Turn
    passage: str
    match: Match


def _turns(query: Query) -> Q:
    condition = Q(kind="turn")
    if query.scope.repo:
        condition &= Q(turn__repo__in=["", query.scope.repo])
    if query.as_of:
        undated = Q(turn__occurred_at=None, turn__recorded_at__lte=query.as_of)
        condition &= Q(turn__occurred_at__lte=query.as_of) | undated
    return condition


def visible_passages(actor: Actor, query: Query) -> QuerySet[Passage]:
    condition = Q(pk__in=[])
    if "turn" in query.kinds:
        condition |= _turns(query)
    if kinds := [kind for kind in query.kinds if kind != "turn"]:
        entries = Q(kind__in=kinds) & is_live(query.pins, "revision__")
        condition |= entries & in_scope(query.scope, query.as_of, query.for_pack, "revision__")
    if query.for_pack:
        condition &= ~Q(kind="skill", position__gt=0)
        condition &= Q(revision__entry__tier__in=[Entry.Tier.STRONG, Entry.Tier.HINT])
    if actor.agent and actor.agent.bound_only and not query.whole_library:
        kept = Q(bindings__agent=actor.agent) | (PRIVATE & Q(agent=actor.agent))
        condition &= Q(asset__in=Asset.objects.filter(kept))
    if query.asset:
        condition &= Q(asset=query.asset)
    return Passage.objects.restrict(actor).filter(condition)


def load_hits(matches: list[Match]) -> list[Hit]:
    revisions = Revision.objects.for_display().in_bulk(
        [match.revision_id for match in matches if match.revision_id]
    )
    turns = Turn.objects.select_related("session__asset").in_bulk(
        [match.turn_id for match in matches if match.turn_id]
    )
    passages = Passage.objects.filter(pk__in=[match.passage_id for match in matches])
    texts = dict(passages.values_list("pk", "text"))
    return [
        Hit(turns[m.turn_id] if m.turn_id else revisions[m.revision_id], texts[m.passage_id], m)
        for m in matches
        if m.passage_id in texts  # unless it was purged a moment ago
    ]


def search(actor: Actor, query: Query) -> list[Hit]:
    team, passages = actor.team.pk, visible_passages(actor, query)
    matches = rank(passages, team, query.text, query.limit + ROOM_TO_RISE)
    return load_hits(with_feedback(matches, team, query.text)[: query.limit])
