"""The passages that a query may find, as SQL to go inside the statement that ranks them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import F, Q, QuerySet, Value

from assets.access import PRIVATE
from assets.kinds.wiki.links import tag_name
from assets.models import Asset, Entry, Passage
from assets.models.entries import Pins, is_live
from assets.scopes import Scope, in_scope
from hub.accounts.actors import Actor
from hub.db.prepared import Sql, compiled, keeping_sql

ENTRY_KINDS = ("atom", "scenario", "persona", "skill", "wiki", "code")
KINDS = ("turn", *ENTRY_KINDS)
_CHECKED = ("id", "revision_id", "turn_id", "kind", "position")
_NO_ROWS = Sql("SELECT '' AS id WHERE false", {})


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
    task: str | None = None  # an id: an agent that keeps to its bindings has this task's too
    through_atoms: bool = False  # a scenario or persona is also found by its atoms and its title
    tag: str = ""  # keeps to the wiki pages that have this tag, or one below it
    only: Q = field(default_factory=Q)  # a further condition on passages


@dataclass(frozen=True)
class Pool:
    """Passages of some kinds in some assets, less those that fail a check.

    The assets carry access and are cheap to test. The check takes joins, so it is made on the best
    passages first, until enough have passed.
    """

    assets: str  # selects `id`
    check: str  # selects `_CHECKED` and `entry_id`
    params: dict[str, Any]


def pool_of(
    assets: QuerySet[Asset], kinds: Sequence[str], check: Q, whole_skills: bool = True
) -> Pool:
    """`check` is a condition on passages. The kinds are either turns or entries."""
    entry = Value("") if "turn" in kinds else F("revision__entry")
    passing = compiled(Passage.objects.filter(check).values(*_CHECKED, entry_id=entry), "check")
    readable = compiled(assets.values("id"), "asset") or _NO_ROWS
    assert passing is not None
    params = {**readable.params, **passing.params, "kinds": [*kinds], "whole_skills": whole_skills}
    return Pool(readable.text, passing.text, params)


def servable(scope: Scope, as_of: datetime | None, pins: Pins, at: str = "") -> Q:
    """The condition on revisions that may enter a pack, reached through the relation `at`."""
    trusted = Q(**{at + "entry__tier__in": [Entry.Tier.STRONG, Entry.Tier.HINT]})
    return is_live(pins, at) & in_scope(scope, as_of, True, at) & trusted


def _check(query: Query) -> Q:
    if "turn" not in query.kinds:
        if query.for_pack:
            return servable(query.scope, query.as_of, query.pins, "revision__")
        condition = in_scope(query.scope, query.as_of, False, "revision__")
        if query.tag:
            condition &= Q(revision__outline__filed_under__contains=[tag_name(query.tag)])
        return is_live(query.pins, "revision__") & condition
    condition = Q(turn__repo__in=["", query.scope.repo]) if query.scope.repo else Q()
    if query.as_of:
        undated = Q(turn__occurred_at=None, turn__recorded_at__lte=query.as_of)
        condition &= Q(turn__occurred_at__lte=query.as_of) | undated
    return condition


def visible_assets(actor: Actor, query: Query) -> QuerySet[Asset]:
    assets = Asset.objects.restrict(actor)
    if actor.agent and actor.agent.bound_only and not query.whole_library:
        kept = Q(bindings__agent=actor.agent) | (PRIVATE & Q(agent=actor.agent))
        kept |= Q(bindings__task=query.task) if query.task else Q()
        assets = assets.filter(pk__in=Asset.objects.filter(kept))
    return assets.filter(pk=query.asset.pk) if query.asset else assets


def _narrowing(actor: Actor, query: Query) -> Hashable:
    values = vars(query) | {"text": None, "limit": None}
    values |= {"kinds": tuple(query.kinds), "pins": frozenset(query.pins.items())}
    return actor.standing, tuple(values.values())


@keeping_sql(_narrowing)
def visible_pool(actor: Actor, query: Query) -> Pool:
    # Recall judges a skill by its name and description alone.
    return pool_of(
        visible_assets(actor, query), query.kinds, _check(query) & query.only, not query.for_pack
    )
