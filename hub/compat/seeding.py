"""The first gateway's route `seed`: earlier conversations, into the live memory."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.actions.assets import personal_memory
from assets.kinds.chat.messages import Message
from assets.kinds.chat.sessions import ROLES
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.api.shapes.fields import Input, optional
from hub.compat.injected import strip_injected
from hub.compat.shapes import MAX_MESSAGE, MAX_SESSION
from hub.compat.wire import Data, Refusal
from hub.errors import TooLarge
from hub.jobs.actions import in_batch
from hub.pipeline.capture import capture
from hub.text.times import parse_written_time

MAX_FAULTS, MAX_SESSIONS = 100, 1000


class SeedIn(Input):
    data = serializers.JSONField()  # type: ignore[assignment]
    session_key = optional(MAX_SESSION)
    strict_round_role = serializers.BooleanField(default=False)


@dataclass
class _Seed:
    strict: bool
    default_key: str
    sessions: list[tuple[str, list[Message]]] = field(default_factory=list)
    rounds: int = 0
    faults: list[Data] = field(default_factory=list)

    def fault(self, stage: str, message: str, **place: object) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append({"stage": stage, "message": message, **place})

    def _round(self, given: Any, place: Data) -> Iterator[Data]:
        if not (isinstance(given, list) and given):
            self.fault("round", _("A round is a list of at least one message."), **place)
            return
        self.rounds += 1
        for at, message in enumerate(given):
            if fault := _fault_of(message):
                self.fault("message", fault, **place, messageIndex=at)
            else:
                yield message
        roles = [message.get("role") for message in given if isinstance(message, dict)]
        if self.strict and not ("user" in roles and "assistant" in roles):
            self.fault("round", _("A round needs a user's and an assistant's message."), **place)

    def read_session(self, at: int, given: Any) -> None:
        given = given if isinstance(given, dict) else {}
        key, rounds = given.get("sessionKey") or self.default_key, given.get("conversations")
        if not (isinstance(key, str) and key.strip() and len(key) <= MAX_SESSION):
            fault = _("A session needs a sessionKey of up to 500 characters.")
            self.fault("session", fault, sourceIndex=at)
            return
        place = {"sourceIndex": at, "sessionKey": key}
        if not isinstance(rounds, list):
            self.fault("session", _("conversations is a list of rounds."), **place)
            return
        said = [
            message
            for number, one in enumerate(rounds)
            for message in self._round(one, place | {"roundIndex": number})
        ]
        key = key.strip()
        self.sessions.append((key, list(_messages(said, f"{key}\n{given.get('sessionId')}"))))


def _fault_of(message: Any) -> str:
    if not (isinstance(message, dict) and message.get("role") in ROLES):
        return _("role: Choose one of: %(choices)s.") % {"choices": ", ".join(ROLES)}
    if not (isinstance(message.get("content"), str) and message["content"].strip()):
        return _("content is required, as a string that is not blank.")
    if message.get("timestamp") is not None and not parse_written_time(message["timestamp"]):
        return _("timestamp: Give ISO 8601, or milliseconds since 1970.")
    return ""


def _messages(said: list[Data], session: str) -> Iterator[Message]:
    """An id stands for all that was said up to there, so a seed that is sent again adds nothing."""
    so_far = hashlib.sha256(session.encode())
    for one in said:
        role, time = one["role"], one.get("timestamp")
        so_far.update(json.dumps([role, one["content"], time]).encode())
        text = strip_injected(one["content"][:MAX_MESSAGE], role)
        yield Message(role, text, f"msg-{so_far.hexdigest()[:12]}", time=parse_written_time(time))


def _read(data: Data) -> _Seed:
    found, given = _Seed(data["strict_round_role"], data.get("session_key", "")), data["data"]
    sessions = given.get("sessions") if isinstance(given, dict) else given
    if not (isinstance(sessions, list) and sessions):
        sessions = []
        found.fault("top_level", _("data is a list of sessions, or has one as sessions."))
    if len(sessions) > MAX_SESSIONS:
        raise TooLarge(_("A seed has at most 1,000 sessions. Send the rest in another."))
    for at, session in enumerate(sessions):
        found.read_session(at, session)
    if len({one.time is None for _key, messages in found.sessions for one in messages}) > 1:
        found.fault("timestamp_consistency", _("Give every message a timestamp, or none."))
    if found.faults:
        raise Refusal(400, found.faults[0]["message"], {"validation_errors": found.faults})
    return found


def seed(actor: Actor, data: Data) -> Data:
    started, found = perf_counter(), _read(data)
    with in_batch(personal_memory(actor).pk):  # behind live work, as an import is
        kept = [capture(actor, key, said, Scope(), end=True)[1] for key, said in found.sessions]
    return {
        "sessions_processed": len(found.sessions),
        "rounds_processed": found.rounds,
        "messages_processed": sum(len(messages) for _key, messages in found.sessions),
        "l0_recorded": sum(kept),
        "duration_ms": round((perf_counter() - started) * 1000),
        "output_dir": "",
    }
