from assets.models import Asset, Entry, Evidence
from reviews.actions import forks
from tests.cast import Caller, ids, run_jobs
from tests.lifecycle.steps import LOGO, entries, fork, page, stored


def test_a_fork_is_a_private_copy_of_what_is_live(owner, admin, skill):
    admin.delete(f"/memories/{entries(admin, skill)['notes.md']['id']}")
    copy = owner.post(f"/assets/{skill}/fork")
    expected = {"name": "deploy (fork)", "visibility": "private", "owner": "olive", "version": 1}
    assert copy.items() >= expected.items()
    assert set(entries(owner, copy["id"])) == {"SKILL.md", "logo.png"}
    assert stored(owner, copy["id"], "logo.png") == LOGO
    assert owner.search("steps", asset=copy["id"])
    origin = owner.get(f"/assets/{copy['id']}/origin")
    assert (origin["id"], origin["version"]) == (skill, 1)
    owner.get(f"/assets/{skill}/origin", 404)
    events = admin.list("/audit")
    assert events[0]["action"] == "asset.fork"
    assert copy["id"] not in str(events)


def test_copying_does_not_raise_trust(owner, agent):
    memory = agent.remember("Builds run at night.")
    copy = fork(owner, memory["asset"])
    assert Entry.objects.values_list("tier", "validated_at").get(asset=copy) == ("hint", None)


def test_quotes_cross_over_and_conversations_do_not(owner, abroad):
    said = "We decided to use Postgres for the queue."
    owner.say(said, end=True)
    run_jobs()
    memory = Asset.objects.get(purpose="personal")
    copy = fork(owner, memory.pk, team="rival")
    assert Evidence.objects.get(revision__asset=memory).turn_id
    cited = Evidence.objects.get(revision__asset=copy)
    assert (cited.quote, cited.turn_id, cited.ref) == (said, None, "")
    assert [item["kind"] for item in abroad.search("Postgres queue")] == ["atom"]


def test_into_another_team_through_its_review(owner, abroad, outsider, skill):
    copy = owner.post(f"/assets/{skill}/fork", {"team": "rival", "share": True})
    assert (copy["team"], copy["visibility"]) == ("rival", "private")
    owner.get(f"/assets/{copy['id']}", 404)
    outsider.get(f"/assets/{copy['id']}", 404)
    outsider.approve(copy)
    assert {row["author"] for row in entries(outsider, copy["id"]).values()} == {"olive"}

    assert abroad.get(f"/assets/{copy['id']}/origin")["team"] == "acme"
    for stranger in (outsider, Caller(abroad.membership, read_only=True)):
        stranger.get(f"/assets/{copy['id']}/origin", 404)
        stranger.get(f"/assets/{copy['id']}/merge", 404)
    html = outsider.browser.get(page(outsider, copy["id"], "merge")).text
    assert "Acme" not in html
    assert skill not in html + str(outsider.list("/audit"))


def test_who_may_cross_teams(owner, agent, teammate, abroad, skill):
    url = f"/assets/{skill}/fork"
    agent.post(url, {"team": "rival"}, 403)
    Caller(owner.membership, read_only=True).post(url, {"team": "rival"}, 403)
    assert teammate.post(url, {"team": "rival"}, 404) == teammate.post(url, {"team": "none"}, 404)
    assert fork(agent, skill) in ids(agent.list("/assets"))


def test_only_a_manager_forks_a_restricted_asset(reviewer, owner, skill):
    reviewer.put(f"/assets/{skill}/grants/person/olive")
    reviewer.patch(f"/assets/{skill}", {"visibility": "restricted"})
    owner.post(f"/assets/{skill}/fork", status=403)
    assert "You cannot fork" in owner.browser.get(page(owner, skill, "fork")).text
    fork(reviewer, skill)


def test_a_revoked_origin_is_hidden(reviewer, owner, skill):
    copy = fork(owner, skill)
    reviewer.patch(f"/assets/{skill}", {"visibility": "private"})
    owner.get(f"/assets/{copy}/origin", 404)
    owner.post(f"/assets/{copy}/merge", status=404)


def test_the_size_limit(owner, skill, monkeypatch):
    monkeypatch.setattr(forks, "MAX_ENTRIES", 2)
    assert (
        "at most 2 entries" in owner.post(f"/assets/{skill}/fork", status=413)["error"]["message"]
    )


def test_in_the_panel(owner, abroad, skill):
    form = {"team": "rival", "name": "Ours", "share": "true"}
    response = owner.browser.post(page(owner, skill, "fork"), form)
    [waiting] = abroad.list("/proposals")
    assert (response.url, waiting["asset_name"]) == (f"/t/rival/assets/{waiting['asset']}", "Ours")
