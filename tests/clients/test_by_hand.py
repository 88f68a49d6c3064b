"""The settings that an agent's page offers for pasting. With them a client speaks HTTP itself."""

import json

import pytest

from hub.client.connecting.clients import snippets
from tests.clients.runners import ClaudeCode, Codex, OpenCode, Pi
from tests.clients.streams import ToolCall

RULE = "Database migrations must be run with the lock timeout set to 3 seconds."


@pytest.mark.parametrize("client", [ClaudeCode, Codex, Pi, OpenCode])
def test_pasted_settings_give_a_client_the_tools(client, developer, reviewer, hub):
    reviewer.publish(RULE)
    ada = developer("ada", client)
    for snippet in snippets(client.name, hub.url):
        _paste(snippet, ada.laptop)
    ada.runner.env["HUB_KEY"] = ada.agent_key

    recall = ToolCall("recall", {"query": "How must database migrations be run?"})
    [result] = ada.ask("Carry on.", recall).tool_results

    assert RULE in result


def _paste(snippet, laptop):
    name = snippet.path.removeprefix("~/")
    text = snippet.text
    if (file := laptop.home / name).exists():
        if snippet.language == "json":
            text = json.dumps(json.loads(file.read_text()) | json.loads(text))
        else:
            text = f"{file.read_text()}\n{text}\n"
    laptop.write(name, text)
