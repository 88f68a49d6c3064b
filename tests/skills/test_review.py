import re
from html import unescape

import pytest

from assets.kinds.skill.scripts import hazard_of, manifest_hazard
from tests.cast import skill_file
from tests.skills.steps import page, patch, stored, write


@pytest.mark.parametrize(
    ("path", "head", "is_text", "hazard"),
    [
        ("scripts/run.PY", b"print()", True, "script"),
        ("notes.txt", b"#!/bin/sh", True, "script"),
        ("bin/run", b"echo", True, "script"),
        ("Makefile", b"all:", True, "script"),
        ("logo.png", b"\x7fELF", False, "executable"),
        ("logo.png", b"\x89PNG", False, "binary"),
        ("scripts/README.md", b"MZ is a name", True, None),
        ("scripts/.gitkeep", b"", True, None),
    ],
)
def test_what_is_pointed_out(path, head, is_text, hazard):
    assert hazard_of(path, head, is_text) == hazard


def test_a_manifest_that_runs_commands_as_it_loads():
    assert manifest_hazard(b"---\nname: a\n---\n", "Today: !`date`") == "commands"
    assert manifest_hazard(b"---\nhooks:\n  Stop: x\n---\n", "") == "commands"
    assert manifest_hazard(b"---\nname: a\n---\nhooks: none", "Done!`ls` lists.") is None


def test_review_points_out_scripts_and_runs_none(owner, reviewer, tmp_path):
    files = {
        "tidy/SKILL.md": skill_file("tidy"),
        "tidy/notes.md": "Notes.",
        "tidy/setup.sh": f"#!/bin/sh\ntouch {tmp_path}/ran\n",
    }
    skill = owner.upload(files, share="true")["files"][0]["asset"]
    [share] = reviewer.list("/proposals?state=pending")
    assert [(one["path"], one["kind"], one["change"]) for one in share["scripts"]] == [
        ("setup.sh", "script", "added")
    ]
    html = reviewer.browser.get(page(reviewer, f"/review/{share['id']}")).text
    [anchor] = re.findall(r'href="#(\w+)"><code>setup.sh', html)
    assert f'id="{anchor}"' in html
    reviewer.approve({"proposal": share["id"]})

    changed = write(owner, skill, "setup.sh", "echo")["proposal"]
    plain = write(owner, skill, "notes.md", "More.")["proposal"]
    assert reviewer.get(f"/proposals/{changed}")["scripts"][0]["change"] == "changed"
    assert reviewer.get(f"/proposals/{plain}")["scripts"] == []
    assert list(tmp_path.iterdir()) == []


def test_a_reviewer_edits_as_they_approve_and_can_undo_it(reviewer, agent, skill):
    before = stored(agent, skill).decode()
    proposed = patch(agent, skill, "Tag the", "Sine the")
    reviewer.approve(proposed, 400, files={"logo.png": "x"})
    reviewer.approve(proposed, 400, text="x")
    fixed = before.replace("Tag the", "Sign the")
    reviewer.approve(proposed, files={"SKILL.md": fixed}, card={"verify": "Look."})
    assert stored(agent, skill).decode() == fixed
    card = agent.get(f"/skills/{skill}/card")
    assert (card["verify"], card["version"]) == ("Look.", 2)

    reviewer.post(f"/proposals/{proposed['proposal']}/undo")
    assert stored(agent, skill).decode() == before
    assert agent.get(f"/skills/{skill}/card")["verify"] == ""
    [again] = reviewer.list("/proposals?state=pending")
    reviewer.approve({"proposal": again["id"]})
    assert stored(agent, skill).decode() == before.replace("Tag the", "Sine the")
    assert agent.get(f"/skills/{skill}/card")["verify"] == ""


def test_what_a_reviewer_takes_out_of_a_share_is_not_shared(owner, teammate, reviewer):
    skill = owner.add_skill("tidy", body="Ask Zanzibar.", share="true")
    [share] = reviewer.list("/proposals?state=pending")
    files = {"SKILL.md": skill_file("tidy", body="Ask the client.")}
    reviewer.approve({"proposal": share["id"]}, files=files)
    assert teammate.get(f"/skills/{skill}")["text"] == "Ask the client.\n"
    teammate.get(f"/skills/{skill}?version=1", 400)


def test_an_edit_goes_to_a_second_person_if_the_team_asks(team, reviewer, admin, agent, skill):
    team.require_second_person = True
    team.save()
    proposed = patch(agent, skill, "Tag the", "Sine the")
    handed = reviewer.approve(proposed, card={"verify": "Look."})
    assert handed["state"] == "pending"
    reviewer.approve({"proposal": handed["id"]}, 403)
    admin.approve({"proposal": handed["id"]})
    loaded = agent.get(f"/skills/{skill}")
    assert "Sine the" in loaded["text"]
    assert loaded["card"]["verify"] == "Look."


def review_form(reviewer, proposed):
    """Where it posts to, and its fields as a browser would send them."""
    url = page(reviewer, f"/review/{proposed['proposal']}")
    html = reviewer.browser.get(url).text
    texts = re.findall(r'name="((?:file|card)\.\w+)" rows[^>]*>\n?(.*?)</textarea>', html, re.S)
    values = re.findall(r'name="((?:was|card)\.\w+)" value="([^"]*)"', html)
    form = {name: unescape(text).replace("\n", "\r\n") for name, text in texts + values}
    return f"{url}/approve", form


def retyped(form, old, new):
    return {name: text.replace(old, new) for name, text in form.items()}


def test_the_review_form_changes_only_what_was_typed(reviewer, admin, agent, skill):
    path = "references/flags.md"
    before = stored(agent, skill, path)
    url, form = review_form(reviewer, patch(agent, skill, "slow", "sfae", path=path))
    manifest = stored(agent, skill).decode().replace("Push", "Send")
    write(admin, skill, "SKILL.md", manifest)
    admin.patch(f"/skills/{skill}/card", {"verify": "Look."})
    assert reviewer.browser.post(url, retyped(form, "Tag the", "Sign the")).status_code == 409

    form = retyped(form, "sfae", "safe") | {"card.applies": "one\r\ntwo"}
    assert reviewer.browser.post(url, form).status_code == 303
    assert stored(agent, skill, path) == before.replace(b"slow", b"safe")
    assert stored(agent, skill).decode() == manifest
    card = agent.get(f"/skills/{skill}/card")
    assert (card["applies"], card["verify"]) == (["one", "two"], "Look.")


def test_a_withdrawn_card_no_longer_counts(reviewer, agent, skill):
    card = reviewer.patch(f"/skills/{skill}/card", {"does_not_apply": "rolling back"})["id"]
    reviewer.delete(f"/memories/{card}")
    assert agent.get(f"/skills/{skill}")["card"]["does_not_apply"] == []
    assert agent.recall("roll back the payments service release")["items"][0]["asset"] == skill
    reviewer.patch(f"/skills/{skill}/card", {"verify": "Look."}, 409)
    assert "Withdrawn" in reviewer.browser.get(page(reviewer, f"/assets/{skill}")).text
