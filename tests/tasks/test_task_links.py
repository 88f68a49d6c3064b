from assets.models import Evidence, Task, Turn
from assets.search.pools import Query
from hub.recall.assembly import Assembly
from hub.recall.linked_tasks import learnt_in_linked_tasks
from hub.recall.received import Received
from hub.recall.requests import RecallRequest
from tests.cast import ids, run_jobs
from tests.tasks.talks import ROUNDING, agent_says, edit, found, run, talk, user

ERROR = "OperationalError: pool exhausted for worker 17"
CAUSE = "The nightly report holds a cursor open, so close it in a finally block."
QUERY = "Customers cannot pay this morning"


def links(task):
    return [(link["kind"], link["name"], link["anchors"]) for link in task["links"]]


def learn(caller, text, session, **fields):
    """A memory that cites the session's last turn."""
    memory = caller.remember(text, **fields)
    turn = Turn.objects.filter(session__external_id=session).latest("position")
    revision = turn.session.asset.revisions.get(entry=memory["id"])
    Evidence.objects.create(revision=revision, kind="turn", turn=turn, quote=turn.text)
    run_jobs()
    return memory["id"]


def test_links_go_back_in_time_whatever_came_in_first(agent):
    talk(agent, user("Finish PAY-12 for refunds."), session="later", day=9)
    talk(agent, user("Implement PAY-12 for cards."), session="earlier", day=2)
    earlier, later = found(agent)
    assert not earlier["links"]
    assert links(later) == [("same_work_item", earlier["name"], ["PAY-12"])]


def test_likeness_and_another_repo_link_nothing(agent):
    asked = user(f"Fix #12, the rounding of invoice totals.\n{ERROR}")
    talk(agent, asked, *ROUNDING[1:], day=1, repo="github.com/acme/blog")
    talk(agent, *ROUNDING[:1], edit("README.md"), run("pytest"), session="two", day=2)
    talk(agent, asked, edit("README.md"), *ROUNDING[1:], session="three", day=3)
    assert [task["links"] for task in found(agent)] == [[], [], []]


def test_a_reproduced_error_and_the_files_of_a_success(agent):
    failing = run("pytest", f"Traceback\n{ERROR}", ok=False)
    talk(agent, user("Fix the checkout page."), failing, edit("src/billing/invoice.py"), day=1)
    talk(agent, *ROUNDING, session="two", day=2)
    again = user("Investigate this: OperationalError: pool exhausted for worker 3")
    talk(agent, again, edit("src/billing/invoice.py"), session="three", day=3)
    first, second, third = found(agent)
    assert not second["links"]  # the first did not succeed
    assert links(third) == [
        ("same_problem", first["name"], [ERROR]),
        ("reusable_sop", second["name"], ["src/billing/invoice.py"]),
    ]


def test_links_are_capped_at_the_latest(owner):
    made = [owner.post("/tasks", {"name": f"Part {n} of PAY-12"}) for n in range(8)]
    assert [link["task"] for link in made[-1]["links"]] == ids(made[6:1:-1])


def test_a_private_session_links_for_its_owner_alone(agent, admin):
    talk(agent, user("Fix PAY-12 for cards."), day=1)
    talk(agent, user("Fix PAY-12 for wallets."), session="two", day=2, task="Wallets")
    task = admin.post("/tasks", {"name": "Refunds", "scope": {"issue": "PAY-12"}})
    assert not task["links"]
    assert len(agent.get(f"/tasks/{task['id']}")["links"]) == 2
    wallets = admin.get(f"/tasks/{admin.list('/tasks?q=Wallets')[0]['id']}")
    assert not any(wallets[name] for name in ("links", "sessions", "summary", "ending"))


def test_a_diagnosis_of_the_same_problem_arrives_in_other_words(agent, other_agent):
    talk(agent, user(f"Fix this crash: {ERROR}"), agent_says("Found it."), day=1)
    cause = learn(agent, CAUSE, "one", type="diagnosis")
    learn(agent, "The office plants are watered on Mondays.", "one", type="fact")
    learn(agent, "A stale lock file blocks it.", "one", type="diagnosis", scope={"branch": "old"})
    talk(agent, user(f"Investigate this again: {ERROR}"), session="two", day=2)
    task = found(agent)[1]["id"]

    assert not agent.recall(QUERY)["items"]
    for fields in ({"task": task}, {"session": "two"}):
        [item] = agent.recall(QUERY, **fields)["items"]
        assert item["id"] == cause and item["why"].startswith("Learnt in a linked task")
    pack = agent.recall(f"What is this? {ERROR}")
    assert ids(pack["items"]) == [cause]
    assert "task_link" in agent.get(f"/packs/{pack['pack']}")["items"][0]["parts"]
    assert not other_agent.recall(f"What is this? {ERROR}", session="two")["items"]
    assert not agent.recall(QUERY, task=task, as_of="2026-05-01T12:00:00Z")["items"]
    assert not agent.recall(QUERY, task=task, budget_tokens=20)["items"]
    agent.delete(f"/memories/{cause}")
    assert not agent.recall(QUERY, task=task)["items"]


def test_a_teammate_gets_the_shared_copy_by_the_tasks_pins(agent, owner, admin, other_agent):
    owner.post("/tasks", {"name": "Pool", "goal": ERROR})
    talk(agent, user("Fix the crash."), agent_says("Found it."), task="Pool")
    cause = learn(agent, CAUSE, "one", type="diagnosis")
    task = other_agent.post("/tasks", {"name": "Outage", "goal": f"We see {ERROR}"})["id"]
    shared = owner.post(f"/memories/{cause}/share")
    admin.approve(shared)
    assert not other_agent.recall(QUERY, task=task)["items"]
    other_agent.post(f"/tasks/{task}/refresh")
    assert ids(other_agent.recall(QUERY, task=task)["items"]) == [shared["id"]]
    admin.patch("/agents/Tester", {"bound_only": True})
    assert not other_agent.recall(QUERY, task=task)["items"]


def test_a_link_lets_in_what_falls_just_short(agent):
    talk(agent, user("Implement PAY-12 for cards."), agent_says("Done."), day=1)
    memory = learn(agent, "Declined cards are retried twice by the gateway.", "one", type="fact")
    query = "What should a shopper see when their purchase is refused?"
    assert not agent.recall(query)["items"]
    assert ids(agent.recall(query, scope={"issue": "PAY-12"})["items"]) == [memory]


def test_what_links_cost_a_recall_without_any(agent, django_assert_num_queries):
    talk(agent, *ROUNDING)
    actor, task = agent.actor, Task.objects.get()
    costs = [(0, None, RecallRequest(QUERY)), (1, task, RecallRequest(QUERY))]
    costs += [(1, None, RecallRequest(QUERY, session="one")), (1, None, RecallRequest(ERROR))]
    for count, named, request in costs:
        assembly = Assembly(actor, request, named, Query(request.query), [], Received())
        with django_assert_num_queries(count):
            assert not learnt_in_linked_tasks(assembly)
