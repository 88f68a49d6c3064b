import pytest

from assets.models import Feedback
from tests.cast import ids, texts

PORT = "Staging uses port 6543."


@pytest.fixture
def memory(reviewer):
    return reviewer.remember(PORT, share=True)


def say(caller, verdict, memory, **fields):
    return caller.post("/feedback", {"verdict": verdict, "item": memory["id"], **fields}, 201)


@pytest.mark.parametrize("verdict", ["helpful", "irrelevant", "missed"])
def test_other_verdicts_are_only_noted(agent, memory, verdict):
    assert say(agent, verdict, memory)["proposal"] is None
    assert Feedback.objects.get(revision__entry=memory["id"]).verdict == verdict


def test_only_missed_needs_no_item(agent):
    agent.post("/feedback", {"verdict": "missed", "note": "The port."}, 201)
    assert agent.post("/feedback", {"verdict": "wrong"}, 400)["error"]["field"] == "item"


@pytest.mark.parametrize("verdict", ["wrong", "outdated"])
def test_the_first_doubt_opens_one_proposal(agent, other_agent, reviewer, memory, verdict):
    first = say(agent, verdict, memory, note="It moved.")
    assert say(other_agent, "wrong", memory)["proposal"] == first["proposal"]
    [proposal] = reviewer.list("/proposals?state=pending")
    assert (proposal["id"], proposal["note"]) == (first["proposal"], f"{verdict}: It moved.")
    assert texts(agent.recall(PORT)["items"]) == [PORT]
    reviewer.approve(first)
    assert agent.recall(PORT)["items"] == []


def test_a_reviewer_may_correct_it_instead(agent, reviewer, memory):
    reviewer.approve(say(agent, "outdated", memory), text="Staging uses port 7654.")
    assert texts(agent.recall(PORT)["items"]) == ["Staging uses port 7654."]


def test_a_rejected_doubt_is_heard_again_only_from_another(agent, other_agent, reviewer, memory):
    reviewer.reject(say(agent, "wrong", memory))
    assert say(agent, "wrong", memory)["proposal"] is None
    assert say(other_agent, "wrong", memory)["proposal"] is not None


def test_a_doubt_about_a_private_memory_goes_to_its_owner(agent, owner, admin):
    doubt = say(agent, "wrong", agent.remember(PORT))
    assert (ids(owner.list("/proposals")), admin.list("/proposals")) == ([doubt["proposal"]], [])


def test_a_doubt_about_a_pinned_text_spares_its_correction(agent, owner, reviewer, memory):
    owner.put(f"/agents/Builder/bindings/{memory['asset']}", {"version": 1})
    reviewer.patch(f"/memories/{memory['id']}", {"text": "Staging uses port 7654."})
    assert say(agent, "wrong", memory, pack=agent.recall(PORT)["pack"])["proposal"] is None
    assert Feedback.objects.get().revision.text == PORT


def test_the_pack_must_be_ones_own(agent, other_agent, memory):
    body = {"verdict": "helpful", "item": memory["id"], "pack": other_agent.recall(PORT)["pack"]}
    assert agent.post("/feedback", body, 404)["error"]["field"] == "pack"
