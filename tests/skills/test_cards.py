from datetime import date

import pytest

from assets.kinds.skill.cards import Card, read_card
from assets.models import Entry
from reviews.actions.rechecks import queue_due_entries
from tests.cast import skill_file
from tests.skills.steps import BODY, page, stored, write
from tests.tables import tables_holding

CARD = {
    "applies": ["cutting a release", "发布新版本"],
    "does_not_apply": ["rolling back"],
    "verify": "Run `make smoke`.\n\nevidence: it prints OK",
    "evidence": ["https://ci.example.com/runs/7"],
    "maintainer": "theo",
    "review_by": "2999-03-01",
}
EMPTY = {name: [] if isinstance(value, list) else "" for name, value in CARD.items()}
EMPTY["review_by"] = None


def test_a_card_is_versioned_and_changes_no_file(reviewer, agent, skill):
    before = stored(reviewer, skill)
    assert reviewer.patch(f"/skills/{skill}/card", CARD)["version"] == 2
    assert reviewer.patch(f"/skills/{skill}/card", CARD)["version"] == 2
    assert agent.get("/skills/release/card") == CARD | {"version": 2}
    assert agent.get("/skills/release/card?version=1") == EMPTY | {"version": 1}
    loaded = agent.get(f"/skills/{skill}")
    assert (loaded["card"], loaded["file_count"]) == (CARD, 3)
    assert stored(reviewer, skill) == before

    reviewer.patch(f"/skills/{skill}/card", {"applies": "- one\r\n\r\n- two", "review_by": None})
    changed = {"applies": ["one", "two"], "review_by": None, "version": 3}
    assert agent.get(f"/skills/{skill}/card") == CARD | changed
    reviewer.post(f"/assets/{skill}/rollback", {"version": 2})
    assert agent.get(f"/skills/{skill}/card") == CARD | {"version": 4}
    assert Entry.objects.get(asset=skill, kind="skill").review_by.date() == date(2999, 3, 1)
    reviewer.post(f"/assets/{skill}/rollback", {"version": 1})
    assert agent.get(f"/skills/{skill}/card") == EMPTY | {"version": 5}
    assert reviewer.patch(f"/skills/{skill}/card", {"verify": "Look."})["version"] == 6


def test_an_agents_changes_wait_as_one_proposal(reviewer, agent, skill):
    first = agent.patch(f"/skills/{skill}/card", {"verify": "Look."})
    second = agent.patch(f"/skills/{skill}/card", {"maintainer": "olive"})
    assert (first["state"], second["state"]) == ("pending", "pending")
    assert [one["id"] for one in reviewer.list("/proposals?state=pending")] == [second["proposal"]]
    assert agent.get(f"/skills/{skill}/card") == EMPTY | {"version": 1}
    reviewer.approve(second)
    filled = {"verify": "Look.", "maintainer": "olive", "version": 2}
    assert agent.get(f"/skills/{skill}/card") == EMPTY | filled


def test_two_first_cards_do_not_both_land(reviewer, agent, other_agent, skill):
    one = agent.patch(f"/skills/{skill}/card", {"verify": "One."})
    other = other_agent.patch(f"/skills/{skill}/card", {"verify": "Other."})
    reviewer.approve(one)
    reviewer.approve(other, 409)


def test_a_card_outlasts_an_import_and_follows_a_fork(reviewer, skill):
    reviewer.patch(f"/skills/{skill}/card", CARD)
    newer = {"release/SKILL.md": skill_file("release", "Release it.", BODY)}
    assert reviewer.upload(newer, share="true")["files"][0]["asset"] == skill
    assert reviewer.get(f"/skills/{skill}/card") == CARD | {"version": 3}
    fork = reviewer.post(f"/assets/{skill}/fork")["id"]
    assert reviewer.get(f"/skills/{fork}/card") == CARD | {"version": 1}
    assert {item["kind"] for item in reviewer.search("cutting a release")} == {"skill"}


def test_a_card_that_changed_since_it_was_read(reviewer, admin, skill):
    write(admin, skill, "other.md", "unrelated")
    reviewer.patch(f"/skills/{skill}/card", {"verify": "Mine.", "version": 1})
    admin.patch(f"/skills/{skill}/card", {"verify": "Lost.", "version": 2}, 409)


@pytest.mark.parametrize(
    "body",
    [
        {"applies": ["x" * 501]},
        {"evidence": "a\n".join(map(str, range(31)))},
        {"review_by": "soon"},
    ],
)
def test_a_bad_field_is_named(reviewer, skill, body):
    assert [reviewer.patch(f"/skills/{skill}/card", body, 400)["error"]["field"]] == list(body)


def test_a_card_holds_no_secret_and_is_no_file(reviewer, skill):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    reviewer.patch(f"/skills/{skill}/card", {"verify": f"curl -u {token}"})
    assert not tables_holding(token)
    reviewer.get(f"/skills/{skill}/files/SKILL.md%23card", 404)
    reviewer.put(f"/assets/{skill}/files/SKILL.md%23card", {"text": "verify: x"}, 400)


def test_a_cards_text_reads_back():
    values = {"applies": ["verify: no", "-1 is a case"], "verify": "a\n  b\nmaintainer: c"}
    card = Card().changed(values | {"review_by": date(2030, 1, 2)})
    assert read_card(card.text) == card
    assert card.applies == ("verify: no", "-1 is a case")


def test_on_its_review_date_a_skill_comes_up_for_review(reviewer, skill):
    reviewer.patch(f"/skills/{skill}/card", {"review_by": "2020-01-01"})
    assert "Review is due" in reviewer.browser.get(page(reviewer, f"/assets/{skill}")).text
    queue_due_entries()
    [recheck] = reviewer.list("/proposals?state=pending")
    assert recheck["kind"] == "recheck"
    assert "Still true" in reviewer.browser.get(page(reviewer, "/review")).text
    reviewer.approve({"proposal": recheck["id"]})
    assert reviewer.get(f"/skills/{skill}/card")["review_by"] != "2020-01-01"
