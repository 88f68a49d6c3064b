import pytest

from hub.api.urls import ROUTES
from tests.cast import run_jobs, session_file, skill_file, texts
from tests.tables import snapshot

DIRT = "\0\ud83d"


def send(caller, method, path, raw, content_type="application/json"):
    return caller.client.generic(method.upper(), f"/api/v1{path}", raw, content_type)


def fault(response):
    assert 400 <= response.status_code < 500, response.content
    [(name, error)] = response.json().items()
    assert (name, set(error)) == ("error", {"code", "message", "field"})
    assert error["message"]
    return error


def test_cleaning_keeps_the_rest(agent):
    assert agent.say("port one", "port abc\0def \ud83d 🚀", "port three")["accepted"] == 3
    assert "port abcdef \ufffd 🚀" in texts(agent.search("port"))


@pytest.mark.parametrize("dirt", ["%00", "a%00b%ED%A0%BD%FF%0A%25s"])
def test_dirt_in_paths_and_query_strings(admin, dirt):
    asset = admin.add_skill("deploy")
    query = "&".join(f"{name}={dirt}" for name in ("asset", "action", "note", dirt))
    for route in ROUTES:
        parts = [dirt if part.startswith("<") else part for part in route.split("/")]
        if route.count("<") > 1 and parts[0] == "assets":
            parts[1] = asset
        for method in ("get", "post", "put", "delete"):
            response = send(admin, method, f"/{'/'.join(parts)}?{query}", "")
            assert response.status_code < 300 or fault(response)


def test_dirt_in_an_upload(owner):
    files = {
        "a\0/SKILL.md": skill_file("de\0ploy", body="Step\0 one."),
        "s.jsonl": session_file(f"Ledger{DIRT}", session=f"s{DIRT}"),
    }
    report = owner.upload(files, name="n\0")
    run_jobs()
    assert [file["result"] for file in report["files"]] == ["added", "added"]
    assert texts(owner.search("ledger", kinds="turn")) == ["Ledger\ufffd"]


@pytest.mark.parametrize(
    "raw", ["{", "[]", "null", '"text"', "7", b"\xff\xfe{", "[" * 100_000, "9" * 5000], ids=range(8)
)
def test_a_body_that_is_no_json_object(agent, raw):
    assert fault(send(agent, "post", "/memories", raw))["code"] == "invalid"


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/memories", {}, "text"),
        ("/memories", {"text": " \n"}, "text"),
        ("/memories", {"text": 7}, "text"),
        ("/memories", {"text": "a", "type": "rumour"}, "type"),
        ("/memories", {"text": "a", "confidence": 1.1}, "confidence"),
        ("/memories", {"text": "a", "confidence": True}, "confidence"),
        ("/memories", {"text": "a", "valid_from": "soon"}, "valid_from"),
        ("/memories", {"text": "a", "valid_from": "2021-01-01", "valid_to": 1e9}, "valid_to"),
        ("/memories", {"text": "a", "scope": {"release": ">=x"}}, "scope.release"),
        ("/memories", {"text": "a", "evidence": [{}]}, "evidence[0]"),
        ("/capture", {"session": "s", "messages": []}, "messages"),
        (
            "/capture",
            {"session": "s", "messages": [{"role": "user", "content": "a"}, {"content": "b"}]},
            "messages[1].role",
        ),
        ("/search", {"query": "a", "limit": 101}, "limit"),
        ("/search", {"query": "a", "kinds": ["atom", "x"]}, "kinds[1]"),
        ("/recall", {"query": "a", "budget_tokens": 0}, "budget_tokens"),
        ("/agents", {"name": "a/b"}, "name"),
        ("/assets", {"kind": "chat", "name": "a", "visibility": "restricted"}, "visibility"),
    ],
)
def test_a_refusal_names_the_field_and_stores_nothing(owner, path, body, field):
    before = snapshot()
    assert owner.post(path, body, 400)["error"]["field"] == field
    assert snapshot() == before


@pytest.mark.parametrize("moment", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"])
def test_the_ends_of_time(agent, moment):
    agent.remember("Staging uses port 6543.", valid_from=moment, occurred_at=moment)
    assert agent.recall("staging port", as_of=moment)["items"][0]["source"]["occurred_at"] == moment


def test_faults_of_http_have_the_same_shape(agent):
    responses = [
        send(agent, "get", "/nowhere", ""),
        send(agent, "get", "/assets/", ""),
        send(agent, "put", "/recall", "{}"),
        send(agent, "post", "/recall", "query=a", "application/x-www-form-urlencoded"),
        send(agent, "post", "/imports", "{}"),
        send(agent, "post", "/imports", "junk", "multipart/form-data"),
        send(agent, "post", "/imports", "junk", "multipart/form-data; boundary=x"),
        send(agent, "get", "/assets?limit=0", ""),
    ]
    assert [r.status_code for r in responses] == [404, 404, 405, 415, 415, 400, 400, 400]
    assert all(map(fault, responses))
