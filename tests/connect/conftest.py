import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch) -> Path:
    """An empty environment but for a scratch home, so no test meets this machine's settings."""
    home = tmp_path / '李 O\'Neil "home"'
    home.mkdir()
    for name in list(os.environ):
        # The hub runs in this process too, and its libraries' telemetry must stay off.
        if not name.startswith(("PYTEST", "DATABASE", "DJANGO")) and "TELEMETRY" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.chdir(home)
    return home
