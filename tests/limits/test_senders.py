"""An upload that is larger than any other request is stored only for someone whom the hub knows."""

import json

import psycopg
import pytest

from hub.accounts.actions.keys import revoke_key
from hub.web import senders
from tests.limits.posting import post_chunks

pytestmark = pytest.mark.django_db(transaction=True)

PIECE, PIECES = 1000, 10
API, PANEL = "/api/v1/imports", "/t/acme/imports"
WITH_NUL = r'hub_session="abcdefghij\000klm"'


@pytest.fixture(autouse=True)
def _small_bodies(settings):
    settings.HUB_MAX_BODY = 2 * PIECE


def upload(path, declared=False, **headers):
    """The answer's status and body, and the number of pieces that were read."""
    headers["content-type"] = "multipart/form-data; boundary=b"
    sent = [(name.encode(), value.encode()) for name, value in headers.items()]
    status, body, left = post_chunks(path, [PIECE] * PIECES, declared, *sent)
    return status, body, PIECES - left


def cookie(person):
    return f"hub_session={person.browser.cookies['hub_session'].value}"


def test_a_key_or_a_sign_in_has_all_of_it_read(owner):
    assert upload(API, authorization=f"Bearer {owner.token}")[2] == PIECES
    assert upload(PANEL, cookie=cookie(owner))[2] == PIECES


@pytest.mark.parametrize(("declared", "read"), [(False, 3), (True, 0)])
def test_anyone_else_is_refused_early(owner, teammate, declared, read):
    revoke_key(teammate.actor, teammate.key)
    ended = cookie(teammate)
    teammate.user.set_password("another one")
    teammate.user.save()
    for path, headers, cause in [
        (API, {}, "Send a key"),
        ("/api/v1/restores", {"authorization": "Bearer guess"}, "not known"),
        (API, {"authorization": f"Bearer {teammate.token}"}, "revoked"),
        (API, {"cookie": cookie(owner)}, "Send a key"),
        (PANEL, {}, "Sign in"),
        (PANEL, {"cookie": ended}, "Sign in"),
        (PANEL, {"cookie": WITH_NUL}, "Sign in"),
        (PANEL, {"cookie": f"hub_session={'x' * 32}"}, "Sign in"),
    ]:
        status, body, pieces = upload(path, declared, **headers)
        assert (status, pieces) == (401, read)
        assert cause in json.loads(body)["error"]["message"]


def test_without_the_database_the_sender_is_told_to_come_back(monkeypatch):
    def away(_token):
        raise psycopg.OperationalError

    monkeypatch.setattr(senders, "valid_key", away)
    assert upload(API, authorization="Bearer any")[0] == 503
