from assets.models.skills import SkillUse
from tests.cast import Caller
from tests.skills.steps import page, patch, stored, tool, write


def report(caller, skill, result, status=201, **fields):
    return caller.post(f"/skills/{skill}/outcomes", {"result": result, **fields}, status)


def notes(caller, skill):
    return [one["note"] for one in caller.list(f"/skills/{skill}/outcomes")]


def test_counts_are_for_all_and_notes_for_those_who_look_after_it(
    owner, teammate, admin, reviewer, agent, other_agent, skill
):
    report(agent, skill, "failed", note="The tag was taken.")
    report(other_agent, "release", "worked", note="Fine.")
    assert agent.get(f"/skills/{skill}")["outcomes"] == {"worked": 1, "partly": 0, "failed": 1}
    assert notes(agent, skill) == notes(owner, skill) == ["The tag was taken."]
    assert notes(teammate, skill) == ["Fine."]
    assert notes(admin, skill) == ["Fine.", "The tag was taken."]
    assert (
        "The tag was taken."
        not in teammate.browser.get(page(owner, f"/skills/{skill}/outcomes")).text
    )
    assert "failed lately" in admin.browser.get(page(admin, "/")).text
    assert "failed lately" not in teammate.browser.get(page(admin, "/")).text

    reviewer.patch(f"/skills/{skill}/card", {"maintainer": "@theo"})
    assert notes(teammate, skill) == ["Fine.", "The tag was taken."]
    assert notes(other_agent, skill) == ["Fine."]
    html = teammate.browser.get(page(owner, f"/skills/{skill}/outcomes?result=failed")).text
    assert "The tag was taken." in html
    assert "Fine." not in html
    assert "failed lately" not in admin.browser.get(page(admin, "/")).text


def test_an_outcome_is_about_the_version_in_its_pack(reviewer, agent, other_agent, skill):
    pack = agent.recall("release the payments service")["pack"]
    write(reviewer, skill, "new.md", "New.")
    assert report(agent, skill, "partly", pack=pack)["version"] == 1
    assert report(agent, skill, "partly")["version"] == 2
    assert report(other_agent, skill, "partly", 404, pack=pack)["error"]["field"] == "pack"
    assert report(agent, skill, "fine", 400)["error"]["field"] == "result"


def test_a_read_only_key_neither_reports_nor_patches(owner, skill):
    reader = Caller(owner.membership, read_only=True)
    report(reader, skill, "worked", 403)
    patch(reader, skill, "Tag", "Sign", 403)
    tool(reader, "report_skill_outcome", skill, 403, result="worked")
    assert tool(reader, "load_skill", skill)["version"] == 1


def test_a_purge_takes_the_notes(admin, agent, skill):
    report(agent, skill, "failed", note="It says: Tag the build.")
    admin.delete(f"/memories/{admin.search('payments')[0]['id']}?purge=true")
    assert SkillUse.objects.get().note == ""


def test_patches_wait_build_on_each_other_and_keep_crlf(reviewer, agent, skill):
    path = "references/flags.md"
    before = stored(agent, skill, path)
    patch(agent, skill, "Flags\n\nUse", "Flags\n\nPass", path=path, note="Clearer")
    second = patch(agent, skill, "Pass `--slow`", "Pass `--safe`", path=path)
    assert stored(agent, skill, path) == before
    [waiting] = reviewer.list("/proposals?state=pending")
    assert (waiting["id"], waiting["note"]) == (second["proposal"], "Clearer")
    reviewer.approve(second)
    assert stored(agent, skill, path) == before.replace(b"Use `--slow`", b"Pass `--safe`")
    patch(agent, skill, "Pass", "Give", 409, path=path, version=1)


def test_even_a_reviewers_patch_waits(reviewer, skill):
    assert patch(reviewer, skill, "Tag the", "Sign the")["state"] == "pending"


def test_a_patch_that_does_not_fit(agent, skill):
    assert "not in the file" in patch(agent, skill, "absent", "x", 409)["error"]["message"]
    assert "more than once" in patch(agent, skill, "the", "x", 409)["error"]["message"]
    assert patch(agent, skill, "Tag", "Tag", 400)["error"]["field"] == "new"
    assert patch(agent, skill, "PNG", "x", 400, path="logo.png")["error"]["field"] == "path"
    patch(agent, skill, "a", "b", 404, path="none.md")


def test_a_patch_that_is_sent_again_is_not_applied_again(reviewer, agent, skill):
    first = patch(agent, skill, "Tag the build.", "Tag the build. Sign it.")
    assert patch(agent, skill, "Tag the build.", "Tag the build. Sign it.") == first
    second = patch(agent, skill, "Push the tag.", "Send it.")
    assert patch(agent, skill, "Tag the build.", "Tag the build. Sign it.") == second
    # It is in the text that the agent loads, so reading again would not help.
    refused = patch(agent, skill, "Push the tag.", "Push it.", 409)
    assert second["proposal"] in refused["error"]["message"]
    reviewer.approve(second)
    assert b"Tag the build. Sign it.\nSend it.\n" in stored(agent, skill)


def test_removing_a_file_is_a_change_since_it_failed(admin, agent, skill):
    report(agent, skill, "failed")
    admin.delete(f"/assets/{skill}/files/scripts/tag.py")
    assert "failed lately" not in admin.browser.get(page(admin, "/")).text
