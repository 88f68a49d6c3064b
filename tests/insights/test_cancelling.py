import pytest

from hub.jobs import runner, sweeper
from hub.jobs.actions import cancel, retry
from hub.jobs.models import Job
from hub.sources.models import Source
from tests.cast import run_job


@pytest.fixture
def job(owner):
    return Job.objects.create(team=owner.team, user=owner.user, kind="index")


def run(job, monkeypatch, meanwhile=lambda: None):
    """Whether its result was stored, and its state afterwards."""
    stored = []

    def handler(_job):
        meanwhile()
        return lambda: stored.append(job)

    monkeypatch.setattr(runner, "import_string", lambda _name: handler)
    run_job(job.pk)
    job.refresh_from_db()
    return bool(stored), job.state


def test_a_cancelled_job_runs_only_after_a_retry(job, owner, monkeypatch):
    owner.post(f"/jobs/{job.pk}/cancel", status=204)
    owner.post(f"/jobs/{job.pk}/cancel", status=409)
    sweeper.sweep()
    assert run(job, monkeypatch) == (False, "cancelled")
    assert owner.get("/status")["jobs"] == {"pending": 0, "failed": 0}
    owner.post(f"/jobs/{job.pk}/retry", status=204)
    assert run(job, monkeypatch) == (True, "done")
    owner.post(f"/jobs/{job.pk}/cancel", status=409)
    assert [e["action"] for e in owner.list("/audit?action=job")] == ["job.retry", "job.cancel"]


def test_a_running_job_stores_nothing_after_a_cancel(job, owner, monkeypatch):
    assert run(job, monkeypatch, lambda: cancel(owner.actor, job)) == (False, "cancelled")


def test_nor_after_a_cancel_and_a_retry(job, owner, monkeypatch):
    def meanwhile():
        cancel(owner.actor, job)
        retry(owner.actor, job)

    assert run(job, monkeypatch, meanwhile) == (False, "waiting")


def test_a_late_failure_does_not_revive_it(job, owner, monkeypatch):
    def meanwhile():
        cancel(owner.actor, job)
        raise ValueError

    assert run(job, monkeypatch, meanwhile) == (False, "cancelled")


def test_the_page_filters_shows_errors_and_comes_back(job, owner, admin):
    Job.objects.update(state="failed", error="ValueError: private words")
    assert "private words" in owner.browser.get("/t/acme/jobs?state=failed").text
    assert job.pk not in owner.browser.get("/t/acme/jobs?state=done").text
    page = admin.browser.get("/t/acme/jobs").text
    assert "ValueError" in page and "private words" not in page
    answer = admin.browser.post(f"/t/acme/jobs/{job.pk}/cancel", {"query": "?state=failed"})
    assert answer.url == "/t/acme/jobs?state=failed"
    assert owner.list("/jobs")[0]["state"] == "cancelled"


@pytest.mark.parametrize(
    ("state", "offered"), [("running", ["cancel"]), ("failed", ["cancel", "rerun"]), ("done", [])]
)
def test_the_page_offers_what_can_be_done(job, owner, state, offered):
    Job.objects.update(state=state)
    page = owner.browser.get(f"/t/acme/jobs?state={state}").text
    assert [one for one in ("cancel", "rerun") if f"/jobs/{job.pk}/{one}" in page] == offered


def test_the_page_links_to_what_a_job_is_about_for_those_who_may_read_it(owner, admin):
    asset = owner.post("/assets", {"kind": "chat", "name": "Salaries"})["id"]
    source = Source.objects.create(membership=owner.membership, url="https://git.test/acme/plans")
    for kind, arguments in [("scenarios", {"asset": asset}), ("sync", {"source": source.pk})]:
        Job.objects.create(team=owner.team, user=owner.user, kind=kind, arguments=arguments)
    page = owner.browser.get("/t/acme/jobs").text
    assert f'/assets/{asset}">Salaries</a>' in page
    assert f'/sources/{source.pk}">git.test/acme/plans</a>' in page
    page = admin.browser.get("/t/acme/jobs").text
    assert not [word for word in ("Salaries", asset, "plans", source.pk) if word in page]
