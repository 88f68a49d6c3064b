import pytest

from tests.sources.serving import certify, git_server
from tests.sources.serving_ssh import ssh_server


@pytest.fixture
def server(settings):
    with git_server(settings) as started:
        yield started


@pytest.fixture
def https(settings, tmp_path_factory, monkeypatch):
    file = tmp_path_factory.mktemp("https") / "server.pem"
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    with git_server(settings, certify(file)) as started:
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
