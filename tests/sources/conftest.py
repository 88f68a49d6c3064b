import pytest

from tests.sources.serving import git_server


@pytest.fixture
def server(settings):
    with git_server(settings) as started:
        yield started


@pytest.fixture
def other_server(settings):
    with git_server(settings) as started:
        yield started
