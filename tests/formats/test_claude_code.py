import io
import json
from datetime import UTC, datetime

import pytest

from hub.importers.formats import claude_code
from hub.importers.formats.transcript import Conversation, Message
from hub.importers.uploads import Upload


def line(kind: str, uuid: str | None, content: object, **more: object) -> dict:
    return {"type": kind, "uuid": uuid, "sessionId": "s1", "message": {"content": content}, **more}


def queued(uuid: str, prompt: object, **more: object) -> dict:
    attachment = {"type": "queued_command", "prompt": prompt, **more}
    return {"type": "attachment", "uuid": uuid, "sessionId": "s1", "attachment": attachment}


def text(value: str) -> dict:
    return {"type": "text", "text": value}


def file(*lines: object, path: str = "p/log.jsonl", encoding: str = "utf-8") -> Upload:
    data = "\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines).encode(encoding)
    return Upload(path, len(data), lambda: io.BytesIO(data))


def messages(*lines: object) -> list[Message]:
    return [m for c in claude_code.read(file(*lines)).conversations for m in c.messages]


def said(*lines: object) -> list[str]:
    return [message.text for message in messages(*lines)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_conversation_keeps_its_time_folder_and_branch(encoding):
    upload = file(
        line("user", "u", "Use pnpm", timestamp="2025-06-14T21:00+08:00", cwd="/a", gitBranch="x"),
        line("assistant", "a", [text("Done")], cwd="/a/b"),
        encoding=encoding,
    )
    assert claude_code.matches(upload)
    transcript = claude_code.read(upload)
    assert transcript.warnings == []
    assert transcript.conversations == [
        Conversation(
            "s1",
            "Use pnpm",
            "/a",
            [
                Message("u", "user", "Use pnpm", datetime(2025, 6, 14, 13, tzinfo=UTC), "x"),
                Message("a", "assistant", "Done", None, ""),
            ],
        )
    ]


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
        line("assistant", "x", "529", isApiErrorMessage=True),
        line("assistant", "x", "", message={"model": "<synthetic>", "content": "No response"}),
        queued("x", "recalled", type="hook_additional_context"),
        queued("x", "done", commandMode="task-notification"),
        queued("x", "hello", origin={"kind": "peer"}),
        {"type": "queue-operation", "sessionId": "s1", "content": "later"},
    ],
)
def test_what_nobody_said_is_left_out_without_a_warning(record):
    assert claude_code.matches(file(record))
    transcript = claude_code.read(file(record))
    assert (transcript.conversations, transcript.warnings) == ([], [])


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
    transcript = claude_code.read(file(first, line("user", "v", "Two", sessionId="s2"), first))
    assert [(c.id, [m.text for m in c.messages]) for c in transcript.conversations] == [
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
    assert claude_code.read(file(*REWOUND)).warnings == [
        "Left out, undone by a rewind: lines 2, 3."
    ]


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
    assert claude_code.read(upload).conversations[0].title == title


def test_a_title_never_holds_half_a_token():
    upload = file(line("user", "u", "The token is " + "k" * 90))
    assert claude_code.read(upload).conversations[0].title == "The token is…"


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
    assert claude_code.matches(upload)
    transcript = claude_code.read(upload)
    assert transcript.conversations[0].messages == [Message("u", "user", "ab\ufffd", None, "")]
    assert transcript.warnings == [
        "Skipped, not a JSON object: lines 1, 3, 4.",
        "Skipped, a message without content: line 7.",
        "Kept without a time, as the timestamp is unreadable or ambiguous: line 8.",
        "Skipped, unknown type: novel (1), (none) (1).",
    ]


def test_warnings_stay_short():
    (warning,) = claude_code.read(file(*["bad"] * 5000)).warnings
    assert warning.endswith("9, 10 and 4,990 more.")


@pytest.mark.parametrize(
    "upload",
    [
        file(),
        file({"type": "response_item", "payload": {"type": "message", "role": "user"}}),
        file({"type": "message", "id": "1", "parentId": None, "message": {"role": "user"}}),
        file({"role": "user", "content": "hi"}),
        file({"display": "a prompt history", "sessionId": "s1"}),
        file("# Format", "```", line("user", "u", "hi"), "```", path="notes.md"),
    ],
)
def test_other_files_do_not_match(upload):
    assert not claude_code.matches(upload)


def test_the_file_name_does_not_matter():
    assert claude_code.matches(file(line("user", "u", "hi"), path="export.txt"))
