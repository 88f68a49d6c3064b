from datetime import timedelta

import pytest
from django.utils import timezone

from assets.models import Turn
from hub.jobs.models import Job
from tests.cast import run_jobs, texts

DECISION = "We decided to use Postgres for the ledger."


def capture(caller, *messages, session="one", **fields):
    return caller.post("/capture", {"session": session, "messages": messages, **fields}, 202)


def learned(caller):
    run_jobs()
    return caller.search("Postgres ledger", kinds=["atom"])


def test_turns_are_searchable_at_once_and_private(agent, owner, admin, other_agent):
    said = {"role": "user", "content": DECISION, "id": "m1", "timestamp": "2026-05-25T01:30+08:00"}
    assert capture(agent, said) == {"session": "one", "accepted": 1}
    [hit] = agent.search("ledger")
    assert (hit["kind"], hit["external_id"], hit["text"]) == ("turn", "m1", DECISION)
    assert hit["occurred_at"] == "2026-05-24T17:30:00Z"
    assert owner.search("ledger") == [hit]
    assert admin.search("ledger") == other_agent.search("ledger") == []


def test_an_id_seen_before_in_that_session_is_skipped(agent, other_agent):
    one, two = ({"role": "user", "content": f"Ledger {n}", "id": n} for n in ("a", "b"))
    nameless = {"role": "user", "content": "Ledger c"}
    assert capture(agent, one, one, nameless)["accepted"] == 2
    assert capture(agent, one | {"content": "Ledger changed"}, two, nameless)["accepted"] == 2
    assert sorted(texts(agent.search("ledger"))) == [f"Ledger {n}" for n in "abcc"]
    assert capture(agent, one, session="two")["accepted"] == 1
    assert capture(other_agent, one)["accepted"] == 1


def test_content_may_come_in_parts(agent):
    parts = [{"type": "text", "text": "Ledger"}, {"type": "image"}, {"type": "text", "text": "b"}]
    capture(agent, {"role": "user", "content": parts}, {"role": "assistant", "content": " "})
    assert list(Turn.objects.values_list("text", flat=True)) == ["Ledger\nb"]


def test_a_huge_tool_result_is_found_by_its_last_words(agent):
    capture(agent, {"role": "tool", "content": "line of a log\n" * 75_000 + "ERR_LEDGER_9"})
    [hit] = agent.search("ERR_LEDGER_9")
    assert hit["text"].endswith("ERR_LEDGER_9")
    assert len(hit["text"]) <= 4000


def test_a_stated_decision_is_extracted_with_its_quote(agent):
    said = {"role": "user", "content": f"Good morning. {DECISION}", "timestamp": "2023-05-24"}
    capture(agent, said, scope={"repo": "git@example.com:a/b.git", "branch": "fix"}, end=True)
    [hit] = learned(agent)
    memory = agent.get(f"/memories/{hit['id']}")
    assert (memory["text"], memory["type"], memory["author"]) == (DECISION, "decision", "olive")
    assert memory["evidence"] == [{"kind": "turn", "ref": "", "quote": DECISION}]
    assert memory["scope"] == {"repo": "example.com/a/b"}  # the branch is only provenance
    assert memory["occurred_at"] == "2023-05-24T00:00:00Z" < memory["recorded_at"]


def test_a_claim_about_the_branch_is_limited_to_it(agent):
    agent.say("On this branch we must never migrate the ledger.", scope={"branch": "fix"}, end=True)
    assert [hit["scope"] for hit in learned(agent)] == [{"branch": "fix"}]


def test_only_what_the_person_wrote_is_learned(agent, reviewer):
    reviewer.remember(DECISION, share=True)
    context = agent.recall("Postgres ledger")["context"]
    assert DECISION in context
    echoes = [{"role": role, "content": DECISION} for role in ("system", "assistant", "tool")]
    prompts = [{"role": "user", "content": text} for text in (context, f"ok\n{context}\nthanks")]
    capture(agent, *echoes, *prompts, end=True)
    assert len(learned(agent)) == 1
    assert agent.list("/proposals") == []
    assert {
        hit["role"] for hit in agent.search("ledger", kinds="turn") if "ledger" in hit["text"]
    } == {
        "assistant",
        "tool",
    }


@pytest.mark.parametrize("withdrawn", [False, True])
def test_saying_it_again_neither_doubles_nor_revives_it(agent, withdrawn):
    agent.say(DECISION, end=True)
    [hit] = learned(agent)
    if withdrawn:
        agent.delete(f"/memories/{hit['id']}")
    agent.say(DECISION, session="two", end=True)
    assert len(learned(agent)) == (0 if withdrawn else 1)


def test_extraction_waits_for_quiet(agent):
    agent.say(DECISION)
    latest = timezone.now()
    agent.say("Thanks.")
    assert learned(agent) == []
    assert agent.get("/status")["jobs"] == {"pending": 0, "failed": 0}
    job = Job.objects.get(kind="extract")
    assert job.run_at >= latest + timedelta(minutes=2)
    Job.objects.update(run_at=latest)
    assert texts(learned(agent)) == [DECISION]


def test_extraction_starts_after_five_rounds(agent):
    agent.say(DECISION, "Two.", "Three.", "Four.")
    assert learned(agent) == []
    agent.say("Five.")
    assert texts(learned(agent)) == [DECISION]


def test_end_alone_extracts_what_waits(agent):
    agent.say(DECISION)
    assert capture(agent, end=True)["accepted"] == 0
    assert texts(learned(agent)) == [DECISION]


def test_nothing_is_extracted_for_someone_who_has_left(agent, admin):
    agent.say(DECISION, end=True)
    admin.delete("/members/olive")
    run_jobs()
    assert not Turn.objects.get().session.asset.entries.exists()
