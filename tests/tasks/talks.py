"""Conversations with tool calls, as an agent captures them."""

import itertools
import json

from tests.cast import run_jobs

REPO = "github.com/acme/shop"
_ids = itertools.count()


def user(text):
    return [{"role": "user", "content": text}]


def agent_says(text):
    return [{"role": "assistant", "content": text}]


def _call(name, arguments, output, ok):
    id = f"call-{next(_ids)}"
    call = {"id": id, "function": {"name": name, "arguments": json.dumps(arguments)}}
    result = {"role": "tool", "tool_call_id": id, "content": output}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        result if ok is None else result | {"is_error": not ok},
    ]


def run(command, output="", ok=True):
    return _call("bash", {"command": command}, output, ok)


def edit(path):
    return _call("edit", {"path": path}, "", True)


def talk(caller, *parts, session="one", day=None, repo=REPO, **fields):
    """Capture, and let the jobs run. `day` is one of May 2026."""
    when = {"timestamp": f"2026-05-{day:02}T10:00:00Z"} if day else {}
    messages = [message | when for part in parts for message in part]
    body = {"session": session, "messages": messages, "scope": {"repo": repo}, "end": True}
    caller.post("/capture", body | fields, 202)
    run_jobs()


def found(caller):
    """Oldest first, in full."""
    rows = caller.list("/tasks?origin=found")
    return [caller.get(f"/tasks/{row['id']}") for row in reversed(rows)]


def names(caller):
    return [task["name"] for task in found(caller)]


ROUNDING = [
    user("Fix the rounding of invoice totals."),
    edit("src/billing/invoice.py"),
    run("pytest tests/billing", "12 passed"),
    agent_says("I fixed the rounding by using Decimal."),
]


def release(version="2.4.1", *more):
    return [
        user(f"Release version {version} of the payments service."),
        run(f"docker build -t payments:{version} ."),
        run(f"docker push payments:{version}"),
        run("kubectl apply -f old.yaml", "error: no such file", ok=False),
        run(f"helm upgrade payments charts/payments --namespace staging --set tag={version}"),
        *more,
        run("kubectl rollout status deploy/payments", "successfully rolled out"),
        agent_says("Released. If it misbehaves, run `helm rollback payments`."),
    ]
