import pytest

from tests.cast import ids, run_jobs, session_file, texts
from tests.tables import tables_holding

PORT = "Staging uses port 6543."
NEW_PORT = "Staging uses port 7654."


def test_a_private_memory_is_live_at_once_and_reads_back(agent):
    fields = {
        "type": "decision",
        "scope": {"repo": "example.com/a/b"},
        "valid_from": "2024-01-01T00:00:00Z",
        "confidence": 0.9,
        "evidence": [{"kind": "commit", "ref": "4be1f0a", "quote": ""}],
    }
    written = agent.post("/memories", {"text": PORT, **fields}, 201)
    assert (written["state"], written["proposal"]) == ("live", None)
    expected = fields | {"text": PORT, "author": "olive", "agent": "Builder", "version": 1}
    assert agent.get(f"/memories/{written['id']}").items() >= expected.items()
    assert agent.get(f"/assets/{written['asset']}")["visibility"] == "private"


@pytest.mark.parametrize(
    ("evidence", "kind"),
    [
        ("https://example.com/pull/4", "url"),
        ("4be1f0a", "commit"),
        ("seen in the logs", "note"),
        ({"test": "test_port"}, "test"),
        ([{"type": "issue", "ref": "PAY-4"}], "issue"),
    ],
)
def test_evidence_may_be_given_loosely(agent, evidence, kind):
    written = agent.remember(PORT, evidence=evidence)
    assert [row["kind"] for row in agent.get(f"/memories/{written['id']}")["evidence"]] == [kind]


@pytest.mark.parametrize("share", [False, True])
def test_an_exact_repeat_gives_the_existing_one(agent, share):
    first = agent.remember(PORT, share=share)
    assert (
        agent.post("/memories", {"text": "Staging  uses\nport 6543.", "share": share}, 200) == first
    )
    elsewhere = {"text": PORT, "share": share, "scope": {"environment": "eu"}}
    assert agent.post("/memories", elsewhere, 201)["id"] != first["id"]


def test_who_repeats_a_candidate_can_follow_its_proposal(agent, other_agent):
    first = agent.remember(PORT, share=True)
    other_agent.get(f"/proposals/{first['proposal']}", 404)
    assert other_agent.remember(PORT, share=True) == first
    assert other_agent.get(f"/proposals/{first['proposal']}")["state"] == "pending"
    other_agent.post(f"/proposals/{first['proposal']}/cancel", status=403)


def test_a_repeat_never_joins_what_was_held_while_the_asset_was_private(owner, reviewer, teammate):
    asset = owner.add_asset()
    held = owner.remember(PORT, asset=asset, confidence=0.1, evidence="told in confidence")
    reviewer.approve(owner.patch(f"/assets/{asset}", {"visibility": "team"}))
    again = teammate.post("/memories", {"text": PORT, "asset": asset}, 201)
    teammate.get(f"/proposals/{held['proposal']}", 404)
    assert reviewer.approve(again)["state"] == "approved"


def test_superseding_retires_the_old_one_in_the_same_version(agent):
    old = agent.remember(PORT)
    new = agent.remember(NEW_PORT, supersedes=old["id"])
    assert (new["state"], new["findings"]) == ("live", [])
    assert texts(agent.search("staging port")) == [NEW_PORT]
    assert agent.get(f"/memories/{old['id']}")["state"] == "retired"
    assert texts(agent.list(f"/assets/{old['asset']}/entries?version=1")) == [PORT]
    assert agent.get(f"/assets/{old['asset']}")["version"] == 2
    agent.post("/memories", {"text": "Another.", "supersedes": old["id"]}, 409)


def test_superseding_a_shared_memory_serves_never_both_and_never_neither(agent, reviewer):
    old = reviewer.remember(PORT, share=True)
    new = agent.remember(NEW_PORT, supersedes=[old["id"]])
    assert agent.remember(NEW_PORT, supersedes=[old["id"]]) == new
    assert texts(agent.recall("staging port")["items"]) == [PORT]
    reviewer.approve(new)
    assert texts(agent.recall("staging port")["items"]) == [NEW_PORT]


def test_superseding_stays_within_an_asset(agent):
    body = {"text": NEW_PORT, "share": True, "supersedes": agent.remember(PORT)["id"]}
    assert agent.post("/memories", body, 400)["error"]["field"] == "supersedes"


def test_a_patch_keeps_the_id_and_what_it_does_not_name(agent):
    written = agent.remember(PORT, type="decision", evidence="4be1f0a", valid_to="2999-01-01")
    path = f"/memories/{written['id']}"
    assert agent.patch(path, {"text": NEW_PORT, "valid_to": None})["id"] == written["id"]
    agent.patch(path, {"text": NEW_PORT})  # changes nothing, so it makes no version
    memory = agent.get(path)
    assert (memory["text"], memory["type"], memory["valid_to"]) == (NEW_PORT, "decision", None)
    assert (memory["evidence"][0]["ref"], memory["version"]) == ("4be1f0a", 2)


def test_the_approved_text_is_served_while_a_correction_waits(agent, reviewer):
    path = f"/memories/{reviewer.remember(PORT, share=True)['id']}"
    correction = agent.patch(path, {"text": NEW_PORT})
    assert (correction["state"], agent.get(path)["text"]) == ("pending", PORT)
    assert texts(agent.search("staging port")) == [PORT]
    reviewer.approve(correction)
    assert texts(agent.search("staging port")) == [NEW_PORT]


def test_correcting_again_replaces_ones_own_waiting_correction(agent, other_agent, reviewer):
    path = f"/memories/{reviewer.remember(PORT, share=True)['id']}"
    theirs = other_agent.patch(path, {"text": "Staging uses port 1."})
    first = agent.patch(path, {"text": "Staging uses port 76.", "type": "decision"})
    second = agent.patch(path, {"text": NEW_PORT})
    waiting = reviewer.list("/proposals?state=pending")
    assert ids(waiting) == [theirs["proposal"], second["proposal"]]
    assert agent.get(f"/proposals/{first['proposal']}")["replaced_by"] == second["proposal"]
    after = waiting[1]["changes"][0]["after"]
    assert (after["text"], after["type"]) == (NEW_PORT, "decision")


def test_editing_a_candidate_replaces_its_proposal(agent, reviewer):
    first = agent.remember(PORT, share=True)
    reviewer.patch(f"/memories/{first['id']}", {"text": NEW_PORT}, 403)
    second = agent.patch(f"/memories/{first['id']}", {"text": NEW_PORT})
    old = agent.get(f"/proposals/{first['proposal']}")
    assert (old["state"], old["replaced_by"]) == ("replaced", second["proposal"])
    reviewer.approve(first, 409)
    reviewer.approve(second)
    assert [(hit["id"], hit["text"]) for hit in agent.search("port")] == [(first["id"], NEW_PORT)]


def test_withdraw_and_restore(agent, owner):
    path = f"/memories/{agent.remember(PORT)['id']}"
    agent.delete(path, 204)
    assert agent.search("port") == owner.search("port") == []
    agent.get(path, 404)
    assert owner.get(path)["state"] == "withdrawn"
    owner.patch(path, {"text": NEW_PORT}, 409)
    assert owner.post(f"{path}/restore")["state"] == "live"
    assert texts(agent.search("port")) == [PORT]


def test_withdrawing_a_shared_memory_waits_for_review(agent, teammate, reviewer):
    path = f"/memories/{reviewer.remember(PORT, share=True)['id']}"
    asked = agent.delete(path, 202)
    assert teammate.delete(path, 202)["proposal"] == asked["proposal"]
    assert texts(agent.search("port")) == [PORT]
    reviewer.approve(asked)
    assert agent.search("port") == []
    teammate.post(f"{path}/restore", status=403)


def test_deleting_a_candidate_cancels_its_proposal(agent, reviewer):
    written = agent.remember(PORT, share=True)
    agent.delete(f"/memories/{written['id']}", 204)
    assert agent.get(f"/memories/{written['id']}")["state"] == "cancelled"
    reviewer.approve(written, 409)


def test_sharing_copies_the_quote_and_nothing_else_of_the_session(agent, reviewer):
    said = {"role": "user", "id": "m1", "content": "I am interviewing elsewhere. Port is 6543."}
    agent.post("/capture", {"session": "s", "messages": [said]})
    private = agent.remember(PORT, evidence={"turn": "m1", "quote": "Port is 6543."})
    copy = agent.post(f"/memories/{private['id']}/share", status=201)
    approved = reviewer.approve(copy)
    assert copy["id"] != private["id"]
    assert approved["changes"][0]["after"]["evidence"][0]["quote"] == "Port is 6543."
    assert "interviewing" not in str([approved, reviewer.search("interviewing elsewhere")])
    assert ids(agent.recall("staging port")["items"]) == [copy["id"]]


def test_only_an_admin_purges_what_is_shared_and_no_agent_purges(agent, reviewer, owner):
    shared, private = reviewer.remember(PORT, share=True), agent.remember("Lunch is at noon.")
    reviewer.delete(f"/memories/{shared['id']}?purge=true", 403)
    agent.delete(f"/memories/{private['id']}?purge=true", 403)
    owner.delete(f"/memories/{private['id']}?purge=true", 204)


def test_a_purge_leaves_the_text_in_no_table(agent, admin):
    word = "zanzibar"
    fields = {"scope": {"path": f"{word}/"}, "evidence": {"ref": word, "quote": word}}
    written = agent.remember(f"The door code is {word}.", share=True, **fields)
    path, asset = f"/memories/{written['id']}", written["asset"]
    amended = {"text": f"The gate code is {word}.", "note": word}
    admin.call("post", f"/proposals/{written['proposal']}/approve", amended, idempotency_key="a")
    admin.patch(path, {"text": f"The vault code is {word}."})
    admin.reject(agent.patch(path, {"text": f"It is {word}."}), note=word)
    admin.put(f"/agents/Builder/bindings/{asset}", {"version": 1})
    pack = agent.recall("code")["pack"]
    agent.post("/feedback", {"verdict": "wrong", "item": written["id"], "note": word})
    waiting = agent.patch(path, {"text": f"Or {word} backwards."})
    run_jobs()
    assert {"assets_revision", "assets_passage", "replays_replay"} <= tables_holding(word)

    admin.delete(f"{path}?purge=true", 204)

    assert tables_holding(word) == set()
    admin.get(path, 404)
    admin.post(f"{path}/restore", status=404)
    admin.approve(waiting, 409)
    admin.post(f"/assets/{asset}/rollback", {"version": 1})
    assert admin.list(f"/assets/{asset}/entries") == agent.recall("code")["items"] == []
    assert agent.get(f"/packs/{pack}")["items"] == []


def test_a_purged_skill_file_leaves_no_bytes(owner):
    asset = owner.add_skill("deploy", "About zanzibar.", "Say zanzibar.")
    [entry] = owner.list(f"/assets/{asset}/entries")
    owner.delete(f"/memories/{entry['id']}?purge=true", 204)
    assert tables_holding("zanzibar") == set()


def test_a_purged_memory_is_not_extracted_again(owner):
    files = {"s.jsonl": session_file("We decided to use Postgres for the ledger.")}
    owner.upload(files)
    run_jobs()
    [memory] = owner.search("ledger", kinds=["atom"])
    owner.delete(f"/memories/{memory['id']}?purge=true")
    owner.upload(files, share=True)
    run_jobs()
    assert owner.search("ledger", kinds=["atom"]) == owner.list("/proposals") == []
