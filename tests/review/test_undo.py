from tests.cast import texts

TEXT = "Staging uses port 6543."


def undo(caller, outcome, status=None):
    return caller.post(f"/proposals/{outcome['proposal']}/undo", status=status)


def found(agent):
    return texts(agent.search("staging port"))


def test_an_edited_approval_goes_back_to_what_was_proposed(agent, reviewer):
    written = agent.remember(TEXT, share=True)
    reviewer.approve(written, text="Staging uses port 6543 for PgBouncer.")
    [change] = undo(reviewer, written)["changes"]
    assert (change["after"]["text"], change["after"]["agent"]) == (TEXT, "Builder")
    assert (found(agent), agent.get(f"/memories/{written['id']}")["state"]) == ([], "pending")
    reviewer.approve(written)
    assert found(agent) == [TEXT]


def test_a_rejection_can_become_an_approval(agent, reviewer):
    written = agent.remember(TEXT, share=True)
    reviewer.reject(written, note="No.")
    assert undo(reviewer, written)["verdict_note"] == ""
    reviewer.approve(written)
    assert found(agent) == [TEXT]


def test_a_superseded_memory_comes_back(agent, reviewer):
    old = reviewer.remember(TEXT, share=True)
    new = agent.remember("Staging uses port 5432.", share=True)
    reviewer.approve(new, resolution={"action": "supersede", "entry": old["id"]})
    assert len(undo(reviewer, new)["changes"]) == 1
    assert found(agent) == [TEXT]


def test_a_correction_and_its_trust_are_reverted(agent, reviewer):
    old = reviewer.remember(TEXT, share=True)
    reviewer.post(f"/memories/{old['id']}/trust", {"tier": "hint"})
    correction = agent.patch(f"/memories/{old['id']}", {"text": "Staging uses port 5432."})
    reviewer.approve(correction)
    undo(reviewer, correction)
    memory = agent.get(f"/memories/{old['id']}")
    assert (memory["text"], memory["tier"]) == (TEXT, "hint")
    reviewer.approve(correction)
    assert found(agent) == ["Staging uses port 5432."]


def test_a_withdrawal_and_a_share_are_reverted(owner, other_agent, reviewer):
    memory = reviewer.remember(TEXT, share=True)
    withdrawal = other_agent.delete(f"/memories/{memory['id']}", 202)
    reviewer.approve(withdrawal)
    undo(reviewer, withdrawal)
    assert found(other_agent) == [TEXT]

    share = owner.post("/assets", {"kind": "chat", "name": "Notes", "visibility": "team"})
    reviewer.approve(share)
    assert undo(reviewer, share)["state"] == "pending"
    other_agent.get(f"/assets/{share['id']}", 404)


def test_only_ones_own_verdict_and_only_while_nothing_built_on_it(agent, reviewer, admin):
    edited, withdrawn = (agent.remember(text, share=True) for text in (TEXT, "Tea is at four."))
    undo(reviewer, edited, 409)
    reviewer.approve(edited)
    reviewer.approve(withdrawn)
    undo(admin, edited, 403)
    admin.patch(f"/memories/{edited['id']}", {"text": "Staging uses port 5432."})
    admin.delete(f"/memories/{withdrawn['id']}")
    undo(reviewer, edited, 409)
    undo(reviewer, withdrawn, 409)


def test_a_rejected_share_stays_closed_once_its_owner_has_withdrawn_from_it(owner, reviewer):
    memory = owner.remember(TEXT, asset=owner.add_asset())
    share = owner.patch(f"/assets/{memory['asset']}", {"visibility": "team"})
    reviewer.reject(share)
    owner.delete(f"/memories/{memory['id']}")
    undo(reviewer, share, 409)


def test_verdicts_on_one_memory_are_undone_in_turn(agent, reviewer):
    written = agent.remember(TEXT, share=True)
    reviewer.approve(written)
    agent.post("/feedback", {"verdict": "helpful", "item": written["id"]})
    before = agent.search("staging port")[0]["score"]
    correction = agent.patch(f"/memories/{written['id']}", {"text": "Staging uses port 5432."})
    reviewer.approve(correction)
    undo(reviewer, correction)
    assert agent.search("staging port")[0]["score"] == before
    undo(reviewer, written)
    assert found(agent) == []


def test_a_conflict_comes_back_with_the_text_that_had_it(agent, reviewer):
    reviewer.remember(TEXT, share=True)
    rival = agent.remember("Staging uses port 5432.", share=True)
    reviewer.approve(rival)
    correction = agent.patch(f"/memories/{rival['id']}", {"text": "Staging is rebuilt nightly."})
    reviewer.approve(correction)
    undo(reviewer, correction)
    assert [len(item["conflicts"]) for item in agent.recall("staging port")["items"]] == [1, 1]


def test_a_later_validation_is_not_overruled(agent, reviewer, admin):
    written = agent.remember(TEXT, share=True)
    reviewer.approve(written)
    admin.reject(agent.delete(f"/memories/{written['id']}", 202))
    undo(reviewer, written, 409)


def test_a_share_is_not_reopened_after_its_owner_has_left(owner, reviewer, admin):
    share = owner.post("/assets", {"kind": "chat", "name": "Diary", "visibility": "team"})
    reviewer.reject(share)
    admin.delete("/members/olive")
    undo(reviewer, share, 404)
