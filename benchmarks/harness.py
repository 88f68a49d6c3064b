"""What the benchmarks share: a running hub, a light client, and the report."""

import argparse
import io
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import numpy as np

from hub.llm.downloads import fetch_model
from hub.local.bootstrap import migrate
from hub.local.commands import connected

if TYPE_CHECKING:
    from hub.accounts.actors import Actor

Json = dict[str, Any]

IDLE = 3  # seconds; the web server hangs up on a connection after five


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    made.add_argument("--home", type=Path, help="keep the data here (default: a temporary folder)")
    return made


def note(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)


@contextmanager
def opened(home: Path | None) -> Iterator[dict[str, str]]:
    """Loads Django on a migrated home, once a process. Yields the environment for its hub."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HUB_HOME"] = str(home or scratch)
        # The hub's processes would otherwise import the installed checkout, not this one.
        os.environ["PYTHONPATH"] = str(Path.cwd())
        environment = dict(os.environ)
        with connected() as folder:
            migrate(folder)
            fetch_model()
            yield environment


@dataclass(frozen=True)
class Hub:
    url: str
    pid: int


@contextmanager
def running(environment: dict[str, str], name: str = "up") -> Iterator[Hub]:
    command = [sys.executable, "-m", "hub", name, "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as hub:
        try:
            assert hub.stdout is not None
            [url] = re.findall(r"http://\S+", hub.stdout.readline())
            yield Hub(url, hub.pid)
        finally:
            hub.terminate()


class Refused(Exception):
    pass


class Client:
    """One connection, kept alive. `http.client` sets TCP_NODELAY."""

    def __init__(self, hub: Hub, key: str) -> None:
        self._connection = HTTPConnection(urlsplit(hub.url).netloc, timeout=120)
        self._key, self._used = key, -float("inf")

    def timed(self, path: str, body: Json | None = None) -> tuple[Json, float]:
        """The answer, and milliseconds until it was parsed. Without a body, it is a GET."""
        if time.perf_counter() - self._used > IDLE:
            self._connection.close()
            self._connection.connect()
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        start, self._used = time.perf_counter(), -float("inf")  # after a failure, connect anew
        data = None if body is None else json.dumps(body).encode()
        self._connection.request("POST" if data else "GET", f"/api/v1{path}", data, headers)
        response = self._connection.getresponse()
        text = response.read()
        if response.status >= 300:
            raise Refused(f"{path} answered {response.status}: {text[:200]!r}")
        answer = json.loads(text)
        self._used = time.perf_counter()
        return answer, (self._used - start) * 1000

    def call(self, path: str, body: Json | None = None) -> Json:
        return self.timed(path, body)[0]

    def settle(self) -> None:
        """Wait for the team's background work."""
        while (status := self.call("/status"))["jobs"]["pending"]:
            time.sleep(0.5)
        assert not status["jobs"]["failed"], "a background job failed"
        assert status["embedding_model"], "the benchmark needs the embedding model"


def new_keys(team: str, name: str) -> tuple[str, str]:
    """The keys of a person, and of an agent that acts for them. Creates what is missing."""
    from hub.operator.people import add_agent, add_user

    user = f"{team}-{name}"
    with redirect_stderr(io.StringIO()):  # it announces each new person
        return add_user(user, team, "member", "")[0], add_agent(name, team, user, "")[0]


def admin_of(team: str) -> "Actor":
    from hub.accounts.actions.keys import authenticate
    from hub.operator.people import add_user

    return authenticate(add_user(f"{team}-admin", team, "admin", "")[0])[0]


def spread(times: Sequence[float]) -> list[float]:
    """p50 and p95."""
    return [float(one) for one in np.percentile(times, [50, 95])] if times else [np.nan] * 2


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rule = ["---", *["--:"] * (len(header) - 1)]
    for row in [header, rule, *rows]:
        print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in row), "|")
    print()


def hardware() -> str:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SHOW server_version")
        [(postgres,)] = cursor.fetchall()
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}, "
        f"{memory:.0f} GB, {platform.freedesktop_os_release()['PRETTY_NAME']}, "
        f"Python {platform.python_version()}, PostgreSQL {postgres}. "
        f"Load average at the end: {os.getloadavg()[0]:.1f}."
    )
