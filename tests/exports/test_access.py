"""An export takes the access of what it holds."""

import re

import pytest

from hub.audit.models import Event
from hub.client.folders import check_paths
from hub.text.filenames import Names, label
from tests.cast import Caller, run_jobs
from tests.exports.steps import export, unzipped


def everything(files):
    return b"\n".join(name.encode() + content for name, content in files.items()).decode()


def test_an_admins_export_holds_nothing_private_or_purged(owner, agent, admin, reviewer):
    owner.add_skill("zanzibar")
    narrow = reviewer.add_asset("restricted", name="zanzibar too")
    reviewer.remember("Restricted to zanzibar.", asset=narrow)
    owner.say("We flew to zanzibar. We must never deploy on Fridays.", end=True)
    run_jobs()
    [rule] = owner.search("deploy on Fridays", kinds=["atom"])
    admin.approve(owner.post(f"/memories/{rule['id']}/share"))
    owner.remember("Waiting in zanzibar.", share=True)
    purged = admin.remember("Purged in zanzibar.", share=True)
    notes = owner.add_asset()
    draft = owner.remember("A draft on zanzibar.", asset=notes)
    owner.patch(f"/memories/{draft['id']}", {"text": "The offsite is in May."})
    admin.approve(owner.patch(f"/assets/{notes}", {"visibility": "team"}))
    run_jobs()
    admin.delete(f"/memories/{purged['id']}?purge=true")

    theirs, own = everything(export(admin)), everything(export(owner))

    assert "never deploy on Fridays" in theirs
    assert "The offsite is in May." in theirs
    assert "zanzibar" not in theirs.lower()
    assert "We flew to zanzibar." in own
    assert "A draft on zanzibar." in own
    for hidden in ("Purged in", "Waiting in", "Restricted to", owner.token, owner.key.digest):
        assert hidden not in own


def test_who_may_export_an_asset(owner, agent, admin, outsider):
    skill = owner.add_skill("deploy")

    for stranger in (admin, outsider):
        stranger.get(f"/export?asset={skill}", 404)
        stranger.get("/export?asset=deploy&files=true", 404)
    agent.get(f"/export?asset={skill}", 403)
    assert list(export(agent, asset="deploy", files=True)) == ["deploy/SKILL.md"]
    files = export(Caller(owner.membership, read_only=True), asset="Deploy")
    assert [name for name in files if name.endswith(".md")] == [
        "skills/deploy/SKILL.md",
        "skills/deploy.md",
        "Index.md",
    ]
    assert Event.objects.filter(action="asset.export", asset=skill).count() == 2

    twin = owner.add_asset(name="deploy")
    assert twin in owner.get("/export?asset=deploy", 400)["error"]["message"]
    owner.get(f"/export?asset={twin}&files=true", 400)
    owner.get("/export?files=true", 400)


def test_the_panel_downloads_the_same(owner):
    skill = owner.add_skill("deploy")

    def download(path, **form):
        response = owner.browser.post(f"/t/acme/{path}", form)
        return response["Content-Disposition"], unzipped(response.getvalue())

    assert download("export") == ('attachment; filename="acme.zip"', export(owner))
    assert download(f"assets/{skill}/export")[1] == export(owner, asset=skill)
    assert list(download(f"assets/{skill}/export", only_files="true")[1]) == ["deploy/SKILL.md"]


def test_every_disk_takes_the_names_of_files_and_tells_them_apart():
    wanted = {
        "Notes/a.md": "Notes/a.md",
        "notes/A.md": "notes~2/A.md",
        "Notes/A.md": "Notes/A~2.md",
        "Notes/a\u200b.md": "Notes/a\u200b~3.md",
        "aux.py": "%61ux.py",
        "Why? A: b.md": "Why%3F A%3A b.md",
        "end./x": "end%2E/x",
        ".g\u200dit/config": "%2Eg\u200dit/config",
        "\u200b": "%E2%80%8B",
    }
    names = Names()
    given = [names.file(path) for path in [*wanted, "值" * 100 + ".md"]]

    assert given[:-1] == list(wanted.values())
    assert re.fullmatch(r"值{76}~\w{6}\.md", given[-1])
    check_paths(given)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("../../etc", "etc"), ("CON", "%43ON"), ("a [[b]] #c", "a b c"), ("...", "Untitled")],
)
def test_an_assets_name_is_no_path(name, wanted):
    assert label(name) == wanted
