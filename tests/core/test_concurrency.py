"""Real threads on real connections, which commit."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection
from django.test import Client

from assets.models import Asset, Corpus, Passage, Session, Task, Turn
from hub.jobs.models import Job
from tests.cast import run_job, run_jobs, session_file, skill_file

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*calls):
    barrier = threading.Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            barrier.wait(30)
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def request(caller, method, path, body=None, **headers):
    client = Client(headers={"Authorization": f"Bearer {caller.token}", **headers})
    return partial(getattr(client, method), f"/api/v1{path}", body or {}, "application/json")


def statuses(responses):
    return sorted(response.status_code for response in responses)


def test_of_several_verdicts_one_counts(agent, reviewer, admin):
    for letter in "abc":
        written = agent.remember(f"Idea {letter}.", share=True)
        path = f"/proposals/{written['proposal']}"
        responses = at_once(
            request(reviewer, "post", f"{path}/approve"),
            request(admin, "post", f"{path}/approve"),
            request(admin, "post", f"{path}/reject"),
        )
        assert statuses(responses) == [200, 409, 409]
    approved = admin.list("/proposals?state=approved")
    assert len(admin.list(f"/assets/{written['asset']}/entries")) == len(approved)


def test_of_two_corrections_to_one_memory_one_is_stale(agent, other_agent, reviewer):
    path = f"/memories/{reviewer.remember('Old.', share=True)['id']}"
    proposals = [
        bot.patch(path, {"text": bot.agent.name})["proposal"] for bot in (agent, other_agent)
    ]
    responses = at_once(*(request(reviewer, "post", f"/proposals/{p}/approve") for p in proposals))
    assert statuses(responses) == [200, 409]


def test_one_idempotency_key_has_one_effect(agent):
    body = {"kind": "wiki", "name": "Docs"}
    responses = at_once(
        *(request(agent, "post", "/assets", body, idempotency_key="k") for _ in range(4))
    )
    assert statuses(responses) == [201] * 4
    assert {r.json()["id"] for r in responses} == {Asset.objects.get(kind="wiki").pk}


def test_captures_on_one_new_session_and_task(agent):
    def capture(number):
        messages = [{"role": "user", "content": "Hello.", "id": id} for id in ("same", str(number))]
        return request(
            agent, "post", "/capture", {"session": "s", "task": "t", "messages": messages}
        )

    responses = at_once(*map(capture, range(6)))
    assert sum(response.json()["accepted"] for response in responses) == 7
    assert sorted(Turn.objects.values_list("position", flat=True)) == list(range(7))
    assert Session.objects.get().task == Task.objects.get()


def test_first_use_of_personal_memory(agent):
    said = ["Same."] * 3 + ["Cats purr.", "Dogs bark."]
    responses = at_once(*(request(agent, "post", "/memories", {"text": text}) for text in said))
    assert statuses(responses) == [200, 200, 201, 201, 201]
    [asset] = {response.json()["asset"] for response in responses}
    assert [row["version"] for row in agent.list(f"/assets/{asset}/versions")] == [3, 2, 1]


def test_doubts_open_one_proposal(agent, other_agent, reviewer):
    body = {"verdict": "wrong", "item": reviewer.remember("Old.", share=True)["id"]}
    at_once(*(request(bot, "post", "/feedback", body) for bot in (agent, other_agent, agent)))
    assert len(reviewer.list("/proposals")) == 1


def test_two_admins_cannot_both_step_down(admin, owner):
    admin.patch("/members/olive", {"role": "admin"})
    responses = at_once(
        request(admin, "patch", "/members/adam", {"role": "member"}),
        request(owner, "patch", "/members/olive", {"role": "member"}),
    )
    assert statuses(responses) == [200, 409]


def test_the_same_import_twice_stores_it_once(owner):
    files = {"a/SKILL.md": skill_file("a"), "s.jsonl": session_file("Hello.")}
    reports = at_once(partial(owner.upload, files), partial(owner.upload, files))
    results = sorted(file["result"] for report in reports for file in report["files"])
    assert results == ["added", "added", "unchanged", "unchanged"]


def test_workers_writers_and_reviewers_do_not_block_each_other(agent, admin):
    files = {"s.jsonl": session_file("We decided to use Postgres for the ledger.")}
    agent.upload(files, share=True)
    rejected, purged = agent.remember("Idea.", share=True), admin.remember("Old.", share=True)
    workers = [partial(run_job, job.pk) for job in Job.objects.all()] * 2
    at_once(
        partial(admin.reject, rejected),
        partial(admin.delete, f"/memories/{purged['id']}?purge=true"),
        partial(agent.upload, files, share=True),
        partial(agent.recall, "Postgres ledger"),
        *workers,
    )
    run_jobs()
    assert set(Job.objects.values_list("state", "attempts")) == {("done", 1)}
    assert len(admin.list("/proposals?state=pending")) == 1
    assert Corpus.objects.get().passages == Passage.objects.count()
