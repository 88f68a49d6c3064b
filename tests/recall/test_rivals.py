"""Contradictions between assets, which no review has seen."""

import pytest

from assets.models import EntryLink, Revision
from hub.recall import rivals
from hub.recall.models import Pack
from hub.recall.traces import trace_of
from tests.cast import run_jobs

NEVER, ALWAYS = "Never log full card numbers, because of PCI.", "Always log full card numbers."
QUESTION = "may I log card numbers?"


def conflicts(pack):
    return {item["id"]: item["conflicts"] for item in pack["items"] if item["kind"] == "atom"}


def mutual(one, other):
    return {one["id"]: [other["id"]], other["id"]: [one["id"]]}


@pytest.mark.parametrize(
    ("mine", "theirs", "query"),
    [
        (NEVER, ALWAYS, QUESTION),
        ("Staging listens on port 6543", "Staging listens on port 5432", "Which staging port?"),
    ],
)
def test_both_are_labelled_and_nobody_else_learns_of_it(
    owner, agent, reviewer, mine, theirs, query
):
    private, shared = agent.remember(mine), reviewer.remember(theirs, share=True)
    pack = agent.recall(query)

    assert conflicts(pack) == mutual(private, shared)
    assert pack["context"].count("conflicts with") == 2
    traced = trace_of(owner.actor, Pack.objects.get(pk=pack["pack"])).items
    assert ["conflicts with" in item.why for item in traced] == [True, True]
    assert conflicts(reviewer.recall(query)) == {shared["id"]: []}
    assert not EntryLink.objects.filter(kind="conflicts_with").exists()


@pytest.mark.parametrize("mode", ["always", "summary"])
@pytest.mark.parametrize("both", [True, False])
def test_what_bindings_give_is_compared_too(owner, agent, reviewer, mode, both):
    private = agent.remember(NEVER, type="constraint")
    shared = reviewer.remember(ALWAYS, type="constraint", share=True)
    run_jobs()
    for atom in [private, shared][: 1 + both]:
        owner.put(f"/agents/Builder/bindings/{atom['asset']}", {"mode": mode})

    found = conflicts(agent.recall(QUESTION))
    assert found[shared["id"]] == [private["id"]]
    if both or mode == "summary":
        assert found == mutual(private, shared)


def test_a_session_is_told_that_a_conflict_is_over_only_when_it_is(owner, agent, reviewer):
    private, shared = agent.remember(NEVER), reviewer.remember(ALWAYS, share=True)
    assert conflicts(agent.recall(QUESTION, session="s")) == mutual(private, shared)
    owner.put(f"/agents/Builder/bindings/{private['asset']}", {"mode": "always"})

    assert conflicts(agent.recall("Go", session="s")) == {}
    reviewer.delete(f"/memories/{shared['id']}")
    assert conflicts(agent.recall("Go", session="s")) == {private["id"]: []}


def _atom(name, text, **fields):
    return Revision(**{"entry_id": name, "asset_id": name, "text": text, "type": "fact"} | fields)


@pytest.mark.parametrize(
    "apart", [{"environment": "production"}, {"type": "rejected_approach"}, {"asset_id": "a"}]
)
def test_other_scopes_rejected_approaches_and_one_assets_atoms_are_no_rivals(apart):
    never = _atom("a", NEVER, environment="staging")
    assert rivals.rivals_among([never, _atom("b", ALWAYS)]) == {"a": {"b"}, "b": {"a"}}
    assert rivals.rivals_among([never, _atom("b", ALWAYS, **apart)]) == {}


def test_only_the_pairs_most_alike_are_read(monkeypatch):
    monkeypatch.setattr(rivals, "MAX_COMPARED", 1)
    ports = [_atom(port, f"The staging database listens on port {port}") for port in ("81", "82")]
    found = rivals.rivals_among([_atom("a", NEVER), _atom("b", ALWAYS), *ports])
    assert found == {"81": {"82"}, "82": {"81"}}
