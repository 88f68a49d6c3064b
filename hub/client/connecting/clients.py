"""The clients that `connect` knows, and how each spells an MCP server in its settings."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from hub.client.connecting import jsontext, tomltext, yamltext
from hub.client.connecting.text import Keys

SERVER = "memory-hub"


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    settings: str  # where its MCP servers usually are; `places` knows the exceptions
    language: str
    under: Keys  # the setting that holds them
    afterwards: str  # what is left for the person to do
    hooks: bool = False
    comments: bool = True  # whether it reads JSON that has them
    in_project: bool = True  # whether it tells its servers which project it works in
    local: dict[str, Any] = field(default_factory=dict)  # beside a command
    remote: dict[str, Any] = field(default_factory=dict)  # beside a URL


@dataclass(frozen=True)
class Snippet:
    path: str
    language: str
    text: str


def _bearer(key: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {key}"}}


_ALL = (
    Client(
        "claude-code",
        "Claude Code",
        "~/.claude.json",
        "json",
        ("mcpServers",),
        "Restart Claude Code. /mcp then lists memory-hub.",
        hooks=True,
        comments=False,
        # Without alwaysLoad the model sees the tools' names, but not when to call them.
        local={"type": "stdio", "alwaysLoad": True},
        remote={"type": "http", "alwaysLoad": True, **_bearer("${HUB_KEY}")},
    ),
    Client(
        "codex",
        "Codex",
        "~/.codex/config.toml",
        "toml",
        ("mcp_servers",),
        "Restart Codex and trust the new hooks in /hooks. It skips them until you do.",
        hooks=True,
        comments=False,
        remote={"bearer_token_env_var": "HUB_KEY"},
    ),
    Client(
        "opencode",
        "OpenCode",
        "~/.config/opencode/opencode.json",
        "json",
        ("mcp",),
        "Restart OpenCode. `opencode mcp list` then shows memory-hub.",
        local={"type": "local"},
        remote={"type": "remote", "oauth": False, **_bearer("{env:HUB_KEY}")},
    ),
    Client(
        "cursor",
        "Cursor",
        "~/.cursor/mcp.json",
        "json",
        ("mcpServers",),
        "Restart Cursor, and see that memory-hub is switched on in its MCP settings.",
        local={"type": "stdio"},
        remote=_bearer("${env:HUB_KEY}"),
    ),
    Client(
        "pi",
        "Pi",
        "~/.pi/agent/mcp.json",
        "json",
        ("mcpServers",),
        "Restart Pi, or run /reload. The tools need Pi 0.99 or later.",
        hooks=True,
        comments=False,
        local={"exposure": "direct"},
        remote={"exposure": "direct", **_bearer("${HUB_KEY}")},
    ),
    Client(
        "deepseek-harness",
        "DeepSeek Harness",
        "~/.dsh/cordis.patch.yml",
        "yaml",
        (),
        "Restart dsh.",
        hooks=True,
        in_project=False,
        local={"serverName": SERVER, "transport": "stdio"},
        remote={"serverName": SERVER, "transport": "streamable-http", **_bearer("${HUB_KEY}")},
    ),
    Client(
        "codebuddy",
        "CodeBuddy",
        "~/.codebuddy/.mcp.json",
        "json",
        ("mcpServers",),
        "Restart CodeBuddy. /mcp then lists memory-hub.",
        local={"type": "stdio"},
        remote={"type": "http", **_bearer("${HUB_KEY}")},
    ),
    Client(
        "workbuddy",
        "WorkBuddy",
        "~/.workbuddy/mcp.json",
        "json",
        ("mcpServers",),
        "Restart WorkBuddy and trust memory-hub among its connectors.",
        comments=False,
        in_project=False,
        remote=_bearer("PASTE_THE_KEY_HERE"),  # it is not known to read variables
    ),
    Client(
        "hermes",
        "Hermes",
        "~/.hermes/config.yaml",
        "yaml",
        ("mcp_servers",),
        "Restart Hermes, or run /reload-mcp.",
        in_project=False,
        remote=_bearer("${HUB_KEY}"),
    ),
    Client(
        "openclaw",
        "OpenClaw",
        "~/.openclaw/openclaw.json",
        "json",
        ("mcp", "servers"),
        "Restart OpenClaw's gateway.",
        in_project=False,
        remote={"transport": "streamable-http", **_bearer("${HUB_KEY}")},
    ),
)
CLIENTS = {client.name: client for client in _ALL}


def command_settings(client: Client, command: list[str]) -> dict[str, Any]:
    if client.name == "opencode":
        return {"command": command}
    return {"command": command[0], "args": command[1:]}


def plugins(server: dict[str, Any], hooks_file: str | None = None) -> dict[str, Any]:
    """The patch that makes DeepSeek Harness load an MCP server, and Claude Code's hooks."""
    rows = [{"id": SERVER, "name": "@deepseek-ai/dsh-mcp-client", "config": server}]
    if hooks_file:
        name = "@deepseek-ai/dsh-hooks-claude-code"
        rows.append({"id": f"{SERVER}-hooks", "name": name, "config": {"configPath": hooks_file}})
    return {"insert": rows}


def snippets(name: str, url: str) -> list[Snippet]:
    """To set a client up by hand: the tools without the hooks, and the key read from HUB_KEY."""
    client = CLIENTS[name]
    server = {"url": f"{url.rstrip('/')}/mcp", **client.remote}
    keys = (*client.under, SERVER)
    if name == "deepseek-harness":
        text = yamltext.put_item("", 0, plugins(server))
        text = text.replace('"Bearer ${HUB_KEY}"', "!!js '`Bearer ${process.env.HUB_KEY}`'")
    elif client.language == "yaml":
        text = yamltext.put("", keys, server)
    elif client.language == "toml":
        text = tomltext.put("", keys, server)
    else:
        text = jsontext.put("", keys, server)
    return [Snippet(client.settings, client.language, text.rstrip())]
