from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from hub.accounts.models import Key, User
from tests.cast import Caller, ids
from tests.tables import snapshot, tables_holding


def me(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def test_a_key_is_shown_once_and_stored_hashed(owner, agent):
    made = owner.call("post", "/keys", {"agent": "builder"}, 201, idempotency_key="k")
    who = me(made["key"]).json()
    assert (who["team"], who["user"], who["agent"]) == ("acme", "olive", "Builder")
    assert tables_holding(made["key"][4:-4]) == set()
    assert made["key"] not in str(owner.list("/keys"))


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer mhk_unknown", "Basic abc", "Bearer é\0"])
def test_without_a_known_key_nothing_is_answered(db, header):
    response = Client().get("/api/v1/assets", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response.json()["error"]["code"] == "unauthorized"


def test_a_login_is_no_key(owner):
    assert owner.browser.get("/api/v1/assets").status_code == 401


def test_a_key_expires(owner):
    brief = Caller(owner.membership, expires_at=timezone.now() + timedelta(hours=1))
    assert brief.get("/me")["user"] == "olive"
    Key.objects.filter(pk=brief.key.pk).update(expires_at=timezone.now())
    assert "expired" in brief.get("/me", 401)["error"]["message"]
    refusal = owner.post("/keys", {"expires_at": "2020-01-01"}, 400)
    assert refusal["error"]["field"] == "expires_at"


def test_its_person_or_an_admin_revokes_a_key(owner, agent, teammate, admin, outsider):
    for stranger in (teammate, outsider, agent):
        stranger.delete(f"/keys/{agent.key.pk}", 404)
    owner.delete(f"/keys/{agent.key.pk}", 204)
    assert "revoked" in agent.get("/me", 401)["error"]["message"]
    admin.delete(f"/keys/{owner.key.pk}", 204)
    owner.get("/me", 401)


def test_keys_end_with_their_person(owner, agent, teammate, admin):
    admin.delete("/members/olive")
    User.objects.filter(username="theo").update(is_active=False)
    assert [me(caller.token).status_code for caller in (owner, agent, teammate)] == [401] * 3


def test_a_read_only_key_reads_and_changes_nothing(admin, agent):
    memory = admin.remember("Staging uses port 6543.", share=True)
    proposal = agent.remember("Lunch is at noon.", share=True)
    reader = Caller(admin.membership, read_only=True)
    before = snapshot()

    reader.post("/memories", {"text": "New."}, 403)
    reader.patch(f"/memories/{memory['id']}", {"text": "New."}, 403)
    reader.delete(f"/memories/{memory['id']}", 403)
    reader.post("/capture", {"session": "s", "messages": [], "end": True}, 403)
    reader.post("/feedback", {"verdict": "missed"}, 403)
    reader.post("/keys", status=403)
    reader.approve(proposal, 403)
    reader.upload({"a/SKILL.md": "Steps."}, 403)

    assert snapshot() == before
    assert ids(reader.search("staging port")) == [memory["id"]]
    assert ids(reader.recall("staging port", task="new")["items"]) == [memory["id"]]
    assert reader.list("/tasks") == []
