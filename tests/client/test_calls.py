"""The typed client against a scripted server, for what a healthy hub does not do."""

import json
import pickle
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hub.client import Client, ClientError, calls
from tests.servers import in_background

STATUS = {"jobs": {"pending": 1, "failed": 0, "paused": 4}, "embedding_model": None, "mood": "ok"}
HANG_UP, SILENCE = (0, ""), (1, "")


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers.get("Idempotency-Key"), body))
        status, answer, *headers = self.server.answers.pop(0)
        if status == 1:
            self.rfile.read()  # until the client gives up
        elif status:
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    do_GET = do_POST = answer

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Scripted)) as server:
        server.seen, server.answers = [], []
        monkeypatch.setenv("HUB_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("HUB_KEY", "mhk_secret")
        monkeypatch.setattr(calls, "FIRST_WAIT", 0)
        yield server


def test_new_fields_are_kept_and_the_key_is_not_shown(server):
    server.answers = [(200, STATUS)]
    status = Client().status()
    assert (status.jobs.pending, status.jobs.raw["paused"], status.raw["mood"]) == (1, 4, "ok")
    assert "secret" not in repr(Client()) + repr(vars(Client()))


def test_a_write_is_repeated_under_one_name_and_the_next_has_another(server):
    server.answers = [HANG_UP, (502, "<html>"), *[(202, {"session": "s", "accepted": 1})] * 3]
    Client().capture("s", iter([{"role": "user", "content": "\ud83d 部署"}]))
    Client().capture("s", end=True)
    Client().capture("s", end=True, idempotency_key="turn 七\n")
    first, second, third, other, named = server.seen
    assert first == second == third
    assert json.loads(first[2])["messages"][0]["content"] == "\ud83d 部署"
    assert other[1] not in (None, first[1])
    assert named[1] == "turn%20%E4%B8%83%0A"


@pytest.mark.parametrize(
    ("answers", "status", "code"),
    [
        ([HANG_UP] * 3, None, "unreachable"),
        ([(503, "")] * 3, 503, "error"),
        ([(429, "", ("Retry-After", "3600"))], 429, "error"),
        ([(500, "")], 500, "error"),
        ([(409, {"error": {"code": "conflict", "message": "Stale."}})], 409, "conflict"),
        ([(302, "", ("Location", "/elsewhere"))], 302, "redirect"),
        ([(200, "<html>")], 200, "not_a_hub"),
        ([(200, {"jobs": 3})], 200, "not_a_hub"),
        ([(200, {})], 200, "not_a_hub"),
    ],
)
def test_only_passing_faults_are_tried_again(server, answers, status, code):
    server.answers = list(answers)
    with pytest.raises(ClientError) as caught:
        Client().status()
    error = pickle.loads(pickle.dumps(caught.value))  # as from a pool of processes
    assert (error.status, error.code, len(server.seen)) == (status, code, len(answers))


def test_a_silent_hub_times_out(server):
    server.answers = [SILENCE]
    with pytest.raises(ClientError) as caught:
        Client(timeout=0.05, retries=0).status()
    assert caught.value.code == "timeout"


def test_pages_are_fetched_when_reached_and_from_the_same_address(server):
    following = "http://inner.invalid/api/v1/jobs?cursor=a%3D%2B&state=failed"
    server.answers = [(200, {"results": [1], "next": following}), (200, {"results": [2]})]
    rows = Client().iterate("/jobs", params={"state": "failed", "q": None})
    assert (next(rows), len(server.seen)) == (1, 1)
    assert list(rows) == [2]
    assert server.seen[1][0] == "/api/v1/jobs?state=failed&cursor=a%3D%2B"


@pytest.mark.parametrize(
    "call",
    [
        lambda: Client("localhost:8420"),
        lambda: Client(key=""),
        lambda: Client(timeout=0),
        lambda: Client(retries=-1),
        lambda: Client().read(""),
        lambda: Client().approve(None),
        lambda: Client().withdraw(".."),
        lambda: Client().read("mem_1/share"),
        lambda: Client().bindings(),
        lambda: Client().bind("a", agent="b", task="c"),
        lambda: Client().remember(b"bytes"),
        lambda: Client().remember("x", confidence=float("nan")),
        lambda: Client().request("GET", "status"),
        lambda: Client().request("/status", "/"),
    ],
)
def test_what_cannot_be_right_is_not_sent(server, call):
    with pytest.raises(ClientError) as caught:
        call()
    assert (caught.value.code, caught.value.status, server.seen) == ("invalid", None, [])
