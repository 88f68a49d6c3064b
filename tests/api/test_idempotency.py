from datetime import timedelta

import pytest
from django.utils import timezone

from hub.replays.actions import expire_replays
from hub.replays.models import Replay
from tests.tables import snapshot

CAPTURE = {"session": "s", "messages": [{"role": "user", "content": "Hello."}]}


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/capture", CAPTURE, 202),
        ("/memories", {"text": "Lunch is at noon."}, 201),
        ("/assets", {"kind": "chat", "name": "Notes"}, 201),
        ("/tasks", {"name": "Move"}, 201),
        ("/feedback", {"verdict": "missed"}, 201),
    ],
)
def test_a_repeat_gets_the_answer_and_not_the_effect(agent, path, body, status):
    first = agent.call("post", path, body, status, idempotency_key="k")
    before = snapshot()
    assert agent.call("post", path, body, status, idempotency_key="k") == first
    assert snapshot() == before


def test_a_repeated_verdict_or_delete_succeeds_again(agent, reviewer):
    written = agent.remember("Lunch is at noon.", share=True)
    for _ in range(2):
        reviewer.call("post", f"/proposals/{written['proposal']}/approve", idempotency_key="a")
    path = f"/memories/{agent.remember('Mine.')['id']}"
    for _ in range(2):
        assert agent.call("delete", path, status=204, idempotency_key="b") is None


def test_a_query_is_saved_once(owner):
    body = {"name": "Ports", "query": "port"}
    first = owner.call("post", "/queries", body, 201, idempotency_key="k")
    assert owner.call("post", "/queries", body, 201, idempotency_key="k") == first
    assert owner.list("/queries") == [first]


def test_it_names_one_request_of_one_key(agent, other_agent):
    agent.call("post", "/tasks", {"name": "Move"}, idempotency_key="k")
    for path, body in [("/tasks", {"name": "Stay"}), ("/agents", {"name": "Move"})]:
        refusal = agent.call("post", path, body, 409, idempotency_key="k")
        assert refusal["error"]["field"] == "Idempotency-Key"
    other_agent.call("post", "/tasks", {"name": "Stay"}, 201, idempotency_key="k")


def test_a_refusal_is_not_kept(agent):
    agent.call("post", "/memories", {"text": "A.", "asset": "ast_none"}, 404, idempotency_key="k")
    agent.call("post", "/memories", {"text": "A."}, 201, idempotency_key="k")


def test_a_secret_is_neither_made_nor_shown_twice(owner):
    owner.call("post", "/keys", status=201, idempotency_key="k")
    owner.call("post", "/keys", status=409, idempotency_key="k")
    assert len(owner.list("/keys")) == 2


def test_answers_are_kept_for_a_day(agent):
    def feedback():
        expire_replays()
        return agent.call("post", "/feedback", {"verdict": "missed"}, idempotency_key="k")

    first = feedback()
    Replay.objects.update(created_at=timezone.now() - timedelta(hours=23))
    assert feedback() == first
    Replay.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert feedback() != first
