from itertools import product

from assets.actions.assets import team_memory
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.insights.readers import readers
from tests.cast import skill_file


def reasons(caller, asset):
    usage = caller.get(f"/assets/{asset}/usage")
    return {one["name"]: one["reason"] for one in usage["people"] + usage["agents"] if one["reads"]}


def test_readers_agree_with_restrict(team, owner, teammate, reviewer, admin, agent, other_agent):
    admin.put("/roles/ops", {"members": ["theo"]})
    plain, by_name, by_role = (owner.add_asset() for _ in range(3))
    for grantee in ("person/adam", "agent/Tester"):
        owner.put(f"/assets/{by_name}/grants/{grantee}")
    for grantee in ("role/ops", "role/reviewer"):
        owner.put(f"/assets/{by_role}/grants/{grantee}")
    agents = list(team.agents.all())
    variants = [{}, {"agent": agent.agent}, {"open_to_agents": True}, {"kind": "skill"}]
    usual = {"agent": None, "open_to_agents": False, "kind": "chat"}
    assets = Asset.objects.filter(pk__in=[plain, by_name, by_role])

    def check():
        people = list(team.memberships.select_related("user", "team"))
        readable = {
            (person, through): set(assets.restrict(Actor(person, through)))
            for person, through in product(people, [None, *agents])
        }
        for asset in assets.all():
            found = readers(asset)
            reading = {one.name for one in found.people + found.agents if one.reads}
            assert (len(found.people), len(found.agents)) == (len(people), len(agents))
            for (person, through), theirs in readable.items():
                said = person.user.username in reading and (not through or through.name in reading)
                assert said == (asset in theirs)
            for one in agents:
                actually = any(asset in readable[person, one] for person in people)
                assert (one.name in reading) == actually

    for visibility, variant, opened in product(Asset.Visibility.values, variants, (False, True)):
        assets.update(visibility=visibility, **usual | variant)
        team.memberships.update(open_private_memory=opened)
        check()
    assets.update(visibility="private", open_to_agents=True)
    owner.membership.delete()
    check()


def test_reasons_and_origin(owner, teammate, reviewer, agent):
    imported = owner.upload({"skills/deploy/SKILL.md": skill_file("deploy")})
    asset = imported["files"][0]["asset"]
    assert reasons(owner, asset) == {
        "olive": "Owns it",
        "Builder": "Open to all of the owner's agents",
    }
    owner.put(f"/assets/{asset}/grants/role/reviewer")
    owner.put(f"/agents/Builder/bindings/{asset}")
    reviewer.approve(owner.patch(f"/assets/{asset}", {"visibility": "restricted"}))
    assert reasons(owner, asset) == {"olive": "Owns it", "rita": "Granted to the role reviewer"}

    assert imported["id"] in owner.browser.get(f"/t/acme/assets/{asset}/usage").text
    origin = reviewer.get(f"/assets/{asset}/usage")["origin"]
    assert (origin["creator"], origin["path"]) == ("olive", "skills/deploy")
    assert (origin["share_approver"], origin["forked_from"]) == ("rita", None)
    page = reviewer.browser.get(f"/t/acme/assets/{asset}/usage").text
    assert "Sharing approved by rita" in page and "Cannot read it" in page
    assert imported["id"] not in page
    teammate.get(f"/packs?asset={asset}", 404)


def test_packs_tasks_and_feedback(team, admin, agent, teammate):
    item = admin.remember("The ledger listens on port 8443.", share=True)["id"]
    for task in ("Move", "Move", ""):
        agent.recall("Which port does the ledger listen on?", task=task)
    agent.recall("Who baked the cake?", task="Party")
    agent.post("/feedback", {"verdict": "helpful", "item": item, "note": "Spot on."})
    path = f"/assets/{team_memory(team).pk}/usage"
    usage = admin.get(path)
    assert (usage["recalls"], usage["feedback"]["helpful"]) == (3, 1)
    assert [(task["name"], task["recalls"]) for task in usage["tasks"]] == [("Move", 2)]
    assert (teammate.get(path)["recalls"], teammate.get(path)["tasks"]) == (0, [])
    page = admin.browser.get(f"/t/acme{path}").text
    assert "Spot on." in page and "Which port" not in page


def test_sharing_does_not_open_earlier_use(owner, admin):
    asset = owner.add_asset()
    item = owner.remember("The ledger listens on port 8443.", asset=asset)["id"]
    owner.recall("Which port does the ledger listen on?")
    owner.post("/feedback", {"verdict": "helpful", "item": item, "note": "For my side job."})
    admin.approve(owner.patch(f"/assets/{asset}", {"visibility": "team"}))
    for rows in ("packs", "feedback"):
        assert [len(who.list(f"/{rows}?asset={asset}")) for who in (owner, admin)] == [1, 0]


def test_a_fork_names_its_origin_while_that_is_readable(admin, owner):
    asset = admin.add_skill("deploy", share=True)
    owner.post(f"/assets/{asset}/fork")
    path = f"/assets/{Asset.objects.get(fork__origin=asset).pk}/usage"
    assert owner.get(path)["origin"]["forked_from"] == asset
    assert "Forked from" in owner.browser.get(f"/t/acme{path}").text
    admin.patch(f"/assets/{asset}", {"visibility": "private"})
    assert owner.get(path)["origin"]["forked_from"] is None
