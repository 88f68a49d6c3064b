"""Hold a conversation, and see what the hub made of it."""

import json
from itertools import count

from assets.models import Revision
from tests.cast import run_jobs

_calls = count()


def user(text, **fields):
    return [{"role": "user", "content": text, **fields}]


def assistant(text):
    return [{"role": "assistant", "content": text}]


def _tool(name, arguments, result):
    call = {
        "id": f"c{next(_calls)}",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": result},
    ]


def ran(command, code=0):
    return _tool("bash", {"command": command}, {"exit_code": code, "output": "done"})


def edited(path):
    return _tool("edit", {"path": path}, "ok")


def send(caller, *parts, session="one", end=True, **fields):
    messages = [one for part in parts for one in (user(part) if isinstance(part, str) else part)]
    caller.post("/capture", {"session": session, "messages": messages, "end": end, **fields}, 202)


def talk(caller, *parts, **fields):
    send(caller, *parts, **fields)
    run_jobs()


def live(shared=False):
    atoms = Revision.objects.live().filter(entry__kind="atom").order_by("pk")
    return [one for one in atoms if one.asset.shared == shared]


def live_texts(shared=False):
    return [one.text for one in live(shared)]


def causes(proposal):
    return sorted(finding["cause"] for finding in proposal["findings"])


def waiting(caller):
    return caller.list("/proposals?state=pending")


def atom(quote, text=None, turn=0, type="decision", confidence=0.9, **fields):
    values = {"turn": turn, "quote": quote, "type": type, "confidence": confidence}
    return values | {"text": text or quote, **fields}
