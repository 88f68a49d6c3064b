from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hub.llm.models import Spend
from hub.llm.spending import resume_within_budget
from tests.scripted import refused, said


def test_jobs_wait_until_the_budget_is_raised(work, model, owner, admin, outsider):
    admin.patch("/model", {"daily_tokens": 200})
    job = work.start("a", "b", "c")  # 110 tokens each
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(1)
    assert (job.state, job.attempts, job.run_at, len(model.calls)) == ("waiting", 0, midnight, 2)
    assert owner.get("/status")["model"]["state"] == "budget_spent"
    for page in ("jobs", "model"):
        assert "budget is spent" in owner.browser.get(f"/t/acme/{page}").text
    admin.post("/model/test", status=409)
    assert work.start(by=outsider).state == "done"

    admin.patch("/model", {"daily_tokens": 1000})
    assert (work.attempt(job).state, owner.get("/model")["spent_today"]) == ("done", 330)


def test_or_until_the_next_day(work, admin):
    admin.patch("/model", {"daily_tokens": 100})
    job = work.start("a", "b")
    assert work.finish(job).state == "waiting"
    Spend.objects.update(day=F("day") - 1)
    assert work.finish(job).state == "done"


def test_the_operator_caps_what_is_spent_of_the_hubs_model(work, own_model, admin, settings):
    settings.HUB_LLM_DAILY_TOKENS = 100
    assert admin.patch("/model", {"daily_tokens": 5000})["active"]["daily_tokens"] == 5000
    assert admin.patch("/model", {"source": "hub"})["active"]["daily_tokens"] == 100
    assert admin.patch("/model", {"daily_tokens": 101}, 400)["error"]["field"] == "daily_tokens"
    job = work.start("a", "b")
    due = job.run_at
    resume_within_budget()
    assert work.attempt(job).run_at == due
    settings.HUB_LLM_DAILY_TOKENS = 1000
    resume_within_budget()
    assert work.attempt(job).state == "done"


def test_spend_counts_failed_calls_and_estimates_what_is_not_reported(work, model, owner, outsider):
    model.answer("facts", "Nonsense.", {}, refused(500), said("{}", usage=None))
    work.start(), work.start()
    Spend.objects.update(day=F("day") - 1)
    work.start()
    spend = owner.get("/model/spend")
    today, yesterday = spend["days"]
    del yesterday["day"]
    assert yesterday == {
        "purpose": "facts",
        "calls": 3,
        "failed": 2,
        "estimated": 0,
        "input_tokens": 200,
        "output_tokens": 20,
    }
    assert today["estimated"] == 1 and today["input_tokens"] > 50 and today["output_tokens"] > 0
    assert (spend["total"]["calls"], owner.get("/model/spend?days=1")["days"]) == (4, [today])
    assert outsider.get("/model/spend")["days"] == []


def test_the_page_takes_no_more_queries_for_more_spend(model, admin):
    def queries(back):
        day = timezone.now().date() - timedelta(back)
        Spend.objects.create(team=admin.team, day=day, purpose="facts", calls=1, input_tokens=1200)
        with CaptureQueriesContext(connection) as captured:
            assert f"{1200 * back:,}" in admin.browser.get("/t/acme/model").text
        return len(captured)

    queries(1)
    assert queries(2) == queries(3)
