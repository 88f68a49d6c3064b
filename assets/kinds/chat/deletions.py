"""Know a deleted conversation again, so that a routine import does not bring it back."""

import hashlib
from collections.abc import Iterable

from django.db.models import QuerySet

from assets.models import Session
from assets.models.sessions import Deletion
from hub.accounts.actors import Actor


def _mark(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def note_deletion(actor: Actor, session: Session) -> None:
    """By its id, and by its last turn's: where a file gives no id, that names all before it."""
    last = session.turns.order_by("-position").values_list("external_id", flat=True).first()
    ids = [f"session {session.external_id.removeprefix(f'{session.client}:')}", f"turn {last}"]
    rows = [Deletion(team=actor.team, user=actor.user, mark=_mark(id)) for id in ids]
    Deletion.objects.bulk_create(rows, ignore_conflicts=True)


def deletions(actor: Actor, session: str = "", turns: Iterable[str] = ()) -> QuerySet[Deletion]:
    marks = [_mark(f"session {session}"), *(_mark(f"turn {id}") for id in turns)]
    return Deletion.objects.filter(team=actor.team, user=actor.user, mark__in=marks)
