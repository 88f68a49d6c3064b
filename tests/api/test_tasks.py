from tests.cast import ids, run_jobs, texts

PORT, NEW_PORT = "Staging uses port 6543.", "Staging uses port 7654."


def test_a_task_spans_the_team(agent, teammate, outsider):
    task = agent.post("/tasks", {"name": "Move", "goal": "Faster.", "scope": {"issue": "#7"}}, 201)
    path = f"/tasks/{task['id']}"
    teammate.patch(path, {"outcome": "Done."})
    assert agent.get(path) == task | {"outcome": "Done.", "scope": {"issue": "7"}}
    outsider.get(path, 404)
    assert outsider.list("/tasks") == []


def test_names_are_unique_in_a_team(agent, outsider):
    agent.post("/tasks", {"name": "Move"})
    other = agent.post("/tasks", {"name": "Stay"})
    agent.post("/tasks", {"name": "Move"}, 409)
    agent.patch(f"/tasks/{other['id']}", {"name": "Move"}, 409)
    agent.patch(f"/tasks/{other['id']}", {"name": "Stay"}, 200)
    outsider.post("/tasks", {"name": "Move"}, 201)


def test_a_task_is_created_on_first_use_and_found_by_name_or_id(agent, other_agent):
    agent.say("Hello.", task="Move")
    [task] = agent.list("/tasks")
    for reference in ("Move", task["id"]):
        pack = other_agent.recall("hello", task=reference)["pack"]
        assert other_agent.get(f"/packs/{pack}")["task"] == task["id"]
    assert ids(agent.list("/tasks")) == [task["id"]]


def test_a_task_keeps_shared_versions_until_it_is_refreshed(agent, reviewer):
    memory = reviewer.remember(PORT, share=True)
    task = agent.post("/tasks", {"name": "Move"})
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})

    def recalled(**fields):
        return [(i["text"], i["version"]) for i in agent.recall("staging port", **fields)["items"]]

    assert (recalled(task="Move"), recalled()) == ([(PORT, 1)], [(NEW_PORT, 2)])
    agent.post(f"/tasks/{task['id']}/refresh")
    assert recalled(task="Move") == [(NEW_PORT, 2)]
    reviewer.delete(f"/memories/{memory['id']}")
    assert recalled(task="Move") == []


def test_what_an_agent_learns_during_a_task_is_recalled_in_it(agent):
    agent.post("/tasks", {"name": "Move"})
    agent.remember(PORT)
    assert texts(agent.recall("staging port", task="Move")["items"]) == [PORT]


def test_a_task_does_not_reach_history_from_before_sharing(agent, reviewer):
    asset = reviewer.add_asset()
    memory = reviewer.remember(PORT, asset=asset)
    agent.post("/tasks", {"name": "Move"})
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    reviewer.patch(f"/assets/{asset}", {"visibility": "team"})
    assert agent.recall("staging port", task="Move")["items"] == []


def test_a_tasks_scope_fills_in_what_a_request_omits(agent):
    agent.post("/tasks", {"name": "Move", "scope": {"environment": "eu", "repo": "shop"}})
    agent.remember(PORT, scope={"environment": "eu"})
    assert texts(agent.recall(PORT, task="Move")["items"]) == [PORT]
    assert agent.recall(PORT, task="Move", scope={"environment": "us"})["items"] == []
    agent.say("We decided to use Postgres for the ledger.", task="Move", end=True)
    run_jobs()
    assert agent.search("ledger", kinds=["atom"])[0]["scope"] == {"repo": "shop"}
