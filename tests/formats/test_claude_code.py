from datetime import UTC, datetime

import pytest

from assets.kinds.chat.messages import Call, Message
from hub.importers.formats import detect
from hub.importers.formats.transcript import Conversation
from tests.formats.files import calls, file, messages, read, said, text, warned


def line(kind: str, uuid: str | None, content: object, **more: object) -> dict:
    return {"type": kind, "uuid": uuid, "sessionId": "s1", "message": {"content": content}, **more}


def queued(uuid: str, prompt: object, **more: object) -> dict:
    attachment = {"type": "queued_command", "prompt": prompt, **more}
    return {"type": "attachment", "uuid": uuid, "sessionId": "s1", "attachment": attachment}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_conversation_keeps_its_time_folder_and_branch(encoding):
    upload = file(
        line("user", "u", "Use pnpm", timestamp="2025-06-14T21:00+08:00", cwd="/a", gitBranch="x"),
        line("assistant", "a", [text("Done")], cwd="/a/b"),
        encoding=encoding,
    )
    first = Message("user", "Use pnpm", "u", time=datetime(2025, 6, 14, 13, tzinfo=UTC), branch="x")
    events = [first, Message("assistant", "Done", "a")]
    assert read(upload) == ([Conversation("s1", "Use pnpm", "/a", events)], [])
    assert messages(upload)[0].time.hour == 21


@pytest.mark.parametrize(
    "record",
    [
        line("user", "x", [{"type": "tool_result", "content": [text("output")]}]),
        line("assistant", "x", [{"type": "thinking", "thinking": "hm"}, {"type": "tool_use"}]),
        line("user", "x", "Warmup", isSidechain=True),
        line("user", "x", "meta", isMeta=True),
        line("user", "x", "summary", isCompactSummary=True),
        line("user", "x", "done", origin={"kind": "task-notification"}),
        line("user", "x", [text("[Request interrupted by user]")]),
        line("user", "x", "<team_memory>We use Vim</team_memory>"),
        line("user", "x", "Stop hook feedback:\n[check]: Always run the tests first."),
        line("user", "x", [{"type": "tool_result", "content": []}, text("Tool loaded.")]),
        line("assistant", "x", "529", isApiErrorMessage=True),
        line("assistant", "x", "", message={"model": "<synthetic>", "content": "No response"}),
        queued("x", "recalled", type="hook_additional_context"),
        queued("x", "done", commandMode="task-notification"),
        queued("x", "hello", origin={"kind": "peer"}),
        {"type": "queue-operation", "sessionId": "s1", "content": "later"},
    ],
)
def test_what_nobody_said_is_left_out_without_a_warning(record):
    assert read(file(record)) == ([], [])


def test_prompts_typed_during_a_turn_count():
    found = messages(queued("a", "One", commandMode="prompt"), queued("b", [text("Two")]))
    assert [(m.role, m.text) for m in found] == [("user", "One"), ("user", "Two")]


def test_a_grown_file_only_adds_messages():
    lines = [
        line("user", None, "ok"),
        line("assistant", "a1", "", message={"id": "m", "content": [text("First")]}),
        line("assistant", "a2", "", message={"id": "m", "content": [text("Second")]}),
        line("user", None, "ok"),
    ]
    whole = messages(*lines)
    assert [m.text for m in whole] == ["ok", "First", "Second", "ok"]
    assert len({m.id for m in whole}) == 4
    assert messages(*lines[:2]) == whole[:2]


def test_repeated_records_count_once_and_sessions_stay_apart():
    first = line("user", "u", "One")
    found, _ = read(file(first, line("user", "v", "Two", sessionId="s2"), first))
    assert [(c.id, [m.text for m in c.events]) for c in found] == [
        ("s1", ["One"]),
        ("s2", ["Two"]),
    ]


REWOUND = [
    line("assistant", "a", "Which database?"),
    line("user", "u1", "MySQL", parentUuid="a"),
    line("assistant", "a1", "MySQL it is", parentUuid="u1"),
    line("user", "u2", "Postgres", parentUuid="a"),
]


def test_what_a_rewind_undid_is_left_out_and_reported():
    assert said(*REWOUND) == ["Which database?", "Postgres"]
    assert warned(*REWOUND) == ["Left out, undone by a rewind: lines 2, 3."]


def test_the_branch_that_goes_on_stands():
    later = line("user", "u3", "Go on", parentUuid="a1")
    assert said(*REWOUND, later) == ["Which database?", "MySQL", "MySQL it is", "Go on"]


def test_parallel_tool_calls_are_no_rewind():
    result = [{"type": "tool_result", "content": "x"}]
    assert said(
        line("assistant", "a", "One"),
        line("assistant", "b", "Two", parentUuid="a"),
        line("user", "r", result, parentUuid="a"),
        line("assistant", "c", "Three", parentUuid="r"),
    ) == ["One", "Two", "Three"]


@pytest.mark.parametrize(
    ("records", "title"),
    [
        ([{"type": "summary", "summary": "Other file", "leafUuid": "z"}], "Use pnpm"),
        ([{"type": "summary", "summary": "Summary", "leafUuid": "u"}], "Summary"),
        (
            [
                {"type": "custom-title", "sessionId": "s1", "customTitle": "Mine"},
                {"type": "ai-title", "sessionId": "s1", "aiTitle": "Made"},
            ],
            "Mine",
        ),
    ],
)
def test_titles(records, title):
    upload = file(*records, line("user", "u", "Use pnpm\nplease"))
    assert read(upload)[0][0].title == title


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["/init", "/model opus", "Use pnpm"], "Use pnpm"),
        (["/review the new cart", "Use pnpm"], "/review the new cart"),
        (["/etc/hosts", "Use pnpm"], "/etc/hosts"),
        (["/init"], "/init"),
    ],
)
def test_a_bare_command_is_the_last_choice_for_a_title(prompts, title):
    upload = file(*(line("user", f"u{number}", text) for number, text in enumerate(prompts)))
    assert read(upload)[0][0].title == title


def test_a_title_never_holds_half_a_token():
    upload = file(line("user", "u", "The token is " + "k" * 90))
    assert read(upload)[0][0].title == "The token is…"


def test_bad_lines_are_reported_by_number():
    upload = file(
        "{cut",
        "",
        "[1]",
        "[" * 100_000,
        {"type": "novel"},
        {"type": ["user"]},
        line("user", "u", None),
        line("user", "u", "a\0b\ud83d", timestamp="01/02/2024"),
    )
    assert messages(upload) == [Message("user", "ab\ufffd", "u")]
    assert warned(upload) == [
        "Skipped, not a JSON object: lines 1, 3, 4.",
        "Skipped, a message without content: line 7.",
        "Kept without a time, as the timestamp is unreadable or ambiguous: line 8.",
        "Skipped, unknown type: novel (1), (none) (1).",
    ]


def test_warnings_stay_short():
    (warning,) = warned(line("user", "u", "hi"), *["bad"] * 5000)
    assert warning.endswith("10, 11 and 4,990 more.")


def test_the_file_name_does_not_matter():
    record = line("user", "u", "hi", sessionId=None)
    assert detect(file(record, path="export.txt")).name == "claude-code"
    assert read(file(record, path="a.jsonl")) == read(file(record, path="b.jsonl"))


def use(uuid, name, **arguments):
    block = {"type": "tool_use", "id": f"t{uuid}", "name": name, "input": arguments}
    return line("assistant", uuid, [block])


def result(uuid, output, **more):
    block = {"type": "tool_result", "tool_use_id": f"t{uuid}", "content": output, **more}
    return line("user", f"r{uuid}", [block])


def test_calls_stand_where_they_were_made_with_their_results():
    ([conversation], _) = read(
        file(
            line("user", "u", "Fix it"),
            *[use("1", "Bash", command="pytest")] * 2,
            use("2", "Read", file_path="a.py"),
            result("2", "print()"),
            result("1", [text("1 failed")], is_error=True),
            use("3", "Edit", file_path="a.py"),
            result("3", "Updated"),
            line("assistant", "a", "Fixed"),
            use("4", "Bash", command="pytest"),
        )
    )
    assert conversation.events[1:] == [
        Call("t1", "command", "pytest", False, "1 failed"),
        Call("t3", "edit", "a.py", True),
        Message("assistant", "Fixed", "a"),
        Call("t4", "command", "pytest"),
    ]


def test_the_calls_of_a_rewound_branch_go_with_it():
    assert (
        calls(*REWOUND[:3], use("1", "Bash", command="ls") | {"parentUuid": "a1"}, REWOUND[3]) == []
    )


@pytest.mark.parametrize("before", [*range(360, 400, 13), *range(4365, 4400, 13)])
def test_shortened_output_never_holds_half_a_secret(before):
    output = f"{'.' * before} ghp_{'Zq7' * 12} {'.' * (4960 - before)}"
    [call] = calls(line("user", "u", "Go"), use("1", "Bash", command="env"), result("1", output))
    assert len(call.output) < 1010
    assert "Zq7" not in call.output


def test_an_approved_plan_is_the_assistants():
    approved = line("user", "u", "Implement the following plan:\n\nUse Vim", planContent="Use Vim")
    assert [(m.role, m.text) for m in messages(approved)] == [("assistant", "Use Vim")]


def test_lines_before_the_first_session_id_belong_to_it():
    [found], _ = read(line("user", "u", "One", sessionId=None), line("user", "v", "Two"))
    assert (found.id, [m.id for m in found.events]) == ("s1", ["u", "v"])
