import pytest

from tests.cast import ids


def test_bound_assets_only(agent, admin):
    admin.remember("Staging uses port 6543.", share=True)
    bound = admin.remember("Staging is rebuilt nightly.", asset=admin.add_asset("team"))
    own = agent.remember("Staging is slow on Mondays.")
    admin.put(f"/agents/Builder/bindings/{bound['asset']}", {"mode": "on_demand"})
    admin.patch("/agents/Builder", {"bound_only": True})
    assert set(ids(agent.search("staging"))) == {bound["id"], own["id"]}
    assert set(ids(agent.recall("staging")["items"])) == {bound["id"], own["id"]}
    # The gates still compare with all of it.
    assert agent.remember("Staging uses port 5432.")["findings"][0]["cause"] == "conflict"


def test_many_are_bound_at_once_or_none(agent, teammate, admin):
    assets = [admin.add_skill(name, share=True) for name in ("one", "two")]
    admin.post("/agents/Builder/bindings", {"assets": [*assets, teammate.add_asset()]}, 404)
    assert admin.list("/agents/Builder/bindings") == []
    admin.post("/agents/Builder/bindings", {"assets": assets, "mode": "summary"})
    assert [item["asset"] for item in agent.recall("anything")["items"]] == assets


@pytest.mark.parametrize("binding", [{}, {"version": 1}, {"mode": "summary"}])
def test_the_stated_cost_is_near_the_real_one(agent, admin, binding):
    asset = admin.add_skill("deploy", body="Check the canary first. " * 30, share=True)
    admin.add_skill("deploy", body="Check the canary first. " * 90, share=True)
    stated = admin.put(f"/agents/Builder/bindings/{asset}", binding)["tokens"]
    [item] = agent.get(f"/packs/{agent.recall('anything')['pack']}")["items"]
    assert stated == pytest.approx(item["tokens"], abs=20)
