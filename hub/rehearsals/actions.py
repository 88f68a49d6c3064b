"""Save, change and delete a team's queries."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.db.locks import lock
from hub.db.queries import find
from hub.errors import Conflict, Forbidden, Invalid, NotFound
from hub.rehearsals.expectations import checks_of, readable_entries
from hub.rehearsals.models import Expectation, SavedQuery
from hub.text.secrets import mask

MAX_QUERIES = 200  # so that one request can run them all


def find_query(actor: Actor, query_id: str) -> SavedQuery:
    return find(SavedQuery.objects.restrict(actor), pk=query_id)


def may_change(actor: Actor, saved: SavedQuery) -> bool:
    return actor.is_reviewer or saved.owner_id == actor.user.pk


def _take(actor: Actor, saved: SavedQuery) -> SavedQuery:
    """Changes to a team's queries take turns. Returns this one as it is by then."""
    require_person(actor)
    lock("saved queries", actor.team.pk)
    saved = find_query(actor, saved.pk)
    if not may_change(actor, saved):
        raise Forbidden(_("Only its author, a reviewer or an admin may change a saved query."))
    return saved


def _require_shared(actor: Actor, ids: set[str], field: str) -> None:
    readable = readable_entries(actor, ids)
    if ids - readable.keys():
        raise NotFound(_("No such memory."), field)
    if not all(revision.asset.shared for revision in readable.values()):
        raise Invalid(_("The whole team sees a saved query, so it names nothing private."), field)


def _store(
    actor: Actor,
    saved: SavedQuery,
    expected: Sequence[str] | None = None,
    unwanted: Sequence[str] | None = None,
    **values: Any,
) -> SavedQuery:
    """A list that is given replaces the one that the actor sees. What they cannot see stays."""
    for name, value in values.items():
        setattr(saved, name, value)
    others = SavedQuery.objects.restrict(actor).exclude(pk=saved.pk)
    if others.filter(name=mask(saved.name)).exists():
        raise Conflict(_("The team already has a saved query with this name."), "name")
    [seen] = checks_of(actor, [saved])
    were_in, were_out = ({one.entry_id for one in some} for some in (seen.expected, seen.unwanted))
    come = were_in if expected is None else set(expected)
    stay_out = were_out if unwanted is None else set(unwanted)
    _require_shared(actor, come - were_in, "expected")
    _require_shared(actor, stay_out - were_out, "unwanted")
    if come & stay_out:
        raise Invalid(_("An entry cannot be both expected and unwanted."), "unwanted")
    if come and saved.expects_nothing:
        raise Invalid(_("Expect either entries or nothing, not both."), "expects_nothing")
    saved.save()
    saved.expectations.filter(entry__in=were_in | were_out).delete()
    Expectation.objects.bulk_create(
        Expectation(query=saved, entry_id=entry, wanted=entry in come)
        for entry in sorted(come | stay_out)
    )
    return saved


@transaction.atomic
def save_query(actor: Actor, **values: Any) -> SavedQuery:
    """`values` are the model's fields, and the entry ids `expected` and `unwanted`."""
    require_person(actor)
    lock("saved queries", actor.team.pk)
    if SavedQuery.objects.restrict(actor).count() >= MAX_QUERIES:
        raise Conflict(_("A team keeps up to %(count)s saved queries.") % {"count": MAX_QUERIES})
    saved = _store(actor, SavedQuery(team=actor.team, owner=actor.user), **values)
    record(actor, "query.create", saved.pk, saved.name)
    return saved


@transaction.atomic
def update_query(actor: Actor, saved: SavedQuery, **values: Any) -> SavedQuery:
    saved = _store(actor, _take(actor, saved), **values)
    record(actor, "query.update", saved.pk, saved.name)
    return saved


@transaction.atomic
def delete_query(actor: Actor, saved: SavedQuery) -> None:
    saved = _take(actor, saved)
    record(actor, "query.delete", saved.pk, saved.name)
    saved.delete()
