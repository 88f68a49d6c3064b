import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from hub.errors import HubError
from hub.local.database import running_database
from tests.local import proc

HOLD = """
import pathlib, sys
from hub.local.database import running_database
with running_database(pathlib.Path(sys.argv[1])) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


def sql(url, statement):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    home = tmp_path_factory.mktemp("template")
    with running_database(home) as url:
        sql(url, "CREATE TABLE notes AS SELECT 'first' AS note")
    return home


@pytest.fixture
def home(template, tmp_path):
    """A copy, as of a backup: made by root, its files are no longer those of Postgres's user."""
    return shutil.copytree(template, tmp_path / "团队 memory")


@pytest.fixture
def holder(home):
    """Another command, which started the database and is using it."""
    command = [sys.executable, "-c", HOLD, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        sql(process.stdout.readline().decode().strip(), "UPDATE notes SET note = 'second'")
        yield process


def test_it_is_private_durable_and_has_pgvector(home, tmp_path):
    tmp_path.chmod(0o700)
    with running_database(home) as url:
        sql(url, "CREATE EXTENSION vector")
        assert sql(url, "SELECT '[0,3]'::halfvec <-> '[4,0]'") == 5
        assert sql(url, "SELECT upper('é记')") == "É记"
        assert sql(url, "SHOW listen_addresses") == ""
        assert sql(url, "SHOW fsync") == "on"
        sockets = Path(sql(url, "SHOW unix_socket_directories"))
        assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
        assert (home / "postgres/postmaster.pid").stat().st_uid != 0
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
    assert not sockets.exists()
    assert not (home / "postgres/postmaster.pid").exists()


def test_failed_statements_stay_out_of_the_log(home):
    with running_database(home) as url, pytest.raises(psycopg.errors.UndefinedTable):
        sql(url, "INSERT INTO nowhere VALUES ('a private memory')")
    log = (home / "postgres.log").read_text()
    assert "nowhere" in log
    assert "a private memory" not in log


@pytest.mark.parametrize("name", ["x" * 120, "a b,c"], ids=["long", "punctuated"])
def test_an_unsuitable_temporary_folder_is_passed_over(home, tmp_path, monkeypatch, name):
    (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / name))
    with running_database(home) as url:
        assert sql(url, "SELECT note FROM notes") == "first"


def test_it_runs_until_its_last_user_leaves(home, holder):
    with running_database(home) as url:
        holder.communicate()
        assert holder.returncode == 0
        assert sql(url, "SELECT note FROM notes") == "second"
    assert not (home / "postgres/postmaster.pid").exists()


def test_a_copy_of_a_running_home_does_not_reach_the_original(home, holder, template, tmp_path):
    copy = shutil.copytree(template, tmp_path / "copy")
    (copy / "socket").symlink_to((home / "socket").readlink())
    with running_database(copy) as url:
        assert sql(url, "SELECT note FROM notes") == "first"
    with running_database(home) as url:
        assert sql(url, "SELECT note FROM notes") == "second"


@proc.linux_only
def test_it_shuts_down_cleanly_when_its_user_is_killed(home, holder):
    processes, sockets = proc.descendants(holder.pid), (home / "socket").readlink()
    holder.kill()
    proc.wait_until_gone(processes)
    assert "database system is shut down" in (home / "postgres.log").read_text()
    assert not sockets.exists()


@proc.linux_only
def test_it_recovers_from_a_power_cut_though_its_process_id_was_reused(home, holder):
    proc.kill_together([holder.pid, *proc.descendants(holder.pid)])
    pid_file = home / "postgres/postmaster.pid"
    # Postgres itself only worries about a process of its own user.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=pid_file.stat().st_uid) as stranger:
        _, rest = pid_file.read_text().split("\n", 1)
        pid_file.write_text(f"{stranger.pid}\n{rest}")
        with running_database(home) as url:
            assert sql(url, "SELECT note FROM notes") == "second"
        assert stranger.poll() is None


@proc.linux_only
def test_it_follows_a_killed_keeper(home, holder):
    processes = proc.descendants(holder.pid)
    os.kill(proc.find(holder.pid, "hub.local.keeper"), signal.SIGKILL)
    proc.wait_until_gone(processes)
    with running_database(home) as url:
        assert sql(url, "SELECT note FROM notes") == "second"


def test_a_half_made_data_folder_is_made_again(tmp_path):
    (tmp_path / "postgres.new").mkdir()
    (tmp_path / "postgres.new/PG_VERSION").write_text("18\n")
    with running_database(tmp_path) as url:
        assert sql(url, "SELECT current_database()") == "hub"
    assert not (tmp_path / "postgres.new").exists()


def test_a_refusal_to_start_gives_postgres_s_reason(home):
    (home / "postgres/PG_VERSION").write_text("17\n")
    with pytest.raises(HubError, match="files are incompatible"), running_database(home):
        pass
    assert not (home / "socket").is_symlink()
