import json
from collections import Counter
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import connection
from django.utils import timezone

from assets.models import Corpus, Vector
from assets.search import jobs, ranking, reembedding, vectors
from assets.search.jobs import queue_missing_vectors
from hub.jobs.models import Job
from hub.llm import embedders
from tests.cast import run_job, run_jobs, texts
from tests.servers import in_background

CAR, SOUP = "The car is outside.", "Lunch is soup."
# Each model's width, and the axis on which it puts vehicles.
MODELS = {"wide": (1536, 0), "narrow:v1": (1024, 1), "narrow": (1024, 2)}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers = self.headers
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        width, axis = MODELS[body["model"]]
        data = []
        for index, text in enumerate(body["input"]):
            vector = [0.0] * width
            vector[axis if "car" in text or "automobile" in text else 9] = 3.0
            data.insert(0, {"index": index, "embedding": vector})  # out of order, and not unit
        refused = "dimensions" in body or "Refuse this." in body["input"]
        self.send_response(400 if refused else self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(db, use_embedder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another service")
    with in_background(HTTPServer(("127.0.0.1", 0), Provider)) as server:

        def use(model):
            connection.check_constraints()  # or the test's transaction cannot build an index
            use_embedder(model, f"http://127.0.0.1:{server.server_port}/v1")

        server.requests, server.status, server.use = [], 200, use
        yield server


def by_meaning(caller):
    return [(hit["text"], hit["score"]) for hit in caller.search("automobile")]


@pytest.mark.parametrize("exact_up_to", [0, 5000])
def test_each_change_of_model_is_backfilled_and_never_mixed(
    agent, provider, use_embedder, monkeypatch, exact_up_to
):
    monkeypatch.setattr(ranking, "EXACT_UP_TO", exact_up_to)
    use_embedder("none")
    agent.say(CAR, SOUP)
    run_jobs()
    for model in MODELS:
        provider.use(model)
        assert by_meaning(agent) == []
        assert texts(agent.search("soup")) == [SOUP]
        queue_missing_vectors()
        queue_missing_vectors()
        assert agent.get("/status") == {
            "jobs": {"pending": 1, "failed": 0},
            "embedding_model": model,
            "reembedding": {"done": 0, "total": 2},
        }
        run_jobs()
        [(first, near), (_second, far)] = by_meaning(agent)
        assert (first, near > 0.7, far < 0.3) == (CAR, True, True)
        assert "reembedding" not in agent.get("/status")


def test_the_provider_gets_no_secret(agent, provider):
    provider.use("wide")
    secret = "q7Rk2LmZ9xWv4TnB8cYd3HsJ6fGp1AeU5oKi"
    agent.remember(f"Use ghp_{secret}")
    run_jobs()
    agent.recall(f"Is it ghp_{secret}?")
    assert [request[:2] for request in provider.requests] == [("/v1/embeddings", "Bearer none")] * 2
    assert secret not in str(provider.requests)


def test_an_outage_loses_nothing(agent, provider):
    provider.use("wide")
    provider.status = 429
    agent.remember(CAR)
    run_job(Job.objects.get(kind="index").pk)
    assert (Job.objects.get(kind="index").state, Vector.objects.count()) == ("waiting", 0)
    assert texts(agent.recall("Where is the car?")["items"]) == [CAR]
    provider.status = 200
    Job.objects.update(run_at=timezone.now())
    run_jobs()
    assert by_meaning(agent) == [(CAR, 1)]


def test_an_outage_that_outlasts_a_jobs_attempts_needs_no_retry(agent, provider):
    provider.use("wide")
    provider.status = 500
    agent.remember(CAR)
    for _ in range(5):
        Job.objects.update(run_at=timezone.now())
        run_job(Job.objects.get(kind="index").pk)
    assert agent.get("/status")["jobs"]["failed"] == Vector.objects.count() == 0
    provider.status = 200
    queue_missing_vectors()
    run_jobs()
    assert by_meaning(agent) == [(CAR, 1)]


WIDE, NARROW = "wide:1536", "narrow:1024"


@pytest.fixture
def changing(agent, provider, monkeypatch):
    """Seven passages with wide vectors, and a narrow model that takes them two at a time."""
    provider.use("wide")
    agent.say(CAR, *(f"Note {number}." for number in range(6)))
    run_jobs()
    monkeypatch.setattr(jobs, "JOB_SIZE", 2)
    monkeypatch.setattr(reembedding, "WINDOW", 3)
    wide = embedders.get_embedder()
    provider.use("narrow")
    chores()
    step()
    return wide


def chores():
    connection.check_constraints()
    queue_missing_vectors()


def step():
    run_job(Job.objects.get(kind="embed", state="waiting").pk)


def finish():
    chores()
    run_jobs()
    chores()


def stored():
    return Counter(Vector.objects.values_list("model", flat=True))


def indexed(*tags):
    return {tag for tag in (WIDE, NARROW) if vectors._index_name(tag) in vectors._indexes()} == {
        *tags
    }


def test_a_change_goes_step_by_step_and_clears_up_at_the_end(agent, admin, provider, changing):
    assert agent.get("/status")["reembedding"] == {"done": 2, "total": 7}
    assert "2 of 7" in admin.browser.get(f"/t/{admin.team.slug}/jobs").content.decode()
    agent.say(SOUP)
    run_job(Job.objects.get(kind="index", state="waiting").pk)
    provider.use("narrow")  # a restart
    chores()
    assert stored() == {WIDE: 7, NARROW: 3}
    assert indexed(WIDE, NARROW)
    finish()
    assert stored() == {NARROW: 8}
    assert indexed(NARROW)
    sent = [body["input"] for *_, body in provider.requests if body["model"] == "narrow"]
    assert sum(len(batch) for batch in sent if batch != ["warm"]) == 8


def test_a_change_back_embeds_only_what_is_missing(agent, provider, changing):
    agent.say(SOUP)
    run_job(Job.objects.get(kind="index", state="waiting").pk)
    late = jobs.embed_passages(Job.objects.get(kind="embed", state="waiting"))
    provider.use("wide")
    provider.requests.clear()
    chores()
    late()
    finish()
    assert [body["input"] for *_, body in provider.requests] == [["warm"], [SOUP]]
    assert stored() == {WIDE: 8}


@pytest.mark.parametrize("state", Job.RETRIABLE)
def test_a_stopped_step_resumes_after_a_pause(agent, changing, state):
    stopped = Job.objects.filter(kind="embed").exclude(state="done")
    stopped.update(state=state, finished_at=timezone.now())
    finish()
    assert stored()[WIDE] == 7
    stopped.update(finished_at=timezone.now() - reembedding.PAUSE)
    finish()
    assert stored() == {NARROW: 7}
    assert agent.get("/status")["jobs"] == {"pending": 0, "failed": 0}


def test_a_spell_without_a_model_removes_nothing(agent, provider, use_embedder, changing):
    before = stored()
    use_embedder("none")
    agent.say(SOUP)
    finish()
    assert stored() == before
    assert indexed(WIDE, NARROW)
    provider.use("narrow")
    finish()
    assert stored() == {NARROW: 8}


def test_an_older_process_yields_until_the_newer_has_gone(agent, changing, monkeypatch):
    narrow = embedders.get_embedder()
    for number in range(2):
        agent.say(f"Later {number}.")
        for embedder in (changing, narrow):
            monkeypatch.setattr(embedders, "_load", lambda embedder=embedder: embedder)
            finish()
            assert Corpus.objects.get().embedded_with == "narrow"
        assert stored() == {NARROW: 8 + number}
    monkeypatch.setattr(embedders, "_load", lambda: changing)
    monkeypatch.setattr(reembedding, "CLAIM_LASTS", timedelta())
    finish()
    assert stored() == {WIDE: 9}


@pytest.mark.parametrize("restart", [False, True])
def test_the_same_name_with_another_width(agent, provider, monkeypatch, restart):
    provider.use("wide")
    agent.say(CAR)
    run_jobs()
    monkeypatch.setitem(MODELS, "wide", (64, 0))
    if restart:
        provider.use("wide")
    else:
        agent.say(SOUP)
        connection.check_constraints()
        run_jobs()
    finish()
    assert stored() == {"wide:64": 1 if restart else 2}
    assert texts(agent.search("automobile"))[0] == CAR


def test_a_refused_text_holds_up_no_other(agent, provider, use_embedder):
    use_embedder("none")
    agent.say(CAR, "Refuse this.", SOUP)
    run_jobs()
    provider.use("wide")
    finish()
    assert stored() == {WIDE: 2}


def test_a_model_that_refuses_everything_costs_no_old_vector(provider, changing):
    provider.status = 400
    step()
    assert Job.objects.get(kind="embed", state="waiting").error.startswith("BadRequest")
    assert stored()[WIDE] == 7


@pytest.mark.django_db(transaction=True)
def test_a_half_built_index_is_built_again():
    name = vectors._index_name("cut:8")
    vectors.ensure_index("cut:8", 8)
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE pg_index SET indisvalid = false WHERE indexrelid = %s::regclass", [name]
        )
    vectors.ensure_index("cut:8", 8)
    assert vectors._indexes()[name]
    vectors.drop_other_indexes([])
    assert name not in vectors._indexes()


def test_a_failing_model_is_asked_once_a_recall_and_gets_no_foreign_header(
    agent, provider, monkeypatch
):
    monkeypatch.setenv("OPENAI_ORG_ID", "meant for another service")
    provider.use("wide")
    provider.status = 500
    agent.recall("Wash the red car. Then cook the soup. Then mow the lawn.")
    assert len(provider.requests) == 1
    assert "another service" not in str(provider.headers)
