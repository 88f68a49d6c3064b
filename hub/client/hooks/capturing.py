"""Turn what has happened in a session into captures, and put them in the spool.

The transcript says who really spoke, and has the tool calls. The events' own prompt and reply
stand in where a client keeps no transcript, or writes it late.
"""

from __future__ import annotations

import json
import time

from hub.client.hooks import log, spool, transcripts
from hub.client.hooks.messages import Record, objects, said, string
from hub.client.hooks.readers import READERS
from hub.client.hooks.sessions import Session
from hub.client.hooks.transport import Failure, Line, ask

READING, LAG = 0.5, 0.15  # seconds
# Of one capture, so that the hub answers well within a hook's time.
MAX_MESSAGES, MAX_LENGTH = 100, 200_000
MAX_OPEN_CALLS = 200


def _words(message: Record) -> str:
    """White space does not count, as an event and the transcript differ in it."""
    return spool.digest(message["role"], "".join(message["content"].split()))


def _id(session: Session, message: Record) -> str:
    return f"{_words(message)}-{session.turn}"


def _has(messages: list[Record], wanted: Record) -> bool:
    return _words(wanted) in map(_words, messages[-20:])


def gather(session: Session, event: Record, is_stop: bool) -> tuple[list[Record], bool]:
    """The new messages, and whether that is all there is."""
    until = time.monotonic() + READING
    if session.offset < 0:
        found, is_whole = transcripts.last_turn(session, until), True
    else:
        found, is_whole = transcripts.read_on(session, until)
    if session.client == "pi":  # its extension hands them over
        found += [one for entry in objects(event.get("entries")) for one in READERS["pi"](entry)]
    reply = said("assistant", string(event.get("last_assistant_message")))
    if session.last == _id(session, reply):  # an earlier event has read it
        reply["content"] = ""
    has_transcript = session.client in READERS and transcripts.size(session.transcript) >= 0
    patience = min(time.monotonic() + LAG, until)
    while has_transcript and reply["content"] and not _has(found, reply) and is_whole:
        if time.monotonic() > patience:
            break
        time.sleep(0.03)
        more, is_whole = transcripts.read_on(session, until)
        found += more

    early = []
    if any(one["role"] == "user" for one in found):
        session.prompt = ""
    # If no reply followed and a transcript lacks it, the prompt was refused, as by another hook.
    if session.prompt and is_whole and (is_stop or found or not has_transcript):
        early.append(said("user", session.prompt, session.prompt_time))
        session.prompt = ""
    late = [reply] if reply["content"] and is_whole and not _has(found, reply) else []
    messages = _named(session, early) + _named(session, found, known=True) + _named(session, late)
    if session.transcript and (early or late):  # which may not be there yet
        session.ahead = {_words(one): one["id"] for one in early + late if "id" in one}
    return messages, is_whole


def _named(session: Session, messages: list[Record], known: bool = False) -> list[Record]:
    """Those worth sending. Read again after a crash, a message gets the same id."""
    kept = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in session.calls:
                continue
            session.calls.remove(message["tool_call_id"])
        elif "tool_calls" in message:
            if (id := message["tool_calls"][0]["id"]) in session.calls:
                continue
            session.calls = [*session.calls, id][-MAX_OPEN_CALLS:]
        elif message["content"]:
            sent = session.ahead.pop(_words(message), "") if known else ""
            message["id"] = session.last = sent or _id(session, message)
        else:
            continue
        kept.append(message)
    return kept


def _captures(session: Session, messages: list[Record], end: bool) -> list[Record]:
    pieces: list[list[Record]] = [[]]
    length = 0
    for message in messages:
        if len(pieces[-1]) == MAX_MESSAGES or length > MAX_LENGTH:
            pieces.append([])
            length = 0
        pieces[-1].append(message)
        length += len(message["content"]) + len(message.get("tool_output", ""))
    common = {"session": session.id, "scope": session.scope, "task": session.task}
    common["client"] = session.client
    return [{**common, "messages": one, "end": end and one is pieces[-1]} for one in pieces]


def keep(line: Line, session: Session, messages: list[Record], end: bool = False) -> None:
    """With `end`, the hub extracts memories now."""
    own = spool.folder(line.hub)
    if not (messages or (end and session.unflushed)) or spool.owner(own).get("read_only"):
        return
    captures = _captures(session, messages, end)
    stamp = max(time.time_ns(), session.stamp)
    session.stamp, session.unflushed = stamp + len(captures), not end
    try:
        spool.keep(own, stamp, captures)
    except (OSError, spool.Full) as error:
        try:
            for capture in captures:
                ask(line, "/capture", json.dumps(capture).encode(), "accepted")
        except Failure:
            cause = "is full" if isinstance(error, spool.Full) else "cannot be written"
            log.note(line.client, f"A turn was not kept: the spool {cause}. Import the session.")
