"""A day with a connected client: what it is given, what it hands over, and what can go wrong."""

import pytest

from tests.clients.people import ANSWER, BLOG, SHOP
from tests.clients.runners import ClaudeCode, Codex, Pi
from tests.clients.streams import ToolCall

RULE = "Database migrations must be run with the lock timeout set to 3 seconds."
QUESTION = "How must database migrations be run?"


@pytest.fixture(params=[ClaudeCode, Codex, Pi])
def ada(request, developer):
    ada = developer("ada", request.param)
    ada.connect()
    return ada


def test_a_memory_is_given_once_and_is_not_captured_again(ada, reviewer):
    reviewer.publish(RULE)
    again = "And must database migrations be run like that on Fridays?"

    assert ada.ask(QUESTION).text.count(RULE) == 1
    assert ada.ask(again, resume=True).text.count(RULE) == 1

    ada.wait_for_turns(4)
    assert ada.conversations() == [[QUESTION, ANSWER, again, ANSWER]]


def test_a_session_starts_with_what_is_known_of_its_repo(ada, reviewer):
    reviewer.publish(RULE, repo=SHOP)

    assert ada.ask("Hello.").text.count(RULE) == 1
    assert ada.ask("Hello again.", resume=True).text.count(RULE) == 1

    ada.wait_for_turns(4)
    assert ada.conversations() == [["Hello.", ANSWER, "Hello again.", ANSWER]]


def test_a_memory_is_given_again_after_compaction(ada, reviewer):
    reviewer.publish(RULE)
    ada.ask(QUESTION)
    ada.ask("Sort the imports.", resume=True)

    ada.runner.compact(ada.laptop.checkout(SHOP))

    compacted = ada.ask("Carry on.", resume=True)
    assert RULE not in compacted.text
    assert ada.ask(QUESTION, resume=True).text.count(RULE) == 1
    ada.wait_for_turns(8)
    [turns] = ada.conversations()
    assert turns[::2] == [QUESTION, "Sort the imports.", "Carry on.", QUESTION]
    assert turns[1::2] == [ANSWER] * 4


def test_commands_are_captured_with_how_they_ended(ada):
    ada.ask("Look around.", ada.runner.shell("git status"), ada.runner.shell("ls missing"))

    ada.wait_for_turns(2)
    [session] = ada.listed("/sessions")
    calls = ada.listed(f"/sessions/{session['id']}/calls")
    assert [(call["text"], call["ok"]) for call in calls] == [
        ("git status", True),
        ("ls missing", False),
    ]


def test_repo_and_branch_come_from_git(ada, reviewer):
    reviewer.publish(RULE, repo=SHOP, branch="release/*")

    assert RULE in ada.ask(QUESTION, branch="release/4").text
    assert RULE not in ada.ask(QUESTION, branch="main").text
    assert RULE not in ada.ask(QUESTION, remote=BLOG, branch="release/4").text

    ada.wait_for_turns(6)
    assert {(s["client"], s["repo"], s["branch"]) for s in ada.listed("/sessions")} == {
        (ada.runner.name, "git.example/acme/shop", "release/4"),
        (ada.runner.name, "git.example/acme/shop", "main"),
        (ada.runner.name, "git.example/acme/blog", "release/4"),
    }


def test_the_model_recalls_by_a_tool_within_its_repo(ada, reviewer):
    reviewer.publish(RULE, repo=SHOP)
    recall = ToolCall("recall", {"query": QUESTION})

    [result] = ada.ask("Carry on.", recall).tool_results
    assert RULE in result
    assert RULE not in ada.ask("Carry on.", recall, remote=BLOG).text

    ada.wait_for_turns(4)
    assert ada.conversations() == [["Carry on.", ANSWER]] * 2


@pytest.mark.parametrize("fault", ["refusing", "silent"])
def test_a_turn_outlasts_an_unreachable_hub_and_arrives_once(ada, fault):
    with getattr(ada.line, fault)():
        ada.ask("Rename the basket module.")
    if fault == "refusing":
        assert ada.conversations() == []

    ada.ask("Sort the imports.")
    ada.ask("Tidy the changelog.")

    ada.wait_for_turns(6)
    assert sorted(ada.conversations()) == [
        ["Rename the basket module.", ANSWER],
        ["Sort the imports.", ANSWER],
        ["Tidy the changelog.", ANSWER],
    ]


def test_after_undo_nothing_is_sent_or_given(ada, reviewer):
    reviewer.publish(RULE)
    connected = ada.ask(QUESTION)
    assert RULE in connected.text
    assert any(tool.name.endswith("remember") for tool in connected.tools)
    ada.wait_for_turns(2)

    ada.undo()
    connections = ada.line.connections
    request = ada.ask(QUESTION)

    assert RULE not in request.text
    assert not any(tool.name.endswith("remember") for tool in request.tools)
    assert ada.line.connections == connections
    assert ada.conversations() == [[QUESTION, ANSWER]]
    files = [
        path for path in ada.laptop.home.rglob("*") if path.is_file() and not path.is_symlink()
    ]
    assert [path for path in files if ada.agent_key.encode() in path.read_bytes()] == []
