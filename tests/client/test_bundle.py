"""The served file, run by a Python that has nothing installed."""

import ast
import io
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

import hub.client
from hub.client import bundle

ADDRESS = "/client/memory-hub.pyz"


@pytest.fixture
def python(client, tmp_path):
    (tmp_path / bundle.NAME).write_bytes(client.get(ADDRESS).content)

    def run(*arguments, **variables):
        command = [sys.executable, "-I", "-S", *arguments]
        options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), **variables}, "input": ""}
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


def test_it_is_sent_only_when_it_has_changed(client):
    tag = client.get(ADDRESS)["ETag"]
    assert client.get(ADDRESS, headers={"If-None-Match": tag}).status_code == 304
    assert client.get(ADDRESS, headers={"If-None-Match": '"older"'}).status_code == 200


def test_it_holds_the_whole_package_in_syntax_that_the_oldest_python_reads(client):
    archive = zipfile.ZipFile(io.BytesIO(client.get(ADDRESS).content))
    folder = Path(hub.client.__file__).parent
    for path in folder.rglob("[!.]*.*"):
        if "__pycache__" not in path.parts:
            data = archive.read(f"hub/client/{path.relative_to(folder).as_posix()}")
            if path.suffix == ".py":
                ast.parse(data, path, feature_version=bundle.OLDEST_PYTHON)


def test_it_runs_commands_and_is_imported_from(python, live_server, agent, owner, tmp_path):
    assert python(bundle.NAME, "--version").stdout == f"memory-hub {version('memory-hub')}\n"
    access = {"HUB_URL": live_server.url, "HUB_KEY": agent.token}
    owner.put(f"/agents/Builder/bindings/{owner.add_skill('deploy')}")
    pulled = python(bundle.NAME, "skills", "pull", "skills", **access)
    assert (tmp_path / "skills/deploy/SKILL.md").exists(), pulled.stderr

    script = f"""
import pkgutil, sys
sys.path.insert(0, "{bundle.NAME}")
import hub.client
assert "hub.client.api" not in sys.modules
print(hub.client.Client().me().agent)
for module in pkgutil.walk_packages(hub.client.__path__, "hub.client."):
    __import__(module.name)
print(hub.client.bundle.build() == open("{bundle.NAME}", "rb").read())
"""
    result = python("-c", script, **access)
    assert result.stdout == "Builder\nTrue\n", result.stderr


@pytest.mark.parametrize(
    ("found", "command", "needed", "status"),
    [((3, 8), "connect", "3.9", 1), ((3, 8), "hook", "3.9", 0), ((3, 10), "import", "3.11", 1)],
)
def test_a_python_that_is_too_old_is_told_so(python, found, command, needed, status):
    script = f"import runpy, sys; sys.version_info = {found}; "
    result = python("-c", f"{script}runpy.run_path('{bundle.NAME}')", command)
    [line] = result.stderr.splitlines()
    assert f"Python {needed} or newer" in line
    assert (result.returncode, line[-5:].strip(" .")) == (status, "{}.{}".format(*found))
