"""Capture the conversations that skills are to come from. The task pipeline does the rest."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from django.db import transaction
from django.db.models import Count, Func, IntegerField, Q, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.assets import personal_memory
from assets.kinds.chat.messages import Call, Event, Message, Result
from assets.kinds.skill.finding import named_task
from assets.models import Session
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.api.routes.capture import MAX_CALLS
from hub.compat.injected import strip_injected
from hub.compat.skills.finding import milliseconds
from hub.compat.wire import Data
from hub.errors import Invalid, NotFound
from hub.pipeline.capture import capture, extractions, schedule_extraction
from hub.text.secrets import mask
from hub.text.tools import read_call, read_result

# Clients send the same turns to the memory routes too, so each of these has a session of its own.
ADDED, EXTRACTED = "skill:", "extract:"
FULL_CALLS, FULL_BYTES = 10, 40 * 1024


def _marks(turns: list[Data]) -> list[str]:
    """For each turn, a hash of it and all before it: the same when they are sent again."""
    running, marks = hashlib.sha256(), []
    for turn in turns:
        running.update(json.dumps(turn, sort_keys=True, default=str).encode())
        marks.append(running.hexdigest()[:32])
    return marks


def _done(turn: Data) -> list[tuple[str, str]]:
    """The content is the arguments as JSON, the whole call as JSON, or a bare command."""
    name, content = turn.get("tool_name", ""), turn["content"]
    with suppress(ValueError, RecursionError):
        match json.loads(content, strict=False):
            case (
                {"function": {"name": str(called), "arguments": arguments}}
                | {"name": str(called), "arguments": arguments}
                | {"name": str(called), "input": arguments}
            ):
                return read_call(name or called, arguments)
            case dict():
                return read_call(name, content)
    return read_call(name, content) or read_call(name, {"command": content})


def _events(turns: list[Data], whole: bool) -> Iterator[Event]:
    """A `whole` transcript may come again, longer, and its calls need no ids."""
    unanswered: dict[str, deque[str]] = {}
    marks = _marks(turns)
    # Only these tell a request that is sent again from a person who says "yes" again.
    is_unique = any(turn.get("timestamp") or turn.get("tool_call_id") for turn in turns)
    for turn, mark in zip(turns, marks, strict=True):
        role, text, time = turn["role"], turn["content"], turn.get("timestamp")
        given = turn.get("tool_call_id", "")
        id = mark if whole else marks[-1] + mark if is_unique else ""
        if role == "tool_call":
            call = mark if whole else given
            unanswered.setdefault(given, deque()).append(call)
            for number, (kind, done) in enumerate(_done(turn)[:MAX_CALLS]):
                yield Call(call + (f"#{number}" if number else ""), kind, done)
        elif role == "tool_result":
            yield Message("tool", text, id, turn.get("tool_name", ""), time)
            waiting = unanswered.get(given)
            call = waiting.popleft() if waiting else given
            yield Result(call, *read_result(text, turn.get("is_error")))
        else:
            yield Message(role, strip_injected(text, role), id, time=time)


def _task(actor: Actor, data: Data) -> str:
    """Only one that exists: a new one would show the team an adapter's id, and keep versions."""
    if (reference := data.get("task_id", "")) != "default":
        with suppress(NotFound):
            if task := named_task(actor, reference):
                return task.pk
    return ""


def _backlog(actor: Actor, session: Session) -> tuple[int, int, int]:
    """The turns, the tools' results and the bytes that no extraction has been started for."""
    turns = session.turns.filter(position__gte=session.extracted_count, withdrawn_at=None)
    due = extractions(actor.team.pk, session).filter(run_at__lte=timezone.now(), error="")
    if started := due.order_by("-created_at").first():
        turns = turns.filter(recorded_at__gt=started.created_at)
    size = Sum(Func("text", function="octet_length", output_field=IntegerField()), default=0)
    found = turns.aggregate(all=Count("pk"), tools=Count("pk", filter=Q(role="tool")), size=size)
    return found["all"], found["tools"], found["size"]


def _archive(actor: Actor, session: Session) -> Data:
    schedule_extraction(actor, session, now=True)
    job = extractions(actor.team.pk, session).order_by("-created_at").first()
    return {
        "task_id": job.pk if job else session.pk,
        "archived_at_ms": milliseconds(timezone.now()),
        "archive_key": session.pk,
    }


@transaction.atomic
def extract(actor: Actor, data: Data) -> Data:
    turns = data["messages"]
    name = EXTRACTED + (data.get("session_id") or _marks(turns)[-1])
    events = list(_events(turns, whole=True))
    session, _new = capture(actor, name, events, Scope(), _task(actor, data))
    return {"ok": True} | _archive(actor, session)


@transaction.atomic
def add(actor: Actor, data: Data) -> Data:
    turns = data["messages"]
    for number, turn in enumerate(turns):
        if turn["role"].startswith("tool_") and not turn.get("tool_call_id"):
            raise Invalid(_("messages[%s] is a tool's, and needs a tool_call_id.") % number)
    events = list(_events(turns, whole=False))
    session, _new = capture(actor, ADDED + data["session_id"], events, Scope(), _task(actor, data))
    _turns, results, size = _backlog(actor, session)
    calls = max(results, sum(turn["role"] == "tool_call" for turn in turns))
    if calls < FULL_CALLS and size < FULL_BYTES:
        return {"status": "ok"}
    reason = "tool_calls" if calls >= FULL_CALLS else "bytes"
    return {"status": "archived", "archived": _archive(actor, session) | {"reason": reason}}


@transaction.atomic
def force_archive(actor: Actor, data: Data) -> Data:
    sessions = personal_memory(actor).sessions.select_for_update(no_key=True)
    session = sessions.filter(external_id=mask(ADDED + data["session_id"])).first()
    if session is None or not _backlog(actor, session)[0]:
        return {"status": "empty", "message": _("This session has nothing new to extract from.")}
    return {"status": "archived"} | _archive(actor, session)
