import re

from assets.models import Session, Task
from hub.jobs.models import Job
from hub.pipeline.extraction import extract_session
from tests.cast import Caller, run_jobs
from tests.compat.skills.steps import call, ran
from tests.compat.steps import FRIDAYS, PORT, add, atoms, contents, turns, v1, v3
from tests.exports.steps import another_hub, export, people, restore

TASKS = "/tasks?origin=all"


def search(caller, query, **body):
    return contents(v3(caller, "conversation/search", query=query, **body)["messages"])


def test_turns_come_back_newest_first_in_pages_and_windows(agent):
    [first] = add(agent, "The ledger is slow.", timestamp="2024-03-01T09:00:00.1234+01:00")
    add(agent, "The ledger is fast.", session="two", timestamp="2024-05-01T09:00:00Z")
    add(agent, "Again.", "Done.")
    add(agent, "Again.")
    assert re.fullmatch("msg-[0-9a-f]{12}", first)
    assert turns(agent, limit=3) == ["Again.", "Done.", "Again."]
    oldest = {
        "id": first,
        "session_id": "one",
        "team_id": agent.team.slug,
        "user_id": agent.user.username,
        "agent_id": "Builder",
        "task_id": "",
        "role": "user",
        "content": "The ledger is slow.",
        "timestamp": "2024-03-01T08:00:00.123Z",
    }
    assert v3(agent, "conversation/query", prefix="v2", offset=4) == {
        "messages": [oldest],
        "total": 5,
    }
    for narrowed, expected in [
        (dict.fromkeys(["time_start", "time_end"], oldest["timestamp"]), "The ledger is slow."),
        ({"time_start": "2024-04-01", "time_end": "2024-06-01"}, "The ledger is fast."),
        ({"session_id": "two"}, "The ledger is fast."),
    ]:
        assert (
            turns(agent, **narrowed) == search(agent, "ledger", limit=1, **narrowed) == [expected]
        )
        assert v3(agent, "conversation/count", **narrowed) == {"total": 1}


def test_a_search_has_both_keys_and_only_what_matches(agent):
    add(agent, "Which port does staging use?", "6543, I think.")
    add(agent, "My cat likes salmon.", session="two")
    answer = v3(agent, "conversation/search", query="staging port " + "please " * 30_000)
    assert answer["items"] == answer["messages"] and isinstance(answer["items"][0]["score"], float)
    assert set(search(agent, "staging port")) == {"Which port does staging use?", "6543, I think."}
    assert search(agent, "quantum chromodynamics") == []


def test_what_adapters_injected_is_not_kept(agent):
    block = f"<relevant-memories>\n- [instruction] {FRIDAYS}\n</relevant-memories>"
    long = "A long message. " * 600
    for sent, kept in [
        (f"{block}\n\n<user-core>\nLikes Go.\n</user-core>\nHello", "Hello"),
        (f"Hello\n<memory-context>\n[System note: recalled]\n{block}\n</memory-context>", "Hello"),
        ('Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\nHello', "Hello"),
        ("[System note: It was reset.]\nHello\n\n--- Attached Context ---\nA file", "Hello"),
        ("What is `<user-core>` for?", "What is `<user-core>` for?"),
        (long, long.strip()),
    ]:
        add(agent, sent, f"{block}Fine.")
        assert turns(agent, limit=2) == ["Fine.", kept]
    assert add(agent, block, "") == add(agent, "[CONTEXT COMPACTION] So far…") == []


def test_ids_in_a_request_change_nothing(owner, agent, other_agent, teammate, admin, outsider):
    foreign = {"team_id": outsider.team.slug, "user_id": "someone", "task_id": "default"}
    v3(agent, "conversation/add", messages=[{"role": "user", "content": PORT}], **foreign)
    assert turns(agent, session_id="default", agent_id="other") == turns(owner) == [PORT]
    assert not Task.objects.exists()
    owner.post("/agents", {"name": "Planner"})
    sibling = Caller(owner.membership, owner.team.agents.get(name="Planner"))
    claimed = {"team_id": owner.team.slug, "user_id": owner.user.username, "agent_id": "Builder"}
    for stranger in (sibling, other_agent, teammate, admin, outsider):
        assert turns(stranger, **claimed) == search(stranger, PORT, **claimed) == []
    for other in (sibling, other_agent, admin, outsider, owner):
        deleted = v3(other, "conversation/delete", session_id="default", **claimed)
        assert deleted == {"deleted_count": 0}
    assert turns(agent) == [PORT]


def test_a_deleted_turn_is_left_to_its_person_alone(owner, agent):
    secret, _reply = add(agent, "We must never deploy to Zanzibar.", "Noted.")
    add(agent, "We must never deploy on Fridays.")
    add(agent, "Hello", "Hi", session="two")
    body = {"message_ids": [secret, "msg-unknown"], "session_ids": ["two"]}
    assert v3(agent, "conversation/delete", **body) == {"deleted_count": 3}
    assert v3(agent, "conversation/delete", **body) == {"deleted_count": 0}
    v1(agent, "session/end", session_key="one")
    run_jobs()

    session = Session.objects.get(external_id="one").pk
    assert len(turns(agent)) == len(agent.list(f"/sessions/{session}/turns")) == 2
    assert "Fridays" in str(atoms(agent))
    assert "anzibar" not in str([atoms(agent), agent.search("Zanzibar"), agent.list(TASKS)])
    kept = owner.list(f"/sessions/{session}/turns")[0]
    assert "Zanzibar" in kept["text"] and kept["withdrawn_at"]
    page = owner.browser.get(f"/t/{owner.team.slug}/sessions/{session}")
    assert "Withdrawn" in page.content.decode()


def test_tasks_and_commands_go_with_their_turns_until_a_person_restores_them(owner, agent):
    messages = [
        {"role": "user", "content": "Fix the failing export to Zanzibar."},
        *ran("pytest zanzibar", "a", "Exit code: 0\nZanzibar passed"),
        {"role": "assistant", "content": "Fixed."},
    ]
    session = call(agent, "extract", session_id="one", messages=messages)["archive_key"]

    def tell():
        run_jobs()
        tasks = [agent.get(f"/tasks/{one['id']}") for one in agent.list(TASKS)]
        calls = agent.list(f"/sessions/{session}/calls")
        return ["anzibar" in str(one) for one in (tasks, calls, agent.search("Zanzibar"))]

    assert tell() == [True] * 3
    v3(agent, "conversation/delete", session_id="one")
    assert tell() == [False] * 3 and owner.list(f"/sessions/{session}/calls")
    page = f"/t/{owner.team.slug}/sessions/{session}"
    assert f"{page}/restore" in owner.browser.get(page).content.decode()
    owner.browser.post(f"{page}/restore")
    assert tell() == [True] * 3

    [task] = owner.list(TASKS)
    owner.patch(f"/tasks/{task['id']}", {"name": "My own name"})
    v3(agent, "conversation/delete", session_id="one")
    assert owner.get(f"/tasks/{task['id']}")["name"] == "My own name"


def test_a_turn_deleted_while_it_is_read_yields_nothing_until_it_is_restored(owner, agent):
    said = add(agent, "We must never deploy to Zanzibar.", "Noted.")
    commit = extract_session(Job.objects.get(kind="extract"))
    v3(agent, "conversation/delete", message_ids=said[:1])
    commit()
    assert atoms(agent) == []
    owner.post(f"/sessions/{Session.objects.get().pk}/restore")
    v1(agent, "session/end", session_key="one")
    run_jobs()
    assert "Zanzibar" in atoms(agent)[0]


def test_a_message_id_means_one_turn_and_its_copy_for_skills(agent):
    hello = {"role": "user", "content": "Hello", "id": "1"}
    v1(agent, "seed", data=[{"sessionKey": key, "conversations": [[hello]]} for key in "ab"])
    agent.post("/capture", {"session": "c", "messages": [hello]})
    call(agent, "conversation/add", session_id="a", messages=[hello])
    [seeded] = v3(agent, "conversation/query", session_id="a")["messages"]
    assert v3(agent, "conversation/delete", message_ids=[seeded["id"], "1"])["deleted_count"] == 1
    left = {id: turns(agent, session_id=id) for id in ("a", "skill:a", "b", "c")}
    assert left == {"a": [], "skill:a": [], "b": ["Hello"], "c": ["Hello"]}


def test_a_deleted_turn_stays_so_after_an_export(db):
    with another_hub():
        old = people(adam="admin").adam
        v3(old, "conversation/delete", message_ids=add(old, PORT, "Noted.")[:1])
        files = export(old)
    adam = people(adam="admin").adam
    restore(adam, files)
    assert turns(adam) == ["Noted."] and PORT not in str(adam.search(PORT))
