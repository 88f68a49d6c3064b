from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connections, transaction

from assets.actions.bindings import own_bindings
from assets.actions.tasks import task_pins
from assets.models import Binding, Task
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


@pytest.fixture
def task(owner):
    """Its path."""
    return f"/tasks/{owner.post('/tasks', {'name': 'Move', 'goal': 'Leave the old host.'})['id']}"


def moved(caller, task):
    return [(row["asset"], row["kept"], row["newest"]) for row in caller.get(task)["moved_on"]]


def test_a_task_is_finished_reopened_and_filtered(task, owner, other_agent, teammate):
    teammate.post("/tasks", {"name": "Stay"})
    other_agent.patch(task, {"state": "finished"}, 403)
    owner.patch(task, {"state": "over"}, 400)
    finished = owner.patch(task, {"state": "finished", "outcome": "Shipped."})
    assert finished["finished_at"]
    assert owner.patch(task, {"state": "finished"}) == finished
    for query in ("state=finished", "q=shipped", "q=OLD host", f"owner={owner.user.username}"):
        assert ids(teammate.list(f"/tasks?{query}")) == [finished["id"]]
    assert owner.patch(task, {"state": "open"}) == finished | {"state": "open", "finished_at": None}
    assert owner.list("/tasks?state=finished") == []
    actions = [event["action"] for event in owner.list("/audit?action=task")]
    assert actions == ["task.reopen", "task.finish", "task.update", "task.create"]


def test_the_owner_and_admins_bind_in_person(task, owner, agent, reviewer, admin):
    binding = f"{task}/bindings/{admin.add_asset('team')}"
    for caller in (agent, reviewer):
        caller.put(binding, status=403)
    owner.put(binding, {"version": 1}, 400)
    owner.put(binding)
    bound = admin.put(binding, {"mode": "summary", "priority": 2})
    assert agent.list(f"{task}/bindings") == [bound]
    assert (bound["mode"], bound["priority"]) == ("summary", 2)
    reviewer.delete(binding, 403)
    owner.delete(binding, 204)
    owner.delete(binding, 404)


def test_a_hidden_asset_is_never_named(task, owner, admin, reviewer):
    private = owner.add_asset(name="Zanzibar")
    owner.put(f"{task}/bindings/{private}")
    restricted = reviewer.add_asset("restricted", name="Zanzibar")
    reviewer.remember(PORT, asset=restricted)
    owner.put(f"{task}/bindings/{restricted}", status=404)
    admin.delete(f"{task}/bindings/{private}", 404)
    assert (admin.list(f"{task}/bindings"), moved(admin, task)) == ([], [])
    assert admin.list("/audit?action=task.bind") == []
    assert moved(reviewer, task) == [(restricted, 0, 1)]
    assert b"Zanzibar" not in admin.browser.get(f"/t/{admin.team.slug}{task}").content


def test_bindings_of_agent_and_task_merge(task, owner, agent, admin, django_assert_num_queries):
    both, own, hidden = admin.add_asset("team"), admin.add_asset("team"), owner.add_asset()
    owner.put(f"/agents/Builder/bindings/{both}", {"priority": 9})
    owner.put(f"/agents/Builder/bindings/{own}", {"priority": 5})
    owner.put(f"{task}/bindings/{both}", {"priority": 1})
    owner.put(f"{task}/bindings/{hidden}")
    actor, row = agent.actor, Task.objects.get()
    with django_assert_num_queries(2):
        found = [(binding.asset.pk, binding.holder) for binding in own_bindings(actor, row)]
    assert found == [(own, "Builder"), (both, "task Move")]
    assert [binding.holder for binding in own_bindings(actor)] == ["Builder", "Builder"]
    assert [bound["agent"] for bound in owner.get(f"/assets/{both}/usage")["bindings"]] == [
        "Builder"
    ]
    for holders in ({}, {"agent": actor.agent, "task": row}):
        with pytest.raises(IntegrityError, match="one_holder"), transaction.atomic():
            Binding.objects.create(asset_id=admin.add_asset(), **holders)


def test_a_task_says_what_has_moved_on(owner, reviewer):
    memory = reviewer.remember(PORT, share=True)
    task = f"/tasks/{owner.post('/tasks', {'name': 'Move'})['id']}"
    assert moved(owner, task) == []
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    reviewer.remember("Lunch is at noon.", share=True)
    assert moved(owner, task) == [(memory["asset"], 1, 3)]
    assert owner.post(f"{task}/refresh")["moved_on"] == []


def test_what_is_shared_later_stays_out_but_for_its_owner(reviewer, owner):
    asset = reviewer.add_asset()
    reviewer.remember(PORT, asset=asset)
    task = f"/tasks/{owner.post('/tasks', {'name': 'Move'})['id']}"
    reviewer.patch(f"/assets/{asset}", {"visibility": "team"})
    assert (moved(owner, task), moved(reviewer, task)) == ([(asset, 0, 1)], [])
    assert owner.recall("staging port", task="Move")["items"] == []
    assert texts(reviewer.recall("staging port", task="Move")["items"]) == [PORT]


def test_sharing_again_hides_the_version_that_a_task_kept(reviewer, owner):
    asset = reviewer.add_asset("team")
    memory = reviewer.remember(PORT, asset=asset)
    task = f"/tasks/{owner.post('/tasks', {'name': 'Move'})['id']}"
    reviewer.patch(f"/assets/{asset}", {"visibility": "private"})
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    reviewer.patch(f"/assets/{asset}", {"visibility": "team"})
    assert moved(owner, task) == [(asset, 0, 2)]


def test_binding_admits_a_newer_asset_once(task, owner, reviewer):
    asset = reviewer.add_asset("team")
    memory = reviewer.remember(PORT, asset=asset)
    assert moved(owner, task) == [(asset, 0, 1)]
    owner.put(f"{task}/bindings/{asset}")
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    owner.put(f"{task}/bindings/{asset}", {"priority": 1})
    assert moved(owner, task) == [(asset, 1, 2)]


@pytest.mark.django_db(transaction=True)
def test_a_version_that_commits_after_the_task_began_is_not_in_it(agent, reviewer):
    memory = reviewer.remember(PORT, share=True)
    with ThreadPoolExecutor(1) as elsewhere:
        with transaction.atomic():
            reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
            elsewhere.submit(agent.post, "/tasks", {"name": "Move"}).result()
        elsewhere.submit(connections.close_all).result()
    assert task_pins(agent.actor, Task.objects.get()) == {memory["asset"]: 1}


def test_a_task_is_run_from_the_panel(owner, agent, teammate, reviewer):
    memory = reviewer.remember(PORT, share=True)
    tasks = f"/t/{owner.team.slug}/tasks"
    page = owner.browser.post(tasks, {"name": "<b>Move", "scope.issue": "#7"}).url
    owner.browser.post(f"{page}/bind", {"assets": [memory["asset"]], "mode": "summary"})
    reviewer.patch(f"/memories/{memory['id']}", {"text": NEW_PORT})
    agent.say("Hello.", session="zanzibar", task="<b>Move")
    pack = agent.recall("zanzibar", task="<b>Move")["pack"]
    shown = owner.browser.get(page).text
    assert "compare?from=1&amp;to=2" in shown and pack in shown and "<b>Move" not in shown
    assert "zanzibar" not in teammate.browser.get(page).text
    assert page in owner.browser.get(f"/t/{owner.team.slug}/assets/{memory['asset']}/access").text
    owner.browser.post(f"{page}/refresh")
    owner.browser.post(f"{page}/unbind", {"asset": memory["asset"]})
    owner.browser.post(f"{page}/change", {"state": "finished", "outcome": "Shipped."})
    task = owner.get(page.removeprefix(f"/t/{owner.team.slug}"))
    assert (task["state"], task["scope"], task["moved_on"]) == ("finished", {"issue": "7"}, [])
    assert not Binding.objects.exists()
    assert "Shipped." in owner.browser.get(tasks, {"state": "finished"}).text
    assert "Shipped." not in owner.browser.get(tasks, {"state": "open"}).text
    assert "Shipped." in owner.browser.get(tasks, {"state": "", "q": ""}).text
