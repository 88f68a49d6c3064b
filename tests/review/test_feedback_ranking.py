import pytest

from tests.cast import ids, run_jobs

QUESTION, OTHER = "Which port does the staging database use?", "Is PgBouncer in front?"


@pytest.fixture
def memory(reviewer):
    written = reviewer.remember(
        "The staging database uses port 6543, behind PgBouncer.", share=True
    )
    run_jobs()
    return written["id"]


def score(caller, query=QUESTION):
    return caller.search(query)[0]["score"]


def say(caller, verdict, item, query=QUESTION):
    body = {"verdict": verdict, "item": item, "pack": caller.recall(query)["pack"]}
    return caller.post("/feedback", body)


@pytest.mark.parametrize(
    ("verdict", "factor"),
    [("helpful", 1.08), ("irrelevant", 0.85), ("wrong", 0.8), ("outdated", 0.8)],
)
def test_feedback_moves_the_score(agent, other_agent, memory, verdict, factor):
    before = score(other_agent), other_agent.recall(QUESTION)["items"][0]["score"]
    say(agent, verdict, memory)
    after = score(other_agent), other_agent.recall(QUESTION)["items"][0]["score"]
    assert after == pytest.approx([value * factor for value in before], abs=0.001)


def test_irrelevant_counts_for_like_queries_alone(agent, memory):
    before = score(agent, OTHER)
    say(agent, "irrelevant", memory)
    assert score(agent, OTHER) == before


def test_one_person_cannot_bury_it_but_two_can(owner, agent, other_agent, memory, monkeypatch):
    merit = agent.recall(QUESTION)["items"][0]["score"]
    monkeypatch.setattr("hub.recall.candidates.THRESHOLD", merit - 0.01)  # it only just gets in
    for caller in (agent, owner) * 3:
        say(caller, "irrelevant", memory)
        say(caller, "wrong", memory)
    [item] = other_agent.recall(QUESTION)["items"]
    assert item["score"] == pytest.approx(merit * 0.8)
    say(other_agent, "wrong", memory)
    assert ids(other_agent.recall(QUESTION)["items"]) == []


def test_a_doubt_that_a_reviewer_dismissed_stops_counting(agent, reviewer, memory):
    before = score(agent)
    reviewer.reject(say(agent, "wrong", memory))
    assert score(agent) == before
