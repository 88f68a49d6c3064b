"""What a run asks, and what it proposes."""

import pytest

from assets.models import Asset
from hub.jobs.models import Job
from hub.jobs.runner import MAX_ATTEMPTS, claim
from hub.llm.models import Spend
from hub.pipeline.digests import proposing
from hub.pipeline.digests.jobs import digest_wiki
from tests.cast import run_job, run_jobs
from tests.digests.steps import (
    ALL,
    BACKUPS,
    DEPLOYING,
    FRIDAYS,
    INDEX,
    LEDGER,
    OF_BACKUPS,
    OF_DEPLOYING,
    OF_OFFICE,
    PAGES,
    ROLLBACK,
    Wiki,
    noting,
)
from tests.scripted import refused, said, skip_waits


def _titles(model):
    return [question["title"] for question in model.asked("digest")]


def _step():
    skip_waits()
    run_job(Job.objects.get(kind="digest", state="waiting").pk)


def test_a_run_proposes_pages_that_cite_page_and_section(admin, model):
    wiki = Wiki(admin)
    run_jobs()
    assert model.calls == []

    before = wiki.live()
    proposed = wiki.run()
    assert set(proposed) == ALL and wiki.live() == before
    assert proposed[LEDGER] == (
        "# ledger\n\nWhat 2 pages say of ledger, as a model read them.\n\n"
        f"- {BACKUPS} ([Backups](../../Backups.md#backups))\n"
        f"- {FRIDAYS} ([Deploying](../../Guides/Deploying.md#deploying))\n"
        f"- {ROLLBACK} ([Deploying > Rolling back](../../Guides/Deploying.md#rolling-back))\n"
    )
    assert "- [ledger](concepts/ledger.md)\n" in proposed[INDEX]
    assert "[summary](summaries/Office%20%28summary%29.md)" in proposed[INDEX]
    assert Spend.objects.get(purpose="digest").calls == 3
    assert len(wiki.status()["proposals"]) == 1

    wiki.decide("approve")
    assert wiki.live().items() >= before.items() and set(wiki.live()) == ALL | set(PAGES)
    status = wiki.status()
    assert [status[key] for key in ("state", "sources", "read", "pages")] == ["idle", 3, 3, 5]


def test_only_what_changed_is_read_and_proposed(wiki, model):
    wiki.run()
    waiting = wiki.status()["proposals"]
    assert set(wiki.run()) == ALL and wiki.status()["proposals"] == waiting
    wiki.decide("approve")
    assert wiki.run() == {} and len(model.calls) == 3

    wiki.write("Guides/Deploying.md", DEPLOYING.replace("15", "20"))
    assert set(wiki.run()) == {OF_DEPLOYING, LEDGER, INDEX}
    assert _titles(model)[3:] == ["Deploying"]


def test_a_moved_page_is_not_read_again(wiki, model):
    wiki.digested().write("Office.md", move_to="Old/Office.md")
    proposed = wiki.run()
    assert proposed.pop(OF_OFFICE) is None and len(model.calls) == 3
    assert set(proposed) == {"_digest/summaries/Old/Office (summary).md", INDEX}


def test_a_fork_and_an_undone_verdict_leave_nothing_to_propose_twice(wiki, owner):
    wiki.run()
    [proposal] = wiki.status()["proposals"]
    wiki.decide("approve")
    fork = owner.post(f"/assets/{wiki.id}/fork")["id"]
    owner.post(f"/assets/{fork}/digest")
    run_jobs()
    assert owner.get(f"/assets/{fork}/digest")["proposals"] == []

    owner.post(f"/proposals/{proposal}/undo")
    assert set(wiki.run()) == ALL and wiki.status()["proposals"] == [proposal]


def test_a_waiting_proposal_that_is_out_of_date_is_replaced(wiki, owner):
    wiki.run()
    [old] = wiki.status()["proposals"]
    wiki.write("Guides/Deploying.md", DEPLOYING.replace("15", "20"))
    proposed = wiki.run()
    assert set(proposed) == ALL and "20 minutes" in proposed[LEDGER]
    assert owner.get(f"/proposals/{old}")["state"] == "replaced"


def test_many_pages_make_few_proposals(wiki, monkeypatch):
    monkeypatch.setattr(proposing, "PAGES_A_PROPOSAL", 1)
    monkeypatch.setattr(proposing, "MAX_PROPOSALS", 2)
    assert set(wiki.run()) == ALL and len(wiki.status()["proposals"]) == 2
    wiki.decide("approve")
    assert set(wiki.live()) >= ALL


def test_what_was_rejected_waits_for_its_source_to_change(wiki, model):
    wiki.run()
    wiki.decide("reject")
    assert wiki.run() == {}

    wiki.write("Guides/Deploying.md", DEPLOYING.replace("15", "20"))
    proposed = wiki.run()
    assert set(proposed) == {OF_DEPLOYING, INDEX} and "Backups" not in proposed[INDEX]
    assert set(wiki.run(afresh=True)) == ALL and len(model.calls) == 7


def test_a_page_that_a_person_removed_or_withdrew_stays_away(wiki, owner):
    wiki.digested().remove(OF_OFFICE)
    owner.delete(wiki.memory(LEDGER))
    proposed = wiki.run()
    assert list(proposed) == [INDEX]
    assert "Office" not in proposed[INDEX] and "ledger" not in proposed[INDEX]


def test_an_edited_page_is_never_overwritten_nor_removed(wiki):
    wiki.digested().write(OF_BACKUPS, "# Backups\n\nAsk Rita.\n")
    wiki.write("Backups.md", "# Backups\n\nThe ledger is backed up every hour.\n")
    assert set(wiki.run()) == {LEDGER, INDEX}
    wiki.decide("approve")
    assert [(one["path"], one["edited"]) for one in wiki.status()["stale"]] == [(OF_BACKUPS, True)]
    wiki.remove("Backups.md")
    assert OF_BACKUPS not in wiki.run()


def test_a_page_that_a_person_renamed_counts_as_edited(wiki):
    wiki.digested().write(LEDGER, move_to="_digest/concepts/books.md")
    assert set(wiki.run()) == {INDEX}


def test_an_edit_made_while_a_proposal_waits_stands(wiki, owner):
    wiki.digested().write("Backups.md", "# Backups\n\nThe ledger is backed up every hour.\n")
    wiki.run()
    wiki.write(OF_BACKUPS, "Ask Rita.")
    owner.post(f"/proposals/{wiki.status()['proposals'][0]}/approve", status=409)
    assert set(wiki.run()) == {LEDGER, INDEX}


def test_a_persons_own_page_in_the_folder_is_neither_read_nor_replaced(owner, model):
    wiki = Wiki(owner, PAGES | {INDEX: "# Mine\n\nThis index is written by hand.\n"})
    assert set(wiki.run()) == ALL - {INDEX} and "Mine" not in _titles(model)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [("Sorry.", "not with the JSON"), (refused(400), "refused"), (said("{", "length"), "cut off")],
)
def test_one_bad_reply_fails_one_page_until_the_next_run(wiki, model, reply, reason):
    model.answer("digest", lambda asked: reply if asked["title"] == "Office" else noting(asked))
    assert set(wiki.run()) == ALL - {OF_OFFICE}
    [failed] = wiki.status()["failed"]
    assert failed["path"] == "Office.md" and reason in failed["reason"]

    model.calls.clear()
    model.answer("digest", noting)
    assert set(wiki.run()) == ALL and _titles(model) == ["Office"]
    assert wiki.status()["failed"] == []


def test_a_model_that_is_down_ends_the_run_and_the_next_resumes(wiki, owner, model):
    model.answer("digest", noting, refused(500))
    owner.post(wiki.url)
    for _ in range(1 + 2 * MAX_ATTEMPTS):
        _step()
    status = wiki.status()
    assert (status["state"], status["read"]) == ("failed", 1) and "HTTP 500" in status["error"]

    model.calls.clear()
    model.answer("digest", noting)
    assert set(wiki.run()) == ALL and _titles(model) == ["Deploying", "Office"]
    assert owner.get("/status")["jobs"]["failed"] == 0


def test_a_spent_budget_pauses_the_run(wiki, owner, model, settings):
    settings.HUB_LLM_DAILY_TOKENS = 100
    owner.post(wiki.url)
    _step(), _step()
    status = wiki.status()
    assert (status["state"], status["read"], len(model.calls)) == ("paused", 1, 1)
    assert status["paused_until"] and status["error"] == ""


def test_a_run_is_started_once_and_can_be_stopped(wiki, owner, model):
    assert owner.post(wiki.url)["state"] == owner.post(wiki.url)["state"] == "running"
    _step()
    assert owner.delete(wiki.url)["state"] == "idle"
    run_jobs()
    assert len(model.calls) == 1 and wiki.status()["proposals"] == []
    assert set(wiki.run()) == ALL and len(model.calls) == 3


def test_a_page_that_changes_while_it_is_read_is_read_again(wiki, owner):
    owner.post(wiki.url)
    job = claim(Job.objects.get(kind="digest").pk)
    commit = digest_wiki(job)
    wiki.write("Backups.md", "# Backups\n\nThe ledger is backed up every hour.\n")
    commit()
    assert wiki.status()["read"] == 0


def test_who_may_run_it(reviewer, teammate, other_agent, model):
    wiki = Wiki(reviewer, visibility="team")
    for caller in (teammate, other_agent):
        caller.post(wiki.url, status=403)
        caller.delete(wiki.url, status=403)
    assert set(wiki.run()) == ALL
    assert teammate.get(wiki.url)["proposals"] == []
    reviewer.post(f"/assets/{reviewer.add_asset()}/digest", status=400)


def test_a_run_ends_when_its_starter_may_no_longer_run_it(reviewer, admin, model):
    wiki = Wiki(admin, visibility="team")
    reviewer.post(wiki.url)
    Asset.objects.filter(pk=wiki.id).update(visibility="private")
    run_jobs()
    assert model.calls == [] and wiki.status()["state"] == "idle"


def test_without_a_model_it_says_so(owner, settings):
    settings.HUB_LLM_URL = ""
    wiki = Wiki(owner, {})
    assert "needs a language model" in owner.post(wiki.url, status=409)["error"]["message"]
    page = owner.browser.get(f"/t/acme{wiki.url}").text
    assert "needs a language model" in page and "Run the digest" not in page
