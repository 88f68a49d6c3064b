from datetime import UTC, datetime

import pytest

from assets.drafts import Draft
from assets.merging import merge
from assets.scopes import Scope
from reviews import merges
from tests.cast import skill_file
from tests.lifecycle.steps import LOGO, NOTES, entries, fork, page, stored, write


@pytest.fixture
def copy(owner, skill):
    return fork(owner, skill)


def propose(caller, asset, status=201, **fields):
    return caller.post(f"/assets/{asset}/merge", fields, status)


def conflicts(caller, asset):
    return caller.get(f"/assets/{asset}/merge")["conflicts"]


def nothing_to_merge(caller, asset):
    return propose(caller, asset, 200)["state"] == "nothing_to_merge"


def test_fields_merge_one_by_one():
    base = Draft("a\nb\nc")
    origin = Draft("A\nb\nc", scope=Scope(repo="x"))
    merged = merge(base, origin, Draft("a\nb\nc\nd", scope=Scope(branch="y")))
    assert merged.conflicts == []
    assert merged.draft == Draft("A\nb\nc\nd", scope=Scope(repo="x", branch="y"))


def test_two_windows_that_leave_no_time_conflict():
    early, late = (datetime(year, 1, 1, tzinfo=UTC) for year in (2020, 2030))
    merged = merge(Draft("a"), Draft("a", valid_to=early), Draft("a", valid_from=late), "fork")
    assert merged.conflicts == ["valid_from", "valid_to"]
    assert merged.draft == Draft("a", valid_from=late)


def test_a_merge_is_always_a_proposal_and_a_second_holds_only_what_is_new(reviewer, skill):
    copy = fork(reviewer, skill)
    assert nothing_to_merge(reviewer, copy)
    write(reviewer, skill, "notes.md", NOTES.replace("one", "ONE"))
    write(reviewer, copy, "notes.md", NOTES.replace("five", "FIVE"))
    write(reviewer, copy, "SKILL.md", skill_file("deploy", "Ship it."))
    write(reviewer, copy, "new.md", "new")
    reviewer.delete(f"/assets/{copy}/files/logo.png")
    first = reviewer.approve(propose(reviewer, copy))
    assert (first["origin"], len(first["changes"])) == ("merge", 4)
    assert stored(reviewer, skill, "notes.md") == b"ONE\ntwo\nthree\nfour\nFIVE\n"
    assert set(entries(reviewer, skill)) == {"SKILL.md", "notes.md", "new.md"}
    assert nothing_to_merge(reviewer, copy)

    write(reviewer, copy, "notes.md", NOTES.replace("five", "5"))
    write(reviewer, copy, "new.md", "newer")
    assert len(reviewer.approve(propose(reviewer, copy))["changes"]) == 2
    assert stored(reviewer, skill, "notes.md") == b"ONE\ntwo\nthree\nfour\n5\n"
    assert stored(reviewer, skill, "new.md") == b"newer"
    assert "asset.merge" in [event["action"] for event in reviewer.list("/audit")]


def test_atoms_have_no_twins(owner, reviewer):
    shared = reviewer.remember("Lunch is at noon.", share=True)["asset"]
    copy = fork(owner, shared)
    new = owner.remember("Builds run at night.", asset=copy)["id"]
    owner.remember("The office has a roof garden.", asset=copy)
    reviewer.remember("The office has a roof garden.", share=True)
    owner.delete(f"/memories/{entries(owner, copy)['Lunch is at noon.']['id']}")
    reviewer.approve(propose(owner, copy))
    owner.patch(f"/memories/{new}", {"text": "Builds run hourly."})
    reviewer.approve(propose(owner, copy))
    assert set(entries(owner, shared)) == {"Builds run hourly.", "The office has a roof garden."}


def test_a_candidate_that_its_author_edited_still_counts_as_merged(owner, reviewer):
    copy = fork(owner, reviewer.add_asset("team"))
    owner.remember("Builds run at night.", asset=copy)
    [change] = owner.get(f"/proposals/{propose(owner, copy)['proposal']}")["changes"]
    reviewer.approve(owner.patch(f"/memories/{change['id']}", {"text": "Builds run nightly."}))
    assert nothing_to_merge(owner, copy)


@pytest.mark.parametrize("fate", ["waiting", "rejected", "undone"])
def test_what_did_not_land_is_proposed_again(owner, reviewer, skill, copy, fate):
    write(owner, copy, "notes.md", "changed")
    write(owner, copy, "new.md", "new")
    first = propose(owner, copy)
    if fate == "rejected":
        reviewer.reject(first)
    if fate == "undone":
        reviewer.approve(first)
        reviewer.post(f"/proposals/{first['proposal']}/undo")
    assert len(reviewer.approve(propose(owner, copy))["changes"]) == 2
    assert reviewer.list("/proposals?state=pending") == []
    assert stored(owner, skill, "notes.md") == b"changed"
    assert nothing_to_merge(owner, copy)


@pytest.mark.parametrize(
    ("resolution", "result"),
    [
        ({"take": "origin"}, b"uno\ntwo\nthree\nfour\nFIVE\n"),
        ({"take": "fork"}, b"eins\ntwo\nthree\nfour\nFIVE\n"),
        ({"text": "mine\n"}, b"mine\n"),
    ],
)
def test_a_conflict_waits_for_its_resolution(owner, reviewer, skill, copy, resolution, result):
    write(reviewer, skill, "notes.md", NOTES.replace("one", "uno"))
    write(owner, copy, "notes.md", NOTES.replace("one", "eins").replace("five", "FIVE"))
    [conflict] = conflicts(owner, copy)
    assert (conflict["cause"], conflict["base"]["text"]) == ("both_changed", NOTES)
    assert conflict["text"].startswith("<<<<<<< origin\nuno\n=======\neins\n>>>>>>> fork\ntwo")
    named = {"id": conflict["id"]}
    propose(owner, copy, 409)
    propose(owner, copy, 409, resolutions=[named])
    propose(owner, copy, 400, resolutions=[named | {"text": conflict["text"]}])
    reviewer.approve(propose(owner, copy, resolutions=[named | resolution]))
    assert stored(owner, skill, "notes.md") == result
    assert nothing_to_merge(owner, copy)


def test_a_resolution_holds_only_for_what_was_shown(owner, reviewer, skill, copy):
    write(reviewer, skill, "notes.md", "theirs")
    write(owner, copy, "notes.md", "ours")
    old = [{"id": conflicts(owner, copy)[0]["id"], "take": "origin"}]
    write(reviewer, skill, "notes.md", "theirs again")
    propose(owner, copy, 409, resolutions=old)
    new = [{"id": conflicts(owner, copy)[0]["id"], "take": "origin"}]
    propose(owner, copy, 409, resolutions=new, version=1)
    propose(owner, copy, 200, resolutions=new, version=2)
    assert conflicts(owner, copy) == []


def test_every_kind_of_conflict(owner, reviewer, skill):
    for path in ("a", "b", "c"):
        write(reviewer, skill, path, "base")
    copy = fork(owner, skill, name="mine")
    reviewer.delete(f"/assets/{skill}/files/a")
    reviewer.delete(f"/memories/{entries(reviewer, skill)['b']['id']}")
    for path in ("c", "d"):
        write(reviewer, skill, path, "theirs")
    for path in ("a", "b", "d"):
        write(owner, copy, path, "ours")
    owner.delete(f"/assets/{copy}/files/c")
    manifest = {"deploy/SKILL.md": skill_file("deploy")}
    reviewer.upload(manifest | {"deploy/logo.png": LOGO + b"theirs"}, share=True)
    owner.upload(manifest | {"deploy/logo.png": LOGO + b"ours"})

    found = conflicts(owner, copy)
    assert {row["path"]: row["cause"] for row in found} == {
        "a": "removed_in_origin",
        "b": "withdrawn_in_origin",
        "c": "removed_in_fork",
        "d": "both_added",
        "logo.png": "binary",
    }
    assert owner.browser.get(page(owner, copy, "merge")).text.count('class="sides"') == 5
    resolutions = [{"id": row["id"], "take": "fork"} for row in found]
    reviewer.approve(propose(owner, copy, resolutions=resolutions))
    assert [stored(owner, skill, path) for path in "abcd"] == [b"ours", b"ours", None, b"ours"]
    assert stored(owner, skill, "logo.png") == LOGO + b"ours"
    assert nothing_to_merge(owner, copy)


def test_own_text_does_not_settle_a_scope(owner, reviewer):
    theirs = reviewer.remember("Retry 3 times.", share=True)
    copy = fork(owner, theirs["asset"])
    ours = entries(owner, copy)["Retry 3 times."]
    reviewer.patch(f"/memories/{theirs['id']}", {"scope": {"branch": "main"}})
    owner.patch(f"/memories/{ours['id']}", {"scope": {"branch": "dev"}})
    [conflict] = conflicts(owner, copy)
    assert conflict["conflicting_fields"] == ["branch"]
    url, name = page(owner, copy, "merge"), conflict["id"]
    form = {f"take.{name}": "text", f"text.{name}": "Retry twice."}
    assert owner.browser.post(url, form).status_code == 409
    response = owner.browser.post(url, form | {f"take.{name}": "text fork"})
    reviewer.approve({"proposal": response.url.rpartition("/")[2]})
    assert entries(owner, theirs["asset"])["Retry twice."]["scope"] == {"branch": "dev"}


def test_an_agent_sees_no_withdrawn_text_and_merges_only_its_own_fork(
    agent, owner, reviewer, skill
):
    copy = fork(agent, skill)
    notes = write(reviewer, skill, "notes.md", "zanzibar")["id"]
    reviewer.delete(f"/memories/{notes}")
    write(agent, copy, "notes.md", "ours")
    assert "zanzibar" not in str(conflicts(agent, copy))
    hers = fork(owner, skill)
    owner.patch(f"/assets/{hers}", {"open_to_agents": True})
    propose(agent, hers, 403)


def test_the_base_is_hidden_if_it_is_private_history(owner, teammate, reviewer, skill, copy):
    write(reviewer, skill, "notes.md", "theirs")
    write(owner, copy, "notes.md", "ours")
    reviewer.approve(owner.patch(f"/assets/{copy}", {"visibility": "team"}))
    assert conflicts(teammate, copy)[0]["base"] is None
    assert conflicts(owner, copy)[0]["base"]["text"] == NOTES


def test_across_teams(owner, abroad, reviewer, skill):
    copy = fork(owner, skill, team="rival")
    write(abroad, copy, "notes.md", "from abroad")
    assert reviewer.approve(propose(abroad, copy))["author"] == "olive"
    assert stored(owner, skill, "notes.md") == b"from abroad"


def test_a_large_merge_goes_in_parts(owner, reviewer, skill, copy, monkeypatch):
    monkeypatch.setattr(merges, "MAX_ENTRIES", 2)
    for path in "abc":
        write(owner, copy, path, path)
    assert owner.get(f"/assets/{copy}/merge")["more"]
    sizes = [len(reviewer.approve(propose(owner, copy))["changes"]) for _ in range(2)]
    assert sizes == [2, 1]
