"""The hook as a client runs it, and its requests on a bad network."""

import io
import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from hub.client import bundle, credentials
from hub.client.credentials import Credentials
from hub.client.hooks import events, settings, spool
from hub.client.hooks.transport import Failure, Line, ask

STOP = {"hook_event_name": "Stop", "session_id": "one", "last_assistant_message": "Done."}


@contextmanager
def answering(*pieces, pause=0.0):
    """A server that answers its first request with these bytes. Yields its URL and the request."""
    heard = []

    def serve():
        with suppress(OSError), server.accept()[0] as connection:
            heard.append(connection.recv(65536))
            for piece in pieces:
                connection.sendall(piece)
                time.sleep(pause)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{server.getsockname()[1]}", heard


def asked(url, seconds=30.0, key="key"):
    return ask(Line("codex", Credentials(url, key), time.monotonic() + seconds), "/me", None, "a")


def test_a_chunked_answer_is_read(home):
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n"
    with answering(head, b'3\r\n{"a\r\n', b'5;x\r\n": 1}\r\n0\r\n\r\n') as (url, heard):
        assert asked(f"{url}/hub") == {"a": 1}
    assert heard[0].startswith(b"GET /hub/api/v1/me ") and b"X-Hub-Hook: codex\r\n" in heard[0]


def test_a_proxy_is_used_for_a_hub_on_another_machine(home, monkeypatch):
    with answering(b'HTTP/1.0 200 OK\r\n\r\n{"a": 1}') as (url, heard):
        monkeypatch.setenv("http_proxy", url)
        assert asked("http://hub.invalid") == {"a": 1}
    assert heard[0].startswith(b"GET http://hub.invalid/api/v1/me ")


def test_dribbling_bytes_and_a_hanging_name_server_are_walked_away_from(home, monkeypatch):
    with answering(*[b"H"] * 100_000, pause=0.01) as (url, _heard):
        with pytest.raises(Failure, match="in time"):
            asked(url, 0.05)
        released = threading.Event()
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_arguments: released.wait() and [])
        with pytest.raises(Failure, match="in time"):
            asked(url, 0.05)
        released.set()


def test_a_key_cannot_add_a_header(home):
    with answering() as (url, heard), pytest.raises(Failure, match="cannot be used"):
        asked(url, key="key\r\nX-Other: 1")
    assert not heard


@pytest.mark.parametrize(
    "given",
    [
        b"",
        b"\xff\0",
        b"[]",
        b"[" * 100_000,
        json.dumps(dict.fromkeys(STOP, ({},))).encode(),
        json.dumps(STOP | {"cwd": "/\0", "transcript_path": "\0", "entries": 1}).encode(),
        json.dumps(STOP | {"transcript_path": "/", "last_assistant_message": 7}).encode(),
    ],
    ids=range(7),
)
def test_bad_input_is_passed_over_in_silence(home, monkeypatch, capfd, given):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    with answering() as (url, _heard):
        credentials.save("codex", url, "key")
        events.run("codex", time.monotonic() + 60)

    assert tuple(capfd.readouterr()) == ("", "")


def test_the_served_file_imports_little_and_exits_0_whatever_hangs(home):
    (home / bundle.NAME).write_bytes(bundle.build())
    command = [sys.executable, "-I", "-S", "-X", "importtime", bundle.NAME, "hook", "codex"]
    options = {"env": {"HOME": str(home)}, "stdin": -1, "stdout": -1, "stderr": -1, "text": True}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        credentials.save("codex", f"http://127.0.0.1:{silent.getsockname()[1]}", "key")
        unfed, hook = (subprocess.Popen(command, **options) for _both in range(2))
        with unfed, hook:
            output, imports = hook.communicate("\ufeff" + json.dumps(STOP), timeout=30)
            assert (hook.returncode, output, unfed.wait(30)) == (0, "", 0)

    assert len(list(spool.root().glob("*/*.turn"))) == 1
    loaded = {row.split("|")[-1].strip() for row in imports.splitlines()}
    assert "hub.client.hooks.events" in loaded
    slow = {"argparse", "dataclasses", "http.client", "ssl", "subprocess", "typing", "zipfile"}
    assert not loaded & slow


def test_a_hook_whose_file_is_gone_does_not_block_the_prompt(home):
    argv = [sys.executable, "-S", str(home / "it's gone.pyz"), "hook", "codex"]
    [group] = settings.hooks("codex", argv)["UserPromptSubmit"]
    ran = subprocess.run(group["hooks"][0]["command"], shell=True, capture_output=True, env={})

    assert ran.returncode == 0 and b"it's gone.pyz" in ran.stderr
    assert f"const COMMAND = {json.dumps(argv)};" in settings.pi_extension(argv)
