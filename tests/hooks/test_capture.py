"""What a hook captures, from each client, and what it leaves out."""

import json

import pytest

from assets.kinds.chat.sessions import redact_turn
from assets.models import Session, ToolCall, Turn
from hub.client import credentials
from hub.client.connecting import turns
from hub.client.connecting.clients import CLIENTS
from hub.client.hooks import capturing, sessions
from hub.jobs.models import Job
from tests.hooks.steps import DOWN, REPO, line, stored, tool

PACK = "<team_memory>\nStored notes.\n- [ent_1] Use Vim.\n</team_memory>"


def calls():
    return list(ToolCall.objects.values_list("kind", "text", "ok", "output", "place"))


def test_a_turn_has_what_was_said_and_done_and_nothing_of_the_harness(laptop):
    laptop.start()
    laptop.prompt("Fix the total.")
    laptop.write(
        line("user", f"<system-reminder>\nBe brief.\n</system-reminder>\nFix the total.\n{PACK}"),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": PACK}},
        line("user", "The text of a skill.", isMeta=True),
        line("user", "A subagent's orders.", isSidechain=True),
        *tool("t1", "Read", {"file_path": "notes.txt"}, "what a file holds"),
        *tool("t2", "mcp__memory-hub__recall", {"query": "editor"}, PACK),
        *tool("t3", "Write", {"file_path": "total.py", "content": "what a file holds"}, "ok"),
        *tool("t4", "Bash", {"command": "make test"}, f"{PACK}1 failed", is_error=True),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And round."}},
        line("assistant", [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Ok"}]),
    )
    laptop.stop("Ok")
    laptop.prompt("A task has finished.")
    laptop.write(line("user", "A task has finished.", origin={"kind": "task-notification"}))
    laptop.stop("")
    laptop.fire("UserPromptSubmit", prompt="Look around.", agent_id="helper")
    laptop.fire("SessionEnd")

    assert stored() == ["Fix the total.", "And round.", "Ok"]
    assert calls() == [
        ("edit", "total.py", True, "", 1),
        ("command", "make test", False, "1 failed", 1),
    ]
    places = Turn.objects.values_list("session__client", "repo", "branch")
    assert set(places) == {("claude-code", REPO, "main")}
    assert "Vim" not in laptop.wire.sent() and "what a file holds" not in laptop.wire.sent()


def test_codex(laptop, owner):
    def item(kind, **fields):
        return {"type": "response_item", "payload": {"type": kind, **fields}}

    def done(kind, **fields):
        payload = {"type": "item_completed", "item": {"type": kind, **fields}}
        return {"type": "event_msg", "payload": payload}

    def words(text, kind="input_text"):
        return [{"type": kind, "text": text}]

    laptop.client = "codex"
    laptop.write({"type": "session_meta", "payload": {"id": "one"}})
    laptop.prompt("Fix the total.")
    patch = "*** Begin Patch\n*** Update File: a.py\n+what a file holds\n*** Add File: b.py\n"
    laptop.write(
        item("message", role="developer", content=words(PACK)),
        item("message", role="user", content=words("<new_context>x</new_context>")),
        item("message", role="user", content=words("Fix the total.")),
        done("UserMessage", content=words("Fix the total.", "text")),
        item("custom_tool_call", call_id="c1", name="apply_patch", input=patch),
        item("function_call", call_id="c2", name="exec_command", arguments='{"cmd": "make"}'),
        done("CommandExecution", id="c2", command=["sh", "-c", "make"], status="completed"),
        item("function_call_output", call_id="c2", output="Exit code: 0\nOutput:\n"),
        done("CommandExecution", id="c3", command=["ls"], exit_code=2, aggregated_output="no"),
        done("AgentMessage", content=words("Fixed.", "Text")),
        item("message", role="assistant", content=words("Fixed.", "output_text")),
    )
    laptop.stop("Fixed.")
    owner.upload({"rollout.jsonl": laptop.transcript.read_text()})

    assert stored() == ["Fix the total.", "Fixed."]
    assert [call[1:3] for call in calls()] == [
        ("a.py", None),
        ("b.py", None),
        ("make", True),
        ("ls", False),
    ]
    assert "what a file holds" not in laptop.wire.sent()


def test_pi(laptop):
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "make"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Build it."}]},
        {"role": "custom", "content": "Anything that an extension adds."},
        {"role": "assistant", "content": [call]},
        {"role": "toolResult", "toolCallId": "c", "content": "built", "isError": False},
        {"role": "assistant", "content": [{"type": "text", "text": "It"}, call | {"id": "d"}]}
        | {"stopReason": "aborted"},
    ]
    laptop.client = "pi"
    laptop.prompt("Build it.")
    laptop.fire("Stop", entries=[{"message": one} for one in messages])

    assert stored() == ["Build it.", "It"]
    assert calls() == [("command", "make", True, "built", 1)]


def test_deepseek_harness_gives_only_prompts_and_joins_its_own_text_to_them(laptop):
    laptop.client = "deepseek-harness"
    laptop.transcript.write_bytes(b"\x28\xb5\x2f\xfd")
    laptop.prompt(f"Use tabs.{PACK}<available_skills>\nx</available_skills>Current runtime context")
    laptop.prompt("Current runtime context: a sandbox")
    laptop.prompt("And no semicolons.")
    laptop.fire("Stop")

    assert stored() == ["Use tabs.", "And no semicolons."]


def test_without_a_transcript_the_events_are_enough_and_words_may_repeat(laptop):
    for _turn in range(2):
        laptop.prompt("Go on.")
        laptop.stop("Done.")
        laptop.stop("Done.")

    assert stored() == ["Go on.", "Done."] * 2


def test_a_second_stop_does_not_swallow_the_next_reply(laptop):
    for _turn in range(2):
        laptop.turn("Go on.")
        laptop.stop("Done.")

    assert stored() == ["Go on.", "Done."] * 2


@pytest.mark.parametrize("is_there", [True, False])
def test_a_transcript_that_is_written_late_doubles_nothing(laptop, is_there):
    if is_there:
        laptop.transcript.touch()
    laptop.prompt("First.")
    laptop.stop("One.")
    laptop.prompt("Second.")
    laptop.write(line("user", "First."), line("assistant", "One."), line("user", "Second."))
    last = json.dumps(line("assistant", "Two.")) + "\n"
    with laptop.transcript.open("a") as stream:
        print("not JSON", last[:30], sep="\n", end="", file=stream, flush=True)
        laptop.stop("Two.")
        stream.write(last[30:])
    laptop.turn("Third.", "One.")

    assert stored() == ["First.", "One.", "Second.", "Two.", "Third.", "One."]


@pytest.mark.parametrize("then", ["UserPromptSubmit", "SessionEnd", "another session"])
def test_an_interrupted_turn_is_not_lost(laptop, then):
    laptop.prompt("Never mock the database.")
    laptop.write(
        line("user", "Never mock the database."),
        line("assistant", "Under"),
        line("user", "[Request interrupted by user]"),
    )
    if then == "another session":
        laptop.session, then = "two", "SessionStart"
    laptop.fire(then)

    assert stored(session__external_id="one") == ["Never mock the database.", "Under"]


def test_a_prompt_that_another_hook_refused_is_not_captured(laptop):
    laptop.turn("Hello.")
    laptop.prompt("Something that must not be said.")
    laptop.turn("Goodbye.")

    assert stored() == ["Hello.", "Done.", "Goodbye.", "Done."]


@pytest.mark.parametrize("first", ["resume", "fork", "Stop"])
def test_what_came_before_the_hook_is_left_to_an_import(laptop, first):
    old = [line(role, "Old.", timestamp="2020-01-01T00:00:00Z") for role in ("user", "assistant")]
    if first == "fork":  # its history is copied after its start
        laptop.start("fork")
    laptop.write(*old)
    if first == "resume":
        laptop.start("resume")
    laptop.write(line("user", "New."), line("assistant", "Done."))
    laptop.stop("Done.")

    assert stored() == ["New.", "Done."]


@pytest.mark.parametrize("event", ["PreCompact", "SessionEnd"])
def test_a_flush_has_memories_extracted_now(laptop, event):
    laptop.fire(event)
    assert not Session.objects.exists()
    laptop.turn("We deploy on Fridays.")
    later = Job.objects.get(kind="extract").run_at
    laptop.fire(event)
    assert Job.objects.get(kind="extract").run_at < later


def test_a_hook_that_is_killed_before_it_notes_its_place_doubles_nothing(laptop, monkeypatch):
    laptop.prompt("Go.")
    laptop.write(line("user", "Go."), *tool("t", "Bash", {"command": "ls"}, "a"))
    with monkeypatch.context() as patch:
        patch.setattr(sessions, "save", lambda *_arguments: None)
        laptop.stop("Gone.")
    laptop.write(line("assistant", "Gone."))
    laptop.turn("Next.")

    assert stored() == ["Go.", "Gone.", "Next.", "Done."]
    assert len(calls()) == 1


def test_a_long_turn_goes_in_pieces(laptop, monkeypatch):
    monkeypatch.setattr(capturing, "MAX_MESSAGES", 2)
    laptop.prompt("Go.")
    laptop.write(line("user", "Go."), *tool("t", "Bash", {"command": "ls"}, "a\n" * 500_000))
    laptop.stop("Nul \0 and half a pair \ud83d.")

    assert [call[2] for call in calls()] == [True] and len(stored()) == 2
    assert len(laptop.wire.sent()) < 50_000


@pytest.mark.parametrize("how", ["variable", "file"])
def test_what_is_said_while_hooks_are_off_is_never_sent(laptop, monkeypatch, how):
    laptop.turn("Before.")
    laptop.wire.requests.clear()
    with monkeypatch.context() as patch:
        if how == "variable":
            patch.setenv("HUB_HOOKS", "off")
        else:
            (laptop.project / ".memory-hub-off").touch()
        laptop.turn("Off the record.")
        (laptop.project / ".memory-hub-off").unlink(missing_ok=True)
    assert not laptop.wire.requests
    laptop.turn("After.")

    assert stored() == ["Before.", "Done.", "After.", "Done."]


def test_a_turn_that_began_while_hooks_were_off_stays_out_to_its_end(laptop):
    (laptop.project / ".memory-hub-off").touch()
    laptop.prompt("Off the record.")
    (laptop.project / ".memory-hub-off").unlink()
    laptop.start("compact")
    laptop.write(line("user", "Off the record."), line("assistant", "Understood."))
    laptop.stop("Understood.")
    laptop.turn("After.")

    assert stored() == ["After.", "Done."]


@pytest.mark.parametrize("how", ["file", "undo"])
def test_another_session_does_not_catch_up_on_one_that_was_switched_off(laptop, how):
    laptop.prompt("Off the record.")
    if how == "file":
        (laptop.project / ".memory-hub-off").touch()
    else:
        key = credentials.load("claude-code")
        credentials.remove("claude-code")
        turns.tidy(CLIENTS["claude-code"], key)
    laptop.write(line("user", "Off the record."))
    laptop.client, laptop.session, laptop.project = "codex", "two", laptop.home
    laptop.start()

    assert stored() == []


def test_an_import_adds_only_what_the_hook_missed(laptop, owner, teammate):
    old = {"timestamp": "2020-01-01T00:00:00Z"}
    laptop.write(line("user", "Said before connecting.", **old), line("assistant", "Done.", **old))
    laptop.turn(f"The token is ghp_{'a1B2' * 9}.")
    laptop.turn("<system-reminder>\nBe brief.\n</system-reminder>\nThe door code is 4471.")
    redact_turn(Turn.objects.get(text__contains="4471"), "4471")
    file = {"one.jsonl": laptop.transcript.read_text()}

    assert owner.upload(file, dry_run=True)["files"][0]["turns"] == 2
    for _twice in range(2):
        owner.upload(file)
        assert stored(session__asset__purpose="imported") == ["Said before connecting.", "Done."]
    assert teammate.upload(file)["files"][0]["turns"] == 6


def test_a_turn_that_was_imported_while_it_waited_is_not_added_again(laptop, owner):
    laptop.wire.fail(DOWN)
    old = {"timestamp": "2020-01-01T00:00:00Z"}
    laptop.prompt("Go on.")
    laptop.write(line("user", "Go on.", **old), line("assistant", "It is 4471.", **old))
    laptop.stop("It is 4471.")
    owner.upload({"one.jsonl": laptop.transcript.read_text()})
    redact_turn(Turn.objects.get(text__contains="4471"), "4471")
    laptop.wire.fail(None)
    laptop.turn("More.", "Finished.")

    assert stored() == ["Go on.", "It is [purged].", "More.", "Finished."]


def test_an_import_passes_over_claude_codes_own_notes_in_silence(laptop, owner):
    kinds = ("api-request", "api-request-blob", "atis-latch", "cost-state", "tools-used")
    laptop.write(line("user", "Hello."), *({"type": kind} for kind in kinds))

    [file] = owner.upload({"one.jsonl": laptop.transcript.read_text()})["files"]
    assert (file["turns"], file["warnings"]) == (1, [])
