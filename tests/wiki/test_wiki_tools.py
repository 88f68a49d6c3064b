import json
from dataclasses import replace

import pytest
from django.test import Client

from assets.digests import cite
from assets.drafts import Edit
from assets.kinds.wiki.pages import read_page
from assets.models import Revision
from hub.tools import registry, wikis
from hub.tools.definitions import Tool
from reviews.actions.submitting import submit
from tests.cast import Caller, run_jobs
from tests.wiki.handbook import DEPLOYS, PAGES, add_wiki

NAMES = ["get_info", "search", "list_pages", "read_page", "get_graph", "list_raw", "read_raw"]
SERVICE = {"x-tdai-service-id": "default"}


def send(client, route, body, code=0, headers=SERVICE):
    """The envelope's data, or its message if it is a refusal."""
    response = client.post(f"/v3/tools/{route}", body, "application/json", headers=headers)
    answer = response.json()
    assert (response.status_code, answer["code"]) == (code or 200, code), answer
    assert set(answer) == {"code", "message", "data"}
    assert answer["data"] is None if code else answer["message"] == "ok"
    return answer["message"] if code else answer["data"]


def call(caller, wiki, tool, code=0, **params):
    body = {"knowledge_id": wiki, "tool_name": tool, "params": params}
    return send(caller.client, "call", body, code)


@pytest.fixture
def wiki(owner):
    return add_wiki(owner)


def test_both_doors_list_the_same_tools(agent, wiki):
    listed = send(agent.client, "list", {"knowledge_id": wiki})
    tools = {tool["name"]: tool["params"] for tool in listed.pop("tools")}
    expected = {"type": "wiki", "name": "handbook", "summary": None, "status": "ready"}
    assert (listed, list(tools)) == (expected | {"knowledge_id": wiki}, NAMES)
    limit = tools["search"]["limit"]
    assert (limit["type"], limit["required"], limit["default"]) == ("integer", False, 20)
    rows = agent.list(f"/tools?asset={wiki}")
    assert [row["name"] for row in rows] == NAMES
    assert (rows[1]["read_only"], rows[1]["input_schema"]["required"]) == (True, ["query"])
    info = call(agent, wiki, "get_info")
    assert (info["wiki_id"], info["version"], info["page_count"]) == (wiki, 1, 3)
    assert agent.post("/tools/get_info", {"asset": wiki}) == {"result": info}


def test_search_gives_sections_neighbours_and_nothing_far_fetched(owner, agent, wiki):
    add_wiki(owner, {"Photos.md": "Take a snapshot of the ledger."}, "hobbies")
    found = call(agent, wiki, "search", query="restore snapshot ledger", limit=10**9)
    first, second = found["results"]
    assert first.pop("score") > second["score"] and found["count"] == 2
    assert first == {
        "title": "Deploys",
        "path": "wiki/ops/Deploys.md",
        "type": "source",
        "snippet": "## Going back\n\nRestore the snapshot, then tell [[On call]].",
        "hop": 0,
        "section": "Deploys > Going back",
        "anchor": "going-back",
        "related": [
            {"title": "Home", "path": "wiki/Home.md", "type": "source", "direction": "in"},
            {"title": "On call", "path": second["path"], "type": "source", "direction": "both"},
        ],
    }
    assert found["links"] == [
        {"source": first["path"], "target": second["path"], "weight": 1},
        {"source": second["path"], "target": first["path"], "weight": 1},
    ]
    run_jobs()
    nothing = {"results": [], "links": [], "count": 0}
    assert call(agent, wiki, "search", query="chocolate cake") == nothing


def test_a_page_is_read_by_any_form_of_its_name(agent, wiki):
    listed = call(agent, wiki, "list_pages")["items"][1]
    assert (listed["id"], listed["path"]) == ("ops/Deploys", "wiki/ops/Deploys.md")
    refs = ["wiki/ops/Deploys.md", "wiki/ops/Deploys", "ops/Deploys.md", "ops/Deploys", "Liftoff"]
    missing = ["Budget", "../ops/Deploys", "/etc/passwd", "Home#Nowhere", "wiki/Deploys.md", ""]
    assert call(agent, wiki, "read_page", refs=[*refs, "Deploys#Canary", *missing])["items"] == [
        *({"ref": ref, "content": DEPLOYS} for ref in refs),
        {"ref": "Deploys#Canary", "content": "## Canary\n\nRoll out to one host first.\n\n"},
        *({"ref": ref, "not_found": True} for ref in missing),
    ]


def test_every_listed_path_reads_its_own_page(owner):
    names = ["a.md", "wiki/a.md", "a.txt", "C# notes.md", "C.md", "b.MD", "a.txt.md", "d .md"]
    wiki = add_wiki(owner, {name: name for name in names})
    items = call(owner, wiki, "list_pages")["items"]
    for key in ("path", "id"):
        read = call(owner, wiki, "read_page", refs=[item[key] for item in items])["items"]
        assert [one["content"] for one in read] == sorted(names, key=str.casefold)


def test_a_page_says_where_and_when_it_holds(owner, wiki):
    page = f"/assets/{wiki}/pages/ops/Deploys"
    limits = {"scope": {"environment": "staging"}, "valid_to": "2020-01-01T00:00:00Z"}
    owner.patch(f"/memories/{owner.get(page)['id']}", limits)
    assert owner.get(page).items() >= limits.items()
    limits["valid_to"] = "2020-01-01T00:00:00.000Z"
    [hit] = call(owner, wiki, "search", query="snapshot")["results"]
    [read] = call(owner, wiki, "read_page", refs=["Deploys"])["items"]
    listed = call(owner, wiki, "list_pages")["items"][1]
    assert [{key: one.get(key) for key in limits} for one in (hit, read, listed)] == [limits] * 3


def test_every_tool_that_quotes_a_stale_digest_says_so(owner, wiki):
    source = Revision.objects.get(entry__path="Home.md")
    digest = replace(read_page("_digest/a.md", b"Hearsay.", []), evidence=(cite(source),))
    submit(owner.actor, source.asset, [Edit(digest)])
    owner.put(f"/assets/{wiki}/pages/Home", {"text": "Changed."})
    [hit] = call(owner, wiki, "search", query="hearsay")["results"]
    [read] = call(owner, wiki, "read_page", refs=["_digest/a"])["items"]
    listed = call(owner, wiki, "list_pages")["items"]
    assert [one.get("stale") for one in (hit, read, *listed[:2])] == [True, True, True, None]


def test_a_long_answer_is_cut_and_says_so(agent, wiki, monkeypatch):
    monkeypatch.setattr(wikis, "MAX_CONTENT", len(DEPLOYS) + 3)
    items = call(agent, wiki, "read_page", refs=["Deploys", "Home"])["items"]
    assert items[0] == {"ref": "Deploys", "content": DEPLOYS}
    assert items[1] == {"ref": "Home", "content": "See", "truncated": True}


def test_the_graph(owner):
    graph = call(owner, add_wiki(owner, PAGES | {"Alone.md": "Nothing."}), "get_graph")
    assert [(n["id"], n["linkCount"], n["community"]) for n in graph["nodes"]] == [
        *(("Alone", 0, 1), ("Home", 1, 0), ("ops/Deploys", 2, 0), ("ops/On call", 1, 0))
    ]
    assert graph["edges"][0] == {"source": "Home", "target": "ops/Deploys", "weight": 2}
    top = ["Deploys", "Home", "On call"]
    assert graph["communities"][0] == {"id": 0, "nodeCount": 3, "cohesion": 0.667, "topNodes": top}


def test_raw_files_are_the_originals(owner):
    html, picture = "<h1>Hi</h1><p>There</p>", b"\x89PNG\r\n\x1a\n\0\0"
    files = {"a.html": html, "b.md": "部署 ![[c.png]]".encode("utf-16"), "c.png": picture}
    wiki = add_wiki(owner, files)
    items = call(owner, wiki, "list_raw")["items"]
    assert [(item["filename"], item["size"], item["status"]) for item in items] == [
        *(("a.html", 23, "ingested"), ("b.md", 28, "ingested"), ("c.png", 10, "uploaded"))
    ]
    assert call(owner, wiki, "read_raw", filenames=[*files, "d.md"])["items"] == [
        {"filename": "a.html", "content": html},
        {"filename": "b.md", "content": "部署 ![[c.png]]"},
        {"filename": "c.png", "content": "", "binary": True},
        {"filename": "d.md", "not_found": True},
    ]


def test_an_empty_wiki_gives_empty_answers(owner):
    wiki = owner.add_asset(kind="wiki")
    assert send(owner.client, "list", {"knowledge_id": wiki})["status"] == "draft"
    assert call(owner, wiki, "search", query="a") == {"results": [], "links": [], "count": 0}
    assert call(owner, wiki, "read_page", refs=["a"]) == {"items": []}
    assert call(owner, wiki, "get_graph") == {"nodes": [], "edges": [], "communities": []}


def test_a_pinned_agent_reads_its_version(owner, agent, wiki):
    owner.put(f"/agents/Builder/bindings/{wiki}", {"version": 1})
    owner.put(f"/assets/{wiki}/pages/ops/Deploys.md", {"text": "Nothing is kept."})
    assert call(agent, wiki, "read_page", refs=["Deploys"])["items"][0]["content"] == DEPLOYS
    assert [call(one, wiki, "search", query="snapshot")["count"] for one in (agent, owner)] == [
        1,
        0,
    ]


def test_a_key_is_needed_and_access_holds(owner, teammate, admin, outsider, wiki):
    send(Client(), "list", {"knowledge_id": wiki}, 401)
    send(owner.browser, "list", {"knowledge_id": wiki}, 401)
    missing = call(owner, "wiki-0a1b2c3d", "get_info", 404)
    assert {call(one, wiki, "get_info", 404) for one in (teammate, admin, outsider)} == {missing}
    assert call(owner, owner.add_skill("deploy"), "get_info", 404) == missing
    assert call(Caller(owner.membership, read_only=True), wiki, "get_info")["name"] == "handbook"


def test_refusals_come_in_the_formats_order(owner, wiki):
    good = {"knowledge_id": wiki, "tool_name": "get_info", "params": {}}
    for headers in ({}, {"x-tdai-service-id": "a b"}, {"x-tdai-service-id": "a" * 201}):
        assert "x-tdai-service-id" in send(owner.client, "call", good, 400, headers)
    for field, values in {
        "knowledge_id": (None, 5, "", "a/b"),
        "tool_name": (None, ["search"]),
        "params": (None, [], "{}"),
    }.items():
        for value in values:
            assert field in send(owner.client, "call", good | {field: value}, 400)
    for body in ("{", "[]", ""):
        send(owner.client, "call", body, 400)
    for id in (wiki, "absent"):
        assert "read_page" in call(owner, id, "delete", 403)
    call(owner, wiki, "explore", 403)
    call(owner, "absent", "search", 404)
    assert "query" in call(owner, wiki, "search", 400)
    assert "limit" in call(owner, wiki, "search", 400, query="a", limit="many")
    for refs in ([], "Home", [1], ["Home"] * 21):
        assert "refs" in call(owner, wiki, "read_page", 400, refs=refs)
    assert owner.client.get("/v3/tools/list").json()["code"] == 405
    as_form = "application/x-www-form-urlencoded"
    sent = owner.client.post("/v3/tools/call", json.dumps(good), as_form, headers=SERVICE)
    assert sent.json()["code"] == 0


def test_what_writes_is_offered_by_rest_alone(owner, wiki, monkeypatch):
    actors = []

    def note(actor, asset, params):
        actors.append(actor)
        return {"calls": len(actors)}

    added = [
        Tool("write", "wiki", "", note, read_only=False),
        Tool("look", "wiki", "", note),
        Tool("anywhere", "", "", note),
        Tool("broken", "wiki", "", lambda *_: 1 / 0),
    ]
    monkeypatch.setattr(registry, "TOOLS", (*registry.TOOLS, *added))
    call(owner, wiki, "write", 403)
    assert "division" not in call(owner, wiki, "broken", 500)
    reader = Caller(owner.membership, read_only=True)
    reader.post("/tools/write", {"asset": wiki}, 403)
    for _again in range(2):
        sent = owner.call("post", "/tools/write", {"asset": wiki}, **{"Idempotency-Key": "one"})
        assert sent == {"result": {"calls": 1}}
    assert reader.post("/tools/anywhere") == {"result": {"calls": 2}}
    assert reader.post("/tools/look", {}, 400)["error"]["field"] == "asset"
    reader.post("/tools/none", {"asset": wiki}, 403)
    call(owner, wiki, "look")
    assert [actor.in_person for actor in actors] == [True, True, False]


def test_an_agent_that_keeps_to_its_bindings_opens_what_it_names_and_finds_none(
    owner, admin, agent, wiki
):
    manifest = "---\nname: restore\ndescription: Restore a snapshot.\n---\nRun it.\n"
    skill = owner.upload({"restore/SKILL.md": manifest})["files"][0]["asset"]
    assert call(agent, wiki, "search", query="snapshot")["count"] == 1
    admin.patch("/agents/Builder", {"bound_only": True})
    assert agent.search("snapshot") == []
    assert call(agent, wiki, "search", query="snapshot")["count"] == 0
    assert skill not in str(agent.post("/tools/list_skills", {}))
    assert call(agent, wiki, "read_page", refs=["Deploys"])["items"][0]["content"] == DEPLOYS
    assert "Run it." in str(agent.post("/tools/load_skill", {"asset": skill}))
    task = owner.post("/tasks", {"name": "recover"})["id"]
    owner.put(f"/tasks/{task}/bindings/{wiki}")
    assert call(agent, wiki, "search", query="snapshot", task="recover")["count"] == 1
