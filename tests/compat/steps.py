"""Calling the adapters' routes as their clients do."""

import re

from tests.cast import run_jobs

SERVICE = {"x-tdai-service-id": "default"}
# What Hermes and OpenClaw send unless they are told otherwise.
DEFAULTS = dict.fromkeys(["team_id", "agent_id", "user_id"], "default")

FRIDAYS = "Never deploy on Fridays."
PORT = "The staging database listens on port 6543."


def v3(caller, route, code=0, prefix="v3", **body):
    """The envelope's data, or its message if it is a refusal."""
    response = caller.client.post(
        f"/{prefix}/{route}", DEFAULTS | body, "application/json", headers=SERVICE
    )
    answer = response.json()
    assert (response.status_code, answer["code"]) == (code or 200, code), answer
    assert re.fullmatch("req-[0-9a-f]{16}", answer["request_id"])
    assert isinstance(answer.get("data", {}), dict)
    return answer["message"] if code else answer.get("data")


def v1(caller, route, status=200, **body):
    response = caller.client.post(f"/{route}", body, "application/json")
    assert response.status_code == status, response.content
    return response.json()


def add(caller, *said, session="one", **fields):
    """The person and the assistant take turns. Returns the ids."""
    roles = ["user", "assistant"] * len(said)
    messages = [
        {"role": r, "content": text, **fields} for r, text in zip(roles, said, strict=False)
    ]
    return v3(caller, "conversation/add", session_id=session, messages=messages)["accepted_ids"]


def contents(rows):
    return [row["content"] for row in rows]


def turns(caller, **body):
    return contents(v3(caller, "conversation/query", **body)["messages"])


def atoms(caller, **body):
    return contents(v3(caller, "atomic/query", **body)["items"])


def found(caller, query, **body):
    return contents(v3(caller, "atomic/search", query=query, **body)["items"])


def paths(caller, **body):
    return [entry["path"] for entry in v3(caller, "scenario/ls", **body)["entries"]]


def core(caller):
    return v3(caller, "core/read")["content"]


def know(caller, *texts, **fields):
    """The last one's outcome, once the layers have caught up."""
    outcomes = [caller.remember(text, **fields) for text in texts]
    run_jobs()
    return outcomes[-1]
