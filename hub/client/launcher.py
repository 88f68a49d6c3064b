"""Where `connect` keeps the program that clients run, and what a person types to run it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from hub.client import credentials

NAME = "memory-hub.py"


def folder() -> Path:
    """Not the hub's own data folder, which may be on the same machine."""
    return credentials.own_folder("XDG_DATA_HOME", ".local/share").with_name("memory-hub-client")


def path() -> Path:
    return folder() / NAME


def to_connect(client: str) -> str:
    """For advice. A laptop has no `memory-hub` command, and its download may be gone."""
    import shlex

    if not sys.argv[0].endswith((".pyz", NAME)):
        return f"memory-hub connect {client}"
    file = str(path()) if path().exists() else sys.argv[0]
    python = f'python "{file}"' if os.name == "nt" else f"python3 {shlex.quote(file)}"
    return f"{python} connect {client}"
