from assets.models import Session
from tests.cast import run_jobs
from tests.compat.steps import FRIDAYS, PORT, atoms, know, turns, v1, v3

ASKED = "Which port does the staging database listen on?"
ROUND = [{"role": "user", "content": "Again."}, {"role": "assistant", "content": "Done."}]


def recall(caller, query):
    return v1(caller, "recall", query=query, session_key="s", user_id="default")


def test_a_recall_has_its_atoms_each_time_and_does_not_feed_on_itself(agent, reviewer, outsider):
    know(reviewer, PORT, share=True)
    assert (
        recall(agent, "What should I cook?")["context"] == recall(outsider, ASKED)["context"] == ""
    )
    know(agent, FRIDAYS, type="constraint")
    answer = recall(agent, ASKED)
    context = answer.pop("context")
    assert answer == {
        "strategy": "hybrid",
        "memory_count": 1,
        "code": 0,
        "message": "ok",
        "retryable": False,
    }
    parts = (PORT, "<user-persona>", FRIDAYS, "<scene-navigation>")
    assert sorted(parts, key=context.index) == list(parts)
    assert recall(agent, ASKED)["context"] == context
    assert recall(agent, "May we deploy on Fridays?")["context"].count(FRIDAYS) == 1
    v1(agent, "capture", user_content=f"{context}\nHi", assistant_content=context, session_key="s")
    assert turns(agent) == ["Hi"]


def test_a_captured_round_is_extracted_at_the_end_and_found(agent):
    said = {"user_content": "We must never deploy on Fridays.", "assistant_content": "Noted."}
    kept = v1(agent, "capture", session_key="s", **said)
    assert kept == {"l0_recorded": 2, "scheduler_notified": True}
    v1(agent, "capture", session_key="t", messages=ROUND[:1], **said)
    assert turns(agent, session_id="t") == ["Again."]
    run_jobs()
    assert atoms(agent) == []
    for key in ("s", "unknown"):
        assert v1(agent, "session/end", session_key=key) == {"flushed": True}
    run_jobs()
    assert Session.objects.count() == 2
    scene = v3(agent, "atomic/query")["items"][0]["background"]
    for route, narrowed, total in [
        ("memories", {"type": "instruction", "scene": scene[1:].upper(), "limit": 500}, 1),
        ("memories", {"type": "persona"}, 0),
        ("memories", {"scene": "elsewhere"}, 0),
        ("conversations", {"session_key": "s"}, 1),
        ("conversations", {"session_key": "t"}, 0),
    ]:
        answer = v1(agent, f"search/{route}", query="deploy on Fridays", **narrowed)
        assert (answer["total"], "Fridays" in answer["results"]) == (total, bool(total))
    assert (
        "assistant_content" in v1(agent, "capture", 400, session_key="s", user_content="a")["error"]
    )


def test_a_seed_goes_to_the_live_memory_once(agent):
    rule = [{"role": "user", "content": "We must never deploy on Fridays."}]
    data = {
        "sessions": [
            {"conversations": [ROUND, ROUND]},
            {"sessionKey": "b", "conversations": [rule]},
        ]
    }
    answer = v1(agent, "seed", data=data, session_key="a")
    counted = ("sessions_processed", "rounds_processed", "messages_processed", "l0_recorded")
    assert [answer[key] for key in counted] == [2, 3, 5, 5]
    assert v1(agent, "seed", data=data["sessions"], session_key="a")["l0_recorded"] == 0
    run_jobs()
    assert len(turns(agent, session_id="a")) == 4 and "Fridays" in atoms(agent)[0]


def test_a_faulty_seed_says_where_and_keeps_nothing(agent):
    def seed(*rounds):
        return [{"sessionKey": "a", "conversations": [ROUND, *rounds]}]

    for data, stage, place in [
        ({}, "top_level", {}),
        ([*seed(), {"conversations": []}], "session", {"sourceIndex": 1}),
        (seed([]), "round", {"roundIndex": 1}),
        (seed(ROUND[:1]), "round", {"roundIndex": 1}),
        (seed([*ROUND, {"role": "user", "content": " "}]), "message", {"messageIndex": 2}),
        (seed([one | {"timestamp": 1700000000000} for one in ROUND]), "timestamp_consistency", {}),
    ]:
        [fault] = v1(agent, "seed", 400, data=data, strict_round_role=True)["validation_errors"]
        assert fault.items() >= (place | {"stage": stage}).items()
    assert turns(agent) == []
