"""What a client's settings must hold for it to run the hook. `connect` writes them.

`argv` is the whole command, such as ["/usr/bin/memory-hub", "hook", "codex"].
"""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Sequence
from importlib import resources
from typing import Any

# The hook ends itself within two seconds. This only keeps a client from cutting it short.
TIMEOUT = 5
_RECALL_AND_CAPTURE = dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), TIMEOUT)
_FLUSH = {"PreCompact": TIMEOUT, "SessionEnd": 3}  # Codex allows no more at the end
# By client, its events and their time limits in seconds.
EVENTS = {
    "claude-code": _RECALL_AND_CAPTURE | _FLUSH,
    "codex": _RECALL_AND_CAPTURE | _FLUSH,
    "deepseek-harness": _RECALL_AND_CAPTURE,
}


def command(argv: Sequence[str]) -> str:
    """For a shell. Python exits 2 if its file is gone, and to a client that means "block"."""
    if os.name == "nt":
        return " ".join(f'"{word}"' if " " in word else word for word in argv).replace("\\", "/")
    return f"{shlex.join(argv)} || true"


def hooks(client: str, argv: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks` in Claude Code's settings.json, or in a hooks.json."""
    return {
        event: [{"hooks": [{"type": "command", "command": command(argv), "timeout": timeout}]}]
        for event, timeout in EVENTS[client].items()
    }


def pi_extension(argv: Sequence[str]) -> str:
    """The text of `extensions/memory-hub.js` in Pi's folder."""
    text = resources.files(__package__).joinpath("pi.js").read_text("utf-8")
    return text.replace('["memory-hub", "hook", "pi"]', json.dumps(list(argv)))
