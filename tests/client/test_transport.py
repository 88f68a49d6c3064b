"""The import command against a scripted server, for faults that a real hub does not show."""

import argparse
import email
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hub.client import importing, multipart, waiting, walking
from tests.servers import in_background


def status(pending=0, failed=0, files=2):
    state = "finished" if files == 2 else "reading"
    counts = dict.fromkeys(["percent", "sessions", "turns", "facts"], 40)
    return 200, {
        "jobs": {"pending": pending, "failed": failed},
        "progress": {"state": state, "files": files, "received": 2, "path": "lib/c", **counts},
        "extraction": {"sessions": 40, "read": 3, "memories": 7, "paused_until": None},
    }


DONE, BUSY = status(), status(pending=2)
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
        if "import" not in form:
            needed = list(json.loads(form.pop("manifest")[0]))
            self.server.options = {name: form[name] for name in form.keys() - {"source"}}
            return self.answer(201, {"id": "i1", "team": "acme", "files": [], "needed": needed})
        self.server.forms.append(form)
        self.server.before_answering()
        files = [{"path": path, **self.server.outcome} for path in form.get("paths", [])]
        return self.answer(*(self.server.upload or (201, {"id": "i1", "files": files})))

    def do_GET(self):
        self.server.polled.append(self.path)
        if not self.path.endswith("/status"):
            return self.answer(200, {"files": [{"path": "lib/a", "result": "added"}]})
        statuses = self.server.statuses
        return self.answer(*(statuses.pop(0) if len(statuses) > 1 else statuses[0]))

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
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Scripted)) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.limit, server.upload, server.outcome = 1_000_000, None, {"result": "added"}
        server.statuses, server.forms, server.polled = [DONE], [], []
        monkeypatch.setenv("HUB_URL", server.url)
        monkeypatch.setenv("HUB_KEY", "key")
        server.before_answering = lambda: None
        # An upload is followed only in the tests that ask for it, and nothing else waits.
        monkeypatch.setattr(waiting, "POLL_INTERVAL", 60)
        monkeypatch.setattr(waiting.time, "sleep", lambda _seconds: None)
        yield server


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
    assert "3 files: 2 added, 1 failed.\n" in out
    options = {"share": "true", "open_to_agents": "false", "dry_run": "false", "name": "库"}
    assert server.options == {name: [value] for name, value in options.items()} | {"more": ["true"]}
    assert server.forms == [
        {"paths": ["lib/a"], "files": ["first"], "import": ["i1"], "more": ["true"]},
        {"paths": ["lib/c"], "files": ["last"], "import": ["i1"]},
    ]


def test_an_import_is_finished_though_its_last_file_cannot_be_sent(server, lib, run):
    (lib / "c").write_bytes(b"x" * 2_000_000)
    assert run()[0] == 1
    assert [form.get("more") for form in server.forms] == [["true"], None]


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


def test_a_failed_job_is_an_error(server, run):
    server.statuses = [status(failed=1)]
    code, out, error = run()
    assert (code, out.count("2 files: 2 added.")) == (1, 1)
    assert "1 background job failed" in error


@pytest.mark.parametrize(("pending", "patience"), [(5000, 60), (2, 0)])
def test_a_backlog_or_a_slow_model_is_not_waited_for(server, run, monkeypatch, pending, patience):
    monkeypatch.setattr(waiting, "PATIENCE", patience)
    server.statuses = [status(pending)]
    code, out, _ = run()
    assert (code, len(server.polled)) == (0, 1)
    assert "Read for memories: 3 of 40 sessions. Memories found: 7." in out
    assert f"{pending:,} jobs to go" in out
    assert all(f"{server.url}/t/acme/{page}" in out for page in ("imports/i1", "review", "offers"))


def test_an_import_that_found_no_memories_points_to_no_empty_page(server, run):
    server.statuses = [status()]
    server.statuses[0][1]["extraction"] |= {"sessions": 3, "read": 3, "memories": 0}
    server.statuses[0][1]["progress"]["facts"] = 0
    out = run()[1]
    assert "Memories found: 0." in out and "/review" not in out and "/offers" not in out


def test_embedding_many_pages_is_not_waited_for(server, run):
    server.statuses = [status(100)]
    answer = server.statuses[0][1]
    answer["progress"] |= {"sessions": 0, "facts": 0}
    answer["extraction"]["sessions"] = 0
    code, out, _ = run()
    assert (code, len(server.polled)) == (0, 1)
    assert "searchable by keyword. Embedding goes on" in out


@pytest.fixture
def slow(server, monkeypatch):
    """The hub answers an upload only once this event is set."""
    monkeypatch.setattr(waiting, "POLL_INTERVAL", 0.01)
    answer = threading.Event()
    server.before_answering, server.statuses = answer.wait, [status(files=1)]
    yield answer
    answer.set()


def test_progress_shows_while_a_request_is_read(run, slow, monkeypatch):
    lines = []

    def note(_report, line):
        lines.append(line)
        if line.startswith("Read"):
            slow.set()

    monkeypatch.setattr(importing.Report, "progress", note)
    monkeypatch.setattr(importing.Report, "summary", lambda report: report.error("Done."))
    assert run()[0] == 0
    assert "Read 1 of 2 files and 40% of the next: 40 sessions, 40 new turns; 40 facts" in lines


def test_only_a_request_that_stands_still_is_given_up(run, slow, monkeypatch):
    monkeypatch.setattr(waiting, "STALL_TIMEOUT", 0)
    code, _, error = run()
    assert code == 1
    assert "has not moved" in error


def test_the_results_are_fetched_after_a_proxy_gave_up(server, run):
    server.upload, server.statuses = (504, "<html>"), [status(files=1), DONE]
    code, out, _ = run()
    assert (code, out.splitlines()[0]) == (0, "added      lib/a")


def test_many_skipped_files_take_few_lines(server, lib, run):
    for number in range(100):
        (lib / f"{number}.png").touch()
    server.outcome = {"result": "skipped", "detail": "No chat."}
    assert run()[1].splitlines()[10:] == [
        "skipped    92 more files: No chat.",
        "102 files: 102 skipped.",
    ]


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
    assert len(b"".join(body.chunks())) == body.length


def test_names_and_warnings_cannot_drive_the_terminal(server, lib, run):
    (lib / "b\x1b[2J\n").write_text("x")
    server.outcome = {"result": "proposed", "proposal": "p1", "warnings": ["odd\u202e"]}
    _, out, _ = run()
    assert "proposed   lib/b\\x1b[2J\\n\n           warning: odd\\u202e\n" in out
    assert "3 files: 3 proposed. 1 proposal waiting for review.\n" in out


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
