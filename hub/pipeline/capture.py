"""Keep a conversation's turns, and have them extracted from when the time is right."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from assets.actions.assets import personal_memory
from assets.actions.tasks import use_task
from assets.kinds.chat.messages import Message
from assets.kinds.chat.sessions import append_turns
from assets.models import Session
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.jobs.actions import enqueue
from hub.jobs.models import Job

ROUNDS = 5
IDLE = timedelta(minutes=2)


def schedule_extraction(actor: Actor, session: Session, now: bool) -> None:
    """Extract at once, after five rounds, or when the session has gone quiet."""
    unread = session.turns.filter(position__gte=session.extracted_count, role="user")
    rounds = unread[:ROUNDS].count()
    if not rounds:
        return
    arguments = {"session": session.pk}
    # A job that is still waiting for quiet gives way to the new one.
    Job.objects.filter(
        team=actor.team,
        kind="extract",
        state=Job.State.WAITING,
        attempts=0,
        run_at__gt=timezone.now(),
        arguments=arguments,
    ).delete()
    delay = timedelta() if now or rounds == ROUNDS else IDLE
    enqueue("extract", actor.team.pk, actor.user.pk, arguments, delay)


@transaction.atomic
def capture(
    actor: Actor,
    session: str,
    messages: Sequence[Message],
    scope: Scope,
    task: str = "",
    end: bool = False,
) -> tuple[Session, int]:
    """Returns the session and how many messages were new."""
    asset = personal_memory(actor)
    found = use_task(actor, task) if task else None
    if found:
        scope = Scope(**found.scope | scope.stated())
    now = timezone.now()
    placed = [
        replace(m, time=m.time or now, repo=scope.repo, branch=scope.branch) for m in messages
    ]
    values = {"task": found} if found else {}
    stored, turns = append_turns(actor, asset, session, placed, **values)
    schedule_extraction(actor, stored, now=end)
    return stored, len(turns)
