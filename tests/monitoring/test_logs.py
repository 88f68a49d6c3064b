import logging
import re
import sys
import threading
import warnings

import pytest
from django.db import connection

from hub.instruments.logs import log_stray_output
from hub.jobs.models import Job
from hub.jobs.runner import MAX_ATTEMPTS
from tests.cast import run_job, run_jobs
from tests.proxy.upstream import DROP, Raw, stream
from tests.scripted import refused, skip_waits

CANARY = "canary-7f3a"
OWN_ID = r"req-[0-9a-f]{16}"
CHAT = {"model": CANARY, "messages": [{"role": "user", "content": f"We use {CANARY}."}]}


def _tool(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def _fail_in_postgres(*args, **options):
    """Its message, DETAIL and CONTEXT all quote the content."""
    with connection.cursor() as cursor:
        cursor.execute(f"DO $$ BEGIN RAISE '{CANARY}' USING DETAIL = '{CANARY}'; END $$")


@pytest.mark.parametrize(
    "path", ["/health/live", "/api/v1/me", "/mcp", "/proxy/v1/models", "/v2/core/read", "/no/page"]
)
def test_every_response_has_the_id_of_its_line(web, log, path):
    made = web(path).headers["x-request-id"]
    assert re.fullmatch(OWN_ID, made) and len(log.lines(request_id=made, message="request")) == 1
    assert web(path, headers={"X-Request-Id": "lb-1:2"}).headers["x-request-id"] == "lb-1:2"


def test_an_odd_id_is_replaced(web, agent):
    for odd in ("", "two words", 'a"b', "x" * 129, b"caf\xe9", agent.token):
        answer = web("/health/live", headers={"X-Request-Id": odd})
        assert re.fullmatch(OWN_ID, answer.headers["x-request-id"])


def test_the_id_of_an_upstream_moves_aside(proxy, upstream, agent):
    upstream.reply(Raw({}, 400, {"X-Request-Id": "theirs"}))
    headers = proxy.post(agent, "chat/completions", CHAT, {"X-Request-Id": "ours"}).headers
    assert (headers["x-request-id"], headers["x-hub-upstream-request-id"]) == ("ours", "theirs")


def test_the_page_of_a_failure_has_its_id(web, log, monkeypatch):
    monkeypatch.setattr("hub.monitoring.health.get_embedder", lambda: {}[CANARY])
    page = web("/health", headers={"X-Request-Id": "one"})
    assert page.status_code == 500 and "<code>one</code>" in page.text
    [line] = log.lines(level="error")
    assert (line["request_id"], line["error"]) == ("one", "KeyError")
    assert re.search(r'hub/monitoring/health.py", line \d+, in health', line["trace"])
    assert "Request id" not in web("/no/page").text


@pytest.mark.django_db(transaction=True)
def test_no_door_and_no_failure_logs_content_or_secrets(
    web, proxy, upstream, agent, model, log, monkeypatch
):
    said = [{"role": "user", "content": f"We decided to use {CANARY}."}]
    capture = {"session": CANARY, "messages": said, "end": True}
    web("/api/v1/capture", agent, capture, {"X-Request-Id": "cause"})
    model.objects_to = lambda body: refused(400, CANARY)
    extraction = Job.objects.get(kind="extract").pk
    for _ in range(MAX_ATTEMPTS):
        skip_waits()
        run_job(extraction)
    Job.objects.filter(pk=extraction).update(state="waiting", attempts=0)
    model.objects_to = lambda body: None
    skip_waits()
    run_jobs()
    jobs = log.lines(message="job", request_id="cause")
    assert {"index", "extract", "tasks"} <= {line["kind"] for line in jobs}  # the last, by a job
    outcomes = [line["outcome"] for line in jobs if line["job"] == extraction]
    assert outcomes[-1] == "done" != outcomes[0]

    for path in ("/", "/link/", "/api/v1/memories/", "/proxy/open/", "/proxy/v1/", "/static/"):
        web(f"{path}{CANARY}?q={CANARY}", agent)
    web("/", headers={"Host": CANARY, "Cookie": f"hub_session={CANARY}", "User-Agent": CANARY})
    web("/api/v1/me", headers={"Authorization": f"Bearer {CANARY}"})
    web("/api/v1/memories", agent, {"text": CANARY, "type": CANARY})
    web("/sign-in", None, {"password": CANARY}, {"Origin": f"https://{CANARY}.test"})
    web("/mcp", agent, {"jsonrpc": "2.0", "id": 1, "method": CANARY, "params": {CANARY: 1}})
    web("/mcp", agent, {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": CANARY})
    web("/mcp", agent, _tool(CANARY, query=CANARY), {"Content-Type": CANARY})
    upstream.reply(Raw({"error": CANARY}, 401), stream(f"data: {CANARY}".encode(), DROP))
    proxy.post(agent, "chat/completions", CHAT)
    with pytest.raises(Exception, match="incomplete"):
        proxy.post(agent, "chat/completions", CHAT | {"stream": True})

    monkeypatch.setattr("hub.recall.packs.start_assembly", _fail_in_postgres)
    fresh = CHAT | {"messages": [{"role": "user", "content": f"Where is {CANARY} deployed?"}]}
    failing = {
        "/api/v1/recall": {"query": CANARY},
        "/recall": {"query": CANARY, "session_key": CANARY},
        "/mcp": _tool("recall", query=CANARY),
        "/proxy/v1/chat/completions": fresh,
    }
    for path, body in failing.items():
        id = web(path, agent, body).headers["x-request-id"]
        [line] = log.lines(request_id=id, level="error")
        assert "RaiseException (P0001)" in line["trace"]
    monkeypatch.setattr("hub.mcp.door.authenticate", _fail_in_postgres)
    answer = web("/mcp", agent, _tool("recall", query=CANARY))
    assert answer.status_code == 500
    assert log.lines(request_id=answer.headers["x-request-id"], level="error")

    for secret in (CANARY, agent.token, upstream.key, "key-of-the-operator", "olive"):
        assert secret not in log.everything


def test_a_library_is_quoted_only_as_its_source_has_it(log, monkeypatch):
    library, content = logging.getLogger("library"), "-".join(["content", "7f3a"])
    library.warning("Attempt %d at %r ended: %s", 3, content, OSError(111, content))
    library.warning("Task %(name)s took %(seconds).1f s", {"name": content, "seconds": 2})
    library.error(f"Cannot read {content}")
    library.error(f"Cannot read {content}: %s", 1, exc_info=ExceptionGroup("", [KeyError(content)]))
    library.info("Chatter")
    with monkeypatch.context() as patch:
        patch.setattr("_pytest.logging.LogCaptureHandler.handleError", lambda *_: None)
        logging.getLogger("hub.any").warning("%s and %s", content)
    messages = [re.sub(r":\d+", "", line["message"]) for line in log.lines()]
    assert messages == [
        "Attempt 3 at … ended: ConnectionRefusedError (ECONNREFUSED)",
        "Task … took 2 s",
        *["A message from test_logs.py is withheld"] * 2,
        "A message from test_logs.py cannot be formatted",
    ]
    assert "KeyError" in log.text and content not in log.everything


def test_pythons_own_warnings_say_where_and_not_what(log, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)  # to be put back
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    with warnings.catch_warnings(action="always"):
        log_stray_output()
        warnings.warn_explicit(CANARY, RuntimeWarning, "library.py", 7)
    assert [line["message"] for line in log.lines()] == ["RuntimeWarning from library.py:7"]
    assert CANARY not in log.everything


def test_a_text_line_is_one_line(log):
    fields = {"route": "/a/<id>", "error": 'Two "words"\n'}
    logging.getLogger("hub.any").info("Saw %s", "a\nb", extra={"fields": fields})
    time, rest = log.text.split(" ", 1)
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", time)
    assert rest == 'INFO hub.any: Saw a b route=/a/<id> error="Two \\"words\\"\\n"\n'


def test_a_warning_that_comes_again_is_logged_twice_a_minute():
    [stderr] = [one for one in logging.root.handlers if one.name == "stderr"]

    def is_logged(second, lane, level=logging.WARNING):
        line = {"name": "hub.any", "levelno": level, "msg": "No %s", "args": (lane,)}
        return bool(stderr.filter(logging.makeLogRecord(line | {"created": second})))

    assert [is_logged(second, "live") for second in (0, 1, 29, 30)] == [True, False, False, True]
    assert is_logged(31, "sync") and all(is_logged(32, "live", logging.ERROR) for _ in range(2))
