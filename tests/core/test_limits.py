import json

import pytest

from tests.limits.posting import post_chunks

MB = 1024 * 1024


@pytest.fixture(autouse=True)
def limits(settings):
    settings.HUB_MAX_BODY, settings.HUB_MAX_UPLOAD = MB, 2 * MB


def post(*request):
    status, body, left = post_chunks(*request)
    return status, json.loads(body)["error"], left


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("path", "limit", "setting"),
    [("/api/v1/capture", MB, "HUB_MAX_BODY_MB"), ("/api/v1/imports", 2 * MB, "HUB_MAX_UPLOAD_MB")],
)
def test_a_body_past_the_limit_is_refused_as_it_arrives(path, limit, setting, declared, owner):
    form = (b"content-type", b"multipart/form-data; boundary=b")
    assert post(path, [limit - 1, 1], declared, form)[0] == 401
    key = (b"authorization", f"Bearer {owner.token}".encode())
    status, error, left = post(path, [limit, 1, 1], declared, form, key)
    assert (status, error["code"], left) == (413, "too_large", 3 if declared else 1)
    assert setting in error["message"]


@pytest.mark.django_db(transaction=True)
def test_a_content_type_that_cannot_be_read():
    odd = (b"content-type", b"application/json; a*=none''%41")
    status, error, _left = post("/api/v1/recall", [2], True, odd)
    assert (status, error["code"]) == (400, "invalid")
