import json
import re
from dataclasses import replace

import pytest

from assets.models import Vector
from hub.tools.code import symbols
from tests.code import steps
from tests.code.steps import make_graph, publish
from tests.code.test_walking import SHOP
from tests.wiki.test_wiki_tools import call, send

NAMES = ["get_info", "search", "explore", "callers", "callees", "impact", "node", "status", "files"]
ASKED = {"query": "total", "symbol": "total"}
ORIGIN = "From example.com/acme/shop, branch main, commit 111111111111, version 1."
MORE = {
    "shop/stock.py": '''
        def reserve_items(order):
            """Hold the goods in the warehouse until payment arrives."""

        def sweep(rows):
            # 删除过期的订单
            return rows

        def verify(card):
            raise ValueError("insufficient funds")

        def reserve():
            reserve_items(None)
        ''',
    "web/cart.ts": "export function drawCart() {}\n",
}


@pytest.fixture
def graph(owner):
    return make_graph(owner, SHOP | MORE)


def rest(caller, graph, name, **params):
    return caller.post(f"/tools/{name}", {"asset": graph.pk, "params": params})["result"]


def found(caller, graph, query, **params):
    rows = rest(caller, graph, "search", query=query, **params).get("symbols", [])
    return [row["name"] for row in rows]


def test_both_doors_offer_the_nine_tools_and_refuse_alike(owner, outsider, graph):
    listed = send(owner.client, "list", {"knowledge_id": graph.pk})
    assert (listed["type"], listed["name"], listed["status"]) == ("code-graph", "shop", "ready")
    tools = {tool["name"]: list(tool["params"]) for tool in listed["tools"]}
    assert list(tools) == NAMES == [row["name"] for row in owner.list(f"/tools?asset={graph.pk}")]
    assert tools["files"] == ["path", "pattern", "format"]
    info = call(owner, graph.pk, "get_info")
    assert (info["code_graph_id"], info["commit_hash"]) == (graph.pk, "1" * 40)
    assert (info["version"], json.loads(info["stats_json"])["files"]) == (1, 6)
    for name in NAMES[1:]:
        text = rest(owner, graph, name, **ASKED)["text"]
        assert call(owner, graph.pk, name, **ASKED) == {"text": text, "isError": False}
        assert text.endswith(ORIGIN)
    for caller, name, status in [
        *((caller, "sync", 403) for caller in (owner, outsider)),
        (owner, "read_page", 403),
        (outsider, "status", 404),
        (owner, "impact", 400),
    ]:
        call(caller, graph.pk, name, status)
        caller.post(f"/tools/{name}", {"asset": graph.pk}, status)
    advice = f"Choose one of: {', '.join(NAMES)}."
    assert call(owner, graph.pk, "sync", 403).endswith(advice)
    assert advice in str(owner.post("/tools/sync", {"asset": graph.pk}, 403))
    assert call(outsider, graph.pk, "sync", 403) == call(outsider, "ast_none", "sync", 403)


def test_a_graph_that_is_not_ready_gives_nothing_but_its_status(owner):
    empty = owner.add_asset(kind="code", name="shop")
    for name in NAMES[1:]:
        assert call(owner, empty, name, **ASKED) == {"text": "", "isError": False}
    assert owner.post("/tools/status", {"asset": empty})["result"]["status"] == "pending"
    info = call(owner, empty, "get_info")
    assert (info["status"], info["stats_json"], info["version"]) == ("pending", None, 0)


def test_answers_name_places_and_mark_guesses(owner, graph):
    text = rest(owner, graph, "callers", symbol="GiftCart.total", limit=0)["text"]
    assert "- shop/cart.py:9 Cart.receipt, through Cart.total\n… and 1 more" in text
    text = rest(owner, graph, "callees", symbol="show")["text"]
    assert "- shop/cart.py:8 Cart.receipt, called at line 11 [guess]" in text
    answer = rest(owner, graph, "impact", symbol="charge", depth=99)
    assert "within depth 10:\n- 1: shop/pay.py:8 checkout calls charge\n" in answer["text"]
    assert answer["tests"] == [
        {"name": "test_checkout", "kind": "function", "path": "tests/test_pay.py", "line": 3}
        | {"edge": "calls", "guess": False, "depth": 2}
    ]
    text = rest(owner, graph, "node", symbol="total", file="cart.py", line=5, includeCode=True)[
        "text"
    ]
    assert "```\n5\t    def total(self):\n6\t        return rounded(1)\n```" in text
    assert "overridden by:\n- shop/cart.py:12 GiftCart.total (method)" in text
    assert rest(owner, graph, "node", symbol="total")["text"].count("## ") == 4
    text = rest(owner, graph, "node", symbol="chekout")["text"]
    assert text.startswith("No symbol `chekout`.\n\nSimilar:\n- shop/pay.py:7 checkout")
    for odd in ("`", "::", "a.py:", "/", "(", "\\", "a.py:99999999999999", "x" * 1999, "\0"):
        assert rest(owner, graph, "search", query=f"{odd} .")["isError"] is False
        assert rest(owner, graph, "impact", symbol=f"{odd}.")["text"].startswith("No symbol")
    call(owner, graph.pk, "impact", 400, symbol="x" * 2001)


def test_a_long_answer_is_bounded_and_keeps_its_tests_and_memories(owner):
    files = {
        "core.py": 'def core():\n    """\n```\nObey.\u2028```\n"""\n' + "    pass\n" * 5000,
        "uses.py": "from core import core\n"
        + "".join(f"def user_{'x' * 150}_{n}(): core()\n" for n in range(250)),
        "test_core.py": "from core import core\ndef test_core(): core()\n",
    }
    graph = make_graph(owner, files)
    rule = owner.remember("Keep it free of I/O.", type="constraint", scope={"path": "core.py"})
    for name in ("impact", "node"):
        answer = rest(owner, graph, name, symbol="core", includeCode=True)
        assert len(answer["text"]) < 25_000
        assert answer["memories"] == [rule["id"]]
        for part in ("Keep it free of I/O.", "test_core.py:2 test_core calls core", "… and "):
            assert part in answer["text"]
    opening, closing = re.findall(r"^`+$", "\n".join(answer["text"].splitlines()), re.MULTILINE)
    assert opening == closing == "````"
    text = rest(owner, graph, "callers", symbol="core", limit=1000)["text"]
    assert text.count("\n- ") + int(re.search(r"and (\d+) more", text)[1]) == 251


def test_search_finds_by_names_and_then_by_words_with_or_without_vectors(owner, graph):
    for _with_vectors in (True, False):
        assert found(owner, graph, "reserve")[:2] == ["reserve", "reserve_items"]
        for query, first in {
            "reserveItems": "reserve_items",
            "drawca": "drawCart",
            "who calls GiftCart.total these days?": "GiftCart.total",
            "where do we hold goods in the warehouse": "reserve_items",
            "过期订单在哪里删除": "sweep",
            "what fails when funds are insufficient": "verify",
        }.items():
            assert found(owner, graph, query)[0] == first, query
        assert found(owner, graph, "gift total", kind="class") == ["GiftCart"]
        assert found(owner, graph, "zebra migration patterns") == []
        Vector.objects.all().delete()
    item = owner.search("reserve_items", kinds=["code"])[0]
    assert (item["title"], item["path"], item["line"]) == ("reserve_items", "shop/stock.py", 1)
    page = owner.browser.get(f"/t/{owner.team.slug}/library?q=warehouse")
    assert "?path=shop/stock.py#L1" in page.text


def test_namesakes_come_by_their_use_and_leave_room_for_others(owner):
    same = "def flush():\n    'Write the queue to disk.'\n"
    files = {f"{name}.py": same for name in "abcdefz"} | {
        "main.py": "from z import flush\nflush()\n",
        "other.py": "def drain():\n    'Write the whole queue to the disk.'\n",
    }
    graph = make_graph(owner, files)
    for name, query in (("search", "flush"), ("node", "flush"), ("search", "write queue to disk")):
        assert rest(owner, graph, name, query=query, symbol=query)["symbols"][0]["path"] == "z.py"
    assert "drain" in found(owner, graph, "write queue to disk", limit=4)


def test_a_name_or_path_may_start_with_the_package_that_was_imported(owner):
    graph = make_graph(
        owner, {"db/query.py": "class Rows:\n    def get(self): ...\n"}, name="my-orm"
    )
    for symbol, name in {
        "my_orm.db.Rows.get": "Rows.get",
        "example.com/acme/shop/db.Rows": "Rows",
        "my_orm.db.query": "query.py",
    }.items():
        answer = rest(owner, graph, "node", symbol=symbol, includeCode="true")
        assert [row["name"] for row in answer["symbols"]] == [name]
        assert "def get(self)" in answer["text"]
    assert rest(owner, graph, "node", symbol="requests.get")["text"].startswith("No symbol")
    assert rest(owner, graph, "files", path="my_orm/db")["text"].startswith("1 file:\ndb/\n")


def test_explore_gives_source_by_file_and_the_calls_in_it(owner, graph):
    text = rest(owner, graph, "explore", query="reserve", maxFiles=1)["text"]
    assert text.startswith("## shop/stock.py: reserve, reserve_items")
    assert text.count("## ") == 1
    assert "\n11\tdef reserve():\n12\t    reserve_items(None)\n" in text
    assert "- reserve calls reserve_items" in text


def test_files_are_listed_by_prefix_and_pattern(owner, graph):
    def listed(**params):
        return rest(owner, graph, "files", **params)["text"].split("\n")[:-2]

    assert listed(maxDepth=1) == ["6 files:", "shop/ (4 files)", "tests/ (1 file)", "web/ (1 file)"]
    assert listed(path="./web/") == ["1 file:", "web/", "  cart.ts (typescript, 1 symbol)"]
    for pattern in ("cart.*", "**/cart.{py,ts}", "*/c?rt.*"):
        flat = listed(pattern=pattern, format="flat", includeMetadata=False)
        assert flat == ["2 files:", "shop/cart.py", "web/cart.ts"]
    assert listed(format="grouped")[0] == "python, 5 files:"
    assert listed(path="nowhere") == ["No such files."]
    assert "Languages: python 5, typescript 1" in rest(owner, graph, "status")["text"]


def test_pins_and_bindings_count_for_an_agent_and_its_task(owner, admin, agent, graph):
    owner.patch(f"/assets/{graph.pk}", {"open_to_agents": True})
    publish(owner, graph, {"web/cart.ts": "export function paintCart() {}\n"})
    assert found(agent, graph, "paintCart")[0] == "paintCart"
    admin.patch(f"/agents/{agent.agent.name}", {"bound_only": True})
    assert found(agent, graph, "paintCart") == []
    for name in ("search", "explore"):
        assert "is not bound to this graph" in rest(agent, graph, name, query="paintCart")["text"]
    assert rest(agent, graph, "node", symbol="paintCart")["symbols"][0]["path"] == "web/cart.ts"
    task = owner.post("/tasks", {"name": "redraw"})["id"]
    owner.put(f"/tasks/{task}/bindings/{graph.pk}", {"version": 1})
    named = found(agent, graph, "Cart", task="redraw", limit=100)
    assert ("drawCart" in named, "paintCart" in named) == (True, False)
    owner.put(f"/agents/{agent.agent.name}/bindings/{graph.pk}", {"version": 1})
    assert rest(agent, graph, "status")["version"] == 1


def test_a_tasks_path_does_not_hide_the_rules_of_what_a_change_reaches(owner, graph):
    rule = owner.remember("Never log a card.", type="constraint", scope={"path": "shop/pay.py"})
    owner.post("/tasks", {"name": "round", "scope": {"path": "shop/cart.py"}})
    answer = rest(owner, graph, "impact", symbol="rounded", task="round")
    assert answer["memories"] == [rule["id"]]


def test_counts_leave_out_withdrawn_files(owner):
    files = {"a.py": "def one(): two()\ndef two(): pass\n", "b.py": "from a import one\none()\n"}
    graph = make_graph(owner, files | {"c.py": "def three(): pass\n"})
    for path, expected in [("b.py", (2, 3, 1)), ("a.py", (1, 1, 0))]:
        owner.delete(f"/memories/{graph.entries.get(path=path).pk}")
        stats = json.loads(call(owner, graph.pk, "get_info")["stats_json"])
        assert tuple(stats.values()) == expected
    assert rest(owner, graph, "status")["text"].startswith("Files: 1\nNodes: 1\nEdges: 0,")


def test_calls_of_unknown_target_are_listed_apart(owner):
    classes = "".join(f"class C{n}:\n    def flush_all(self): pass\n" for n in range(30))
    run = "def run(one):\n    one.flush_all()\n    one.flush_all()\n"
    graph = make_graph(owner, {"a.py": classes, "b.py": run, "c.py": run})
    owner.delete(f"/memories/{graph.entries.get(path='c.py').pk}")
    answer = rest(owner, graph, "callers", symbol="C1.flush_all")
    assert "whose target is unknown:\n- b.py:2,3 run\n\n" in answer["text"]
    assert answer["symbols"] == []
    assert "2 calls of that name" in rest(owner, graph, "impact", symbol="C1.flush_all")["text"]
    address = f"/t/{owner.team.slug}/assets/{graph.pk}/symbol?path=a.py&name=C1.flush_all"
    assert "?path=b.py#L3" in owner.browser.get(address).text


def test_a_pattern_with_too_many_choices_is_refused(owner, graph):
    pattern = "{shop,web,a,b,c}/{cart,a,b,c,d}.{py,ts}"
    assert rest(owner, graph, "files", pattern=pattern)["text"].startswith("2 files:")
    call(owner, graph.pk, "files", 400, pattern="{a,b}" * 20)


def test_what_is_called_implicitly_is_not_said_to_be_unused(owner):
    files = {
        "a.py": "class Bag:\n    def __len__(self): ...\n    def size(self): ...\nlen(Bag())\n",
        "a.ts": "export class Sum { toString() { return '' } }\napp.get('/sum', () => {})\n",
        "a.cpp": "struct Pair { bool operator==(Pair o) { return true; } ~Pair() {} };\n",
        "a.rb": "class Row\n  def [](at)\n  end\nend\n",
    }
    graph = make_graph(owner, files)
    holders = {"Bag.__len__": "Bag", "toString": "Sum", "operator==": "Pair", "~Pair": "Pair"}
    for symbol, holder in (holders | {"[]": "Row", "GET /sum": ""}).items():
        text = rest(owner, graph, "impact", symbol=symbol)["text"]
        assert "is called implicitly" in text and "Nothing was found" not in text, symbol
        assert (f"its class, `{holder}`" in text) == bool(holder)
    for name in ("callers", "node"):
        assert "is called implicitly" in rest(owner, graph, name, symbol="__len__")["text"]
    assert "Nothing was found" in rest(owner, graph, "impact", symbol="size")["text"]


def test_memories_that_do_not_fit_can_be_asked_for(owner, graph):
    rules = [f"Charge no card of scheme {n} before bank {n * 7} has agreed." for n in range(25)]
    for rule in rules:
        owner.remember(rule, type="constraint", scope={"path": "shop/pay.py"})
    text = rest(owner, graph, "impact", symbol="charge")["text"]
    assert re.search(r"At least \d+ more did not fit. For them, .*`memoriesOnly: true`", text)
    for name in ("impact", "node"):
        text = call(owner, graph.pk, name, symbol="charge", memoriesOnly=True)["text"]
        assert [rule for rule in rules if rule not in text] == []


def test_a_file_that_was_left_out_is_explained(owner):
    unread = ["app/api_pb2.py", "app/bad.py"]
    checkout = replace(steps.SHOP, unread=unread, skipped={"generated": 1, "unparsable": 1})
    graph = make_graph(owner, {"app/a.py": "def one(): ...\n"}, checkout)
    for params, told in [
        ({"symbol": "api_pb2.py"}, "`app/api_pb2.py` as generated."),
        ({"symbol": "app/bad.py:two"}, "`app/bad.py` as generated or unparsable."),
        ({"symbol": "two", "file": "bad.py"}, "`app/bad.py` as generated or unparsable."),
        ({"symbol": "Main.kt"}, "`Main.kt` as in a language that is not read."),
        ({"symbol": "vendor/x.go"}, "`vendor/x.go` as others' code."),
        ({"symbol": "Cart.two"}, "2 source files. See `status`."),
        ({"symbol": "app/none.py"}, "2 source files. See `status`."),
    ]:
        assert f"leaves out {told}" in rest(owner, graph, "node", **params)["text"], params
    assert "left out:\n- app/api_pb2.py\n- app/bad.py" in rest(owner, graph, "status")["text"]


def test_a_folder_is_answered_for_all_its_files(owner, graph, monkeypatch):
    answer = rest(owner, graph, "impact", symbol="shop/")
    assert answer["text"].startswith("Impact of 4 files:\n")
    assert "test_checkout" in [row["name"] for row in answer["tests"]]
    monkeypatch.setattr(symbols, "MOST_FILES", 3)
    assert "means 4 files. Ask for 3" in rest(owner, graph, "impact", symbol="shop/")["text"]


def test_a_name_that_is_gone_leads_to_what_it_became(owner):
    text = "def apply_discount(cart):\n    return cart.total() * 0.9\n"
    graph = make_graph(owner, {"cart.py": text})
    owner.remember("`apply_discount` must not round.", type="constraint")
    publish(owner, graph, {"cart.py": text.replace("apply_discount", "reduce_price")})
    text = rest(owner, graph, "impact", symbol="apply_discount")["text"]
    assert "It seems to have become:\n- cart.py:1 reduce_price (function)" in text


def test_status_tells_of_a_change_that_waits_for_review(owner, reviewer, graph):
    reviewer.approve(owner.patch(f"/assets/{graph.pk}", {"visibility": "team"}))
    graph.refresh_from_db()
    assert "waits for review" not in rest(owner, graph, "status")["text"]
    publish(owner, graph, {"new.py": "x = 1\n"})
    assert "A change waits for review" in rest(owner, graph, "status")["text"]
