"""Whatever keeps the hub from starting is said in one line."""

import os
import socket

import pytest

from hub.errors import HubError
from hub.local.binaries import INSTALLED, install_postgres, programs_folder
from hub.local.bootstrap import check_database_url
from tests.local.hubs import Hub, free_port

root_only = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")
UP = ["up", "--port", "0"]
ADD_USER = ["user", "add", "ada", "--team", "acme", "--role", "admin"]


def refusal(hub, *arguments, **env):
    result = hub.run(*arguments, env=env)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    lines = [line for line in result.stderr.splitlines() if not line.startswith("Downloading ")]
    assert len(lines) == 1, result.stderr
    return lines[0]


@pytest.fixture
def hub(tmp_path):
    return Hub(tmp_path / "home")


def test_a_busy_port_is_found_before_any_download(hub, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = str(other.getsockname()[1])
        line = refusal(hub, "up", "--port", port, HUB_CACHE=str(tmp_path / "cache"))
    assert f"Port {port} is already in use" in line
    assert not (tmp_path / "cache").exists()


def test_a_failed_download_hides_the_mirror_s_password_and_is_tried_again(hub, tmp_path):
    mirror = f"127.0.0.1:{free_port()}"
    env = {"HUB_CACHE": str(tmp_path / "c"), "HUB_CONDA_CHANNEL": f"http://me:hunter2@{mirror}/c"}
    for _ in range(2):
        line = refusal(hub, *UP, **env)
        assert "Could not download PostgreSQL" in line
        assert mirror in line
        assert "hunter2" not in line


@pytest.mark.parametrize("setting", ["HUB_HOME", "HUB_CACHE"])
def test_a_folder_that_cannot_be_made(hub, tmp_path, setting):
    (tmp_path / "file").touch()
    line = refusal(hub, *UP, **{setting: str(tmp_path / "file/folder")})
    assert f"Not a directory. Set {setting}" in line


@pytest.mark.parametrize("command", [UP, ADD_USER], ids=["up", "user add"])
def test_an_unreachable_database(hub, command):
    port = free_port()
    line = refusal(hub, *command, DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{port}/hub")
    assert "Cannot connect to the database" in line
    assert str(port) in line
    assert "hunter2" not in line
    assert not (hub.home / "postgres").exists()


@pytest.mark.parametrize("url", ["postgres://me:hunter2/x@127.0.0.1/hub", "sqlite:///x", "hunter2"])
def test_a_database_url_that_is_not_one(hub, url):
    line = refusal(hub, *ADD_USER, DATABASE_URL=url)
    assert "DATABASE_URL must look like" in line
    assert "hunter2" not in line


@pytest.mark.parametrize("mark", "/?#")
def test_a_part_of_a_password_is_not_taken_for_the_host(monkeypatch, mark):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:p@ss@127.0.0.1/hub?application_name=a@b")
    check_database_url()
    monkeypatch.setenv("DATABASE_URL", f"postgres://me:p@ss{mark}word@127.0.0.1/hub")
    with pytest.raises(HubError, match="percent-encoded"):
        check_database_url()


def test_nor_is_it_waited_for_or_taken_for_the_broker(hub):
    place = f"127.0.0.1:{free_port()}"
    cut = f"://me:p@{place}/hunter2@{place}/0"
    assert "percent-encoded" in refusal(
        hub, "scheduler", DATABASE_URL=f"postgres{cut}", HUB_SECRET_KEY="k" * 32
    )
    assert "HUB_BROKER_URL must look like" in refusal(
        hub, *ADD_USER, DATABASE_URL=f"postgres://{place}/hub", HUB_BROKER_URL=f"valkey{cut}"
    )


@pytest.mark.parametrize("command", [UP, ["migrate"], ["worker"]], ids=lambda words: words[0])
def test_a_secret_key_that_could_be_guessed(hub, command):
    url = f"postgres://127.0.0.1:{free_port()}/hub"
    line = refusal(hub, *command, DATABASE_URL=url, HUB_SECRET_KEY="hunter2")
    assert "fewer than 32 characters" in line and "hunter2" not in line


def test_a_bad_setting(hub):
    url = f"postgres://127.0.0.1:{free_port()}/hub"
    assert "HUB_MAX_BODY_MB" in refusal(hub, *UP, DATABASE_URL=url, HUB_MAX_BODY_MB="lots")


@root_only
def test_another_user_s_home_is_left_as_it_is(hub):
    hub.home.mkdir()
    (hub.home / "start.lock").touch()
    os.chown(hub.home / "start.lock", 54321, 54321)
    assert "belongs to the user 54321" in refusal(hub, *ADD_USER)
    assert [path.name for path in hub.home.iterdir()] == ["start.lock"]


@root_only
def test_a_cache_that_postgres_s_user_cannot_reach(hub, tmp_path):
    install_postgres()
    prefix = tmp_path / "cache" / programs_folder().parent.name
    prefix.mkdir(parents=True)
    (prefix / "bin").symlink_to(programs_folder())
    (prefix / INSTALLED).touch()
    prefix.parent.chmod(0o700)
    assert "Set HUB_CACHE" in refusal(hub, *UP, HUB_CACHE=str(prefix.parent))
