from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assets.actions.assets import team_memory
from assets.models import Entry, EntryLink, Feedback, Revision
from hub.insights.overview import overview
from hub.insights.periods import Period
from hub.recall.models import Pack
from hub.web.views.insights.charts import Series, chart
from reviews.models import Proposal
from tests.cast import ids


def ago(days):
    return timezone.now() - timedelta(days=days)


def listed(caller, concern):
    """The entries behind a figure, on which the figure, the API and the page must agree."""
    found = ids(caller.list(f"/overview/entries?concern={concern}"))
    page = caller.browser.get(f"/t/acme/overview/entries?concern={concern}")
    assert [revision.entry_id for revision, _rivals in page.context["entries"]] == found
    assert caller.get("/overview")["entries"][concern] == len(found)
    if concern != "unsourced":
        assert caller.browser.get(f"/t/acme/overview/count?concern={concern}").text == str(
            len(found)
        )
    return found


def test_an_empty_team_has_no_rates(admin):
    figures = admin.get("/overview?days=7")
    assert figures["helpful_rate"] is figures["provenance_coverage"] is None
    assert [day["recalls"] for day in figures["days"]] == [0] * 7
    assert "No recalls in this period" in admin.browser.get("/t/acme/overview").text


def test_the_queue_by_age_and_by_day(agent, reviewer, teammate):
    written = [agent.remember(f"Idea {letter}.", share=True) for letter in "abc"]
    reviewer.reject(written[2])
    for outcome, age in zip(written, (10, 2, 4), strict=True):
        Proposal.objects.filter(pk=outcome["proposal"]).update(created_at=ago(age))
    Proposal.objects.filter(state="rejected").update(decided_at=ago(1))

    figures = reviewer.get("/overview?days=7")
    assert figures["queue"]["size"] == 2
    assert figures["queue"]["older_than"] == {"1": 2, "3": 1, "7": 1, "30": 0}
    assert [day["queue"] for day in figures["days"]] == [1, 1, 2, 2, 3, 2, 2]
    assert teammate.get("/overview")["queue"]["size"] == 0


def test_what_is_stale(owner, admin):
    due, expired, old, validated, withdrawn, _fresh = (
        owner.remember(f"Note {letter}.")["id"] for letter in "abcdef"
    )
    Entry.objects.update(validated_at=None)
    Entry.objects.filter(pk__in=[due, withdrawn]).update(review_by=ago(1))
    Revision.objects.filter(entry=expired).update(valid_to=ago(1))
    Revision.objects.filter(entry__in=[old, validated]).update(recorded_at=ago(181))
    Entry.objects.filter(pk=validated).update(validated_at=ago(179))
    owner.delete(f"/memories/{withdrawn}")
    assert listed(owner, "stale") == [due, expired, old]
    assert listed(admin, "stale") == []
    assert admin.get("/overview")["entries"]["live"] == 0


def test_a_long_list_of_entries_is_paged(owner, monkeypatch):
    monkeypatch.setattr("hub.web.views.insights.lists.PAGE_SIZE", 2)
    written = [owner.remember(f"Note {letter}.")["id"] for letter in "abc"]
    path = "/t/acme/overview/entries?concern=unused"
    first = owner.browser.get(path).context
    second = owner.browser.get(f"{path}&after={first['next']}").context
    assert [one.entry_id for one, _rivals in first["entries"] + second["entries"]] == written
    assert second["next"] is None


def test_what_is_unused(admin, agent, teammate):
    used = admin.remember("The ledger listens on port 8443.", share=True)["id"]
    unused = admin.remember("Lunch is at noon.", share=True)["id"]
    assert ids(agent.recall("Which port does the ledger listen on?")["items"]) == [used]
    admin.patch(f"/memories/{used}", {"text": "The ledger listens on port 8443, with TLS."})
    assert listed(admin, "unused") == [unused]
    assert set(listed(teammate, "unused")) == {used, unused}
    Pack.objects.update(created_at=ago(31))
    assert set(listed(admin, "unused")) == {used, unused}


def test_a_conflict_needs_two_sides_that_are_live_and_readable(owner, admin):
    shared = admin.remember("Lunch is at noon.", share=True)["id"]
    private = owner.remember("We eat late.")["id"]
    EntryLink.objects.create(source_id=private, target_id=shared, kind="conflicts_with")
    assert listed(owner, "conflicting") == [shared, private]
    assert listed(admin, "conflicting") == []
    owner.delete(f"/memories/{private}")
    assert listed(owner, "conflicting") == []


def test_coverage_is_of_atoms(owner):
    owner.remember("Lunch is at noon.", evidence=["4be1f0a", "https://example.com"])
    bare = owner.remember("Builds run at night.")["id"]
    owner.upload({"a/SKILL.md": "---\nname: a\ndescription: b\n---\nc", "a/run.sh": "ls"})
    assert listed(owner, "unsourced") == [bare]
    figures = owner.get("/overview")
    assert (figures["provenance_coverage"], figures["entries"]["live"]) == (0.5, 3)
    assert owner.browser.get("/t/acme/overview/count?concern=unsourced").text == "50%"


def test_recalls_are_counted_for_reviewers_but_queries_stay_private(
    owner, agent, teammate, reviewer, outsider
):
    owner.remember("The offsite is in Zanzibar.")
    tokens = owner.recall("Where is the offsite?", session="secret", task="Plan")["tokens"]
    agent.recall("lunch")
    counted = [caller.get("/overview") for caller in (owner, reviewer, agent, teammate, outsider)]
    assert [figures["recalls"] for figures in counted] == [2, 2, 1, 0, 0]
    assert counted[1]["tokens"] == tokens > 0
    assert [pack["query"] for pack in owner.list("/packs")] == ["lunch", "Where is the offsite?"]
    seen = reviewer.list("/packs")[1]
    assert (seen["user"], seen["tokens"]) == ("olive", tokens)
    assert seen["query"] is seen["session"] is seen["task"] is None
    assert "offsite" in owner.browser.get("/t/acme/overview/recalls").text
    page = reviewer.browser.get("/t/acme/overview/recalls").text
    assert "offsite" not in page and "secret" not in page


def test_rates_and_who_reads_feedback(owner, agent, teammate, admin):
    shared = admin.remember("Lunch is at noon.", share=True)["id"]
    private = owner.remember("Builds run at night.")["id"]
    for verdict in ("helpful", "helpful", "outdated", "wrong"):
        agent.post("/feedback", {"verdict": verdict, "item": shared, "note": "open"})
    agent.post("/feedback", {"verdict": "missed", "item": shared, "note": "miss"})
    agent.post("/feedback", {"verdict": "missed", "note": "bare miss"})
    owner.post("/feedback", {"verdict": "missed", "item": private, "note": "private"})

    def notes(caller):
        return {given["note"] for given in caller.list("/feedback")}

    assert notes(teammate) == {"open"}
    assert notes(admin) == notes(agent) == {"open", "miss", "bare miss"}
    assert notes(owner) == {"open", "miss", "bare miss", "private"}
    figures = admin.get("/overview")
    assert (figures["helpful_rate"], figures["wrong_rate"]) == (0.5, 0.25)
    assert len(admin.list("/feedback?verdict=helpful")) == 2
    assert "bare miss" in admin.browser.get("/t/acme/overview/feedback?verdict=missed").text


def test_feedback_on_what_is_purged_or_private_history_is_hidden(owner, admin):
    asset = owner.add_asset()
    edited, purged = (owner.remember(text, asset=asset)["id"] for text in ("Note a.", "Idea b."))
    owner.post("/feedback", {"verdict": "helpful", "item": edited})
    owner.patch(f"/memories/{edited}", {"text": "Note c."})
    admin.approve(owner.patch(f"/assets/{asset}", {"visibility": "team"}))
    owner.post("/feedback", {"verdict": "helpful", "item": purged})
    Feedback.objects.update(created_at=timezone.now())
    admin.delete(f"/memories/{purged}?purge=true")
    assert [given["item"] for given in owner.list("/feedback")] == [edited]
    assert admin.list("/feedback") == []


def test_days_are_those_of_the_active_zone(owner):
    # Berlin's clocks went forward on 29 March 2026, so that day ended at 22:00 UTC.
    for minute in (
        datetime(2026, 3, 29, 21, 59, tzinfo=UTC),
        datetime(2026, 3, 29, 22, tzinfo=UTC),
    ):
        Pack.objects.filter(pk=owner.recall("lunch")["pack"]).update(created_at=minute)
    with timezone.override("Europe/Berlin"):
        days = overview(owner.actor, Period(date(2026, 3, 30), 3)).days
    assert [day.recalls for day in days] == [0, 1, 1]
    assert len(owner.list("/packs?day=2026-03-29")) == 2


def test_bad_filters_are_refused_by_name(owner):
    for query in ("days=0", "days=x", "day=9999-12-31", "day=May", "verdict=fine"):
        assert owner.get(f"/feedback?{query}", 400)["error"]["field"] == query.partition("=")[0]
        assert owner.browser.get(f"/t/acme/overview/feedback?{query}").status_code == 400
    assert owner.list("/packs?day=0001-01-01") == []


@pytest.mark.parametrize(("peak", "top"), [(1, 2), (3, 4), (9, 10), (11, 12), (4100, 6000)])
def test_bars_stack_under_a_round_top(peak, top):
    drawn = chart([date(2026, 1, 1)], Series("a", "", [1]), Series("b", "", [peak - 1]))
    assert drawn.top == top
    assert [part.y for part in drawn.bars[0].segments] == [top - 1, top - peak]


def test_queries_do_not_grow_with_rows(team, admin, agent):
    pages = ["overview", "audit", "jobs", f"assets/{team_memory(team).pk}/usage"]
    pages += ["overview/recalls", "overview/feedback", "overview/entries?concern=unsourced"]
    admin.put(f"/agents/Builder/bindings/{team_memory(team).pk}")

    def add(letter):
        item = admin.remember(f"Note {letter}.", share=True)["id"]
        agent.remember(f"Idea {letter}.", share=True)
        agent.recall("note", task=letter)
        admin.say(f"Hello {letter}.", session=letter)
        agent.post("/feedback", {"verdict": "helpful", "item": item})

    def queries(page):
        with CaptureQueriesContext(connection) as made:
            assert admin.browser.get(f"/t/acme/{page}").status_code == 200
        return len(made)

    add("a")
    queries("jobs")  # signs in
    few = {page: queries(page) for page in pages}
    for letter in "bcd":
        add(letter)
    assert {page: queries(page) for page in pages} == few
