"""The harness itself: without it, a memory's absence from a request would prove nothing."""

import pytest

from tests.clients.runners import ClaudeCode, Codex, Pi


def test_a_laptop_inherits_no_variable_and_has_only_loopback(laptop):
    variables = laptop.run("env").stdout.splitlines()
    assert dict(line.split("=", 1) for line in variables) == laptop.env
    assert laptop.run("cat", "/proc/net/route").stdout.splitlines()[1:] == []


@pytest.mark.parametrize(
    ("runner", "path"),
    [(ClaudeCode, "/v1/messages"), (Codex, "/v1/responses"), (Pi, "/v1/chat/completions")],
)
def test_a_client_talks_to_the_scripted_provider(runner, path, laptop, provider):
    provider.script("Paris, on the Seine.")
    checkout = laptop.checkout("git@git.example:acme/shop.git")

    answer = runner(laptop, provider.url).ask("What is the capital of France?", checkout)

    assert answer == "Paris, on the Seine."
    [request] = provider.requests
    assert request.path == path
    assert "What is the capital of France?" in request.text
