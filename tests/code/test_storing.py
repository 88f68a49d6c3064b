"""A graph through its life: versions, review, rollback, purge, forks and exports."""

from dataclasses import replace

import pytest

from assets.kinds.code import linking
from assets.kinds.code.graphs import open_graph
from assets.kinds.code.resolving.resolving import resolve
from assets.models import Asset, CodeFile, Edge, Passage, Symbol
from hub.errors import NotFound
from tests.cast import run_jobs
from tests.code import steps
from tests.code.steps import SHOP, make_graph, publish
from tests.exports.steps import export, restore, results

FILES = {
    "shop/tax.py": "def rate():\n    return 19\n",
    "shop/cart.py": "from shop.tax import rate\n\ndef total():\n    return rate()\n",
    "shop/views.py": "from shop.cart import total\n\ndef show():\n    return total()\n",
}
CALLS = {("total", "rate"), ("show", "total")}
RENAMED = {"shop/tax.py": "def vat():\n    return 19\n"}


def calls(caller, asset, version=None):
    asset.refresh_from_db()
    view = open_graph(caller.actor, asset, version)
    names = dict(view.symbols().values_list("pk", "name"))
    ends = view.edges().filter(kind="calls").values_list("source", "target")
    return {(names[one], names[other]) for one, other in ends if {one, other} <= names.keys()}


def entry_of(asset, path):
    return asset.entries.get(path=path).pk


@pytest.fixture
def shop(owner):
    return make_graph(owner, FILES)


@pytest.fixture
def shared(admin):
    asset = make_graph(admin, FILES)
    admin.patch(f"/assets/{asset.pk}", {"visibility": "team"})
    return asset


def test_a_change_moves_the_edges_of_other_files_and_writes_no_others(owner, shop):
    untouched = Edge.objects.get(name="total", kind="calls")
    publish(owner, shop, RENAMED)
    assert calls(owner, shop) == {("show", "total")}
    assert calls(owner, shop, 1) == CALLS
    assert Edge.objects.get(name="total", kind="calls") == untouched


def test_the_last_ready_version_serves_until_the_next_has_its_edges(owner, monkeypatch):
    monkeypatch.setattr(steps, "run_jobs", lambda: None)
    shop = make_graph(owner, FILES)
    assert open_graph(owner.actor, shop) is None
    run_jobs()
    publish(owner, shop, RENAMED)
    publish(owner, shop, {"shop/views.py": None})
    assert (shop.version, calls(owner, shop)) == (3, CALLS)
    run_jobs()
    assert [calls(owner, shop, n) for n in (1, 2, 3)] == [CALLS, {("show", "total")}, set()]


def test_a_rollback_brings_back_the_edges_and_the_commit(owner, shop):
    publish(owner, shop, RENAMED, replace(SHOP, commit="2" * 40))
    owner.post(f"/assets/{shop.pk}/rollback", {"version": 1})
    run_jobs()
    assert calls(owner, shop) == CALLS
    assert open_graph(owner.actor, shop).checkout == SHOP


def test_a_members_change_is_served_once_it_is_approved(owner, reviewer, shared):
    proposal = publish(owner, shared, RENAMED).proposal
    assert calls(owner, shared) == CALLS
    page = reviewer.browser.get(f"/t/acme/review/{proposal.pk}").text
    assert page.index("Checkout") < page.index("<code>shop/tax.py")
    reviewer.post(f"/proposals/{proposal.pk}/reject")
    assert not Symbol.objects.filter(name="vat").exists()
    reviewer.post(f"/proposals/{proposal.pk}/undo")
    reviewer.post(f"/proposals/{proposal.pk}/approve")
    run_jobs()
    assert calls(owner, shared) == {("show", "total")}


def test_what_came_before_sharing_stays_its_owners(admin, teammate, outsider):
    shop = make_graph(admin, FILES)
    publish(admin, shop, RENAMED)
    for other in (teammate, outsider):
        with pytest.raises(NotFound):
            open_graph(other.actor, shop)
    shop.graphs.filter(version=2).delete()  # as before its job has run
    admin.patch(f"/assets/{shop.pk}", {"visibility": "team"})
    shop.refresh_from_db()
    assert open_graph(teammate.actor, shop) is None
    assert open_graph(admin.actor, shop).version == 1


def test_a_withdrawn_file_is_in_no_version_until_it_is_restored(owner, shop):
    entry = entry_of(shop, "shop/tax.py")
    owner.delete(f"/memories/{entry}")
    assert calls(owner, shop) == calls(owner, shop, 1) == {("show", "total")}
    owner.post(f"/memories/{entry}/restore")
    assert calls(owner, shop) == CALLS


def test_a_purge_leaves_nothing_of_the_file(owner, shop):
    publish(owner, shop, {"shop/tax.py": "def rate():\n    return 7\n"})
    entry = entry_of(shop, "shop/tax.py")
    owner.delete(f"/memories/{entry}?purge=true")
    assert set(CodeFile.objects.values_list("path", flat=True)) == FILES.keys() - {"shop/tax.py"}
    assert not Symbol.objects.filter(name="rate").exists()
    assert not Passage.objects.filter(revision__entry=entry).exists()
    ends = {end for pair in Edge.objects.values_list("source", "target") for end in pair}
    assert ends <= {None, *Symbol.objects.values_list("pk", flat=True)}
    assert calls(owner, shop) == {("show", "total")}


def test_a_file_that_is_purged_while_it_is_linked_leaves_no_edge(owner, monkeypatch):
    monkeypatch.setattr(steps, "run_jobs", lambda: None)
    shop = make_graph(owner, FILES)

    def purge_first(facts):
        monkeypatch.undo()
        owner.delete(f"/memories/{entry_of(shop, 'shop/views.py')}?purge=true")
        return resolve(facts)

    monkeypatch.setattr(linking, "resolve", purge_first)
    run_jobs()
    assert not Edge.objects.filter(name="total").exists()
    assert calls(owner, shop) == {("total", "rate")}


@pytest.mark.parametrize("change", [{"text": "pass"}, {"scope": {"repo": "example.com/a/b"}}])
def test_a_source_file_is_not_edited_in_the_hub(owner, shop, change):
    refusal = owner.patch(f"/memories/{entry_of(shop, 'shop/tax.py')}", change, 400)
    assert "mirrors its repository" in refusal["error"]["message"]


def test_a_fork_has_a_graph_of_its_own(owner, shared):
    fork = Asset.objects.get(pk=owner.post(f"/assets/{shared.pk}/fork")["id"])
    run_jobs()
    assert calls(owner, fork) == CALLS


def test_an_export_gives_the_graph_back(owner, outsider, shop):
    publish(owner, shop, {"shop/views.py": None})
    files = export(owner)
    assert files["code/shop/shop/tax.py"] == FILES["shop/tax.py"].encode()
    report = restore(outsider, files)
    assert results(report)["code/shop"] == "added", report
    run_jobs()
    copy = Asset.objects.get(team=outsider.team, kind="code")
    assert calls(outsider, copy) == {("total", "rate")}
    assert open_graph(outsider.actor, copy).checkout == SHOP
    assert results(restore(outsider, files))["code/shop"] == "unchanged"
    outsider.post(f"/assets/{copy.pk}/rollback", {"version": 1})
    run_jobs()
    assert calls(outsider, copy) == CALLS
