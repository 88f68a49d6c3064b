import pytest

from tests.cast import ids, texts

PORT = "Staging uses port 6543."


@pytest.fixture
def written(agent):
    return agent.remember(PORT, share=True)


def test_a_candidate_is_for_its_author_and_reviewers(
    written, agent, owner, reviewer, admin, teammate, other_agent, outsider
):
    for caller in (agent, owner, reviewer, admin):
        assert ids(caller.list("/proposals?state=pending")) == [written["proposal"]]
        assert caller.get(f"/memories/{written['id']}")["state"] == "pending"
        assert caller.search(PORT) == caller.list(f"/assets/{written['asset']}/entries") == []
    for caller in (teammate, other_agent, outsider):
        assert caller.list("/proposals") == []
        caller.get(f"/memories/{written['id']}", 404)
        caller.approve(written, 404)
    owner.approve(written, 403)
    owner.reject(written, 403)


def test_an_approval_publishes_and_credits_both(written, reviewer):
    verdict = reviewer.approve(written, note="Checked.")
    assert (verdict["state"], verdict["decided_by"], verdict["version"]) == ("approved", "rita", 1)
    [version] = reviewer.list(f"/assets/{written['asset']}/versions")
    assert [version[key] for key in ("author", "agent", "approved_by")] == [
        "olive",
        "Builder",
        "rita",
    ]
    assert reviewer.list("/proposals?state=pending") == []


def test_a_rejection_tells_the_author_why(written, agent, reviewer):
    reviewer.reject(written, note="It moved.")
    proposal = agent.get(f"/proposals/{written['proposal']}")
    assert (proposal["state"], proposal["verdict_note"]) == ("rejected", "It moved.")
    assert agent.search(PORT) == []


@pytest.mark.parametrize("first", ["approve", "reject"])
@pytest.mark.parametrize("second", ["approve", "reject"])
def test_a_second_verdict_is_refused_and_names_the_first(written, reviewer, admin, first, second):
    getattr(reviewer, first)(written)
    assert "rita" in getattr(admin, second)(written, 409)["error"]["message"]


@pytest.mark.parametrize("meanwhile", ["patch", "delete"])
def test_a_stale_proposal_can_only_be_rejected(agent, reviewer, meanwhile):
    path = f"/memories/{reviewer.remember(PORT, share=True)['id']}"
    correction = agent.patch(path, {"text": "Staging uses port 1."})
    reviewer.call(meanwhile, path, {"text": "Staging uses port 2."})
    assert "stale" in reviewer.approve(correction, 409)["error"]["message"]
    assert reviewer.reject(correction)["state"] == "rejected"


def test_a_change_to_another_entry_makes_nothing_stale(written, reviewer):
    reviewer.remember("Lunch is at noon.", share=True)
    assert reviewer.approve(written)["version"] == 2


def test_edit_and_approve_publishes_only_the_edit(written, reviewer, agent):
    edited = "Staging uses port 6543, behind PgBouncer."
    reviewer.approve(written, text=edited, type="constraint", scope={"issue": "7"})
    [hit] = agent.search("staging port")
    assert (hit["id"], hit["text"], hit["type"]) == (written["id"], edited, "constraint")
    assert hit["scope"] == {"issue": "7"}
    assert len(agent.list(f"/assets/{written['asset']}/versions")) == 1


def test_a_refused_edit_leaves_the_proposal_waiting(written, reviewer):
    reviewer.approve(written, 400, scope={"release": ">=2,<1"})
    assert reviewer.approve(written)["changes"][0]["after"]["scope"] == {}


def test_a_team_may_require_a_second_person(admin, reviewer):
    first = admin.remember(PORT, share=True)
    admin.patch("/team", {"require_second_person": True})
    outcomes = [
        admin.remember("Lunch is at noon.", share=True),
        admin.post("/assets", {"kind": "chat", "name": "Ops", "visibility": "team"}),
        admin.post(f"/assets/{first['asset']}/rollback", {"version": 0}),
    ]
    for outcome in outcomes:
        admin.approve(outcome, 403)
        reviewer.approve(outcome)
    assert texts(reviewer.list(f"/assets/{first['asset']}/entries")) == ["Lunch is at noon."]
    assert admin.approve(admin.remember("Private.", confidence=0.1))["state"] == "approved"


def test_proposals_to_a_restricted_asset_go_to_reviewers_who_read_it(admin, reviewer, owner):
    asset = admin.add_asset("restricted")
    admin.put(f"/assets/{asset}/grants/person/olive")
    written = owner.remember(PORT, asset=asset)
    assert reviewer.list("/proposals") == []
    admin.put(f"/assets/{asset}/grants/role/reviewer")
    assert ids(reviewer.list("/proposals")) == [written["proposal"]]
    admin.delete(f"/assets/{asset}/grants/person/olive")
    owner.get(f"/proposals/{written['proposal']}", 404)


class TestSharingAnAsset:
    @pytest.fixture
    def share(self, owner):
        asset = owner.add_asset()
        owner.remember(PORT, asset=asset)
        return owner.patch(f"/assets/{asset}", {"visibility": "team"})

    def test_reviewers_read_it_through_the_proposal_until_it_is_approved(
        self, share, reviewer, teammate
    ):
        offered = f"/proposals/{share['proposal']}/entries"
        assert share["visibility"] == "private"
        assert texts(reviewer.list(offered)) == [PORT]
        teammate.get(offered, 404)
        assert reviewer.search(PORT) == []
        reviewer.approve(share)
        assert texts(teammate.search(PORT)) == [PORT]

    def test_a_rejection_closes_it_again(self, share, reviewer, admin):
        reviewer.reject(share)
        assert reviewer.list(f"/proposals/{share['proposal']}/entries") == []
        reviewer.get(f"/assets/{share['id']}", 404)
        assert "rejected by rita" in admin.approve(share, 409)["error"]["message"]

    @pytest.mark.parametrize("change", ["content", "name"])
    def test_a_change_while_it_waits_is_reviewed_afresh(self, share, owner, reviewer, change):
        if change == "content":
            owner.remember("Slipped in later.", asset=share["id"])
        else:
            owner.patch(f"/assets/{share['id']}", {"name": "Slipped in later"})
        assert "edited" in reviewer.approve(share, 409)["error"]["message"]
        [renewed] = reviewer.list("/proposals?state=pending")
        reviewer.approve({"proposal": renewed["id"]})
        assert owner.get(f"/assets/{share['id']}")["visibility"] == "team"

    def test_asking_twice_is_one_proposal_and_going_back_cancels_it(self, share, owner, reviewer):
        path = f"/assets/{share['id']}"
        assert owner.patch(path, {"visibility": "team"})["proposal"] == share["proposal"]
        owner.patch(path, {"visibility": "private"})
        assert reviewer.list("/proposals?state=pending") == []

    def test_once_shared_its_owner_needs_review_like_any_member(self, share, owner, reviewer):
        held = owner.remember("Held while private.", asset=share["id"], confidence=0.1)
        reviewer.approve(share)
        assert owner.remember("Lunch is at noon.", asset=share["id"])["state"] == "pending"
        owner.approve(held, 403)
        reviewer.get(f"/proposals/{held['proposal']}", 404)
        owner.patch(f"/assets/{share['id']}", {"description": "Unreviewed."}, 403)
