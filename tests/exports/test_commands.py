"""`memory-hub export`, and `memory-hub import` of what it wrote."""

import hashlib
import shutil

import pytest

from assets.models import Asset
from hub.cli import main
from hub.client import exporting, restoring
from tests.cast import skill_file
from tests.exports.steps import CHECKSUMS, FROZEN, MARKER, export, frozen, read_folder, zipped


@pytest.fixture
def command(live_server, admin, monkeypatch, capsys):
    monkeypatch.setenv("HUB_URL", live_server.url)
    monkeypatch.setenv("HUB_KEY", admin.token)
    monkeypatch.setattr(restoring, "PATIENCE", 0)  # no worker runs

    def run(*arguments):
        return main(list(map(str, arguments))), "".join(capsys.readouterr())

    return run


def test_exporting_again_touches_only_its_own_files(command, admin, tmp_path, monkeypatch):
    names = ("gone.txt", "edited.txt", "left.txt", "crlf.txt", "old/deep.txt")
    files = {f"deploy/{name}": "one\n" for name in names}
    skill = admin.upload(files | {"deploy/SKILL.md": skill_file("deploy")})["files"][0]["asset"]
    root, outside = tmp_path / "vault", tmp_path / "outside"
    inner = root / "skills/deploy"
    assert command("export", root)[0] == 0
    assert read_folder(root) == export(admin)
    times = {path: path.stat().st_mtime_ns for path in root.rglob("*.*")}
    assert command("export", root)[1].endswith(f"Files: {len(export(admin)) - 1} unchanged.\n")
    assert {path: path.stat().st_mtime_ns for path in times} == times

    outside.mkdir()
    (outside / "victim").write_bytes(b"one\n")
    (inner / "link").symlink_to(outside)
    mine = dict.fromkeys(("edited.txt", "left.txt", "new.txt", "notes.md"), b"mine")
    for name, content in (mine | {"crlf.txt": b"one\r\n"}).items():
        (inner / name).write_bytes(content)
    with (root / CHECKSUMS).open("a") as listing:
        for path in ("../outside/victim", outside / "victim", "skills/deploy/link/victim"):
            print(hashlib.sha256(b"one\n").hexdigest(), "", path, file=listing)
    for name in ("gone.txt", "left.txt", "old/deep.txt"):
        admin.delete(f"/assets/{skill}/files/{name}")
    for name in ("edited.txt", "crlf.txt", "new.txt", "link/planted.txt", "old"):
        admin.put(f"/assets/{skill}/files/{name}", {"text": "two\n"})

    status, output = command("export", root)

    assert status == 1
    assert output.splitlines()[:4] == [
        "left       skills/deploy/left.txt: no longer in the export, but edited here",
        "kept       skills/deploy/edited.txt: edited here",
        "kept       skills/deploy/new.txt: something else is in its place",
        "kept       skills/deploy/link/planted.txt: something else is in its place",
    ]
    written = {"SKILL.md": skill_file("deploy").encode(), "crlf.txt": b"two\n", "old": b"two\n"}
    assert read_folder(inner) == mine | written
    assert read_folder(outside) == {"victim": b"one\n"}

    before = read_folder(root)
    status, output = command("export", root, "--asset", "deploy")
    assert (status, "holds another export" in output) == (1, True)
    assert command("export", tmp_path / "none", "--asset", "nil") == (1, "No such asset: nil\n")
    assert read_folder(root) == before
    assert not (tmp_path / "none").exists()

    # What an interrupted export wrote is known to be its own.
    root, put = tmp_path / "interrupted", exporting._put

    def until_the_disk_is_full(root, path, data):
        if path == CHECKSUMS:
            raise OSError(28, "No space left on device")
        put(root, path, data)

    with monkeypatch.context() as patched:
        patched.setattr(exporting, "_put", until_the_disk_is_full)
        assert command("export", root) == (1, f"Cannot write {root}: No space left on device.\n")
    admin.put(f"/assets/{skill}/files/old", {"text": "three\n"})
    assert command("export", root)[0] == 0
    assert read_folder(root) == export(admin)


def test_import_restores_an_export(command, admin, tmp_path):
    root = shutil.copytree(FROZEN, tmp_path / "acme")
    (root / "wikis/Handbook/Home.md").write_text("Edited in the vault.")
    (tmp_path / "acme.zip").write_bytes(zipped(frozen()))

    status, output = command("import", root, "--share")
    assert (status, "--share does not apply" in output) == (1, True)
    status, output = command("import", root, "--dry-run")
    assert (status, Asset.objects.count()) == (0, 1)
    assert "6 added. This was a dry run: nothing was stored." in output

    status, output = command("import", root)
    assert status == 0
    assert "added      skills/deploy: deploy, version 2, team." in output
    assert "warning: wikis/Handbook/Home.md was changed or added after the export." in output
    assert (root / "wikis/Handbook/Home.md").read_text() == "Edited in the vault."
    status, output = command("import", tmp_path / "acme.zip")
    assert (status, "Assets, agents and roles: 6 unchanged." in output) == (0, True)

    admin.remember("Lunch is at noon.", share=True)
    status, output = command("import", root)
    assert (status, "diverged   memory/Team memory: It is at version 6 here" in output) == (1, True)
    (root / MARKER).unlink()
    status, output = command("import", root)
    assert (status, f"it has no {MARKER}" in output) == (1, True)
