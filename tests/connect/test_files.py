"""Which files change, that all change or none, and what undoing leaves."""

import codecs
import json
import os
import stat

import pytest

from hub.client import credentials
from hub.client.connecting import changes, checking, files, places, records
from hub.client.connecting.clients import CLIENTS
from hub.client.http import ClientError, Hub

HUB = Hub("https://hub.example", "the-key")
PROGRAM = ["/usr/bin/python3", "/opt/memory-hub.py"]
CLAUDE, CODEX, CURSOR, PI = (CLIENTS[name] for name in ("claude-code", "codex", "cursor", "pi"))


def connect(client, program=PROGRAM):
    planned = changes.to_connect(client, program)
    changes.connect(client, HUB, planned, program[0])
    return planned


def undo(client):
    changes.undo(client, changes.to_undo(client))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def test_all_clients_share_a_home_and_leave_nothing_behind(home):
    for client in CLIENTS.values():
        connect(client)
    connected = contents(home)
    for client in CLIENTS.values():
        connect(client)

    assert contents(home) == connected
    assert {client.settings[2:] for client in CLIENTS.values()} < set(connected)
    with_key = {name for name, data in connected.items() if b"the-key" in data}
    assert with_key == {f".config/memory-hub/{name}.json" for name in CLIENTS}
    assert connected[".config/memory-hub/.gitignore"] == b"*\n"
    for client in CLIENTS.values():
        undo(client)
    assert contents(home) == {}
    assert {path.name for path in home.rglob("*")} <= {".config", ".local", "state"}


@pytest.mark.parametrize(
    ("name", "variable", "there", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "", ["x/.claude.json", "x/settings.json"]),
        ("codex", "CODEX_HOME", "", ["x/config.toml", "x/hooks.json"]),
        ("pi", "PI_CODING_AGENT_DIR", "", ["x/mcp.json", "x/extensions/memory-hub.js"]),
        ("deepseek-harness", "DSH_HOME", "", ["x/cordis.patch.yml", "x/memory-hub-hooks.json"]),
        ("opencode", "XDG_CONFIG_HOME", "", ["x/opencode/opencode.json"]),
        ("opencode", "OPENCODE_CONFIG_DIR", "x/opencode.jsonc", ["x/opencode.jsonc"]),
        ("codebuddy", "OTHER", ".codebuddy/mcp.json", [".codebuddy/mcp.json"]),
        ("codebuddy", "OTHER", ".codebuddy.json", [".codebuddy.json"]),
        ("hermes", "HERMES_HOME", "", ["x/config.yaml"]),
        ("openclaw", "OPENCLAW_HOME", "", ["x/.openclaw/openclaw.json"]),
        ("openclaw", "OPENCLAW_CONFIG_PATH", "", ["x"]),
    ],
)
def test_a_clients_own_variables_choose_the_files(
    home, monkeypatch, name, variable, there, expected
):
    monkeypatch.setenv(variable, "~/x")
    if there:
        save(home / there, "")

    planned = changes.to_connect(CLIENTS[name], PROGRAM)

    assert [change.edit.path for change in planned] == [home / path for path in expected]


def test_hermes_is_connected_in_its_active_profile(home):
    save(home / ".hermes/active_profile", "work\n")
    path = save(home / ".hermes/profiles/work/config.yaml", "")

    assert places.servers_file(CLIENTS["hermes"]) == path


def test_undo_finds_the_files_when_the_variable_is_no_longer_set(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "work"))
    connect(CODEX)
    monkeypatch.delenv("CODEX_HOME")

    undo(CODEX)

    assert not (home / "work").exists()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_linked_file_keeps_its_link_mode_and_mark_and_is_backed_up_privately(home, link):
    saved = codecs.BOM_UTF8 + b'{\r\n  "token": "SECRET"\r\n}'
    target = save(home / "dotfiles/cursor.json", saved)
    target.chmod(0o640)
    (home / ".cursor").mkdir()
    link(target, home / ".cursor/mcp.json")

    connect(CURSOR)

    assert target.read_bytes().startswith(saved[:-3] + b',\r\n  "mcpServers": {\r\n')
    assert target.samefile(home / ".cursor/mcp.json")
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert list(contents(home / "dotfiles")) == ["cursor.json"]
    [backup] = records.folder("cursor").glob("*-mcp.json")
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (saved, 0o600)
    undo(CURSOR)
    assert contents(home) == {"dotfiles/cursor.json": saved, ".cursor/mcp.json": saved}


@pytest.mark.parametrize("saved", [b"", b" \n", b"{ }", b"// later"])
def test_an_empty_file_is_restored_byte_for_byte_also_after_a_second_connect(home, saved):
    path = save(home / ".cursor/mcp.json", saved)
    connect(CURSOR)
    connect(CURSOR, ["/new/python3", PROGRAM[1]])
    assert b"/new/python3" in path.read_bytes()

    undo(CURSOR)

    assert path.read_bytes() == saved


@pytest.mark.parametrize("lose_records", [False, True])
def test_undo_keeps_what_changed_since(home, lose_records):
    path = save(home / ".claude.json", '{"starts": 1}')
    connect(CLAUDE)
    data = json.loads(path.read_text()) | {"starts": 2}
    data["mcpServers"]["mine"] = {}
    path.write_text(json.dumps(data, indent=2))
    connect(CLAUDE, ["/new/python3", PROGRAM[1]])
    if lose_records:
        records.forget("claude-code", keep_backups=False)

    undo(CLAUDE)

    assert path.read_text() == json.dumps({"starts": 2, "mcpServers": {"mine": {}}}, indent=2)
    assert contents(home / ".claude") == ({"settings.json": b"{}\n"} if lose_records else {})
    assert credentials.load("claude-code") is None


def test_undo_leaves_a_server_that_the_person_has_made_their_own(home):
    connect(CURSOR)
    path = save(home / ".cursor/mcp.json", '{"mcpServers": {"memory-hub": {"url": "mine"}}}')

    undo(CURSOR)

    assert "mine" in path.read_text()


def test_settings_that_came_from_another_machine_are_undone_too(home):
    path = save(home / ".codex/config.toml", "a = 1\n")
    connect(CODEX, ["/old/python3", "/Users/me/memory-hub.py"])
    records.forget("codex", keep_backups=False)
    connect(CODEX)

    undo(CODEX)

    assert path.read_text() == "a = 1\n"


def test_what_is_shown_has_nothing_of_the_persons(home):
    save(home / ".pi/agent/mcp.json", '{"a":"SECRET","mcpServers":{"memory-hub":{"b":"SECRET"}}}')
    extension = save(places.hooks_file(PI), "// SECRET")

    planned = connect(PI) + changes.to_undo(PI)

    shown = "\n".join(line for change in planned for line in changes.shown(change, PROGRAM))
    assert '"args": ["/opt/memory-hub.py", "mcp", "pi"]' in shown
    assert shown.count("--undo puts it back") == 2
    assert "SECRET" not in shown
    undo(PI)
    assert extension.read_text() == "// SECRET"


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        ("{}".encode("utf-16"), 0o600, "it is UTF-16"),
        ('{\n"a": "é"}'.encode("latin-1"), 0o600, "line 2: not UTF-8"),
        (b'{"hooks": {"Stop": "say done"}}', 0o600, "line 1: `Stop` should be a list"),
        (b"[" * 100_000, 0o600, "it is nested too deeply"),
        (b"{}", 0o444, "it is read-only"),
    ],
    ids=range(5),
)
def test_one_file_that_cannot_be_edited_stops_all(home, content, mode, cause):
    save(home / ".claude/settings.json", content).chmod(mode)

    with pytest.raises(changes.Refused, match=f"Cannot edit ~/.claude/settings.json: {cause}"):
        connect(CLAUDE)

    assert contents(home) == {".claude/settings.json": content}


def test_a_file_that_changes_meanwhile_is_kept_and_the_others_are_put_back(home):
    save(home / ".claude.json", "{}")
    credentials.save("claude-code", "https://old.example", "old-key")
    planned = changes.to_connect(CLAUDE, PROGRAM)
    save(home / ".claude/settings.json", '{"new": 1}')
    before = contents(home)

    with pytest.raises(ClientError, match="has just changed"):
        changes.connect(CLAUDE, HUB, planned, PROGRAM[0])

    assert contents(home) == before


def test_a_check_names_what_keeps_a_client_from_working(home):
    def faults():
        return "\n".join(checking.faults(CODEX))

    connect(CODEX, ["/gone/python3", PROGRAM[1]])
    assert "/gone/python3 is gone" in faults()
    assert "until you trust them" in faults()

    config = home / ".codex/config.toml"
    events = ["session_start", "user_prompt_submit", "stop", "pre_compact", "session_end"]
    trusted = "".join(f'[hooks.state."/x/hooks.json:{event}:0:0"]\n' for event in events)
    files.write(config, config.read_bytes() + f"enabled = false\n{trusted}".encode())
    assert "trust" not in faults()
    assert "config.toml has memory-hub switched off" in faults()

    save(home / ".codex/hooks.json", "{}")
    assert "hooks.json has lost the hooks" in faults()


def test_undoing_keeps_the_backup_of_a_file_that_has_been_lost(home):
    settings = save(home / ".cursor/mcp.json", '{"mcpServers": {"mine": {}}}')
    connect(CURSOR)
    settings.unlink()
    undo(CURSOR)

    assert b'{"mcpServers": {"mine": {}}}' in contents(records.folder("cursor")).values()
