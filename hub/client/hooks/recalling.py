"""Ask the hub for a pack, and hand it to the client."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from hub.client.hooks.messages import Record, string
from hub.client.hooks.sessions import Session
from hub.client.hooks.transport import Line, ask

# The hub counts a token for every four characters at least, so this stays under MAX_CONTEXT.
BUDGET = 2000
MAX_CONTEXT = 9500  # past 10,000, Claude Code shows the model only a preview
MAX_PACKS = 200
EACH_END = 4000  # of a prompt: what is pasted goes in the middle
_CLOSING = "</team_memory>"


def recall(line: Line, session: Session, prompt: str, show: Callable[[str], None]) -> None:
    """A pack counts as received only once it is shown, so one that came too late comes again."""
    if len(prompt) > 2 * EACH_END:
        prompt = f"{prompt[:EACH_END]}\n{prompt[-EACH_END:]}"
    environment = os.environ.get("HUB_ENVIRONMENT", "").strip()
    request = {
        "query": prompt,
        "start": not session.opened,
        "resend": not session.packs,
        "received_packs": session.packs,
        "session": session.id,
        "scope": {**session.scope, "environment": environment} if environment else session.scope,
        "task": session.task,
        "budget_tokens": BUDGET,
    }
    answer = ask(line, "/recall", json.dumps(request).encode(), "context")
    whole = string(answer["context"]) + _withdrawals(answer)
    if context := _fitted(whole):
        show(context)
    if context == whole:
        session.opened = True
        if pack := string(answer.get("pack")):
            # The first holds the bindings. An empty one still tells when the session last asked.
            session.packs = session.packs[:1] + [*session.packs[1:], pack][-MAX_PACKS + 1 :]


def _withdrawals(answer: Record) -> str:
    ids = answer.get("withdrawn")
    if not ids or not isinstance(ids, list):
        return ""
    named = ", ".join(map(string, ids[:20]))
    return f"\n<team_memory>\nWithdrawn, so no longer to be relied on: {named}\n{_CLOSING}"


def _fitted(context: str) -> str:
    """By whole items. The client counts in UTF-16."""
    units = context.encode("utf-16-le", "replace")
    if len(units) <= 2 * MAX_CONTEXT:
        return context
    items = units[: 2 * MAX_CONTEXT].decode("utf-16-le", "ignore").rpartition("\n- ")[0]
    return items and f"{items}\n{_CLOSING}"
