"""The whole loop, from a wheel installed in a clean environment outside the checkout."""

import json
import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from hub.client import bundle
from tests.browser.calls import call
from tests.cast import skill_file
from tests.local.hubs import Hub

PROJECT = Path(__file__).parents[2]
MEMORY = "The staging database listens on port 6543, behind PgBouncer."
QUESTION = "Which port does the staging database use?"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def needed_by(name, extras=()):
    """The installed packages that it asks for, directly or not."""
    for wanted in map(Requirement, distribution(name).requires or []):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield wanted.name
            yield from needed_by(wanted.name, wanted.extras)


def link_dependencies(venv):
    """Only the declared ones, as pip would install them, but without unpacking each again."""
    [packages] = venv.glob("lib/*/site-packages")
    for package in map(distribution, set(needed_by("memory-hub"))):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, PROJECT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    link_dependencies(folder / "venv")
    [wheel] = folder.glob("*.whl")
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python")
    run(*pip, "install", "--no-compile", "-c", PROJECT / "constraints.txt", wheel)
    with Hub(folder / "团队 home", folder / "venv/bin/memory-hub", cwd=folder) as hub:
        hub.start()
        yield hub


@pytest.fixture
def files(tmp_path):
    """A folder of sessions and one of skills, among them `webapp-testing`: real ones, if there."""
    if os.environ.get("HUB_SAMPLES"):
        return Path(os.environ["HUB_SAMPLES"])
    line = {"type": "user", "uuid": "u1", "sessionId": "s1", "parentUuid": None}
    line["message"] = {"role": "user", "content": "Make the colors green and yellow"}
    for path, text in {
        "claude-code/s1.jsonl": json.dumps(line),
        "skills/webapp-testing/SKILL.md": skill_file("webapp-testing"),
    }.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    return tmp_path


def test_write_back_review_bind_recall(hub, files, open_page, tmp_path):
    team = tmp_path.name.replace("_", "-")
    admin_key, admin_link = hub.add_user("adam", team, "admin")
    _key, reviewer_link = hub.add_user("rita", team, "reviewer")
    builder, _link = hub.add_agent("Builder", team, "olive")
    tester, _link = hub.add_agent("Tester", team, "theo")
    outsider, _link = hub.add_user("oscar", f"{team}-rival", "admin")

    for folder in ("claude-code", "skills"):
        imported = hub.run("import", str(files / folder), "--share", key=admin_key)
        assert imported.returncode == 0, imported.stdout + imported.stderr
    skills = call(hub, tester, "/assets?kind=skill")["results"]
    assert len(skills) == len(list(files.glob("skills/**/SKILL.md")))
    said = {"query": "green and yellow", "kinds": ["turn"]}
    assert "Make the colors green and yellow" in str(call(hub, admin_key, "/search", said))
    assert call(hub, tester, "/search", said)["items"] == []

    written = call(hub, builder, "/memories", {"text": MEMORY, "share": True})
    hub.wait_for_jobs(admin_key)
    for path in ("/recall", "/search"):
        before = json.dumps(call(hub, tester, path, {"query": QUESTION}))
        assert "6543" not in before and written["id"] not in before

    page = open_page(reviewer_link)
    page.get_by_role("link", name="Review 1").click()
    expect(page.get_by_role("article")).to_contain_text(MEMORY)
    expect(page.get_by_role("article")).to_contain_text("Builder for olive")
    expect(page.locator(".shell")).to_have_css("display", "grid")  # the styles came with the wheel
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()

    page = open_page(admin_link)
    page.get_by_role("link", name="Agents", exact=True).click()
    page.get_by_role("link", name="Tester").click()
    page.get_by_role("checkbox", name="webapp-testing").check()
    page.get_by_role("button", name="Bind", exact=True).click()
    expect(page.get_by_role("link", name="webapp-testing")).to_be_visible()

    pack = call(hub, tester, "/recall", {"query": QUESTION})
    skill, memory = pack["items"][:2]
    assert (skill["kind"], skill["title"], skill["version"]) == ("skill", "webapp-testing", 1)
    assert skill["source"]["author"] == "adam"
    assert (memory["id"], memory["version"]) == (written["id"], 1)
    assert (memory["source"]["author"], memory["source"]["agent"]) == ("olive", "Builder")
    assert MEMORY in pack["context"] and "webapp-testing" in pack["context"]

    for path in ("/recall", "/search"):
        assert call(hub, outsider, path, {"query": f"{QUESTION} webapp-testing"})["items"] == []
    assert hub.request(f"/api/v1/memories/{written['id']}", outsider)[0] == 404


def test_the_wheel_serves_the_same_client_as_a_checkout(hub):
    with build_opener(ProxyHandler({})).open(f"{hub.url}/client/memory-hub.pyz") as served:
        assert served.read() == bundle.build()
