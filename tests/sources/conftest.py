import pytest

from tests.sources.serving import git_server
from tests.sources.serving_ssh import ssh_server


@pytest.fixture
def server(settings):
    with git_server(settings) as started:
        yield started


@pytest.fixture
def other_server(settings):
    with git_server(settings) as started:
        yield started


@pytest.fixture
def ssh(settings, server):
    """Serves what is committed to `server`."""
    with ssh_server(settings, server.repo) as started:
        yield started
