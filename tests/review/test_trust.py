from datetime import timedelta

from django.utils import timezone

from assets.models import Entry
from reviews.actions.rechecks import queue_due_entries
from tests.cast import ids

TEXT, QUESTION = "Staging uses port 6543.", "Which port does staging use?"


def trust(caller, memory, status=None, **body):
    return caller.post(f"/memories/{memory['id']}/trust", body, status)


def read(caller, memory):
    return caller.get(f"/memories/{memory['id']}")


def test_a_memory_is_as_good_as_who_or_what_vouches_for_it(owner, agent, reviewer):
    shared = agent.remember("Builds run at night.", share=True)
    reviewer.approve(shared)
    written = [
        agent.remember(TEXT),
        agent.remember("Lint runs with ruff.", evidence={"test": "test_lint"}),
        owner.remember("Lunch is at noon."),
        shared,
    ]
    memories = [read(owner, memory) for memory in written]
    assert [memory["tier"] for memory in memories] == ["hint", "strong", "strong", "strong"]
    assert [bool(memory["validated_at"]) for memory in memories] == [False, False, True, True]


def test_an_agent_promotes_only_on_proof(agent):
    memory = agent.remember(TEXT)
    assert "unverified" in agent.recall(QUESTION)["context"]
    trust(agent, memory, 400, tier="strong", evidence="I am sure")
    trust(agent, memory, tier="strong", evidence={"commit": "4be1f0a"})
    context = agent.recall(QUESTION)["context"]
    assert TEXT in context and "unverified" not in context
    agent.patch(f"/memories/{memory['id']}", {"text": "Staging uses port 1.", "evidence": []})
    assert read(agent, memory)["tier"] == "hint"


def test_background_is_for_search_only_and_a_shared_tier_is_reviewed(agent, admin):
    memory = admin.remember(TEXT, share=True)
    admin.put(f"/agents/Builder/bindings/{memory['asset']}")
    demotion = trust(agent, memory, tier="background")
    assert ids(agent.recall(QUESTION)["items"]) == [memory["id"]]
    admin.approve(demotion)
    assert agent.recall(QUESTION)["items"] == []
    assert ids(agent.search(QUESTION)) == [memory["id"]]
    trust(agent, memory, 403, review_by="2999-01-01")


def make_due(memory, after):
    now = timezone.now()
    Entry.objects.filter(pk=memory["id"]).update(validated_at=now - after, review_by=now)
    queue_due_entries()
    queue_due_entries()


def test_a_due_memory_returns_to_the_queue_once(agent, reviewer):
    memory = reviewer.remember(TEXT, share=True, review_by="2999-01-01")
    queue_due_entries()
    assert reviewer.list("/proposals?waiting=true") == []
    make_due(memory, timedelta(days=30))
    [due] = reviewer.list("/proposals?waiting=true")
    assert ids(agent.recall(QUESTION)["items"]) == [memory["id"]]

    reviewer.approve({"proposal": due["id"]})
    entry = Entry.objects.get(pk=memory["id"])
    assert entry.review_by - entry.validated_at == timedelta(days=30)

    make_due(memory, timedelta(days=30))
    [due] = reviewer.list("/proposals?waiting=true")
    reviewer.reject({"proposal": due["id"]})
    assert agent.recall(QUESTION)["items"] == []


def test_a_private_one_goes_to_its_owner_and_leaves_once_it_is_edited(owner, agent, admin):
    memory = agent.remember(TEXT)
    make_due(memory, timedelta(days=30))
    assert (len(owner.list("/proposals?waiting=true")), admin.list("/proposals")) == (1, [])
    owner.patch(f"/memories/{memory['id']}", {"text": "Staging uses port 5432."})
    queue_due_entries()
    assert owner.list("/proposals?waiting=true") == []


def test_a_recheck_moves_to_the_reviewers_when_its_asset_is_shared(owner, reviewer):
    memory = owner.remember(TEXT, asset=owner.add_asset())
    make_due(memory, timedelta(days=30))
    [private] = owner.list("/proposals?kind=recheck")
    reviewer.approve(owner.patch(f"/assets/{memory['asset']}", {"visibility": "team"}))
    owner.approve({"proposal": private["id"]}, 403)
    queue_due_entries()
    assert [row["kind"] for row in reviewer.list("/proposals?waiting=true")] == ["recheck"]


def test_a_review_date_that_has_passed_is_due_at_once(reviewer):
    reviewer.remember(TEXT, share=True, review_by="2020-01-01")
    queue_due_entries()
    assert [row["kind"] for row in reviewer.list("/proposals?waiting=true")] == ["recheck"]
