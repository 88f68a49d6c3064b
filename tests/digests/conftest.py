import pytest

from tests.digests.steps import Wiki, noting


@pytest.fixture
def model(model):
    model.answer("digest", noting)
    return model


@pytest.fixture
def wiki(owner, model):
    return Wiki(owner)
