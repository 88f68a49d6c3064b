from tests.cast import ids, run_jobs, session_file, texts
from tests.tables import tables_holding

RULE = "We must never mention zanzibar to customers."


def test_a_purge_reaches_comments_packs_and_on_request_turns(owner, agent):
    said = session_file(f"{RULE} Thanks for the help.")
    owner.upload({"one.jsonl": said})
    run_jobs()
    [atom] = owner.search("customers", kinds=["atom"])
    pack = agent.recall("May we mention zanzibar to customers?")
    assert ids(pack["items"]) == [atom["id"]]
    doubt = agent.post("/feedback", {"verdict": "wrong", "item": atom["id"], "note": "zanzibar?"})
    agent.post(f"/proposals/{doubt['proposal']}/comments", {"text": "About zanzibar."})

    owner.delete(f"/memories/{atom['id']}?purge=true&turns=true")
    owner.upload({"one.jsonl": session_file(f"{RULE} Thanks for the help.", "Bye.")}, share=True)
    run_jobs()
    assert tables_holding("zanzibar") == set()
    assert agent.get(f"/packs/{pack['pack']}")["items"] == []
    assert texts(owner.search("thanks", limit=1)) == ["[purged] Thanks for the help."]


def test_when_a_member_leaves(owner, agent, teammate, reviewer, admin):
    private = agent.remember("My offer is 91000.")
    shared = owner.add_asset(name="Runbook")
    early = owner.remember("A draft about zanzibar.", asset=shared)
    owner.patch(f"/memories/{early['id']}", {"text": "Restart the worker first."})
    reviewer.approve(owner.patch(f"/assets/{shared}", {"visibility": "team"}))
    grants = [{"kind": "person", "name": "rita"}]
    narrow = owner.post(
        "/assets", {"kind": "chat", "name": "Vendors", "visibility": "restricted", "grants": grants}
    )
    reviewer.approve(narrow)
    offered = owner.post("/assets", {"kind": "chat", "name": "Diary", "visibility": "team"})

    admin.delete("/members/olive?heir=theo")
    owner.get("/me", 401)
    agent.get("/me", 401)
    assert teammate.get(f"/assets/{shared}")["owner"] == "theo"
    assert teammate.get("/agents/Builder")["owner"] == "theo"
    assert reviewer.get(f"/assets/{narrow['id']}")["owner"] == "rita"
    teammate.get(f"/assets/{narrow['id']}", 404)
    teammate.get(f"/assets/{shared}/entries?version=1", 400)
    reviewer.approve(offered, 404)
    for caller in (teammate, admin):
        caller.get(f"/memories/{private['id']}", 404)


def test_an_owner_names_a_new_reviewer_when_the_last_has_left(owner, teammate, reviewer, admin):
    body = {"kind": "chat", "name": "Vendors", "visibility": "restricted"}
    asset = owner.post("/assets", body | {"grants": [{"kind": "person", "name": "rita"}]})
    reviewer.approve(asset)
    path = f"/assets/{asset['id']}/grants/person"
    owner.put(f"{path}/adam", status=403)
    admin.delete("/members/rita")
    owner.put(f"{path}/theo", status=400)
    owner.put(f"{path}/adam")
    assert admin.get(f"/assets/{asset['id']}")["name"] == "Vendors"


def test_a_purge_reaches_the_discussion_of_a_share(owner, admin):
    memory = owner.remember(RULE, asset=owner.add_asset())
    share = owner.patch(f"/assets/{memory['asset']}", {"visibility": "team"})
    admin.post(f"/proposals/{share['proposal']}/comments", {"text": "Why zanzibar?"})
    admin.approve(share, note="Even zanzibar.")
    admin.delete(f"/memories/{memory['id']}?purge=true")
    assert tables_holding("zanzibar") == set()
