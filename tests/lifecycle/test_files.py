import pytest

from tests.cast import skill_file
from tests.lifecycle.steps import NOTES, entries, page, stored, write
from tests.tables import tables_holding

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_the_first_manifest_of_an_empty_skill(owner):
    asset = owner.add_asset(kind="skill", name="release")
    assert "name: release" in owner.browser.get(page(owner, asset, "edit/files/SKILL.md")).text
    assert write(owner, asset, "SKILL.md", " ", 400)["error"]["field"] == "text"
    assert write(owner, asset, "SKILL.md", skill_file("release", "Tag a build."))["version"] == 1
    assert [item["title"] for item in owner.search("tag a build")] == ["release"]
    owner.delete(f"/assets/{asset}/files/SKILL.md", 400)


def test_an_edit_keeps_scope_validity_and_crlf_and_masks_secrets(owner):
    files = {"win/SKILL.md": skill_file("win"), "win/run.bat": b"\xef\xbb\xbfone\r\ntwo\r\n"}
    asset = owner.upload(files)["files"][0]["asset"]
    limits = {"scope": {"branch": "main"}, "valid_to": "2999-01-01T00:00:00Z"}
    owner.patch(f"/memories/{entries(owner, asset)['run.bat']['id']}", limits)
    assert write(owner, asset, "run.bat", "one\ntwo\n")["version"] == 2  # no change
    write(owner, asset, "run.bat", f"one\n{TOKEN}\n", note="Sign in")
    data = stored(owner, asset, "run.bat")
    assert data.startswith(b"\xef\xbb\xbfone\r\n[masked:")
    assert data.endswith(b"]\r\n")
    assert not tables_holding(TOKEN)
    assert entries(owner, asset)["run.bat"].items() >= limits.items()
    assert owner.list(f"/assets/{asset}/versions")[0]["note"] == "Sign in"


def test_a_file_that_changed_since_it_was_opened(reviewer, admin, skill):
    write(admin, skill, "other.md", "unrelated")
    write(reviewer, skill, "notes.md", "mine", version=1)
    write(admin, skill, "notes.md", "lost", 409, version=2)
    admin.delete(f"/assets/{skill}/files/notes.md?version=2", 409)
    admin.delete(f"/assets/{skill}/files/notes.md?version=3")
    write(reviewer, skill, "notes.md", "back", 409, version=3)
    admin.delete(f"/assets/{skill}/files/notes.md", 404)


@pytest.mark.parametrize("path", ["notes.md", "new.md"])
def test_a_second_edit_builds_on_the_first_and_replaces_it(owner, reviewer, skill, path):
    first = write(owner, skill, path, "first try", note="Why")
    assert first["state"] == "pending"
    assert write(owner, skill, path, "first try")["proposal"] == first["proposal"]
    assert (
        "\nfirst try</textarea>" in owner.browser.get(page(owner, skill, f"edit/files/{path}")).text
    )
    write(owner, skill, path, "from an old tab", 409, proposal="")
    second = write(owner, skill, path, "second try", proposal=first["proposal"])
    assert second["id"] == first["id"]
    assert owner.get(f"/proposals/{first['proposal']}")["replaced_by"] == second["proposal"]
    assert reviewer.approve(second)["note"] == "Why"
    assert stored(owner, skill, path) == b"second try"


def test_going_back_cancels_what_waits(owner, skill):
    write(owner, skill, "notes.md", "changed")
    write(owner, skill, "notes.md", NOTES)
    write(owner, skill, "new.md", "new")
    owner.delete(f"/assets/{skill}/files/new.md")
    assert owner.list("/proposals?state=pending") == []


@pytest.mark.parametrize(
    "path", ["", "../x", "/x", "a//b", "a\\b", "a/", "skill.md", "a/SKILL.md", "notes.md/a", TOKEN]
)
def test_a_bad_path(reviewer, skill, path):
    response = reviewer.browser.post(page(reviewer, skill, "new-file"), {"path": path, "text": "x"})
    assert response.status_code == 400


def test_what_cannot_be_edited(reviewer, skill):
    write(reviewer, reviewer.add_asset(), "a.md", "x", 400)
    write(reviewer, skill, "logo.png", "x", 400)
    assert "is binary" in reviewer.browser.get(page(reviewer, skill, "edit/files/logo.png")).text
    form = {"path": "notes.md", "text": "x"}
    assert reviewer.browser.post(page(reviewer, skill, "new-file"), form).status_code == 409
    reviewer.delete(f"/memories/{entries(reviewer, skill)['notes.md']['id']}")
    write(reviewer, skill, "notes.md", "x", 409)


def test_the_preview_is_sanitised_and_stores_nothing(owner, skill):
    form = {"path": "notes.md", "text": f"# Title\r\n<script>x</script>\r\n{TOKEN}"}
    html = owner.browser.post(page(owner, skill, "preview-file"), form).text
    assert "<h1>Title</h1>" in html
    assert "<ins>" in html
    assert "will be masked" in html
    assert "<script" not in html
    assert TOKEN not in html
    assert owner.list("/proposals") == []


def test_a_browsers_line_endings_do_not_reach_an_lf_file(reviewer, skill):
    form = {"text": "\r\none\r\n", "version": "1", "proposal": ""}
    reviewer.browser.post(page(reviewer, skill, "edit/files/notes.md"), form)
    assert stored(reviewer, skill, "notes.md") == b"\none\n"
