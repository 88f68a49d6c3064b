import csv
import io
from datetime import UTC, datetime

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assets.actions.audit import find_events
from hub.audit.models import Event
from hub.insights import export


def rows_of(response):
    body = response.getvalue().decode()
    assert body.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(body[1:], newline="")))


@pytest.mark.parametrize(
    "value",
    [
        *("=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\x01=1", "\u200b=1", "＝1", "＋1", "\u3000＠a"),
        *("007", "1e5", "1-2", "2026-01-02", "０７", "MARCH1", "Sept 2", "Dec-25", "三月五日"),
        *("TRUE", "#N/A", "(5)", "$5", ".5", "'quoted"),
    ],
)
def test_what_a_spreadsheet_would_change_gets_an_apostrophe(value):
    assert export.as_text(value) == f"'{value}"


@pytest.mark.parametrize("value", ["", "olive", "Marketing", "团队", "a=b; c", '{"n": -1}'])
def test_words_stay_as_they_are(value):
    assert export.as_text(value) == value


def test_no_formula_starts_after_another_separator():
    assert export.as_text("a;=1\t +2\n@b") == "a;'=1\t' +2\n'@b"


def test_filters_are_the_same_in_the_api_the_page_and_the_files(admin, agent):
    asset = admin.add_asset(name="=Plans, 计划")
    agent.remember("Lunch is at noon.", share=True)
    Event.objects.filter(asset=asset).update(created_at=datetime(2020, 5, 1, 23, 30, tzinfo=UTC))
    expected = {
        "user=OLIVE&action=proposal": ["proposal.open"],
        "agent=builder": ["proposal.open"],
        "action=agent.create": ["agent.create"],
        f"asset={asset}": ["asset.create"],
        "asset=plans": ["asset.create"],
        "since=2020-05-01&until=2020-05-01": ["asset.create"],
        "since=2020-05-02&until=2020-05-03": [],
        "since=0001-01-01&until=9999-12-31&user=nobody": [],
    }
    for query, actions in expected.items():
        page = admin.browser.get(f"/t/acme/audit?{query}")
        assert [event.action for event, *_shown in page.context["events"]] == actions, query
        for rows in (
            admin.list(f"/audit?{query}"),
            rows_of(admin.client.get(f"/api/v1/audit.csv?{query}")),
            rows_of(admin.browser.get(f"/t/acme/audit.csv?{query}")),
        ):
            assert [row["action"] for row in rows] == actions, query
    [row] = rows_of(admin.client.get("/api/v1/audit.csv?asset=plans"))
    assert (row["label"], row["created_at"]) == ("'=Plans, 计划", "2020-05-01T23:30:00+00:00")
    with timezone.override("Asia/Shanghai"):
        assert not find_events(admin.actor, {"until": datetime(2020, 5, 1, tzinfo=UTC).date()})


def test_a_private_asset_is_in_nobody_elses_file(owner, admin):
    owner.add_asset(name="Leaving Acme")
    for caller, seen in ((owner, True), (admin, False)):
        assert ("Leaving" in str(rows_of(caller.client.get("/api/v1/audit.csv")))) is seen


def test_the_page_words_events_and_links_to_what_is_still_there(admin):
    kept, purged = (
        admin.remember(text)["id"] for text in ("Lunch is at noon.", "Builds are slow.")
    )
    admin.delete(f"/memories/{kept}")
    admin.delete(f"/memories/{purged}?purge=true")
    admin.patch("/team", {"name": "Acme 2"})
    page = admin.browser.get("/t/acme/audit").text
    assert ">Withdrew an entry</b>" in page and "Acme → Acme 2" in page
    assert f"/memories/{kept}" in page and f"/memories/{purged}" not in page


def test_pages_add_up(team, admin):
    Event.objects.bulk_create(Event(team=team, action="x", target=str(n)) for n in range(60))
    first = admin.browser.get("/t/acme/audit?action=x").context
    second = admin.browser.get(f"/t/acme/audit?action=x&before={first['older']}").context
    shown = [int(event.target) for event, *_shown in first["events"] + second["events"]]
    assert (shown, second["older"]) == (list(reversed(range(60))), None)


def test_under_asgi_a_batch_is_read_only_when_it_is_to_be_sent(team, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 2)
    Event.objects.bulk_create(Event(team=team, action="x", target=f"t{n}") for n in range(5))
    events = Event.objects.filter(action="x")

    @async_to_sync
    async def first_batch():
        chunks = aiter(export.events_csv(events, "audit.csv"))
        await anext(chunks)
        return await anext(chunks)

    with CaptureQueriesContext(connection) as made:
        assert first_batch().count(b"\n") == 2
    assert len(made) == 1
    whole = rows_of(export.events_csv(events, "audit.csv"))
    assert [row["target"] for row in whole] == ["t4", "t3", "t2", "t1", "t0"]
