import pytest

from tests.cast import ids, texts

OLD, NEW = "Deploy manifests live in deploy/live/.", "Deploy manifests live in deploy/prod/."


@pytest.fixture
def old(reviewer):
    return reviewer.remember(OLD, share=True, evidence="4be1f0a")


@pytest.fixture
def new(old, agent):
    return agent.remember(NEW, share=True, evidence="91c07de")


def recalled(agent, **scope):
    return agent.recall("Where are the deploy manifests?", scope=scope)["items"]


def test_a_conflict_is_shown_even_if_its_rival_came_later(agent, reviewer):
    early = agent.remember("Retry payment webhooks 3 times.", share=True)
    rival = reviewer.remember("Never retry payment webhooks.", share=True)
    assert ids(reviewer.get(f"/proposals/{early['proposal']}/context")["conflicts"]) == [
        rival["id"]
    ]


def test_disjoint_scopes_are_no_conflict(agent, reviewer):
    reviewer.remember(OLD, share=True, scope={"release": "<2"})
    proposed = agent.remember(NEW, share=True, scope={"release": ">=2"})
    context = reviewer.get(f"/proposals/{proposed['proposal']}/context")
    assert (proposed["findings"], context["conflicts"]) == ([], [])


def test_supersede(old, new, agent, reviewer):
    reviewer.approve(new, resolution={"action": "supersede", "entry": old["id"], "version": 1})
    assert texts(recalled(agent)) == [NEW]
    assert reviewer.get(f"/assets/{old['asset']}")["version"] == 2


def test_merge_keeps_the_evidence_of_both(old, new, agent, reviewer):
    resolution = {"action": "merge", "entry": old["id"]}
    reviewer.approve(new, 400, resolution=resolution)
    reviewer.approve(new, resolution=resolution, text="Deploy manifests moved to deploy/prod/.")
    [item] = recalled(agent)
    assert [cited["ref"] for cited in item["source"]["evidence"]] == ["91c07de", "4be1f0a"]


def test_keep_both_under_narrower_scopes(old, new, agent, reviewer):
    resolution = {"action": "narrow", "entry": old["id"], "scope": {"release": "<2"}}
    refused = reviewer.approve(new, 400, resolution=resolution, scope={"release": ">=1"})
    assert refused["error"]["field"] == "resolution.scope"
    reviewer.approve(new, resolution=resolution, scope={"release": ">=2"})
    assert texts(recalled(agent, release="1.9")) == [OLD]
    [item] = recalled(agent, release="2.0")
    assert (item["text"], item["conflicts"], item["source"]["agent"]) == (NEW, [], "Builder")


def test_a_resolution_binds_to_the_rival_that_was_shown(old, new, reviewer):
    reviewer.patch(f"/memories/{old['id']}", {"text": f"{OLD} Ask before moving them."})
    reviewer.approve(new, 409, resolution={"action": "supersede", "entry": old["id"], "version": 1})


def test_an_edit_that_ends_a_conflict_ends_its_label(old, new, agent, reviewer):
    reviewer.approve(new)
    assert all(item["conflicts"] for item in recalled(agent))
    reviewer.patch(f"/memories/{old['id']}", {"text": "Old deploy manifests were deleted in May."})
    assert [item["conflicts"] for item in recalled(agent)] == [[], []]


def test_waiting_rivals_see_each_other_and_are_not_approved_in_bulk(agent, reviewer):
    one, two = (agent.remember(text, share=True)["proposal"] for text in (OLD, NEW))
    assert ids(reviewer.get(f"/proposals/{two}/context")["waiting_rivals"]) == [one]
    results = reviewer.post("/verdicts", {"verdict": "approve", "proposals": [one, two]})["results"]
    assert [bool(result["error"]) for result in results] == [False, True]
    [flagged] = reviewer.list("/proposals?state=pending&finding=conflict")
    assert (flagged["id"], flagged["risk"]) == (two, 40)


def test_a_merge_that_only_joins_the_two_is_refused(old, new, reviewer):
    resolution = {"action": "merge", "entry": old["id"]}
    reviewer.approve(new, 400, resolution=resolution, text=f"{OLD} {NEW}")
