import pytest

# Imported late: this file may be loaded before Django is set up.


@pytest.fixture
def model(model):
    from tests.digests.steps import noting

    model.answer("digest", noting)
    return model


@pytest.fixture
def wiki(owner, model):
    from tests.digests.steps import Wiki

    return Wiki(owner)
