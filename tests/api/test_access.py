import pytest

from hub.accounts.models import User
from tests.cast import Caller, ids, texts
from tests.tables import undone

SECRET = "The offer ceiling is 91000."
QUESTION = "What is the offer ceiling?"


def reads(caller, memory):
    """Whether the caller reads it. Every way of reading must agree, and hidden must be 404."""
    asset = memory["asset"]
    paths = [f"/memories/{memory['id']}"]
    paths += [f"/assets/{asset}{part}" for part in ("", "/versions", "/entries", "/grants")]
    statuses = {caller.client.get(f"/api/v1{path}").status_code for path in paths}
    answers = {
        memory["id"] in ids(caller.search(QUESTION)),
        SECRET in caller.recall(QUESTION)["context"],
        asset in ids(caller.list("/assets")),
    }
    assert (statuses, answers) in (({200}, {True}), ({404}, {False}))
    return answers.pop()


@pytest.fixture
def readers(owner, teammate, reviewer, admin, agent, other_agent, outsider):
    cast = locals().copy()
    return lambda memory: {name for name, caller in cast.items() if reads(caller, memory)}


@pytest.fixture
def restricted(admin):
    return admin.remember(SECRET, asset=admin.add_asset("restricted"))


def test_private_is_the_owners_alone(owner, readers):
    User.objects.update(is_superuser=True, is_staff=True)
    assert readers(owner.remember(SECRET)) == {"owner"}


def test_an_agents_memory_is_its_own_and_its_persons(agent, teammate, readers):
    memory = agent.remember(SECRET)
    assert readers(memory) == {"owner", "agent"}
    assert not reads(Caller(teammate.membership, agent.agent), memory)


def test_team_is_for_every_member_and_agent(admin, readers):
    everyone = {"owner", "teammate", "reviewer", "admin", "agent", "other_agent"}
    assert readers(admin.remember(SECRET, share=True)) == everyone


def test_restricted_is_for_those_granted(admin, restricted, readers):
    admin.put("/roles/hiring", {"members": ["theo"]})
    for grants, expected in [
        ([], set()),
        (["person/olive"], {"owner"}),
        (["role/reviewer"], {"reviewer"}),
        (["role/member"], {"owner", "teammate"}),
        (["role/hiring"], {"teammate"}),
        (["agent/Builder"], set()),  # a key never reads more than its person
        (["agent/Builder", "role/member"], {"owner", "teammate", "agent"}),
    ]:
        with undone():
            for grant in grants:
                admin.put(f"/assets/{restricted['asset']}/grants/{grant}", status=204)
            assert readers(restricted) == {"admin", *expected}, grants


def test_restricted_is_hidden_from_an_admin_who_is_not_named(reviewer, readers):
    memory = reviewer.remember(SECRET, asset=reviewer.add_asset("restricted"))
    assert readers(memory) == {"reviewer"}


def test_a_private_asset_opens_only_to_named_agents_acting_for_its_owner(owner, readers):
    memory = owner.remember(SECRET, asset=owner.add_asset())
    for grant in ("agent/Builder", "agent/Tester", "person/theo", "role/admin"):
        owner.put(f"/assets/{memory['asset']}/grants/{grant}")
    assert readers(memory) == {"owner", "agent"}


def test_one_switch_opens_private_memory_to_ones_own_agents(owner, teammate, agent, readers):
    memory = owner.remember(SECRET)
    agent.patch("/me", {"open_private_memory": True}, 403)
    teammate.patch("/me", {"open_private_memory": True})
    assert readers(memory) == {"owner"}
    owner.patch("/me", {"open_private_memory": True})
    assert readers(memory) == {"owner", "agent"}
    assert agent.patch(f"/memories/{memory['id']}", {"text": "Changed."})["state"] == "pending"
    owner.patch("/me", {"open_private_memory": False})
    assert readers(memory) == {"owner"}


@pytest.mark.parametrize("revoked", ["person/olive", "agent/Builder"])
def test_a_revoke_holds_at_once_even_for_a_pin(admin, agent, restricted, revoked):
    asset = restricted["asset"]
    admin.put(f"/assets/{asset}/grants/person/olive")
    admin.put(f"/assets/{asset}/grants/agent/Builder")
    admin.put(f"/agents/Builder/bindings/{asset}", {"version": 1})
    pack = agent.recall("anything")
    assert ids(pack["items"]) == [restricted["id"]]

    admin.delete(f"/assets/{asset}/grants/{revoked}", 204)

    assert not reads(agent, restricted)
    assert agent.get(f"/packs/{pack['pack']}")["items"] == []
    assert agent.list("/agents/Builder/bindings") == []


def test_leaving_a_role_or_deleting_it_ends_its_grants(admin, owner, teammate, restricted):
    admin.put("/roles/hiring", {"members": ["olive", "theo"]})
    admin.put(f"/assets/{restricted['asset']}/grants/role/hiring")
    admin.put("/roles/hiring", {"members": ["theo"]})
    assert (reads(owner, restricted), reads(teammate, restricted)) == (False, True)
    admin.delete("/roles/hiring")
    admin.put("/roles/hiring", {"members": ["theo"]})
    assert not reads(teammate, restricted)


def test_a_grant_ends_when_its_person_leaves(admin, teammate, restricted):
    grants = f"/assets/{restricted['asset']}/grants"
    admin.put(f"{grants}/person/theo")
    admin.delete("/members/theo")
    assert admin.list(grants) == []


def test_a_binding_grants_nothing(admin, agent, restricted):
    binding = admin.put(f"/agents/Builder/bindings/{restricted['asset']}")
    assert binding["readable"] is False
    assert not reads(agent, restricted)


def test_narrowing_is_immediate(owner, reviewer, teammate):
    asset = owner.add_asset()
    memory = owner.remember(SECRET, asset=asset)
    reviewer.approve(owner.patch(f"/assets/{asset}", {"visibility": "team"}))
    assert reads(teammate, memory)
    teammate.patch(f"/assets/{asset}", {"visibility": "private"}, 403)
    assert owner.patch(f"/assets/{asset}", {"visibility": "private"})["proposal"] is None
    assert not reads(teammate, memory)
    assert not reads(reviewer, memory)


def test_history_from_before_sharing_stays_the_owners(reviewer, admin, agent):
    asset = reviewer.add_asset()
    memory = reviewer.remember(SECRET, asset=asset)
    reviewer.put(f"/assets/{asset}/grants/agent/Builder")
    reviewer.patch(f"/memories/{memory['id']}", {"text": "Ask HR about offers."})
    reviewer.patch(f"/assets/{asset}", {"visibility": "team"})

    assert texts(reviewer.list(f"/assets/{asset}/entries?version=1")) == [SECRET]
    assert [row["version"] for row in admin.list(f"/assets/{asset}/versions")] == [2]
    admin.get(f"/assets/{asset}/entries?version=1", 400)
    admin.post(f"/assets/{asset}/rollback", {"version": 1}, 400)
    admin.put(f"/agents/Builder/bindings/{asset}", {"version": 1}, 400)


def test_a_pin_does_not_carry_history_from_before_sharing_to_others(owner, reviewer, agent):
    asset = owner.add_asset()
    memory = owner.remember(SECRET, asset=asset)
    owner.put(f"/agents/Builder/bindings/{asset}", {"version": 1})
    owner.patch(f"/memories/{memory['id']}", {"text": "Ask HR about offers."})
    reviewer.approve(owner.patch(f"/assets/{asset}", {"visibility": "team"}))

    for_another = Caller(reviewer.membership, agent.agent)
    assert texts(for_another.recall(QUESTION)["items"]) == ["Ask HR about offers."]
    assert texts(for_another.search(QUESTION)) == ["Ask HR about offers."]


def test_what_was_withdrawn_in_private_is_not_shared_with_its_asset(owner, reviewer, teammate):
    asset = owner.add_asset()
    gone, kept = (owner.remember(text, asset=asset) for text in (SECRET, "Ask HR about offers."))
    owner.delete(f"/memories/{gone['id']}")
    share = owner.patch(f"/assets/{asset}", {"visibility": "team"})
    assert ids(reviewer.list(f"/proposals/{share['proposal']}/entries")) == [kept["id"]]
    reviewer.approve(share)
    for caller in (reviewer, teammate):
        assert ids(caller.list(f"/assets/{asset}/entries")) == [kept["id"]]
        caller.get(f"/memories/{gone['id']}", 404)


def test_hidden_and_missing_look_the_same(owner, admin):
    memory = owner.remember(SECRET)

    def answers(entry, asset):
        return [
            admin.get(f"/memories/{entry}", 404),
            admin.patch(f"/memories/{entry}", {"text": "Mine now."}, 404),
            admin.delete(f"/memories/{entry}?purge=true", 404),
            admin.post("/feedback", {"verdict": "wrong", "item": entry}, 404),
            admin.post("/memories", {"text": "New.", "supersedes": entry}, 404),
            admin.post("/memories", {"text": SECRET, "asset": asset}, 404),
            admin.post("/search", {"query": "offer", "asset": asset}, 404),
            admin.patch(f"/assets/{asset}", {"visibility": "team"}, 404),
            admin.put(f"/assets/{asset}/grants/person/adam", status=404),
        ]

    assert answers(memory["id"], memory["asset"]) == answers("mem_none", "ast_none")


def test_identity_never_comes_from_the_body(agent, admin, outsider):
    claimed = {"user": "adam", "author": "adam", "agent": None, "team": "rival", "state": "live"}
    written = agent.remember(SECRET, share=True, **claimed)
    memory = agent.get(f"/memories/{written['id']}")
    assert (memory["author"], memory["agent"], memory["state"]) == ("olive", "Builder", "pending")


def test_an_admins_agent_has_only_an_agents_powers(admin, agent):
    bot = Caller(admin.membership, agent.agent)
    written = bot.remember(SECRET, share=True)
    assert written["state"] == "pending"
    bot.approve(written, 403)
    bot.post("/keys", status=403)
    bot.patch("/team", {"name": "Mine"}, 403)
    bot.put(f"/agents/Builder/bindings/{written['asset']}", status=403)
    assert bot.list("/audit") == bot.list("/keys") == bot.list("/jobs") == []


def test_a_restricted_asset_always_names_a_reviewer(owner, admin, teammate):
    asset = owner.add_asset()
    refusal = owner.patch(f"/assets/{asset}", {"visibility": "restricted"}, 400)
    assert refusal["error"]["field"] == "visibility"
    owner.put(f"/assets/{asset}/grants/person/adam")
    admin.approve(owner.patch(f"/assets/{asset}", {"visibility": "restricted"}))
    owner.put(f"/assets/{asset}/grants/person/theo", status=403)
    owner.delete(f"/assets/{asset}/grants/person/adam", 400)
    assert owner.list(f"/assets/{asset}/grants") == [{"kind": "person", "name": "adam"}]


def test_a_reader_cannot_carry_a_restricted_memory_out(admin, owner, restricted):
    admin.put(f"/assets/{restricted['asset']}/grants/person/olive")
    owner.post(f"/memories/{restricted['id']}/share", status=403)


def test_the_hubs_own_assets_keep_their_visibility(admin):
    personal, shared = admin.remember(SECRET), admin.remember("Lunch is at noon.", share=True)
    admin.patch(f"/assets/{personal['asset']}", {"visibility": "team"}, 400)
    admin.patch(f"/assets/{shared['asset']}", {"visibility": "private"}, 400)
