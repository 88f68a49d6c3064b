"""Where each client keeps the settings that hold for all of a person's projects."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from hub.client.connecting.clients import Client


def servers_file(client: Client) -> Path:
    usual = Path(client.settings).expanduser()
    if client.name == "claude-code":
        old = folder(client) / ".config.json"  # still preferred, where it is left
        return _first_there(_named("CLAUDE_CONFIG_DIR", Path.home()) / usual.name, old)
    if client.name == "openclaw":
        return _named("OPENCLAW_CONFIG_PATH", folder(client) / usual.name)
    file = folder(client) / usual.name
    if client.name == "hermes" and (profile := _hermes_profile(file.parent)):
        return file.parent / "profiles" / profile / file.name
    if client.name == "opencode":
        return _first_there(file, file.with_suffix(".jsonc"))
    if client.name == "codebuddy":
        # It reads only the first of these, so a new file would hide the person's servers.
        legacy = _named("CODEBUDDY_CONFIG_DIR", Path.home()) / ".codebuddy.json"
        return _first_there(file, file, file.with_name("mcp.json"), legacy)
    return file


def hooks_file(client: Client) -> Path:
    names = {
        "claude-code": "settings.json",
        "codex": "hooks.json",
        "deepseek-harness": "memory-hub-hooks.json",
        "pi": "extensions/memory-hub.js",
    }
    return folder(client) / names[client.name]


def folder(client: Client) -> Path:
    usual = Path(client.settings).expanduser().parent
    if client.name == "claude-code":
        usual /= ".claude"
    elif client.name == "opencode":
        usual = _named("XDG_CONFIG_HOME", usual.parent) / "opencode"
    elif client.name == "hermes" and os.name == "nt":
        usual = _named("LOCALAPPDATA", Path.home() / "AppData/Local") / "hermes"
    elif client.name == "openclaw":
        profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
        ending = "" if profile.lower() in ("", "default") else f"-{profile}"
        usual = _named("OPENCLAW_HOME", Path.home()) / f".openclaw{ending}"
    variables = {
        "claude-code": "CLAUDE_CONFIG_DIR",
        "codex": "CODEX_HOME",
        "opencode": "OPENCODE_CONFIG_DIR",
        "pi": "PI_CODING_AGENT_DIR",
        "deepseek-harness": "DSH_HOME",
        "codebuddy": "CODEBUDDY_CONFIG_DIR",
        "hermes": "HERMES_HOME",
        "openclaw": "OPENCLAW_STATE_DIR",
    }
    return _named(variables[client.name], usual) if client.name in variables else usual


def shown(path: Path) -> str:
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


def _hermes_profile(root: Path) -> str:
    """The one chosen by `hermes profile use`."""
    with contextlib.suppress(OSError, ValueError):
        name = (root / "active_profile").read_text("utf-8").strip()
        if name in (one.name for one in (root / "profiles").iterdir()):
            return name
    return ""


def _named(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default


def _first_there(default: Path, *files: Path) -> Path:
    return next((file for file in files if os.path.lexists(file)), default)
