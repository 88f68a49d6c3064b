"""`memory-hub up`, from its first start to the ways in which it can end."""

import http.server
import json
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from hub.local.binaries import install_postgres, programs_folder
from hub.local.database import running_database
from tests.homes import migrated_home
from tests.local import proc
from tests.local.hubs import TIMEOUT, Hub, free_port, wait_for
from tests.servers import in_background

pytestmark = proc.linux_only
NO_MODEL = {"HUB_EMBEDDING_MODEL": "none"}


def remember(hub, key, text):
    status, body = hub.request("/api/v1/memories", key, {"text": text})
    assert status == 201, body
    hub.wait_for_jobs(key)


def search(hub, key, query):
    status, body = hub.request("/api/v1/search", key, {"query": query})
    assert status == 200, body
    return [item["text"] for item in json.loads(body)["items"]]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A home with one person, and her key."""
    hub = Hub(migrated_home(tmp_path_factory.mktemp("template")))
    return hub.home, hub.add_user("ada", "acme", "admin")[0]


@pytest.fixture
def hub(template, tmp_path):
    with Hub(shutil.copytree(template[0], tmp_path / "home"), env=NO_MODEL) as hub:
        yield hub


@pytest.fixture
def key(template):
    return template[1]


def test_first_start_to_ctrl_c(tmp_path):
    # A project's own packages in the working directory must not stand in for ours.
    (tmp_path / "assets.py").write_text("raise SystemExit('the wrong assets')")
    command = [sys.executable, "-P", "-m", "hub"]
    env = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
    with Hub(tmp_path / "团队 memory's home", command, env, cwd=tmp_path, umask=0o077) as hub:
        hub.start()
        assert hub.request("/health")[0] == 200
        [setup_link] = hub.links()
        status, page = hub.request(urlsplit(setup_link).path)
        assert status == 200
        assert hub.request(re.search(r'href="([^"]+\.css)', page)[1])[0] == 200

        second = hub.run("up", "--port", "0")
        assert second.returncode == 1
        assert re.fullmatch(r"memory-hub: A hub is already running on .*\n", second.stderr)

        _, link = hub.add_user("ada", "acme", "admin")
        assert link.startswith(f"{hub.url}/")
        key, _ = hub.add_agent("builder", "acme", "ada")
        remember(hub, key, "The automobile will not start in winter.")
        assert search(hub, key, "car trouble") == ["The automobile will not start in winter."]

        processes, sockets = proc.descendants(hub.process.pid), (hub.home / "socket").readlink()
        said = len(hub.stderr)
        assert hub.stop() == 0
        assert hub.stderr[said:] == []
        assert hub.stdout[2:] == []
        assert not proc.alive(processes)
        assert not sockets.exists()


def test_it_starts_again_at_once_after_kill_9(hub, key):
    port = free_port()
    hub.start(port=port)
    remember(hub, key, "Invoices are numbered by the ledger.")

    orphans = [proc.find(hub.process.pid, f"services {name}") for name in ("web", "worker")]
    hub.process.kill()
    hub.start(port=port)
    assert not proc.alive(orphans)
    remember(hub, key, "Refunds go through the ledger.")
    assert len(search(hub, key, "ledger")) == 2

    processes = proc.descendants(hub.process.pid)
    hub.process.kill()
    proc.wait_until_gone(processes)


def test_it_starts_again_after_a_power_cut(hub, key):
    hub.start()
    remember(hub, key, "Invoices are numbered by the ledger.")
    proc.kill_together([hub.process.pid, *proc.descendants(hub.process.pid)])
    hub.start()
    assert search(hub, key, "ledger") == ["Invoices are numbered by the ledger."]
    assert hub.stop(signal.SIGTERM) == 0
    assert hub.stderr == []
    assert hub.stdout == [f"Memory Hub is ready at {hub.url}"]


def test_what_dies_is_restarted(hub, key):
    def kill(words):
        victim = proc.find(hub.process.pid, words)
        os.kill(victim, signal.SIGKILL)
        wait_for(lambda: proc.find(hub.process.pid, words) not in (None, victim), words)
        wait_for(lambda: hub.request("/health")[0] == 200, "the web server")

    hub.start()
    for name in ["web", "worker", "scheduler"]:
        kill(f"services {name}")
    remember(hub, key, "Invoices are numbered by the ledger.")
    kill("bin/postgres")  # the others must find their way back to it
    remember(hub, key, "Refunds go through the ledger.")
    restarted = re.findall(r"The (.+) ended .*; restarting it", "\n".join(hub.stderr))
    assert restarted == ["web server", "worker", "scheduler", "database"]


def test_ctrl_c_at_each_stage_of_start_up(tmp_path):
    install_postgres()
    with Hub(tmp_path / "home", env=NO_MODEL) as hub:
        # Each start has to get past the stage at which the one before was stopped.
        for stage in ["initdb", "hub.local.prepare", "services scheduler"]:
            hub.launch()
            wait_for(lambda stage=stage: proc.find(hub.process.pid, stage) or hub.stderr, stage)
            processes = proc.descendants(hub.process.pid)
            assert hub.stop() == 0
            assert hub.stderr == []
            proc.wait_until_gone(processes)


def test_ctrl_c_during_a_download_that_hangs(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mirror:
        mirror.settimeout(TIMEOUT)
        channel = f"http://127.0.0.1:{mirror.getsockname()[1]}/conda-forge"
        env = {"HUB_CACHE": str(tmp_path / "cache"), "HUB_CONDA_CHANNEL": channel}
        with Hub(tmp_path / "home", env=env) as hub:
            hub.launch()
            with mirror.accept()[0]:
                assert hub.stop() == 0
    assert hub.stderr == ["Downloading PostgreSQL 18 and pgvector"]


class Forbidding(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)

    do_HEAD = do_GET


@pytest.fixture
def closed_model_hub():
    with in_background(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forbidding)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def test_keyword_search_carries_on_without_the_model(hub, key, closed_model_hub):
    hub.env |= {"HF_ENDPOINT": closed_model_hub, "HUB_EMBEDDING_MODEL": "acme/not-cached"}
    hub.start()
    remember(hub, key, "Invoices are numbered by the ledger.")
    assert search(hub, key, "invoice") == ["Invoices are numbered by the ledger."]
    hub.stop()
    [_downloading, line] = hub.stderr
    assert "keyword search carries on" in line
    assert "acme/not-cached" in line


def test_demo_on_an_external_database_and_another_address(tmp_path):
    with (
        running_database(tmp_path / "external") as url,
        Hub(tmp_path / "home", env=NO_MODEL | {"DATABASE_URL": url}) as hub,
    ):
        hub.start("--demo", "--host", "127.0.0.2")
        assert hub.url.startswith("http://127.0.0.2:")
        setup_link, *sign_in_links = hub.links()
        assert hub.request(urlsplit(setup_link).path)[0] == 200
        assert sign_in_links
        assert not (hub.home / "postgres").exists()


@pytest.fixture
def ordinary_user():
    """A hub of someone other than root, with nothing but a home directory."""
    if os.geteuid() != 0:
        pytest.skip("the other tests run as an ordinary user already")
    user = pwd.getpwnam("nobody")
    who = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}
    path = os.pathsep.join([str(Path(__file__).parents[2]), sysconfig.get_path("purelib")])
    for python in [sys.executable, "/usr/bin/python3"]:  # ours may be under /root
        probe = ["sh", "-c", '"$0" -c "import hub, rattler, numpy"', python]
        if subprocess.run(probe, env={"PYTHONPATH": path}, **who).returncode == 0:
            break
    else:
        pytest.skip("no other user can reach this Python and its packages")
    with tempfile.TemporaryDirectory(prefix="用户 ", dir="/tmp") as folder:
        # An interrupted installation, which must be done again.
        Path(folder, ".cache/memory-hub", programs_folder().parent.name, "bin").mkdir(parents=True)
        subprocess.run(["chown", "-R", f"{user.pw_uid}:{user.pw_gid}", folder], check=True)
        unset = dict.fromkeys(["HUB_HOME", "HUB_CACHE", "XDG_DATA_HOME", "XDG_CACHE_HOME"], "")
        env = NO_MODEL | unset | {"HOME": folder, "PYTHONPATH": path}
        home = Path(folder, ".local/share/memory-hub")
        with Hub(home, [python, "-m", "hub"], env, **who) as hub:
            yield hub


def test_an_ordinary_user_s_first_start(ordinary_user):
    hub = ordinary_user
    hub.start()
    key, _ = hub.add_user("ada", "acme", "admin")
    remember(hub, key, "Invoices are numbered by the ledger.")
    assert (hub.home / "postgres/postmaster.pid").stat().st_uid == hub.options["user"]
    assert hub.stop() == 0
    assert hub.stderr[0] == "Downloading PostgreSQL 18 and pgvector"
    assert re.fullmatch(r"  100% of \d+ MB", hub.stderr[-1])
