import pytest

from tests.cast import texts

PORT, NEW_PORT = "Staging uses port 6543.", "Staging uses port 7654."
OFF_TOPIC = "What is a good name for a cat?"


@pytest.fixture
def memory(admin, agent):
    asset = admin.add_asset("restricted")
    admin.put(f"/assets/{asset}/grants/role/member")
    admin.put(f"/assets/{asset}/grants/agent/Builder")
    return admin.remember(PORT, asset=asset)


@pytest.fixture
def task(owner, memory):
    path = f"/tasks/{owner.post('/tasks', {'name': 'Move'})['id']}"
    owner.put(f"{path}/bindings/{memory['asset']}")
    return path


def served(caller):
    return texts(caller.recall(OFF_TOPIC, task="Move")["items"])


def test_a_binding_enters_the_packs_of_its_task_for_those_who_may_read(
    task, memory, agent, teammate, reviewer
):
    [item] = agent.recall(OFF_TOPIC, task="Move")["items"]
    assert item["text"] == PORT and "task Move" in item["why"]
    assert served(teammate) == [PORT]
    assert agent.recall(OFF_TOPIC)["items"] == agent.recall(OFF_TOPIC, task="Stay")["items"] == []
    assert memory["asset"] not in str(reviewer.recall(OFF_TOPIC, task="Move"))


def test_a_bound_asset_holds_still_until_a_refresh(task, memory, agent, owner, admin):
    admin.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    assert served(agent) == [PORT]
    agent.post(f"{task}/refresh")
    assert served(agent) == [NEW_PORT]
    owner.put(f"/agents/Builder/bindings/{memory['asset']}", {"version": 2})
    owner.put(f"{task}/bindings/{memory['asset']}", {"version": 1})
    assert served(agent) == [PORT]


def test_withdrawal_and_revocation_win(task, memory, agent, admin):
    admin.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    admin.delete(f"/memories/{memory['id']}")
    assert served(agent) == []
    admin.post(f"/memories/{memory['id']}/restore")
    assert served(agent) == [PORT]
    admin.delete(f"/assets/{memory['asset']}/grants/agent/Builder")
    assert served(agent) == []
