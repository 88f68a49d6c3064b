import pytest

from tests.formats.files import assert_only_grows, calls, messages, read, said, text, warned

HEADER = {"type": "session", "id": "s1", "cwd": "/shop"}


def entry(role, content, id=None, parent=None, **more):
    links = {"id": id, "parentId": parent} if id else {}
    return {"type": "message", **links, "message": {"role": role, "content": content, **more}}


def run(id, command):
    return [{"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": command}}]


BRANCHED = [
    HEADER,
    entry("assistant", [text("Which database?")], "a"),
    entry("user", "MySQL", "b", "a"),
    entry("assistant", run("t", "mysql"), "c", "b"),
    {"type": "branch_summary", "id": "d", "parentId": "a", "summary": "Tried MySQL"},
    entry("user", "Postgres", "e", "d"),
]


def test_the_branch_of_the_last_entry_stands():
    assert said(*BRANCHED) == ["Which database?", "Postgres"]
    assert calls(*BRANCHED) == []
    assert warned(*BRANCHED) == ["Left out, undone by a rewind: line 3."]


def test_going_back_to_a_branch_gives_its_messages_the_ids_they_had():
    assert messages(*BRANCHED, entry("user", "Go on", "f", "c"))[:2] == messages(*BRANCHED[:4])


def test_a_bad_line_does_not_cut_off_what_came_before():
    lines = [HEADER, entry("user", "One", "a"), '{"type":"mess', entry("user", "Two", "c", "b")]
    assert said(*lines) == ["One", "Two"]
    assert warned(*lines) == ["Skipped, not a JSON object: line 3."]


def test_version_1_keeps_its_ids_when_pi_upgrades_the_file():
    old = [HEADER, entry("user", "ok"), entry("assistant", "Done"), entry("user", "ok")]
    new = [each | {"id": f"e{n}", "parentId": f"e{n - 1}"} for n, each in enumerate(old[1:])]
    assert said(*old) == ["ok", "Done", "ok"]
    assert read(*old) == read(HEADER | {"version": 3}, *new)
    assert_only_grows(old)


def test_compaction_loses_nothing_and_adds_nothing():
    compaction = {"type": "compaction", "id": "b", "parentId": "a", "summary": "So far"}
    lines = [HEADER, entry("user", "One", "a"), compaction, entry("user", "Two", "c", "b")]
    assert (said(*lines), warned(*lines)) == (["One", "Two"], [])


@pytest.mark.parametrize(
    "record",
    [
        entry("custom", "Reminder"),
        entry("hookMessage", "Reminder"),
        entry("assistant", [], stopReason="aborted"),
        entry("assistant", [{"type": "thinking", "thinking": "hm"}]),
        entry("toolResult", [text("output")], toolCallId="t"),
        {"type": "custom_message", "content": "Reminder"},
    ],
)
def test_what_nobody_said_is_left_out_without_a_warning(record):
    assert read(HEADER, record) == ([], [])


def test_title_and_time_in_milliseconds():
    named = {"type": "session_info", "name": "Checkout"}
    [conversation], _ = read(HEADER, entry("user", "go", timestamp=1763681581544), named)
    assert (conversation.id, conversation.title, conversation.cwd) == ("s1", "Checkout", "/shop")
    assert conversation.events[0].time.isoformat() == "2025-11-20T23:33:01.544000+00:00"


def test_commands_of_both_sides_are_kept_but_not_those_never_run():
    found = calls(
        HEADER,
        entry("assistant", [text("Running"), *run("a", "make")]),
        entry("toolResult", [text("no rule")], toolCallId="a", isError=True),
        entry("assistant", run("b", "rm -r build"), stopReason="aborted"),
        entry("bashExecution", None, command="ls", output="a.py", exitCode=0),
    )
    assert [(c.text, c.ok, c.output) for c in found] == [
        ("make", False, "no rule"),
        ("ls", True, "a.py"),
    ]
