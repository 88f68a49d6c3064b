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
