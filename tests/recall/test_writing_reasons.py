import pytest

RULE, WHY = "Run migrations on the direct port.", "The pooler drops advisory locks."
OTHER = "Long transactions time out after a minute."


@pytest.fixture
def why(reviewer):
    return reviewer.remember(WHY, share=True)["id"]


def read(caller, memory, link="because_of"):
    return caller.get(f"/memories/{memory if isinstance(memory, str) else memory['id']}")[link]


def under_review(reviewer, outcome):
    shown = reviewer.get(f"/proposals/{outcome['proposal']}/context")["reasons"]
    return [link["reason"]["text"] for link in shown]


def test_links_show_from_both_ends(agent):
    why, old = agent.remember(WHY)["id"], agent.remember("Use the pooler for everything.")["id"]
    rule = agent.remember(RULE, because_of=why, supersedes=old)["id"]
    assert (read(agent, rule), read(agent, why, "reason_for")) == ([why], [rule])
    assert (read(agent, rule, "supersedes"), read(agent, old, "superseded_by")) == ([old], [rule])
    agent.delete(f"/memories/{why}")
    assert read(agent, rule) == []


def test_bad_reasons_are_refused(agent, teammate, owner):
    why, gone = agent.remember(WHY)["id"], owner.remember(OTHER)["id"]
    owner.delete(f"/memories/{gone}")
    [skill] = owner.list(f"/assets/{owner.add_skill('deploy')}/entries")
    for caller, body, status in [
        (teammate, {"because_of": why}, 404),
        (owner, {"because_of": gone}, 409),
        (owner, {"because_of": skill["id"]}, 400),
        (agent, {"because_of": [7]}, 400),
        (agent, {"because_of": why, "text": WHY}, 400),
        (agent, {"because_of": why, "supersedes": why}, 400),
        (agent, {"because_of": why, "share": True}, 400),  # no reviewer could read it
    ]:
        error = caller.post("/memories", {"text": RULE, **body}, status)["error"]
        assert error["field"].startswith("because_of")
    agent.patch(f"/memories/{why}", {"because_of": why}, 400)


def test_a_hidden_end_is_neither_named_nor_removed(reviewer, admin, owner, why):
    private = reviewer.remember(OTHER)["id"]
    rule = reviewer.remember(RULE, share=True, because_of=[private, why])["id"]
    owner.remember("I avoid the pooler.", because_of=why)
    assert (read(admin, rule), read(admin, why, "reason_for")) == ([why], [rule])
    page = admin.browser.get(f"/t/{admin.team.slug}/memories/{rule}").text
    assert WHY in page and OTHER not in page and private not in page
    admin.patch(f"/memories/{rule}", {"because_of": []})
    assert read(reviewer, rule) == [private]


def test_a_reason_is_reviewed_and_survives_an_edit_and_an_undo(agent, reviewer, teammate, why):
    rule = agent.remember(RULE, share=True, because_of=why)
    assert (under_review(reviewer, rule), read(teammate, why, "reason_for")) == ([WHY], [])
    reviewer.approve(rule, text="Migrate on the direct port.")
    assert read(teammate, rule) == [why]
    reviewer.post(f"/proposals/{rule['proposal']}/undo")
    assert (under_review(reviewer, rule), read(teammate, why, "reason_for")) == ([WHY], [])
    # It was published once, and a pinned reader would get the link at once.
    other = reviewer.remember(OTHER, share=True)["id"]
    agent.patch(f"/memories/{rule['id']}", {"because_of": other}, 403)
    agent.remember(RULE, share=True, because_of=other)
    reviewer.approve(rule)
    assert read(teammate, rule) == [why]


def test_a_live_memory_gets_a_reason_only_without_review(agent, owner, reviewer, admin, why):
    rule = reviewer.remember(RULE, share=True)["id"]
    for caller in (agent, owner):
        caller.post("/memories", {"text": RULE, "share": True, "because_of": why}, 200)
        caller.patch(f"/memories/{rule}", {"because_of": why, "text": OTHER}, 403)
    assert read(agent, rule) == []
    reviewer.remember(RULE, share=True, because_of=why)
    assert read(agent, rule) == [why]
    reviewer.patch(f"/memories/{rule}", {"because_of": []})
    admin.patch("/team", {"require_second_person": True})
    reviewer.remember(RULE, share=True, because_of=why)
    reviewer.patch(f"/memories/{rule}", {"because_of": why}, 403)
    assert read(agent, rule) == []
    actions = [event["action"] for event in admin.list("/audit?action=entry")]
    assert actions == ["entry.unlink", "entry.link"]


def test_no_reason_slips_into_a_proposal_that_waits(agent, other_agent, reviewer, why):
    first = agent.remember(RULE, share=True)
    theirs = other_agent.remember(RULE, share=True, because_of=why)
    assert theirs["id"] != first["id"] and under_review(reviewer, first) == []
    second = agent.remember(RULE, share=True, because_of=why)
    reviewer.approve(first, 409)
    assert under_review(reviewer, second) == [WHY]
    waiting = agent.remember(OTHER, share=True)["id"]
    third = agent.patch(f"/memories/{first['id']}", {"because_of": waiting})
    reviewer.approve(second, 409)
    assert under_review(reviewer, third) == [OTHER]


def test_sharing_an_asset_shows_its_links_afresh(owner, reviewer):
    asset = owner.add_asset()
    why, rule = (owner.remember(text, asset=asset)["id"] for text in (WHY, RULE))
    asked = owner.patch(f"/assets/{asset}", {"visibility": "team"})
    owner.patch(f"/memories/{rule}", {"because_of": why})
    reviewer.approve(asked, 409)
    [renewed] = reviewer.list("/proposals?state=pending")
    assert under_review(reviewer, {"proposal": renewed["id"]}) == [WHY]


def test_a_shared_copy_points_at_the_reasons_copy_and_nothing_private(agent, reviewer):
    why, private = agent.remember(WHY)["id"], agent.remember(OTHER)["id"]
    rule = agent.remember(RULE, because_of=[why, private])["id"]
    copy = agent.post(f"/memories/{why}/share")
    reviewer.approve(copy, text="The pooler does not keep advisory locks.")
    shared = agent.post(f"/memories/{rule}/share")
    reviewer.approve(shared)
    assert read(agent, shared) == [copy["id"]]


def test_a_fork_copies_links_and_merges_those_of_new_memories(owner, reviewer, why):
    rule = reviewer.remember(RULE, share=True, because_of=why)
    fork = owner.post(f"/assets/{rule['asset']}/fork")["id"]
    copies = {row["text"]: row["id"] for row in owner.list(f"/assets/{fork}/entries")}
    assert read(owner, copies[RULE]) == [copies[WHY]]
    new = owner.remember(OTHER, asset=fork, because_of=copies[WHY])["id"]
    owner.patch(f"/memories/{copies[RULE]}", {"because_of": new, "type": "constraint"})
    merge = owner.post(f"/assets/{fork}/merge")
    assert under_review(reviewer, merge) == [WHY]
    reviewer.approve(merge)
    assert (len(read(owner, why, "reason_for")), read(owner, rule)) == (2, [why])


def test_the_panel_writes_and_removes_reasons(reviewer, why):
    team, asset = f"/t/{reviewer.team.slug}", read(reviewer, why, "asset")
    form = {"text": RULE, "because_of": f" http://hub.example{team}/memories/{why}, "}
    page = reviewer.browser.post(f"{team}/assets/{asset}/write", form).url
    rule = page.rpartition("/")[2]
    reviewer.browser.post(f"{page}/edit", {"text": "Migrate on the direct port."})
    assert read(reviewer, rule) == [why]
    reviewer.browser.post(f"{page}/edit", {"because_of": ""})
    assert read(reviewer, rule) == []
