"""Deleting a code graph."""

from assets.models import Asset, Corpus, TermCount
from hub.importers.models import Import
from hub.sources.models import Source
from tests.cast import run_jobs
from tests.code.steps import make_graph, publish
from tests.tables import tables_holding

FILES = {"zanzibar.py": "def zanzibar(): ...\ndef caller():\n    zanzibar()\n"}


def test_nothing_of_it_stays(owner, agent):
    graph = owner.upload(FILES, kind="code", name="shop")["graph"]["asset"]
    run_jobs()
    owner.put(f"/agents/Builder/bindings/{graph}")
    pack = agent.recall("What does `caller` call in the shop?")
    assert [item["asset"] for item in pack["items"]] == [graph] * len(pack["items"]) != []
    source = Source.objects.create(membership=owner.membership, url="https://git.invalid/a")
    source.assets.add(graph)
    assert tables_holding("zanzibar")

    owner.delete(f"/assets/{graph}", 204)
    run_jobs()
    owner.get(f"/assets/{graph}", 404)
    assert tables_holding("zanzibar") == set()
    assert (Source.objects.count(), Import.objects.count()) == (0, 0)
    assert Corpus.objects.get().passages == TermCount.objects.filter(passages__gt=0).count() == 0
    assert owner.browser.get(f"/t/acme/packs/{pack['pack']}").status_code == 200


def test_an_import_that_waits_does_not_bring_it_back(owner):
    graph = owner.upload(FILES, kind="code", name="shop")["graph"]["asset"]
    owner.delete(f"/assets/{graph}", 204)
    run_jobs()
    assert not Asset.objects.filter(kind="code").exists()


def test_only_an_admin_deletes_the_teams_and_its_audit_stays(reviewer, admin, teammate):
    graph = make_graph(reviewer, FILES, name="secret name")
    reviewer.patch(f"/assets/{graph.pk}", {"name": "shop"})
    reviewer.patch(f"/assets/{graph.pk}", {"visibility": "team"})
    fork = teammate.post(f"/assets/{graph.pk}/fork")["id"]
    run_jobs()
    seen = admin.list("/audit")
    reviewer.delete(f"/assets/{graph.pk}", 403)
    admin.delete(f"/assets/{graph.pk}", 204)
    deletion, *earlier = admin.list("/audit")
    assert (deletion["action"], deletion["label"]) == ("asset.delete", "shop")
    assert earlier == [event | {"asset": ""} for event in seen]
    assert admin.browser.get("/t/acme/audit").status_code == 200
    asked = {"asset": fork, "params": {"symbol": "zanzibar"}}
    assert "caller" in teammate.post("/tools/callers", asked)["result"]["text"]
    assert teammate.browser.get(f"/t/acme/assets/{fork}").status_code == 200


def test_a_private_graphs_name_stays_private(owner, admin):
    owner.delete(f"/assets/{make_graph(owner, FILES, name='zanzibar').pk}", 204)
    assert "zanzibar" not in str(admin.list("/audit"))


def test_its_rechecks_leave_the_queue_and_the_memory_stays(reviewer):
    graph = make_graph(reviewer, FILES | {"b.py": "x = 1\n"})
    memory = reviewer.remember("Never call `zanzibar()` twice.", share=True)
    publish(reviewer, graph, {"zanzibar.py": None})
    assert len(reviewer.list("/proposals?state=pending")) == 1
    reviewer.delete(f"/assets/{graph.pk}", 204)
    assert reviewer.list("/proposals?state=pending") == []
    assert reviewer.get(f"/memories/{memory['id']}")["state"] == "live"


def test_other_kinds_are_refused(owner):
    assert "Only a code graph" in str(owner.delete(f"/assets/{owner.add_asset()}", 400))
