"""Keep a conversation's turns, and have them extracted from when the time is right."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from assets.actions.assets import personal_memory
from assets.actions.permissions import require
from assets.actions.tasks import use_task
from assets.kinds.chat.messages import Event, Message
from assets.kinds.chat.sessions import append_turns
from assets.models import Asset, Session
from assets.scopes import Scope
from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.jobs.actions import enqueue, in_batch
from hub.jobs.models import Job, JobQuerySet
from hub.text.secrets import mask

ROUNDS = 5
IDLE = timedelta(minutes=2)


def extractions(team_id: int, session: Session) -> JobQuerySet:
    """Its jobs that have not succeeded."""
    jobs = Job.objects.filter(team=team_id, kind="extract", arguments={"session": session.pk})
    return jobs.exclude(state=Job.State.DONE)


def schedule_extraction(actor: Actor, session: Session, now: bool) -> None:
    """Extract at once, after five rounds, or when the session has gone quiet.

    The caller holds the session's row.
    """
    if session.extracted_count >= session.turn_count:
        return
    unread = session.turns.filter(position__gte=session.extracted_count, role="user")
    now = now or unread[:ROUNDS].count() == ROUNDS
    jobs = extractions(actor.team.pk, session)
    # A job that is still waiting for quiet gives way to the new one.
    jobs.filter(state=Job.State.WAITING, error="", run_at__gt=timezone.now()).delete()
    # Any other goes on until it has caught up, and a second would pay for the same turns.
    if jobs.filter(state__in=[Job.State.WAITING, *[Job.State.RUNNING] * now]).exists():
        return
    arguments = {"session": session.pk}
    enqueue("extract", actor.team.pk, actor.user.pk, arguments, timedelta() if now else IDLE)


@transaction.atomic
def capture(
    actor: Actor,
    session: str,
    events: Sequence[Event],
    scope: Scope,
    task: str = "",
    end: bool = False,
    client: str = "",
) -> tuple[Session, int]:
    """Returns the session and how many messages were new."""
    asset = personal_memory(actor)
    found = use_task(actor, task) if task else None
    if found:
        scope = Scope(**found.scope | scope.stated())
    now = timezone.now()
    placed = [
        replace(one, time=one.time or now, repo=scope.repo, branch=scope.branch)
        if isinstance(one, Message)
        else one
        for one in events
    ]
    values = {name: value for name, value in (("task", found), ("client", client)) if value}
    stored, turns = append_turns(actor, asset, session, placed, **values)
    schedule_extraction(actor, stored, now=end)
    return stored, len(turns)


@transaction.atomic
def end_session(actor: Actor, session: str) -> None:
    """Extract now. Unlike a capture, it starts no session."""
    own = personal_memory(actor).sessions.select_for_update(no_key=True)
    if found := own.filter(external_id=mask(session)).first():
        schedule_extraction(actor, found, now=True)


def schedule_sharing(actor: Actor, session: Session) -> None:
    """For a session that has just become shared: what it has yielded is not read again."""
    enqueue("extract", actor.team.pk, actor.user.pk, {"session": session.pk})


def rewind(actor: Actor, session: Session) -> None:
    Session.objects.filter(pk=session.pk).update(extracted_count=0)
    session.refresh_from_db()
    schedule_extraction(actor, session, now=True)


def _require_owner(actor: Actor, asset: Asset) -> None:
    require(actor, "publish", asset)
    require_person(actor)


@transaction.atomic
def read_again(actor: Actor, session: Session) -> None:
    """From the start, as after a model was set up. What was found before is not found twice."""
    _require_owner(actor, session.asset)
    rewind(actor, session)
    record(actor, "session.read_again", session.pk, asset=session.asset_id)


@transaction.atomic
def read_all_again(actor: Actor, asset: Asset) -> int:
    """Returns how many sessions that is."""
    _require_owner(actor, asset)
    sessions = asset.sessions.order_by("pk")
    with in_batch(asset.pk):  # so that it waits behind live work, as an import does
        for session in sessions:
            rewind(actor, session)
    record(actor, "asset.read_again", asset.pk, asset.name, asset=asset.pk)
    return len(sessions)


@transaction.atomic
def share_session(actor: Actor, session: Session) -> None:
    """Propose its memories to Team memory, and those that it brings later."""
    _require_owner(actor, session.asset)
    session.share = True
    session.save(update_fields=["share"])
    schedule_sharing(actor, session)
    record(actor, "session.share", session.pk, asset=session.asset_id)
