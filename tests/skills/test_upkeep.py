"""A skill over time: long, renamed, patched, rechecked and retired."""

import codecs
import re

import pytest

from assets.models import Feedback
from reviews.actions.rechecks import queue_due_entries
from tests.cast import skill_file
from tests.skills.steps import MANIFEST, page, patch, stored, write


def shown(caller, skill, query=""):
    return caller.browser.get(page(caller, f"/assets/{skill}?{query}")).text


def test_a_long_body_is_read_in_parts(owner):
    body = "".join(f"## Step {n}\n\n### Check\n\n{'word ' * 6500}\n\n" for n in range(10))
    skill = owner.add_skill("long", body=body + "## Up to v1.2\n\nDone.")
    first = shown(owner, skill)
    assert '<h2 id="h-step-0">' in first and 'href="#h-step-1"' in first
    assert "Part 1 of 4" in first and "Step 9" not in first
    for query in ("part=4", "part=99", "section=check-9", "section=up-to-v12"):
        last = shown(owner, skill, query)
        assert "Part 4 of 4" in last and '<h2 id="h-up-to-v12">' in last
    assert '<h3 id="h-check-9">' in last
    editor = owner.browser.get(page(owner, f"/assets/{skill}/edit/files/SKILL.md")).text
    assert "<h2>Step 0</h2>" in editor and "Part 1 of 4" in editor


def test_feedback_on_a_skills_id_is_about_its_manifest(agent, reviewer, owner, teammate, skill):
    query = "release the payments service"
    pack = agent.recall(query)
    agent.post("/feedback", {"verdict": "irrelevant", "item": skill, "pack": pack["pack"]})
    assert Feedback.objects.get().revision.entry.path == "SKILL.md"
    assert agent.recall(query)["items"] == []
    doubt = agent.post("/feedback", {"verdict": "wrong", "item": skill})
    assert reviewer.get(f"/proposals/{doubt['proposal']}")["kind"] == "withdraw"
    hidden, missing = (
        teammate.post("/feedback", {"verdict": "wrong", "item": item}, 404)
        for item in (owner.add_skill("own"), "ast_none")
    )
    assert hidden == missing


def test_a_new_skill_that_runs_things_is_riskier_than_a_rewording(owner, reviewer, agent, skill):
    def risks():
        waiting = reviewer.list("/proposals?state=pending")
        return {one["asset_name"]: one["risk"] for one in waiting}

    patch(agent, skill, "Tag the", "Sign the")
    files = {"tidy/SKILL.md": skill_file("tidy"), "tidy/bin/x": b"\x7fELF" + bytes(99)}
    owner.upload(files, share="true")
    plain = owner.add_skill("plain", share="true")
    assert risks() == {"release": 30, "tidy": 50, "plain": 10}
    write(owner, plain, "run.sh", "echo")
    assert risks()["plain"] == 40


def test_a_skill_is_withdrawn_and_restored_on_its_page(reviewer, teammate, agent, skill):
    def press(caller, action):
        [url] = re.findall(rf'action="([^"]*/{action})"', shown(caller, skill))
        return caller.browser.post(url).headers["Location"]

    assert "Propose to withdraw" in shown(teammate, skill)
    assert press(reviewer, "withdraw") == page(reviewer, f"/assets/{skill}")
    agent.get(f"/skills/{skill}", 404)
    assert "/restore" not in shown(teammate, skill)
    assert press(reviewer, "restore") == page(reviewer, f"/assets/{skill}")
    assert agent.get(f"/skills/{skill}")["name"] == "release"


def test_the_asset_follows_the_name_in_the_manifest(reviewer, agent, skill):
    def name(asset=skill):
        return reviewer.get(f"/assets/{asset}")["name"]

    fork = reviewer.post(f"/assets/{skill}/fork", {})["id"]
    write(reviewer, fork, "SKILL.md", MANIFEST.replace("name: release", "name: try"))
    assert name(fork) == "try (fork)"
    proposed = patch(agent, skill, "name: release", "name: ship")
    assert name() == "release"
    reviewer.approve(proposed)
    assert name() == "ship"
    agent.get("/skills/release", 404)
    reviewer.post(f"/assets/{skill}/rollback", {"version": 1})
    assert name() == "release"
    reviewer.patch(f"/assets/{skill}", {"name": "Our releases"})
    write(reviewer, skill, "SKILL.md", MANIFEST.replace("name: release", "name: ship"))
    assert name() == "Our releases"


def test_who_refused_a_share_does_not_learn_the_skills_next_name(owner, reviewer):
    skill = owner.add_skill("tidy", share="true")
    [share] = reviewer.list("/proposals?state=pending")
    reviewer.post(f"/proposals/{share['id']}/reject", {})
    write(owner, skill, "SKILL.md", skill_file("zanzibar"))
    reviewer.get(f"/proposals/{share['id']}", 404)


CHINESE = "# 发布之前先运行测试，然后推送标签\r\necho one\r\n"


@pytest.mark.parametrize(
    ("text", "encoding", "new", "saved_as"),
    [
        ("\ufeff" + CHINESE, "utf-16-le", "two", "utf-16-le"),
        ("\ufeff" + CHINESE, "utf-16-be", "two", "utf-16-be"),
        ("echo one\r\n", "utf-16-le", "two", "utf-16-le"),
        (CHINESE, "gb18030", "完成", "gb18030"),
        ("# Größe\r\necho one\r\n", "cp1252", "café", "cp1252"),
        ("# Größe\r\necho one\r\n", "cp1252", "完成", "utf-8"),
    ],
    ids=range(6),
)
def test_a_file_keeps_its_encoding_if_the_text_fits(owner, text, encoding, new, saved_as):
    files = {"tidy/SKILL.md": skill_file("tidy"), "tidy/run.ps1": text.encode(encoding)}
    skill = owner.upload(files)["files"][0]["asset"]
    typed = {"path": "run.ps1", "text": text.removeprefix("\ufeff").replace("one", new)}
    preview = owner.browser.post(page(owner, f"/assets/{skill}/preview-file"), typed).text
    assert ("saved as UTF-8" in preview) == (saved_as != encoding)
    patch(owner, skill, "one", new, path="run.ps1")
    assert stored(owner, skill, "run.ps1") == text.replace("one", new).encode(saved_as)


def test_an_emptied_file_stays_text(owner):
    files = {"a/SKILL.md": skill_file("a"), "a/b.txt": codecs.BOM_UTF16_LE + b"h\0i\0"}
    skill = owner.upload(files)["files"][0]["asset"]
    write(owner, skill, "b.txt", "")
    assert owner.get(f"/skills/{skill}/files/b.txt")["encoding"] == "text"


def test_a_second_change_keeps_the_note_of_the_first(reviewer, agent, skill):
    def note(answer):
        return reviewer.get(f"/proposals/{answer['proposal']}")["note"]

    patch(agent, skill, "Tag the", "Sign the", note="Tags are signed.")
    patch(agent, skill, "Push", "Send", note="Wording")
    assert note(patch(agent, skill, "See", "Read", note="Wording")) == "Tags are signed. Wording"
    agent.patch(f"/skills/{skill}/card", {"verify": "Look.", "note": "One"})
    second = agent.patch(f"/skills/{skill}/card", {"applies": "tags", "note": "Two"})
    assert note(second) == "One; Two"


def test_an_approval_does_not_overwrite_what_its_reviewer_has_not_read(reviewer, agent, skill):
    path, proposed = "scripts/tag.py", patch(agent, skill, "Tag the", "Sign the")
    write(reviewer, skill, path, "newer")
    for given, status in (({}, 409), ({"version": 1}, 409), ({"version": 3}, 400)):
        reviewer.approve(proposed, status, files={path: "mine"}, **given)
    assert stored(agent, skill, path) == b"newer"
    reviewer.approve(proposed, files={path: "mine"}, version=2)
    assert stored(agent, skill, path) == b"mine"


@pytest.mark.parametrize(
    ("first", "second", "day"),
    [
        ({}, None, None),
        ({}, {"applies": "tags"}, None),
        ({"review_by": "2999-01-01"}, None, "2999-01-01"),
    ],
)
def test_a_card_from_before_a_recheck_does_not_undo_it(reviewer, agent, skill, first, second, day):
    card = f"/skills/{skill}/card"
    reviewer.patch(card, {"review_by": "2020-01-01"})
    proposed = agent.patch(card, {"verify": "Look."} | first)
    queue_due_entries()
    [recheck] = reviewer.list("/proposals?state=pending&kind=recheck")
    reviewer.approve({"proposal": recheck["id"]})
    reviewer.approve(agent.patch(card, second) if second else proposed)
    assert (agent.get(card)["verify"], agent.get(card)["review_by"]) == ("Look.", day)


def test_a_maintainer_who_is_no_member_is_pointed_out(reviewer, skill):
    for name, hinted in (("nobody", True), (f"@{reviewer.user.username.upper()}", False)):
        reviewer.patch(f"/skills/{skill}/card", {"maintainer": name})
        assert ("No member has this name" in shown(reviewer, skill)) == hinted
