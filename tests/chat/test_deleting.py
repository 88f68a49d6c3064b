import json
import threading

import pytest
from django.db import connection

from assets.models import Corpus, Passage, Vector
from hub.jobs.models import Job
from hub.pipeline import extraction
from tests.cast import ids, run_job, run_jobs, session_file, texts
from tests.chat.steps import html, session_of, submit
from tests.local.hubs import wait_for
from tests.tables import tables_holding

RULE = "We must never mention zanzibar to customers."
CHOICE = "We decided to use quokkadb for the ledger because it has exact decimals."
OTHER = "We must always run migrations before deploying the worker."


def command(call_id, text, output):
    function = {"name": "bash", "arguments": {"command": text}}
    return [
        {"role": "assistant", "tool_calls": [{"id": call_id, "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "content": output, "is_error": False},
    ]


def atoms(caller, asset):
    return [one for one in caller.list(f"/assets/{asset}/entries") if one["kind"] == "atom"]


def test_nothing_of_a_deleted_session_is_left(owner, agent, reviewer):
    agent.say(OTHER, session="two", end=True)
    run_jobs()
    before = Corpus.objects.values_list("passages", flat=True).get()
    messages = [
        {"role": "user", "name": "zanzibar", "content": f"Fix the zanzibar banner. {RULE}"},
        *command("c1", "sed -i s/zanzibar// banner.py", "zanzibar is gone"),
        *command("c2", "pytest tests/test_zanzibar.py", "3 passed"),
        {"role": "user", "content": CHOICE},
    ]
    scope = {"repo": "https://git.example/zanzibar.git", "branch": "zanzibar"}
    agent.post("/capture", {"session": "one", "messages": messages, "scope": scope, "end": True})
    session = session_of(owner)
    agent.recall("May we mention zanzibar to customers?")
    pack = agent.recall("What is the weather in zanzibar?", session="one")["pack"]
    [turn, *_rest] = owner.list(f"/sessions/{session['id']}/turns")
    agent.post("/feedback", {"verdict": "wrong", "item": turn["id"], "note": "zanzibar"})
    agent.post("/feedback", {"verdict": "missed", "pack": pack, "note": "zanzibar"})
    owner.post(f"/sessions/{session['id']}/share")
    run_jobs()
    waiting, refused = reviewer.list("/proposals?state=pending")[:2]
    reviewer.post(f"/proposals/{waiting['id']}/comments", {"text": "zanzibar? quokkadb?"})
    reviewer.post(f"/proposals/{refused['id']}/reject", {"note": "Not zanzibar or quokkadb."})
    for kind, arguments in [("extract", {"session": session["id"]}), ("scenarios", {})]:
        failed = {"state": "failed", "error": "ModelFailed: zanzibar", "arguments": arguments}
        Job.objects.create(team=owner.team, user=owner.user, kind=kind, **failed)
    assert {"assets_toolcall", "assets_revision"} <= tables_holding("zanzibar")

    owner.delete(f"/sessions/{session['id']}", 204)
    for _again in range(2):
        assert tables_holding("zanzibar") == tables_holding("quokkadb") == set()
        run_jobs()
    owner.get(f"/sessions/{session['id']}", 404)
    assert texts(atoms(owner, session["asset"])) == [OTHER]
    assert reviewer.list("/proposals?state=pending") == []
    assert texts(owner.list("/offers")) == [OTHER]
    assert Corpus.objects.get().passages == Passage.objects.count() >= before
    assert not Vector.objects.exclude(passage__in=Passage.objects.all()).exists()


def test_only_its_owner_deletes_a_session_in_person(owner, agent, admin, outsider):
    agent.say(RULE)
    path = f"/sessions/{session_of(owner)['id']}"
    for caller, status in [(agent, 403), (admin, 404), (outsider, 404)]:
        caller.get(f"{path}/deletion", status)
        caller.delete(path, status)
    submit(admin, f"{path[1:]}/delete", 404)
    owner.delete(path, 204)
    owner.delete(path, 404)


def test_what_rests_on_something_else_stays_without_the_quote(owner):
    written = owner.remember(OTHER)
    owner.say(RULE, session="two", end=True)
    run_jobs()
    owner.say(RULE, OTHER, end=True)
    session = session_of(owner)
    reach = owner.get(f"/sessions/{session['id']}/deletion")
    assert (len(reach["kept"]), reach["erased"]) == (2, [])

    owner.delete(f"/sessions/{session['id']}")
    left = {one["text"]: len(one["evidence"]) for one in atoms(owner, session["asset"])}
    assert left == {RULE: 1, OTHER: 0}
    owner.delete(f"/sessions/{session_of(owner, 'two')['id']}")
    assert ids(atoms(owner, session["asset"])) == [written["id"]]


@pytest.mark.parametrize("withdraw", [False, True])
def test_an_approved_copy_is_the_teams(owner, reviewer, withdraw):
    owner.say(RULE, end=True)
    session = session_of(owner)
    [offer] = owner.list("/offers")
    copy = owner.post(f"/offers/{offer['id']}/share")
    reviewer.approve(copy)
    path = f"sessions/{session['id']}/delete"
    assert "1 approved copy is the team's" in html(owner, path)

    submit(owner, path, withdraw="true" if withdraw else "")
    left = reviewer.get(f"/memories/{copy['id']}")
    assert (left["state"], left["text"], left["evidence"]) == ("live", RULE, [])
    kinds = [one["kind"] for one in reviewer.list("/proposals?state=pending")]
    assert kinds == ["withdraw"] * withdraw


def test_what_it_replaced_is_proposed_again(owner):
    old = owner.remember("Staging uses port 5432.")
    owner.say("Staging moved to 6543.", "No, to 7000.")
    session, last = session_of(owner), old
    for turn in owner.list(f"/sessions/{session['id']}/turns"):
        evidence = {"turn": turn["id"], "quote": turn["text"]}
        last = owner.remember(turn["text"], supersedes=last["id"], evidence=evidence)
    path = f"sessions/{session['id']}/delete"
    assert "Staging uses port 5432." in html(owner, path)

    assert "1 memory that it had replaced waits in your review queue" in submit(owner, path)
    assert owner.recall("Which port does staging use?")["items"] == []
    [proposal] = owner.list("/proposals?state=pending")
    assert "conversation that was deleted" in html(owner, f"review/{proposal['id']}")
    owner.approve({"proposal": proposal["id"]})
    assert ids(owner.recall("Which port does staging use?")["items"]) == [old["id"]]


def test_an_import_brings_it_back_only_if_asked(owner):
    files = {"one.jsonl": session_file(RULE, "Noted.", CHOICE)}
    owner.upload(files)
    session = session_of(owner)
    first = atoms(owner, session["asset"])
    owner.delete(f"/memories/{first[0]['id']}?purge=true")
    owner.post(f"/sessions/{session['id']}/read-again")
    run_jobs()
    assert len(atoms(owner, session["asset"])) == len(first) - 1

    owner.delete(f"/sessions/{session['id']}")
    [report] = owner.upload(files)["files"]
    assert "had deleted" in report["warnings"][0] and owner.list("/sessions") == []
    owner.upload(files, with_deleted=True)
    assert sorted(texts(atoms(owner, session_of(owner)["asset"]))) == sorted(texts(first))
    assert owner.upload(files)["files"][0]["warnings"] == []


def test_one_without_an_id_stays_deleted_as_it_grows(owner, teammate):
    def file(*said):
        return {"talk.json": json.dumps([{"role": "user", "content": text} for text in said])}

    owner.upload(file("Hello.", RULE))
    owner.delete(f"/sessions/{owner.list('/sessions')[0]['id']}")
    assert owner.upload(file("Hello.", RULE, CHOICE))["files"][0]["turns"] == 0
    assert owner.upload(file("Hello.", CHOICE))["files"][0]["turns"] == 2
    assert teammate.upload(file("Hello.", RULE))["files"][0]["turns"] == 2


def test_an_extraction_under_way_stores_nothing(owner, monkeypatch):
    owner.say(RULE, end=True)
    [session], extract = owner.list("/sessions"), extraction.extract_session

    def deleted_meanwhile(job):
        commit = extract(job)
        owner.delete(f"/sessions/{session['id']}")
        return commit

    monkeypatch.setattr(extraction, "extract_session", deleted_meanwhile)
    run_job(Job.objects.get(kind="extract").pk)
    run_jobs()
    assert tables_holding("zanzibar") == set()


@pytest.mark.django_db(transaction=True)
def test_an_extraction_that_is_storing_is_waited_for(owner, monkeypatch):
    owner.say(RULE, end=True)
    [session], extract = owner.list("/sessions"), extraction.extract_session
    stored = threading.Event()

    def is_waited_for():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()

    def slow(job):
        commit = extract(job)

        def commit_and_linger():
            commit()
            stored.set()
            wait_for(is_waited_for, "the deletion")

        return commit_and_linger

    def work():
        run_job(Job.objects.get(kind="extract").pk)
        connection.close()

    monkeypatch.setattr(extraction, "extract_session", slow)
    worker = threading.Thread(target=work)
    worker.start()
    assert stored.wait(60)
    owner.delete(f"/sessions/{session['id']}")
    worker.join()
    assert "assets_entry" in tables_holding("atom")
    assert tables_holding("zanzibar") == set()


def test_a_purge_with_turns_reaches_commands(owner):
    messages = [{"role": "user", "content": RULE}, *command("c", f"echo '{RULE}'", "Done.")]
    messages += command("d", "cat notes", RULE.replace(" to ", "\nto "))
    owner.post("/capture", {"session": "one", "messages": messages, "end": True})
    session = session_of(owner)
    [atom] = atoms(owner, session["asset"])
    owner.delete(f"/memories/{atom['id']}?purge=true&turns=true")
    run_jobs()
    assert texts(owner.list(f"/sessions/{session['id']}/calls")) == ["echo '[purged]'", "cat notes"]
    assert tables_holding("zanzibar") == set()
