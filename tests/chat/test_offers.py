from tests.cast import ids, run_jobs, texts
from tests.chat.steps import html, submit

RULE = "We must never deploy on Fridays."
CHOICE = "We decided to use pnpm for the storefront."
OTHER = "We must always run migrations before starting the worker."


def offered(caller):
    caller.say(f"Hubert called. {RULE}", CHOICE, end=True, scope={"repo": "git.example/a/shop"})
    caller.say(OTHER, session="two", end=True)
    run_jobs()


def test_offers_are_their_owners_alone(owner, agent, admin):
    offered(agent)
    assert sorted(texts(owner.list("/offers"))) == sorted([RULE, CHOICE, OTHER])
    [rule] = owner.list("/offers?type=constraint&repo=git@git.example:a/shop.git")
    [cited] = rule["evidence"]
    assert cited["quote"] == RULE
    assert f"sessions/{cited['session']}?turn={cited['turn']}" in html(owner, "offers")
    assert CHOICE not in html(owner, "offers?type=constraint")
    assert "3 of your private memories look worth sharing" in html(owner, "")

    assert agent.list("/offers") == admin.list("/offers") == []
    assert "worth sharing." not in html(admin, "")
    agent.post(f"/offers/{rule['id']}/share", status=403)
    agent.post("/offers", {"answer": "share", "offers": [rule["id"]]}, 403)
    admin.post(f"/offers/{rule['id']}/keep", status=404)
    owner.post(f"/offers/{rule['id']}/keep", status=204)
    owner.post(f"/offers/{rule['id']}/share", status=404)


def test_the_page_says_what_happened(owner, reviewer):
    for caller, said in [(owner, "It waits for review."), (reviewer, "Published to Team memory.")]:
        caller.say(RULE if caller is owner else CHOICE, end=True)
        run_jobs()
        [offer] = caller.list("/offers")
        shown = submit(caller, "offers/answer", answer="share", offers=offer["id"])
        assert said in shown and "Nothing is on offer" in shown
    submit(owner, "offers/answer", 400, answer="share")


def test_a_selection_is_answered_at_once(owner, reviewer):
    offered(owner)
    first, *rest = ids(owner.list("/offers"))
    answer = owner.post("/offers", {"answer": "keep", "offers": [first, "mem_gone"]})
    assert [one["state"] for one in answer["results"]] == ["kept", "failed"]
    shown = submit(owner, "offers/answer", answer="share", offers=[" ".join(rest), first, rest[0]])
    assert "Waiting for review: 2." in shown and "Not done: 1." in shown
    assert len(reviewer.list("/proposals?state=pending")) == 2
    owner.post("/offers", {"answer": "keep", "offers": ["mem_x"] * 501}, 400)


def test_a_quote_that_came_after_the_offer_was_shown_stays_private(owner, reviewer):
    owner.say(RULE, end=True)
    run_jobs()
    [offer] = owner.list("/offers")
    owner.say(RULE.lower(), session="two", end=True)
    run_jobs()
    assert len(owner.get(f"/memories/{offer['id']}")["evidence"]) == 2
    assert owner.list("/offers") == [offer] and RULE.lower() not in html(owner, "offers")
    copy = owner.post(f"/offers/{offer['id']}/share")
    assert [one["quote"] for one in reviewer.get(f"/memories/{copy['id']}")["evidence"]] == [RULE]


def test_what_an_agent_has_rewritten_is_no_longer_on_offer(owner, agent):
    offered(agent)
    by_text = {offer["text"]: offer["id"] for offer in owner.list("/offers")}
    agent.patch(f"/memories/{by_text[RULE]}", {"text": "Hubert must never deploy."})
    owner.patch(f"/memories/{by_text[OTHER]}", {"text": "Migrate first."})
    owner.post(f"/offers/{by_text[RULE]}/share", status=404)
    assert sorted(texts(owner.list("/offers"))) == ["Migrate first.", CHOICE]
