"""`memory-hub import URL`."""

from types import SimpleNamespace

import pytest

from hub import cli
from hub.client import repositories
from hub.sources.git.keys import make_key
from hub.sources.models import Source
from tests.cast import run_jobs

TOKEN = "plum-orchard-seventeen"


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = cli.main(["import", *arguments])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def connected(live_server, owner, monkeypatch):
    """The command reaches a hub, whose jobs run while it waits."""
    monkeypatch.setenv("HUB_URL", live_server.url)
    monkeypatch.setenv("HUB_KEY", owner.token)
    working = SimpleNamespace(monotonic=lambda: 0, sleep=lambda _seconds: run_jobs())
    monkeypatch.setattr(repositories, "time", working)


def test_imports_syncs_and_reports_failures(
    live_server, owner, server, command, monkeypatch, connected
):
    commit = server.commit({"docs/deploy.md": "Ship on Tuesdays.", "other.md": "No"}, "next")
    server.login = f"x-access-token:{TOKEN}"
    place = server.url, "--branch", "next", "--folder", "docs"

    status, output = command(*place)
    assert status == 1
    assert "asks for a token" in output
    assert ("was not kept" in output, Source.objects.count()) == (True, 0)

    monkeypatch.setenv("HUB_GIT_TOKEN", TOKEN)
    status, output = command(*place, "--every", "6h")
    assert status == 0
    assert "added      docs/deploy.md\n1 file: 1 added.\n" in output
    assert f"It syncs every 6 hours: {live_server.url}/t/acme/sources" in output
    assert TOKEN not in output
    assert owner.search("Tuesdays")

    monkeypatch.delenv("HUB_GIT_TOKEN")
    status, output = command(*place, "--every", "never")
    assert (status, Source.objects.get().interval) == (0, None)
    assert output.startswith(f"Still at commit {commit[:10]}.\n")

    server.commit({"docs/deploy.md": "Ship on Tuesdays.", "docs/scan.pdf": b"\0"}, "next")
    status, output = command(*place)
    assert status == 1
    assert "failed     docs/scan.pdf: " in output


def test_imports_code_over_ssh(owner, server, ssh, command, monkeypatch, tmp_path, connected):
    monkeypatch.setenv("HUB_GIT_TOKEN", TOKEN)  # is for HTTPS alone
    commit = server.commit({"cart.py": "def total():\n    return 1\n"})
    status, output = command(ssh.url, "--kind", "code")
    assert (status, "One more step" in output) == (1, True)
    assert Source.objects.get().public_key in output
    assert f"Pinned the host's key: {ssh.host_keys[0].fingerprint}" in output

    ssh.authorized.append((key := make_key()).public)
    (tmp_path / "key").write_text(key.private, "utf-16")
    status, output = command(ssh.url, "--kind", "code", "--deploy-key", str(tmp_path / "key"))
    assert (status, f"Synced commit {commit[:10]}." in output) == (0, True)
    assert "Graph handbook, version 1, is ready: 1 file" in output

    status, output = command(ssh.url, f"--deploy-key={key.private}")
    assert (status, "takes a file" in output, "PRIVATE KEY" in output) == (1, True, False)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["https://git.invalid/a", "--dry-run"], "--dry-run is not for a git URL"),
        (["https://git.invalid/a", "--kind", "chat"], "--kind is skill, wiki or code"),
    ],
)
def test_refuses_options_that_would_have_no_effect(command, arguments, reason):
    status, output = command(*arguments)
    assert status == 1
    assert reason in output


def test_a_local_folder_has_no_schedule(command):
    with pytest.raises(SystemExit, match="--every is for a git URL"):
        command("notes", "--every", "1h")


@pytest.mark.parametrize("given", ["60", "1m", "366d", "hourly"])
def test_says_what_an_interval_is(command, capsys, given):
    with pytest.raises(SystemExit):
        command("https://git.invalid/a", "--every", given)
    assert "from 5m to 365d" in capsys.readouterr().err
