"""The import command against a scripted server, for faults that a real hub does not show."""

import argparse
import email
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hub.client import importing, multipart, walking

DONE = (200, {"jobs": {"pending": 0, "failed": 0}})
BUSY = (200, {"jobs": {"pending": 2, "failed": 0}})
HANG_UP = (0, None)


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if length > self.server.limit:
            return self.answer(413, {"error": {"message": "Uploads are limited to 1 MB."}})
        body = self.rfile.read(length)
        if len(body) < length:
            return None
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = {}
        for part in email.message_from_bytes(head + body).get_payload():
            name = part.get_param("name", header="Content-Disposition")
            form.setdefault(name, []).append(part.get_payload(decode=True).decode())
        self.server.forms.append(form)
        files = [{"path": path, **self.server.outcome} for path in form["paths"]]
        return self.answer(*(self.server.upload or (201, {"id": "i1", "files": files})))

    def do_GET(self):
        self.server.polled.append(self.path)
        statuses = self.server.statuses
        self.answer(*(statuses.pop(0) if len(statuses) > 1 else statuses[0]))

    def answer(self, status, body):
        if status:
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.limit, server.upload, server.outcome = 1_000_000, None, {"result": "added"}
        server.statuses, server.forms, server.polled = [DONE], [], []
        monkeypatch.setenv("HUB_URL", server.url)
        monkeypatch.setenv("HUB_KEY", "key")
        monkeypatch.setattr(importing, "POLL_INTERVAL", 0)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def lib(tmp_path):
    folder = tmp_path / "lib"
    folder.mkdir()
    (folder / "a").write_text("first")
    (folder / "c").write_text("last")
    return folder


@pytest.fixture
def run(lib, capsys):
    def run(*options, path=lib):
        parser = argparse.ArgumentParser()
        importing.add_arguments(parser)
        code = importing.run(parser.parse_args([str(path), *options]))
        out, err = capsys.readouterr()
        return code, out, err.splitlines()[-1]

    return run


def test_a_413_before_the_body_is_read_fails_only_the_large_file(server, lib, run):
    (lib / "b").write_bytes(b"x" * 15_000_000)
    code, out, _ = run("--share", "--no-agents", "--name", "库")
    assert code == 1
    assert "failed     lib/b: Uploads are limited to 1 MB." in out
    assert out.endswith("3 files: 2 added, 1 failed.\n")
    options = {"share": ["true"], "open_to_agents": ["false"], "name": ["库"]}
    assert server.forms == [
        {**options, "paths": ["lib/a"], "files": ["first"]},
        {**options, "paths": ["lib/c"], "files": ["last"], "import": ["i1"]},
    ]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((302, ""), "redirects to"),
        ((401, {"error": {"message": "The key was\nrevoked."}}), "was revoked. Check HUB_KEY."),
        ((502, "<html>"), "answered 502 Bad Gateway."),
        ((200, "<html>"), "does not answer like a hub"),
        ((200, {"files": 1}), "does not answer like a hub"),
        (HANG_UP, "No answer from the hub"),
    ],
)
def test_a_failed_upload_is_one_line_and_the_last_request(server, run, answer, message):
    server.upload = answer
    code, _, error = run()
    assert (code, len(server.forms), server.polled) == (1, 1, [])
    assert message in error


def test_loopback_is_never_proxied(server, run, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    assert run()[0] == 0
    assert server.polled == ["/api/v1/imports/i1/status"]  # a proxy is sent the whole URL


def test_waiting_outlasts_a_restart(server, run):
    server.statuses = [BUSY, HANG_UP, (503, ""), DONE]
    assert run()[0] == 0
    assert len(server.polled) == 4


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (BUSY, "2 jobs pending; check that the hub's worker is running."),
        ((200, {"jobs": {"pending": 0, "failed": 1}}), "1 background job failed"),
    ],
)
def test_jobs_that_stall_or_fail(server, run, monkeypatch, status, message):
    monkeypatch.setattr(importing, "STALL_TIMEOUT", 0)
    server.statuses = [status]
    code, out, error = run()
    assert (code, out.splitlines()[-1]) == (1, "2 files: 2 added.")
    assert message in error


@pytest.mark.parametrize(
    "change", [lambda path: path.unlink(), lambda path: path.write_text("")], ids=["gone", "shrunk"]
)
def test_a_file_that_changes_under_the_upload_fails_alone(server, lib, run, monkeypatch, change):
    encode = multipart.encode

    def encode_then_change(fields, files):
        body = encode(fields, files)
        if len(files) == 2:
            change(lib / "a")
        return body

    monkeypatch.setattr(multipart, "encode", encode_then_change)
    code, out, _ = run()
    assert code == 1
    assert "failed     lib/a: It cannot be read" in out
    assert [form["files"] for form in server.forms] == [["last"]]


def test_a_growing_file_is_cut_at_the_announced_length(lib):
    body = multipart.encode({}, list(walking.walk(lib)))
    (lib / "a").write_text("first and more")
    assert len(b"".join(body.chunks)) == body.length


def test_names_and_warnings_cannot_drive_the_terminal(server, lib, run):
    (lib / "b\x1b[2J\n").write_text("x")
    server.outcome = {"result": "proposed", "proposal": "p1", "warnings": ["odd\u202e"]}
    _, out, _ = run()
    assert "proposed   lib/b\\x1b[2J\\n\n           warning: odd\\u202e\n" in out
    assert out.endswith("3 files: 3 proposed. 1 proposal waiting for review.\n")


def test_nothing_importable_is_an_error(server, run):
    server.outcome = {"result": "skipped"}
    code, _, error = run()
    assert code == 1
    assert error.startswith("Nothing was imported")


def test_an_empty_path_is_not_the_current_folder(server, run):
    assert run(path="") == (1, "", 'There is no file or folder "".')


@pytest.mark.parametrize(
    ("name", "value"),
    [("HUB_KEY", ""), ("HUB_KEY", "a\nb"), ("HUB_URL", "hub:8420"), ("HUB_URL", "http://[")],
)
def test_a_bad_setting_is_named(server, run, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    code, _, error = run()
    assert (code, server.forms) == (1, [])
    assert name in error
