import json

from assets.models import Session, Task, ToolCall, Turn
from tests.cast import run_jobs
from tests.compat.skills.steps import call, names, ran

STEPS = (
    "docker build -t payments:2.4.1 .",
    "docker push payments:2.4.1",
    "helm upgrade payments charts/payments",
    "kubectl rollout status deploy/payments",
)
ASKED = {"role": "user", "content": "Release version 2.4.1 of the payments service."}
ANSWERED = {"role": "assistant", "content": "Released."}


def add(caller, messages, session="one", **body):
    return call(caller, "conversation/add", session_id=session, messages=messages, **body)


def archive(caller, session="one"):
    return call(caller, "conversation/force-archive", session_id=session)


def test_a_transcript_becomes_a_skill_once_its_owner_approves(agent, owner):
    calls = [turn for step in STEPS for turn in ran(json.dumps({"command": step}))]
    for messages in ([ASKED, *calls[:2]], [ASKED, *calls, ANSWERED], [ASKED, *calls, ANSWERED]):
        answer = call(agent, "extract", session_id="one", messages=messages, task_id="job-7")
    assert (Turn.objects.count(), ToolCall.objects.filter(ok=True).count()) == (6, 4)
    assert answer["ok"] and answer["archive_key"] == Session.objects.get().pk
    run_jobs()
    assert not names(agent) and not Task.objects.filter(found_in=None)
    [proposal] = owner.list("/proposals?state=pending")
    owner.approve({"proposal": proposal["id"]})
    [name] = names(agent)
    assert "docker push" in call(agent, "get-by-name", skill_name=name)["content"]


def test_turns_gather_until_they_are_archived(agent, other_agent, owner):
    task = owner.post("/tasks", {"name": "Release"})["id"]
    whole = json.dumps({"name": "exec", "arguments": {"cmd": "make"}})
    first, last = ran("pytest", "a", "Exit code 1\n2 failed")
    calls = [*ran(whole, "b", tool=None), *ran('{"path": "a.py"}', "c", tool="edit")]
    for messages in ([ASKED, first], [ASKED, first], [last, *calls]):
        assert add(agent, messages, task_id="release") == {"status": "ok"}
    assert (Session.objects.get().task_id, Turn.objects.filter(role="user").count()) == (task, 1)
    assert list(ToolCall.objects.values_list("kind", "text", "ok")) == [
        ("command", "pytest", False),
        ("command", "make", True),
        ("edit", "a.py", True),
    ]
    assert archive(other_agent)["status"] == "empty"
    assert [archive(agent)["status"] for _twice in range(2)] == ["archived", "empty"]
    run_jobs()
    assert Session.objects.get().extracted_count == 4

    reads = [ran("{}", f"read-{number}", tool="read") for number in range(10)]
    assert add(agent, [turn for pair in reads[:9] for turn in pair]) == {"status": "ok"}
    assert add(agent, reads[9])["archived"]["reason"] == "tool_calls"
    echo = {"role": "user", "content": "<available_skills>\n- a: B.\n</available_skills>\nGo on."}
    assert add(agent, [echo]) == add(agent, [echo]) == {"status": "ok"}
    assert Turn.objects.filter(text="Go on.").count() == 2
    long = {"role": "user", "content": "长" * 14_000, "timestamp": 1_780_000_000_000}
    assert add(agent, [long], "two")["archived"]["reason"] == "bytes"
