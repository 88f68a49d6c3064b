import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from hub.jobs.models import Job
from hub.monitoring import aside, readiness
from hub.serving.handler import THREADS
from tests.cast import run_job, run_jobs
from tests.scripted import refused, skip_waits

READY = {"status": "ok", "database": "up", "schema": "current", "embedder": "warm"}
DOWN = {"status": "down", "database": "down"}


def test_probes_come_by_address_over_plain_http(web):
    probe = {"Host": "10.1.2.3:8420"}
    assert web("/health/live", headers=probe).json() == {"status": "ok"}
    assert web("/health/ready", headers=probe).json() == READY
    assert web("/health/ready", method="HEAD").status_code == 200
    assert web("/health/live", method="POST").status_code == 405


def test_probes_answer_while_every_thread_and_connection_is_taken(proxy, monkeypatch):
    taken, free = threading.Barrier(THREADS + 1), threading.Event()

    def hold():
        taken.wait(30)
        free.wait(30)

    monkeypatch.setattr("hub.monitoring.health.get_embedder", hold)
    pool = connection.pool
    with ThreadPoolExecutor(THREADS) as clients, ExitStack() as stack:
        for _ in range(THREADS):
            clients.submit(proxy.http.get, "/health")
        taken.wait(30)
        stack.callback(free.set)
        for _ in range(pool.max_size - 1):  # the test has one
            stack.callback(pool.putconn, pool.getconn())
        assert proxy.http.get("/health/live").status_code == 200
        assert proxy.http.get("/health/ready").json() == READY


def test_without_a_database_it_is_alive_and_not_ready(web, monkeypatch, tmp_path, log):
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "HOST", str(tmp_path))
        patch.setitem(connection.settings_dict, "OPTIONS", {})
        patch.setattr(readiness, "_checks", aside.Aside("readiness", dict))
        answer = web("/health/ready")
        assert (answer.status_code, answer.json()) == (503, DOWN)
        assert web("/health/live").status_code == 200
    assert "No answer for readiness: OperationalError (connection" in log.text


def test_a_database_that_hangs_is_down_until_it_answers(web, monkeypatch):
    with transaction.atomic(), connection.cursor() as cursor, monkeypatch.context() as patch:
        cursor.execute("LOCK TABLE django_migrations")
        patch.setattr(aside, "PATIENCE", 0.1)
        assert web("/health/ready").json() == DOWN
        transaction.set_rollback(True)
    readiness._checks._asking.result()
    assert web("/health/ready").json() == READY


@pytest.mark.django_db(transaction=True)
def test_it_is_not_ready_on_another_release_s_schema_and_outlives_its_connection(web):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("assets", "9999_later")
    try:
        answer = web("/health/ready")
    finally:
        recorder.record_unapplied("assets", "9999_later")
    assert (answer.status_code, answer.json()["schema"]) == (503, "ahead")
    pid = readiness._checks._thread.submit(lambda: connection.connection.info.backend_pid).result()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
    assert web("/health/ready").json() == READY


def test_keywords_alone_are_ready(web, use_embedder):
    use_embedder("none")
    assert web("/health/ready").json() == READY | {"embedder": "none"}


def test_health_is_degraded_while_the_model_refuses_everything(agent, client, model):
    model.objects_to = lambda body: refused(400)
    agent.say("We decided to bill in euros.", end=True)
    assert client.get("/health").json()["status"] == "ok"
    run_job(Job.objects.get(kind="extract").pk)
    answer = client.get("/health")
    assert (answer.status_code, answer.json()["status"]) == (200, "degraded")
    assert answer.json()["stores"] == {"vectorStore": True, "embeddingService": True}

    model.objects_to = lambda body: None
    skip_waits()
    run_jobs()
    assert "bill in euros" in str(model.calls[-1].body) + str(model.calls[-2].body)
    assert client.get("/health").json()["status"] == "ok"
