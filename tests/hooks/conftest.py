import os

import pytest

from hub.client import credentials
from hub.client.hooks import capturing, events
from hub.client.hooks.status import CLIENTS
from tests.hooks.steps import Laptop, Wire


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE", "CODEX")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("HUB_URL", "HUB_KEY", "HUB_HOOKS", "HUB_TASK", "HUB_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def wire():
    with Wire() as server:
        yield server


@pytest.fixture
def laptop(home, wire, agent, monkeypatch, capfd):
    """Every client is connected with the agent's key. A busy machine is given all its time."""
    monkeypatch.setattr(events, "AFTER_RECALL", 60)
    monkeypatch.setattr(capturing, "READING", 10)
    monkeypatch.setattr(capturing, "LAG", 0)
    monkeypatch.setattr(os, "fsync", lambda _file: None)
    for client in CLIENTS:
        credentials.save(client, wire.url, agent.token)
    return Laptop(home, wire, capfd)
