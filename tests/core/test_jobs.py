import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest
from django.db import connection, connections, transaction
from django.utils import timezone

from assets.models import Task
from hub.errors import Invalid
from hub.jobs import actions, lanes, sweeper
from hub.jobs.actions import enqueue, in_batch
from hub.jobs.models import Job
from hub.jobs.queues import run_next
from hub.jobs.runner import Postponed, claim
from tests.cast import run_job

# What the next runs of the job do first, in their slow half.
interludes = []


def add_task(job):
    """A handler whose effect can be counted."""
    if interludes:
        interludes.pop(0)()

    def commit():
        Task.objects.create(team=job.team, owner=job.user, name=f"attempt {job.attempts}")
        if job.arguments.get("fails"):
            raise ValueError(job.arguments["fails"])

    return commit


@pytest.fixture
def queue(settings, owner):
    settings.HUB_JOBS = settings.HUB_JOBS | {"test": f"{__name__}.add_task"}
    interludes.clear()
    return lambda delay=timedelta(), **given: enqueue(
        "test", owner.team.pk, owner.user.pk, given, delay
    )


@pytest.fixture
def sent(monkeypatch):
    """The lanes that are handed to the broker, which still gets them."""
    ids, send = [], actions.app.send_task

    def spy(name, args, **options):
        send(name, args=args, **options)
        ids.extend(args)

    monkeypatch.setattr(actions.app, "send_task", spy)
    submit = actions._sender.submit
    monkeypatch.setattr(actions._sender, "submit", lambda *call: submit(*call).result())
    return ids


def in_broker():
    with connection.cursor() as cursor:
        cursor.execute("SELECT coalesce(sum(queue_length), 0) FROM pgmq.metrics_all()")
        return cursor.fetchone()[0]


def effects():
    return list(Task.objects.values_list("name", flat=True))


def pass_time(seconds):
    for job in Job.objects.all():
        for name in ("run_at", "lease_until"):
            if moment := getattr(job, name):
                setattr(job, name, moment - timedelta(seconds=seconds))
        job.save()


def test_a_job_delivered_twice_runs_once(queue):
    job = queue()
    interludes.append(lambda: run_job(job.pk))
    run_job(job.pk)
    run_job(job.pk)
    run_job("job_gone")
    assert effects() == ["attempt 1"]


def test_a_job_is_sent_only_if_its_cause_commits(queue, sent, django_capture_on_commit_callbacks):
    before = in_broker()
    with django_capture_on_commit_callbacks(execute=True):
        kept = queue()
        with pytest.raises(Invalid), transaction.atomic():
            queue()
            raise Invalid("The cause fails.")
        assert sent == []
    assert (sent, list(Job.objects.all())) == (["live"], [kept])
    assert in_broker() == before + 1


def test_a_lease_that_expires_is_taken_over_without_a_double_effect(queue, sent):
    job = queue()

    def stall():
        sweeper.sweep()
        assert Job.objects.get().state == "running"
        pass_time(60)
        sweeper.sweep()
        run_next(*sent)

    interludes.append(stall)
    run_job(job.pk)
    job.refresh_from_db()
    assert (effects(), job.state, job.error) == (["attempt 1"], "done", "")


def test_a_lost_message_is_sent_again(queue, sent):
    queue()
    sweeper.sweep()
    run_next(*sent)
    sweeper.sweep()
    assert (sent, effects()) == (["live"], ["attempt 1"])


def test_a_delayed_job_is_sent_and_run_only_when_due(queue, sent):
    job = queue(timedelta(minutes=2))
    sweeper.sweep()
    run_job(job.pk)
    assert sent == effects() == []
    pass_time(120)
    sweeper.sweep()
    assert sent == ["live"]


@pytest.fixture
def backlog(settings, owner, sent):
    """Enqueues jobs of the real kinds, which only do their interlude."""
    settings.HUB_JOBS = dict.fromkeys(settings.HUB_JOBS, f"{__name__}.pass_by")
    interludes.clear()

    def add(kind, count=1, batch="", team=owner.team):
        with in_batch(batch):
            return [enqueue(kind, team.pk, None, {}) for _ in range(count)]

    return add


def pass_by(job):
    if interludes:
        interludes.pop(0)()
    return lambda: None


def in_state(state):
    return sorted(Job.objects.filter(state=state).values_list("batch", "kind"))


def occupy(lane, meanwhile):
    """Call `meanwhile` while the lane runs all that it will."""
    interludes.extend([lambda: run_next(lane)] * (lanes.SLOTS[lane] - 1))
    interludes.append(lambda: (run_next(lane), meanwhile()))
    run_next(lane)
    assert not interludes


@pytest.mark.parametrize("full", lanes.SLOTS)
def test_a_full_lane_holds_up_no_other(backlog, full):
    for batch in ("imp", ""):
        for kind in ("index", "extract"):
            backlog(kind, 6, batch)
    backlog("sync", 6)
    backlog("webhook", 6)

    def meanwhile():
        assert (len(in_state("running")), in_state("done")) == (lanes.SLOTS[full], [])
        for lane in lanes.SLOTS:
            run_next(lane)
        done = [lanes.lane_of(kind, batch) for batch, kind in in_state("done")]
        assert sorted(done) == sorted(set(lanes.SLOTS) - {full})

    occupy(full, meanwhile)


def test_a_backlog_does_not_shut_out_another_teams(backlog, outsider):
    backlog("extract", 20, "huge")
    backlog("extract", 20, "later", outsider.team)

    def meanwhile():
        assert in_state("running") == [("huge", "extract"), ("later", "extract")]

    occupy("batch-model", meanwhile)


def test_each_job_wakes_its_lane_for_the_next_and_the_oldest_goes_first(backlog, sent):
    jobs = backlog("tasks", 1, "imp") + backlog("extract", 2, "imp") + backlog("tasks", 1, "imp")
    sweeper.sweep()
    while sent:
        run_next(sent.pop())
    assert list(Job.objects.filter(state="done").order_by("finished_at")) == jobs


def test_a_batch_waits_behind_a_postponed_job(backlog, sent, owner, outsider):
    def refuse():
        raise Postponed("The budget is spent.", timezone.now() + timedelta(hours=1))

    backlog("extract", 5, "imp")
    interludes.append(refuse)
    run_next("batch-model")
    sent.clear()
    sweeper.sweep()
    run_next("batch-model")
    assert (sent, len(in_state("waiting"))) == ([], 5)
    assert owner.get("/status")["jobs"] == {"pending": 0, "failed": 0}

    backlog("extract", 1, "other", outsider.team)
    run_next("batch-model")
    assert in_state("done") == [("other", "extract")]
    pass_time(3600)
    sweeper.sweep()
    assert (sent, owner.get("/status")["jobs"]["pending"]) == (["batch-model"], 5)


def fail_for_good(job):
    """The wait after each attempt."""
    waits = []
    for _ in range(5):
        Job.objects.update(run_at=timezone.now())
        run_job(job.pk)
        job.refresh_from_db()
        waits.append(job.run_at - timezone.now())
    return waits


def test_failures_back_off_end_visibly_and_can_be_retried(queue, owner, outsider):
    job = queue(fails="No luck.")
    assert owner.get("/status")["jobs"] == {"pending": 1, "failed": 0}
    owner.post(f"/jobs/{job.pk}/retry", status=409)
    waits = fail_for_good(job)
    assert waits == sorted(waits)
    assert waits[3] > timedelta(minutes=1)
    assert (job.state, effects()) == ("failed", [])
    assert owner.get("/status")["jobs"] == {"pending": 0, "failed": 1}
    assert outsider.get("/status")["jobs"] == {"pending": 0, "failed": 0}

    Job.objects.update(arguments={})
    owner.post(f"/jobs/{job.pk}/retry", status=204)
    run_job(job.pk)
    assert effects() == ["attempt 1"]
    assert owner.get("/status")["jobs"] == {"pending": 0, "failed": 0}
    assert owner.list("/audit")[0]["action"] == "job.retry"


def cut_off(job):
    Job.objects.update(run_at=timezone.now())
    assert claim(job.pk)
    pass_time(60)
    sweeper.sweep()
    job.refresh_from_db()


def test_being_cut_off_spends_no_attempt(queue):
    job = queue()
    for _ in range(sweeper.MAX_INTERRUPTIONS - 1):
        cut_off(job)
    assert (job.state, job.attempts) == ("waiting", 0)


def test_a_job_that_kills_every_worker_fails_too(queue, owner):
    job = queue()
    for _ in range(sweeper.MAX_INTERRUPTIONS):
        cut_off(job)
    assert (job.state, job.error.partition(":")[0]) == ("failed", "LeaseExpired")
    owner.post(f"/jobs/{job.pk}/retry", status=204)
    cut_off(job)
    assert job.state == "waiting"


def test_losing_the_database_spends_no_attempt(queue):
    def lose_it():
        with psycopg.connect(os.environ["DATABASE_URL"]) as doomed:
            doomed.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    job = queue()
    interludes.append(lose_it)
    run_job(job.pk)
    pass_time(60)
    sweeper.sweep()
    run_job(job.pk)
    assert effects() == ["attempt 1"]


def test_an_error_is_masked_and_only_for_whose_work_it_was(queue, owner, admin, teammate):
    job = queue(fails="private words ghp_" + "q7Rk2LmZ9xWv4TnB8cYd3HsJ6fGp1AeU5oKi")
    fail_for_good(job)
    assert owner.list("/jobs")[0]["error"].startswith("ValueError: private words [masked:")
    assert admin.list("/jobs?state=failed")[0]["error"] == "ValueError"
    assert teammate.list("/jobs") == []
    teammate.post(f"/jobs/{job.pk}/retry", status=404)


@pytest.mark.django_db(transaction=True)
def test_the_sweeper_does_not_wait_for_a_job_that_is_storing_its_result(queue):
    def sweep():
        with connection.cursor() as cursor, transaction.atomic():
            cursor.execute("SET LOCAL lock_timeout = 1")
            sweeper.sweep()

    queue(timedelta(minutes=2))
    Job.objects.update(state="running", attempts=1, lease_until=timezone.now())
    with transaction.atomic(), ThreadPoolExecutor(1) as other:
        Job.objects.update(state="done")
        swept = other.submit(sweep)
        other.submit(connections.close_all)
        swept.result()
