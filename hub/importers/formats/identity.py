"""Know a conversation again when its file gives it no id.

Each message is named by a hash of all that was said up to it, and the conversation after its first
message. Many open alike, so only the stored turns can tell a grown one from a different one.
"""

from dataclasses import replace

from django.db.models import QuerySet

from assets.kinds.chat.messages import Event, Message
from assets.models import Session
from hub.importers.formats.fields import digest
from hub.importers.formats.transcript import Conversation

_CHAINED = "said-"


def chain(events: list[Event], seed: str) -> list[Event]:
    """The events, with each message named after those that lead up to it."""
    chained = []
    for event in events:
        if isinstance(event, Message):
            seed = _CHAINED + digest(seed, event.role, event.text)
            event = replace(event, id=seed)
        chained.append(event)
    return chained


def session_id(conversation: Conversation, sessions: QuerySet[Session]) -> str:
    """The external id to store it under, given the sessions that were imported before it.

    That is the id of the session which it continues or repeats, or else one that is free.
    """
    if not conversation.id.startswith(_CHAINED):
        return conversation.id
    ids = [event.id for event in conversation.events if isinstance(event, Message)]
    alike = {session.external_id: session for session in sessions.filter(external_id__in=ids)}
    for position, name in reversed(list(enumerate(ids))):
        if session := alike.get(name):
            # An id stands for all before it, so the last turn that both have decides.
            shared = min(session.turn_count, len(ids)) - 1
            if shared >= position and session.turns.filter(external_id=ids[shared]).exists():
                return name
    return next((name for name in ids if name not in alike), ids[-1])
