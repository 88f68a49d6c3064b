"""One real hub for the run, and a scripted provider and a laptop for each test."""

import tempfile
from pathlib import Path

import pytest

from tests.clients import installing
from tests.clients.isolation import assert_isolated
from tests.clients.laptops import Laptop
from tests.clients.provider import scripted_provider
from tests.local.hubs import Hub


def pytest_report_header():
    return [f"{name} {version}" for name, version in installing.installed_versions().items()]


@pytest.fixture(scope="session", autouse=True)
def _no_network():
    assert_isolated()


@pytest.fixture(scope="session")
def hub():
    """Tests share it, so each makes a team of its own."""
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
