import json

import pytest

from assets.kinds.chat.messages import Call
from hub.importers.formats import detect
from tests.formats.files import assert_only_grows, calls, file, messages, read, said, text, warned


def line(kind, /, **payload):
    return {"timestamp": "2026-05-25T01:30:00+08:00", "type": kind, "payload": payload}


def meta(id="s1", **more):
    return line("session_meta", id=id, cwd="/shop", **more)


def item(role, *texts):
    blocks = [text(each, "input_text") for each in texts]
    return line("response_item", type="message", role=role, content=blocks)


def event(role, words):
    return line("event_msg", type=f"{'user' if role == 'user' else 'agent'}_message", message=words)


def completed(role, words):
    kind = "UserMessage" if role == "user" else "AgentMessage"
    done = {"type": kind, "content": [text(words, "text" if role == "user" else "Text")]}
    return line("event_msg", type="item_completed", item=done)


def call(id, command):
    arguments = json.dumps({"command": ["bash", "-lc", command]})
    return line(
        "response_item", type="function_call", name="shell", call_id=id, arguments=arguments
    )


def output(id, value):
    return line("response_item", type="function_call_output", call_id=id, output=value)


TALK = [("user", "go"), ("assistant", "Done"), ("user", "go"), ("assistant", "Done")]


def test_time_repo_and_branch_are_kept_without_credentials():
    git = {"repository_url": "https://ann:hunter2@Git.example/Acme/shop.git", "branch": "main"}
    [conversation], warnings = read(meta(git=git), item("user", "Use pnpm"))
    [message] = conversation.events
    assert (conversation.id, conversation.cwd, warnings) == ("s1", "/shop", [])
    assert (message.repo, message.branch) == ("git.example/acme/shop", "main")
    assert message.time.isoformat() == "2026-05-25T01:30:00+08:00"


@pytest.mark.parametrize(
    "streams", [[item], [event], [completed], [item, event], [event, item], [item, completed]]
)
def test_a_message_counts_once_in_however_many_streams(streams):
    lines = [meta(), *(stream(*turn) for turn in TALK for stream in streams)]
    assert messages(*lines) == messages(meta(), *(item(*turn) for turn in TALK))
    assert said(*lines) == ["go", "Done", "go", "Done"]
    assert_only_grows(lines)


def test_a_wrapped_item_is_the_persons_only_if_it_comes_as_an_event_too():
    wrapped = "<novel_context>Use tabs</novel_context>"
    assert said(meta(), item("user", wrapped)) == []
    assert said(meta(), item("user", wrapped), event("user", wrapped)) == [wrapped]


def test_a_prompt_with_attachments_counts_once():
    attached = item("user", "<image name=[Image #1]>", "</image>", "Why red?", "[a.png]")
    assert said(meta(), attached, event("user", "Why red?")) == ["Why red?\n\n[a.png]"]


@pytest.mark.parametrize(
    "record",
    [
        item("developer", "Be brief"),
        item("user", "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>"),
        item("user", "# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>Use tabs</INSTRUCTIONS>"),
        item("user", "<user_instructions>Use tabs</user_instructions>"),
        item("user", "<turn_aborted>Stopped</turn_aborted>"),
        item("user", "Another language model started to solve this problem and produced a summary"),
        event("user", "<team_memory>\n- We use Vim\n</team_memory>"),
        line("response_item", type="reasoning", summary=[text("hm", "summary_text")]),
        line("response_item", type="ghost_snapshot"),
        line("response_item", type="web_search_call"),
        line("turn_context", model="m"),
        line("compacted", message="So far", replacement_history=[item("user", "go")["payload"]]),
    ],
)
def test_what_nobody_said_is_left_out_without_a_warning(record):
    assert read(meta(), record) == ([], [])


@pytest.mark.parametrize("mark", [{"source": {"subagent": "review"}}, {"parent_thread_id": "p"}])
def test_the_prompt_of_a_subagent_is_not_the_person(mark):
    assert said(meta(**mark), item("user", "Review it"), item("assistant", "Fine")) == ["Fine"]


def test_a_fork_is_not_mixed_into_its_parent():
    parent = [meta("old"), item("user", "Use MySQL")]
    [fork], _ = read(meta("new", forked_from_id="old"), *parent, item("user", "Or Postgres"))
    assert (fork.id, len(fork.events)) == ("new", 2)


def test_joined_files_stay_apart():
    found, _ = read(meta("a"), item("user", "go"), meta("b"), item("user", "go"))
    assert [(each.id, len(each.events)) for each in found] == [("a", 1), ("b", 1)]


def test_what_was_rolled_back_is_left_out():
    back = line("event_msg", type="thread_rolled_back", num_turns=1)
    lines = [meta(), *(item(*turn) for turn in TALK), back, item("user", "stop")]
    assert said(*lines) == ["go", "Done", "stop"]
    assert warned(*lines) == ["Left out, undone by a rewind: lines 4, 5."]


def test_the_earliest_files_have_no_envelope():
    header = {"id": "s0", "timestamp": "2025-05-01T10:00:00Z", "instructions": None}
    bare = [each["payload"] for each in (item("user", "go"), call("c", "ls"), output("c", "a"))]
    upload = file(header, {"record_type": "state"}, *bare)
    [conversation], warnings = read(upload)
    assert (detect(upload).name, conversation.id, warnings) == ("codex", "s0", [])
    assert [each.text for each in conversation.events] == ["go", "ls"]
    assert conversation.events[0].time.isoformat() == "2025-05-01T10:00:00+00:00"


def test_calls_get_their_own_results():
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: b.py\n*** End Patch"
    lines = [
        meta(),
        item("user", "go"),
        call("c", "make"),
        call("c", "make test"),
        output("c", "Exit code: 0\nWall time: 1 seconds\nOutput:\nbuilt"),
        output("c", "Exit code: 2\nWall time: 1 seconds\nOutput:\nfailed"),
        output("other", "orphan"),
        line(
            "response_item", type="custom_tool_call", name="apply_patch", call_id="p", input=patch
        ),
        output("p", json.dumps({"output": "Success", "metadata": {"exit_code": 0}})),
    ]
    assert calls(*lines) == [
        Call("c", "command", "make", True, "built"),
        Call("c~2", "command", "make test", False, "failed"),
        Call("p", "edit", "a.py", True),
        Call("p~2", "edit", "b.py", True),
    ]
    assert_only_grows(lines)


def test_work_that_shows_only_as_an_event_is_kept_and_none_twice():
    def done(kind, id, **more):
        work = {"type": kind, "id": id, "status": "completed", **more}
        return line("event_msg", type="item_completed", item=work)

    assert calls(
        meta(),
        item("user", "go"),
        call("a", "make"),
        done("CommandExecution", "a", command=["make"], exit_code=0, aggregated_output="ok"),
        output("a", "ok"),
        done("CommandExecution", "b", command=["/bin/zsh", "-lc", "make test"], exit_code=1),
        done("FileChange", "c", changes={"a.py": {}}),
    ) == [
        Call("a", "command", "make", True, "ok"),
        Call("b", "command", "make test", False),
        Call("c", "edit", "a.py", True),
    ]


def test_unknown_types_are_counted():
    novel = [line("novel"), line("response_item", type="odd"), line("event_msg", type="any")]
    assert warned(meta(), *novel) == ["Skipped, unknown type: novel (1), odd (1)."]


@pytest.mark.parametrize("mark", [{}, {"source": {"subagent": "review"}}])
def test_a_header_repeated_in_a_forks_history_does_not_end_the_fork(mark):
    parent = [meta("old"), item("assistant", "Hello"), meta("old"), item("assistant", "Again")]
    [fork], _ = read(meta("new", **mark), *parent, item("user", "Or Postgres"))
    assert (fork.id, len(fork.events)) == ("new", 2 if mark else 3)
