import pytest

from tests.cast import skill_file, texts

LUNCH, PORT, NEW_PORT = "Lunch is at noon.", "Staging uses port 6543.", "Staging uses port 7654."


@pytest.fixture
def port(reviewer):
    """In Team memory: added in version 1, changed in 2. Version 3 adds another."""
    memory = reviewer.remember(PORT, share=True)
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    reviewer.remember(LUNCH, share=True)
    return memory


def read(caller, asset, version):
    return set(texts(caller.list(f"/assets/{asset}/entries?version={version}")))


def test_every_version_stays_readable(port, teammate):
    asset = port["asset"]
    contents = [read(teammate, asset, version) for version in range(4)]
    assert contents == [set(), {PORT}, {NEW_PORT}, {NEW_PORT, LUNCH}]
    rows = teammate.list(f"/assets/{asset}/versions")
    counts = [(row["version"], row["added"], row["changed"], row["removed"]) for row in rows]
    assert counts == [(3, 1, 0, 0), (2, 0, 1, 0), (1, 1, 0, 0)]
    assert teammate.get(f"/assets/{asset}/entries?version=4", 400)["error"]["field"] == "version"


def test_a_rollback_is_one_more_version_and_can_be_undone(port, reviewer, agent):
    rollback = f"/assets/{port['asset']}/rollback"
    assert reviewer.post(rollback, {"version": 1})["version"] == 4
    assert [(hit["id"], hit["text"]) for hit in agent.search("port lunch")] == [(port["id"], PORT)]
    assert reviewer.post(rollback, {"version": 1})["version"] == 4
    assert reviewer.post(rollback, {"version": 3})["version"] == 5
    assert set(texts(agent.search("port lunch"))) == {NEW_PORT, LUNCH}
    assert read(agent, port["asset"], 4) == {PORT}


def test_members_and_agents_do_not_roll_back(port, teammate, agent):
    teammate.post(f"/assets/{port['asset']}/rollback", {"version": 1}, 403)
    agent.post(f"/assets/{agent.remember('Mine.')['asset']}/rollback", {"version": 0}, 403)


def test_no_rollback_undoes_a_withdrawal(port, reviewer, agent):
    reviewer.delete(f"/memories/{port['id']}")
    reviewer.post(f"/assets/{port['asset']}/rollback", {"version": 1})
    assert agent.search("port") == []
    reviewer.post(f"/memories/{port['id']}/restore")
    assert texts(agent.search("port")) == [PORT]


def test_a_rollback_may_swap_two_files_of_one_path(owner):
    asset = owner.add_skill("deploy", body="First.")
    owner.post(f"/assets/{asset}/rollback", {"version": 0})
    assert owner.add_skill("deploy", body="Second.") == asset
    owner.post(f"/assets/{asset}/rollback", {"version": 1})
    file = owner.client.get(f"/api/v1/assets/{asset}/files/SKILL.md")
    assert file.content.decode() == skill_file("deploy", body="First.")


@pytest.mark.parametrize("mode", ["always", "on_demand"])
def test_a_pin_holds_for_its_agent_alone_until_a_withdrawal(
    port, owner, reviewer, agent, other_agent, mode
):
    owner.put(f"/agents/Builder/bindings/{port['asset']}", {"version": 1, "mode": mode})
    [item] = agent.recall("staging port")["items"]
    assert (item["text"], item["version"]) == (PORT, 1)
    assert texts(agent.search("staging port")) == [PORT]
    [item] = other_agent.recall("staging port")["items"]
    assert (item["text"], item["version"]) == (NEW_PORT, 3)

    reviewer.delete(f"/memories/{port['id']}")
    assert agent.recall("staging port")["items"] == []


def test_binding_again_without_a_version_unpins(port, owner, agent):
    binding = f"/agents/Builder/bindings/{port['asset']}"
    owner.put(binding, {"version": 4}, 400)
    owner.put(binding, {"version": 1})
    owner.put(binding)
    assert set(texts(agent.recall("anything")["items"])) == {NEW_PORT, LUNCH}
