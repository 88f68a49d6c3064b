"""What one person's client learns reaches the model of another's, once it is approved.

Between them the two tests have each client teach both of the others.
"""

import pytest

from tests.clients.people import BLOG, SHOP_BY_HTTPS
from tests.clients.runners import ClaudeCode, Codex, OpenCode, Pi
from tests.clients.streams import ToolCall

LESSON = "We decided to store invoice amounts as integer cents, because floats lost pennies."
QUESTION = "How do we store invoice amounts?"
KNOWN = "The billing service is the only one that may store invoice amounts."


@pytest.mark.parametrize(
    ("teacher", "learner"), [(ClaudeCode, Codex), (Codex, Pi), (Pi, ClaudeCode)]
)
def test_what_is_said_to_one_client_reaches_another(teacher, learner, developer, reviewer):
    ada, bob = developer("ada", teacher), developer("bob", learner)
    ada.connect()
    bob.connect()

    ada.ask(LESSON)
    ada.wait_for_turns(2)
    [offer] = ada.listed("/offers")
    ada.call(f"/offers/{offer['id']}/share", {})
    ada.settle()

    _is_learned_on_approval(bob, reviewer)


@pytest.mark.parametrize(
    ("teacher", "learner"), [(ClaudeCode, Pi), (Codex, ClaudeCode), (Pi, Codex)]
)
def test_what_one_client_remembers_reaches_another(teacher, learner, developer, reviewer):
    ada, bob = developer("ada", teacher), developer("bob", learner)
    ada.connect()
    bob.connect()

    remember = ToolCall("remember", {"text": LESSON, "share": True})
    [result] = ada.ask("Note that for the team.", remember).tool_results
    assert "review" in result
    ada.settle()

    _is_learned_on_approval(bob, reviewer)


def _is_learned_on_approval(bob, reviewer):
    [proposal] = reviewer.pending()
    reviewer.publish(KNOWN)

    def given(remote):
        request = bob.ask(QUESTION, remote=remote)
        assert KNOWN in request.text  # or a hook that failed would pass for one that held back
        return request.text

    # The same repository as hers, though he cloned it in another way.
    assert "integer cents" not in given(SHOP_BY_HTTPS)

    reviewer.approve(proposal)

    assert LESSON in given(SHOP_BY_HTTPS)
    assert "integer cents" not in given(BLOG)


def test_a_client_without_hooks_teaches_and_learns_by_its_tools(developer, reviewer):
    ada, bob = developer("ada", OpenCode), developer("bob", OpenCode)
    ada.connect()
    bob.connect()
    recall = ToolCall("recall", {"query": QUESTION})

    ada.ask("Note that for the team.", ToolCall("remember", {"text": LESSON, "share": True}))
    ada.settle()
    [proposal] = reviewer.pending()
    reviewer.publish(KNOWN)
    [result] = bob.ask(QUESTION, recall).tool_results
    assert KNOWN in result
    assert "integer cents" not in result

    reviewer.approve(proposal)

    [result] = bob.ask(QUESTION, recall).tool_results
    assert LESSON in result
    [result] = bob.ask(QUESTION, recall, remote=BLOG).tool_results
    assert KNOWN in result
    assert "integer cents" not in result
