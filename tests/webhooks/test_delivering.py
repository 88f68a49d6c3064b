"""Signatures, retries, and receivers that misbehave."""

import logging
import re
import socket
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from django.utils.http import http_date

from hub.jobs.lanes import lane_of
from hub.jobs.models import Job
from hub.webhooks import sending
from hub.webhooks.models import Delivery, Notice, Webhook
from hub.webhooks.signing import signed_headers
from tests.cast import run_job
from tests.tables import tables_holding
from tests.webhooks.steps import (
    TOKEN,
    add_webhook,
    deliveries,
    fail,
    pass_time,
    receiving,
    send,
    waiting_jobs,
)

MANUAL = Path(__file__).parents[2] / "docs/reference/monitoring.md"


@pytest.fixture(scope="module")
def verify():
    """The manual's own snippet."""
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], names)
    return names["is_genuine"]


def publish(admin, text="Lunch is at noon."):
    admin.remember(text, share=True)
    send()


def try_out(admin, webhook):
    admin.post(f"/webhooks/{webhook['id']}/test", status=202)
    send()
    return deliveries(admin, webhook)[0]


def test_the_signature_is_that_of_the_standards_own_library():
    secret = "whsec_" + "bWVtb3J5IGh1YiB0ZXN0cyBvbmx5LCAzMiBieXRlcyE="
    assert signed_headers([secret], "msg_one", 1_800_000_000, b'{"text":"Hi"}') == {
        "webhook-id": "msg_one",
        "webhook-timestamp": "1800000000",
        "webhook-signature": "v1,YGvTKPiZLjUQKU9hc/GRAdLGeRvbdHpRv0jTytwmW6s=",
    }


def test_the_manual_verifies_a_message_and_no_other(webhook, receiver, admin, verify):
    publish(admin)
    [one], secret = receiver.received, webhook["secret"]
    assert one.path == f"/services/{TOKEN}?key={TOKEN}"
    assert one.headers["content-type"] == "application/json"
    assert verify(secret, one.headers, one.body)
    assert not verify(secret, one.headers, one.body + b" ")
    assert not verify(secret, one.headers | {"webhook-id": "msg_other"}, one.body)
    assert not verify(secret, {}, one.body)
    assert not verify(secret, signed_headers([secret], "msg_old", 1, one.body), one.body)


def test_the_old_secret_signs_for_a_day_after_a_rotation(webhook, receiver, admin, verify):
    secrets = webhook["secret"], admin.post(f"/webhooks/{webhook['id']}/secret")["secret"]
    try_out(admin, webhook)
    pass_time(hours=25)
    try_out(admin, webhook)
    valid = [[verify(key, one.headers, one.body) for key in secrets] for one in receiver.received]
    assert valid == [[True, True], [False, True]]


def test_retries_span_hours_under_one_id_and_raise_no_event(webhook, receiver, admin):
    receiver.status = 500
    publish(admin)
    waits = []
    while (delivery := Delivery.objects.get()).state == "waiting":
        waits.append(delivery.due_at - timezone.now())
        send(seconds=waits[-1].total_seconds() - 10)
        assert len(receiver.received) == len(waits)
        send(seconds=11)
    assert waits == sorted(waits)
    assert timedelta(hours=17) < sum(waits, timedelta()) < timedelta(hours=20)
    [shown] = deliveries(admin, webhook)
    assert (shown["state"], shown["attempts"], shown["status"]) == ("failed", 8, 500)
    assert shown["error"] == "The receiver answered with status 500."
    assert admin.get("/status")["jobs"]["failed"] == 0

    receiver.status = 204
    admin.post(f"/webhooks/{webhook['id']}/deliveries/{shown['id']}/redeliver", status=202)
    send()
    assert [(one["state"], one["error"]) for one in deliveries(admin, webhook)] == [
        ("delivered", "")
    ]
    sent = [(one.headers["webhook-id"], one.body) for one in receiver.received]
    assert sent == [(shown["id"], sent[0][1])] * 9


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_all_of_a_webhooks_deliveries(webhook, receiver, admin, agent, as_date):
    later = http_date(timezone.now().timestamp() + 3600) if as_date else "3600"
    receiver.status, receiver.headers = 429, {"Retry-After": later}
    publish(admin)
    receiver.status, receiver.headers = 200, {}
    agent.remember("Builds run at night.", share=True)
    send(minutes=25)
    agent.remember("Staging uses port 6543.", share=True)
    send(minutes=25)
    assert len(receiver.received) == 1
    send(minutes=11)
    assert [one["data"]["count"] for one in receiver.messages("proposal.needs_review")] == [2]
    assert [one["state"] for one in deliveries(admin, webhook)] == ["delivered", "delivered"]


def test_a_receiver_that_is_gone_is_paused(webhook, receiver, admin):
    receiver.status = 410
    publish(admin)
    assert admin.get(f"/webhooks/{webhook['id']}")["paused"]
    assert deliveries(admin, webhook)[0]["state"] == "failed"
    assert admin.list("/audit")[0]["action"] == "webhook.update"


def test_a_redirect_is_not_followed(webhook, receiver, admin, settings):
    with receiving(settings) as other:
        receiver.status, receiver.headers = 307, {"Location": other.url}
        delivery = try_out(admin, webhook)
    assert not other.received
    assert delivery["state"] == "failed"
    assert "redirects (307)" in delivery["error"]


def test_time_is_bounded_and_the_reply_is_never_read(webhook, receiver, admin, monkeypatch):
    receiver.headers = {"Content-Length": str(10**12)}
    assert try_out(admin, webhook)["state"] == "delivered"
    monkeypatch.setattr(sending, "SECONDS", 0.05)
    receiver.status = None
    assert try_out(admin, webhook)["error"] == "The receiver did not answer in time."


def test_a_team_takes_one_slot_of_a_lane_that_no_other_work_uses(
    receiver, admin, outsider, settings
):
    for caller in (admin, admin, admin, outsider):
        add_webhook(caller, receiver)
    for caller in (admin, outsider):
        caller.remember("Lunch is at noon.", share=True)
    pass_time(seconds=6)
    pass_time(seconds=6)
    assert sorted(waiting_jobs().values_list("team", flat=True)) == [
        admin.team.pk,
        outsider.team.pk,
    ]
    others = {lane_of(kind, "") for kind in settings.HUB_JOBS if kind not in ("webhook", "mail")}
    assert lane_of("webhook", "") not in others
    send()
    assert len(receiver.received) == 4


def test_a_delivery_outlives_its_job_whose_failure_is_no_event(webhook, receiver, admin):
    admin.remember("Lunch is at noon.", share=True)
    pass_time(seconds=6)
    fail(waiting_jobs().get(), "LeaseExpired: the worker stopped")
    assert not Notice.objects.exists()
    send(minutes=1)
    assert deliveries(admin, webhook)[0]["state"] == "delivered"

    admin.post(f"/webhooks/{webhook['id']}/test")
    admin.post(f"/jobs/{waiting_jobs().get().pk}/cancel")
    send()
    assert "was cancelled" in deliveries(admin, webhook)[0]["error"]


def test_an_attempt_that_was_not_stored_is_made_again(webhook, receiver, admin):
    admin.post(f"/webhooks/{webhook['id']}/test")
    job = waiting_jobs().get()
    sending.send_delivery(job)  # and its worker dies
    run_job(job.pk)
    first, second = (one.headers["webhook-id"] for one in receiver.received)
    assert first == second


def test_private_hosts_need_the_operators_word(webhook, receiver, admin, settings):
    def refusal(url):
        return admin.post("/webhooks", {"name": "n", "url": url}, 400)["error"]["message"]

    settings.HUB_WEBHOOK_ALLOWED_HOSTS = []
    settings.HUB_LLM_ALLOWED_HOSTS = settings.HUB_GIT_ALLOWED_HOSTS = [receiver.host]
    assert "private network" in refusal(receiver.url)
    assert "private network" in refusal(f"https://localhost:{receiver.server_port}/")
    assert "Use HTTPS" in refusal("http://receiver.invalid/")
    assert "password" in refusal("https://me:pass@receiver.invalid/")
    assert "private network" in try_out(admin, webhook)["error"]
    assert not receiver.received


def test_a_name_is_checked_by_what_it_resolves_to_at_each_attempt(
    receiver, admin, settings, monkeypatch
):
    host = f"receiver.invalid:{receiver.server_port}"
    webhook = add_webhook(admin, receiver, url=f"https://{host}/")
    found = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", receiver.server_port))]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **options: found)
    assert "private network" in try_out(admin, webhook)["error"]
    settings.HUB_WEBHOOK_ALLOWED_HOSTS = [host]
    assert "certificate" in try_out(admin, webhook)["error"]  # it connects, and finds no TLS


def test_url_and_secret_are_nowhere_to_be_read(receiver, admin, caplog):
    caplog.set_level(logging.DEBUG)
    body = {"name": "Channel", "url": receiver.url}
    webhook = admin.call("post", "/webhooks", body, **{"Idempotency-Key": "one"})
    path = f"/webhooks/{webhook['id']}"
    admin.call("patch", path, {"url": receiver.url}, **{"Idempotency-Key": "two"})
    receiver.status = 500
    publish(admin)
    shown = [admin.get(path), admin.list("/webhooks"), deliveries(admin, webhook), caplog.text]
    shown += [admin.browser.get(f"/t/acme{page}").text for page in (path, "/webhooks")]
    for secret in (TOKEN, webhook["secret"].removeprefix("whsec_")):
        assert not tables_holding(secret)
        assert secret not in str(shown)
    assert shown[0]["host"] == receiver.host


def test_another_secret_key_is_explained_and_cured(webhook, receiver, admin, settings, verify):
    settings.SECRET_KEY, path = "another", f"/webhooks/{webhook['id']}"
    assert "HUB_SECRET_KEY has changed" in try_out(admin, webhook)["error"]
    assert admin.get(path)["host"] == ""
    admin.patch(path, {"url": receiver.url})
    secret = admin.post(f"{path}/secret")["secret"]
    try_out(admin, webhook)
    [one] = receiver.received
    assert verify(secret, one.headers, one.body)


def test_old_deliveries_expire_and_a_deletion_leaves_nothing(webhook, admin):
    publish(admin)
    pass_time(days=29)
    try_out(admin, webhook)
    pass_time(days=2)
    assert [one["type"] for one in deliveries(admin, webhook)] == ["webhook.test"]
    admin.remember("Builds run at night.", share=True)
    admin.post(f"/webhooks/{webhook['id']}/test")
    admin.delete(f"/webhooks/{webhook['id']}", 204)
    assert tables_holding(webhook["id"]) == {"audit_event"}
    Notice.objects.create(webhook_id=webhook["id"])  # by a write that was under way
    send()
    assert not Notice.objects.exists()


def test_deleting_a_team_leaves_nothing(webhook, admin, agent, team):
    publish(admin)
    agent.remember("Builds run at night.", share=True)
    team.delete()
    assert not any(model.objects.exists() for model in (Webhook, Notice, Delivery, Job))
