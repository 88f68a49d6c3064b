"""One real hub for the run, and a scripted provider and a laptop for each test."""

import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.clients import installing
from tests.clients.isolation import assert_isolated
from tests.clients.laptops import Laptop
from tests.clients.lines import Line
from tests.clients.people import Developer, Reviewer, make_teams
from tests.clients.provider import scripted_provider
from tests.local.hubs import Hub


def pytest_configure():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hub is stopped too


def pytest_report_header():
    return [f"{name} {version}" for name, version in installing.installed_versions().items()]


@pytest.fixture(scope="session", autouse=True)
def _no_network():
    assert_isolated()


@pytest.fixture(scope="session")
def hub():
    """Tests share it, so each has a team of its own."""
    with tempfile.TemporaryDirectory(prefix="hub-clients-") as home, Hub(Path(home)) as hub:
        hub.start()
        yield hub


@pytest.fixture
def provider():
    with scripted_provider() as provider:
        yield provider


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path / "home")


@pytest.fixture(scope="session")
def _teams(hub, request):
    return make_teams(hub, sum("team" in item.fixturenames for item in request.session.items))


@pytest.fixture
def team(_teams):
    return _teams.pop()


@pytest.fixture
def reviewer(hub, team):
    return Reviewer(hub, team["rita"])


@pytest.fixture
def developer(hub, team, tmp_path):
    """Gives Ada or Bob a laptop with that client, which is not connected yet."""
    with ExitStack() as stack:

        def make(name, client):
            provider = stack.enter_context(scripted_provider())
            runner = client(Laptop(tmp_path / name), provider.url)
            line = stack.enter_context(Line(hub.url))
            return Developer(hub, team[name], team[f"{name}'s agent"], runner, provider, line)

        yield make
    for log in tmp_path.glob("*/.local/state/memory-hub/hooks.log"):
        print(log, log.read_text(), sep="\n")  # pytest shows it after a failure
