"""The command and the relay, against the hub's own application on a port."""

import asyncio
import functools
import json
import os
import shlex
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import uvicorn
from mcp import Client, StdioServerParameters

from hub.accounts.actions.keys import revoke_key
from hub.accounts.actors import Actor
from hub.asgi import application
from hub.client import bundle, commands, credentials, launcher
from hub.client.connecting import command, installing
from hub.client.connecting.clients import CLIENTS
from hub.client.connecting.relay import Relay
from hub.client.hooks import spool, status
from tests.cast import Caller

with_database = pytest.mark.django_db(transaction=True)
built = functools.cache(bundle.build)


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        web.should_exit = True
        thread.join()


@pytest.fixture
def closed():
    """An address that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def run(monkeypatch, capsys):
    """`connect` in this process, with a copy that is not compiled, which saves a second."""
    monkeypatch.setattr(bundle, "build", built)
    monkeypatch.setattr(installing, "_failure", lambda command: "")

    def run(*words, status=0, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            code = commands.run(["connect", *words])
        said = "".join(capsys.readouterr())
        assert code == status, said
        return said

    return run


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def relayed(name, *messages):
    """The relay's answers by id."""
    written = []
    lines = [one if isinstance(one, bytes) else json.dumps(one).encode() for one in messages]
    Relay(CLIENTS[name], None, written.append).serve(lines)
    return {answer["id"]: answer for answer in written}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}


@with_database
def test_the_download_connects_a_client_that_works_once_it_is_gone(home, url, agent):
    download = home / "memory-hub.pyz"
    download.write_bytes(built())
    hub = {
        "HUB_URL": f"{url}/mcp",
        "HUB_KEY": agent.token,
        "XDG_CONFIG_HOME": str(home / "my config"),
    }
    words = [sys.executable, "-IS", download, "connect", "claude-code", "--yes"]
    said = subprocess.run(words, env=os.environ | hub, capture_output=True, text=True)
    assert "as Builder for olive in team acme" in said.stdout, said
    assert "Left to do: Restart Claude Code" in said.stdout
    assert f"You can delete {download}" in said.stdout
    assert agent.token not in said.stdout + said.stderr
    download.unlink()
    project = home / "shop"
    (project / ".git").mkdir(parents=True)
    (project / ".git/config").write_text('[remote "origin"]\nurl = git@git.example:acme/shop.git')
    (project / "json.py").write_text("raise SystemExit(2)")
    server = json.loads((home / ".claude.json").read_text())["mcpServers"]["memory-hub"]
    assert sys.prefix == sys.base_prefix or not server["command"].startswith(sys.prefix)

    async def remember():
        relay = StdioServerParameters(command=server["command"], args=server["args"], cwd=project)
        async with Client(relay) as client:
            assert client.protocol_version == "2026-07-28"
            return await client.call_tool("remember", {"text": "部署 needs the canary stage."})

    assert "repo git.example/acme/shop" in asyncio.run(remember()).content[0].text
    agent.key.refresh_from_db()
    assert (agent.key.last_door, agent.key.last_client) == ("mcp", "claude-code")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    # The advice on a refused key is a command that this laptop has.
    revoke_key(Actor(agent.membership), agent.key)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    [hook] = hooks["SessionStart"][0]["hooks"]
    subprocess.run(hook["command"], shell=True, input=event, text=True, cwd=project)
    assert list(spool.root().glob("*/sessions/*.json"))
    words = [server["command"], *server["args"][:-2], "hook", "status"]
    said = subprocess.run(words, capture_output=True, text=True)
    assert f"Run `python3 {shlex.quote(str(launcher.path()))} connect claude-code`" in said.stdout


@with_database
def test_from_asking_to_a_new_key_to_undoing(home, url, closed, agent, run, monkeypatch):
    hub = {"HUB_URL": url, "HUB_KEY": agent.token}
    assert "Set HUB_KEY" in run("codex", "--yes", status=1, HUB_URL=url)
    assert "Check HUB_KEY" in run("codex", "--yes", status=1, **hub | {"HUB_KEY": "wrong"})
    assert "No answer from" in run("codex", "--yes", status=1, **hub | {"HUB_URL": closed})
    assert "no terminal to ask in. Add --yes" in run("codex", status=1, **hub)
    assert "  + [mcp_servers.memory-hub]" in run("codex", "--dry-run", "--yes", **hub)
    assert "was not checked" in run("codex", "--dry-run")
    with monkeypatch.context() as terminal:
        typed = iter([url, "n", f"{url}/t/acme/agents/", "y"])
        terminal.setattr(command, "_has_terminal", lambda: True)
        terminal.setattr("builtins.input", lambda prompt: next(typed))
        terminal.setattr("getpass.getpass", lambda prompt: f" {agent.token}\n")
        assert "Nothing was changed" in run("codex", status=1)
        assert list(home.iterdir()) == []
        assert "trust the new hooks" in run("codex")
    assert "already connected" in run("codex")
    assert "Set HUB_KEY" in run("codex", "--yes", status=1, HUB_URL=closed)  # not the saved key
    run("Cursor", "--yes", **hub)
    assert "cursor: works" in run("cursor", "--check")
    assert "codex: needs attention" in run(status=1)

    # With the hub down, the relay starts with the tools that it had.
    credentials.save("cursor", closed, agent.token)
    answers = relayed(
        "cursor",
        request("server/discover"),
        request("initialize", protocolVersion="2025-06-18"),
        request("tools/list"),
        request("tools/call", name="recall"),
    )
    assert answers["server/discover"]["error"]["code"] == -32601
    assert answers["initialize"]["result"]["protocolVersion"] == "2025-06-18"
    assert "recall" in [tool["name"] for tool in answers["tools/list"]["result"]["tools"]]
    assert answers["tools/call"]["result"]["isError"]
    written = []
    relay = Relay(CLIENTS["cursor"], None, written.append)
    relay.serve([json.dumps(request("tools/list")).encode()])
    credentials.save("cursor", url, agent.token)
    relay.serve(
        [json.dumps(request("tools/call", name="search", arguments={"query": "a"})).encode()]
    )
    assert written[1]["method"] == "notifications/tools/list_changed"
    assert not written[2]["result"].get("isError")
    run("cursor", "--undo", "--yes")
    assert launcher.folder().exists()

    # A turn that a revoked key could not deliver goes with the next key.
    turn = {"session": "s", "messages": [{"role": "user", "content": "Hello", "id": "1"}]}
    spool.keep(spool.folder(credentials.load("codex")), 1, [turn])
    revoke_key(Actor(agent.membership), agent.key)
    assert "revoked" in relayed("codex", request("initialize"))["initialize"]["error"]["message"]
    assert "with a new key" in run("codex", "--check", status=1)
    assert "1 turn could not be delivered" in run("codex", "--undo", "--yes")
    renewed = Caller(agent.membership, agent.agent)
    run("codex", "--yes", HUB_URL=url, HUB_KEY=renewed.token)
    assert status.undelivered("codex") == 1
    assert "could not" not in run("codex", "--undo", "--yes")
    assert len(renewed.call("get", "/sessions")["results"]) == 1
    assert {path.name for path in files_in(home)} <= {"hooks.log", "owner.json"}
    assert "nothing to undo" in run("codex", "--undo")


def test_a_refusal_gives_the_snippet(home, run):
    (home / ".hermes").mkdir()
    (home / ".hermes/config.yaml").write_text("mcp_servers: {a: {}}\n")

    said = run("hermes", "--yes", status=1, HUB_URL="https://hub.example", HUB_KEY="the-key")

    assert "Cannot edit ~/.hermes/config.yaml: line 1" in said
    assert 'url: "https://hub.example/mcp"' in said
    assert "the-key" not in said
    assert files_in(home) == [home / ".hermes/config.yaml"]


@pytest.mark.parametrize(("line", "code"), [(b"{oops", -32700), (b"\xff", -32700), (b"[]", -32600)])
def test_the_relay_outlives_a_bad_line(line, code):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}

    answers = relayed("pi", line, b"\r\n", notice, request("ping"), request("initialize"))

    assert answers.pop(None)["error"]["code"] == code
    assert answers.pop("ping")["result"] == {}
    assert "Pi is not connected" in answers.pop("initialize")["error"]["message"]
    assert answers == {}


def test_the_relay_answers_when_its_project_has_been_deleted(home, closed, monkeypatch):
    credentials.save("pi", closed, "key")
    (home / "worktree").mkdir()
    monkeypatch.chdir(home / "worktree")
    (home / "worktree").rmdir()
    written = []

    Relay(CLIENTS["pi"], Path(), written.append).serve([json.dumps(request("tools/call")).encode()])

    assert "No answer from the hub" in written[0]["result"]["content"][0]["text"]


def test_python_is_named_by_a_link_that_outlasts_an_upgrade(home, monkeypatch):
    (home / "python3").symlink_to(Path(sys._base_executable).resolve())
    (home / "broken").symlink_to("/bin/false")

    monkeypatch.setattr(installing, "_LASTING", (str(home / "broken"), str(home / "python3")))
    assert installing.interpreter() == str(home / "python3")
    monkeypatch.setattr(installing, "_LASTING", (str(home / "broken"), str(home / "missing")))
    assert installing.interpreter() == str(Path(sys._base_executable).resolve())
