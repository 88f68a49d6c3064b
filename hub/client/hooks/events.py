"""What a hook does on each event."""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path

from hub.client import credentials, launcher
from hub.client.hooks import capturing, delivery, log, places, sessions, spool, transcripts
from hub.client.hooks.messages import Record, local_time, said, string, without_blocks
from hub.client.hooks.recalling import recall
from hub.client.hooks.sessions import Session
from hub.client.hooks.transport import Failure, Line

MAX_EVENT = 32 * 2**20
# Seconds.
LOCK_WAIT = 0.5
AFTER_RECALL = 0.3  # for the spool, while a person waits for their prompt to go
ABANDONED = 600

START, PROMPT, STOP = "SessionStart", "UserPromptSubmit", "Stop"
FLUSHES = ("PreCompact", "SessionEnd")


def run(client: str, deadline: float) -> None:
    given = sys.stdin.buffer.read(MAX_EVENT + 1)
    try:
        event = json.loads(given.decode("utf-8-sig", "replace")) if len(given) <= MAX_EVENT else 0
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        log.note(client, f"The event is not a JSON object of up to {MAX_EVENT // 2**20} MB.")
    elif hub := credentials.find(client):
        handle(Line(client, hub, deadline), event)
    else:
        sessions.forget_session(client, _session_id(event))
        if event.get("hook_event_name") == START:
            log.note(client, f"There is no key. Run `{launcher.to_connect(client)}`.")


def _session_id(event: Record) -> str:
    return string(event.get("session_id")).strip()[:200]


def handle(line: Line, event: Record) -> None:
    name, id = event.get("hook_event_name"), _session_id(event)
    # A subagent's prompts are written by a model, and its context is not the session's.
    if name not in (START, PROMPT, STOP, *FLUSHES) or not id or event.get("agent_id"):
        return
    own, cwd = spool.folder(line.hub), string(event.get("cwd")) or str(Path.cwd())
    file = sessions.path(own, line.client, id)
    if places.is_off(cwd):
        sessions.forget_session(line.client, id)
        if name == PROMPT:  # the turn stays out, even if it ends where hooks are on
            session = Session(file)
            session.is_muted = True
            sessions.save(file, session)
        return
    sessions.forget_session(line.client, id, but=own)
    try:
        with sessions.locked(file, LOCK_WAIT):
            session = Session(file)
            if session.is_muted and name != PROMPT:
                return
            session.id, session.client, session.cwd, session.is_muted = id, line.client, cwd, False
            _capture(line, file, session, event)
            if name in (START, PROMPT):
                _recall(line, file, session, event)
        if name == START:
            _catch_up(line, own)
        delivery.deliver(line.within(AFTER_RECALL) if name in (START, PROMPT) else line)
    except Failure as failure:
        log.note(line.client, f"{name}: {failure}")


def _prompt(client: str, event: Record) -> str:
    prompt = string(event.get("prompt"))
    if client == "deepseek-harness":  # it joins its own messages to the person's
        prompt = without_blocks(prompt.partition("Current runtime context")[0], "available_skills")
    return string(said("user", prompt)["content"])


def _capture(line: Line, file: Path, session: Session, event: Record) -> None:
    """Every event takes what the last one left, so an interrupted turn goes with the next."""
    name = event["hook_event_name"]
    transcript = string(event.get("transcript_path"))
    if transcript and transcript != session.transcript:
        # A transcript that has moved, as into a worktree, is still the same.
        is_same = Path(transcript).name == Path(session.transcript).name
        session.transcript, session.offset = transcript, session.offset if is_same else -1
    if session.offset < 0 and name != STOP:
        session.offset = max(transcripts.size(transcript), 0)
        if event.get("source") in ("resume", "fork"):
            session.since = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime())
    scope = places.scope_of(session.cwd)
    if name == STOP or not session.turn:  # otherwise it was said where the last event was
        session.scope = scope
    session.task = os.environ.get("HUB_TASK", "").strip()[:200]
    messages, is_whole = capturing.gather(session, event, name == STOP)
    capturing.keep(line, session, messages, end=name in FLUSHES)
    session.scope = scope
    if name == PROMPT:
        prompt = _prompt(line.client, event)
        is_taken = messages and (messages[-1]["role"], messages[-1]["content"]) == ("user", prompt)
        session.turn = os.urandom(8).hex()
        session.prompt, session.prompt_time = "" if is_taken else prompt, local_time()
    if event.get("source") in ("compact", "clear") or name == "PreCompact":
        session.packs, session.opened = [], False
    sessions.save(file, session)
    if name in (PROMPT, STOP, "SessionEnd"):
        sessions.mark_working(file, name == PROMPT or not is_whole)


def _recall(line: Line, file: Path, session: Session, event: Record) -> None:
    name = event["hook_event_name"]
    prompt = _prompt(line.client, event) if name == PROMPT else ""
    if name == START:
        session.opened = False  # a resumed session may be in another repo, or on another branch
    elif not prompt:
        return

    def show(context: str) -> None:
        _print({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})

    try:
        recall(line, session, prompt, show)
    except Failure as failure:
        if failure.status == 401 and name == START:  # it will not mend by itself
            advice = f"Run `{launcher.to_connect(line.client)}` with a new one."
            _print({"systemMessage": f"Memory Hub refuses the key. {advice}"})
        raise
    sessions.save(file, session)


def _print(output: Record) -> None:
    # Unbuffered, as the hook exits without flushing.
    data = json.dumps(output).encode() + b"\n"
    while data:
        data = data[os.write(1, data) :]


def _catch_up(line: Line, own: Path) -> None:
    """Take the last turn of sessions whose client was killed, or whose terminal was closed."""
    for file in sessions.unfinished(own):
        with sessions.locked(file, 0) as held:
            session = Session(file)
            if line.left < capturing.READING:
                return
            if held and (not session.id or places.is_off(session.cwd)):
                sessions.forget(file)
            elif held:
                messages, is_whole = capturing.gather(session, {}, is_stop=False)
                capturing.keep(line, session, messages)
                # It may only be busy, in which case there is more to come.
                if is_whole and not messages and sessions.idle_for(file) > ABANDONED:
                    sessions.mark_working(file, False)
                elif messages or not is_whole:
                    sessions.save(file, session)
    sessions.forget_old()
