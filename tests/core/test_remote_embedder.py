import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import connection
from django.utils import timezone

from assets.models import Vector
from assets.search import ranking
from assets.search.jobs import queue_missing_vectors
from hub.jobs.models import Job
from hub.jobs.runner import run_job
from tests.cast import run_jobs, texts

CAR, SOUP = "The car is outside.", "Lunch is soup."
# Each model's width, and the axis on which it puts vehicles.
MODELS = {"wide": (1536, 0), "narrow:v1": (1024, 1), "narrow": (1024, 2)}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        width, axis = MODELS[body["model"]]
        data = []
        for index, text in enumerate(body["input"]):
            vector = [0.0] * width
            vector[axis if "car" in text or "automobile" in text else 9] = 3.0
            data.insert(0, {"index": index, "embedding": vector})  # out of order, and not unit
        self.send_response(400 if "dimensions" in body else self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(db, use_embedder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another service")
    with HTTPServer(("127.0.0.1", 0), Provider) as server:

        def use(model):
            connection.check_constraints()  # or the test's transaction cannot build an index
            use_embedder(model, f"http://127.0.0.1:{server.server_port}/v1")

        server.requests, server.status, server.use = [], 200, use
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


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
        }
        run_jobs()
        assert by_meaning(agent) == [(CAR, 1), (SOUP, 0)]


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
    run_job(Job.objects.get().pk)
    assert (Job.objects.get().state, Vector.objects.count()) == ("waiting", 0)
    assert texts(agent.recall("Where is the car?")["items"]) == [CAR]
    provider.status = 200
    Job.objects.update(run_at=timezone.now())
    run_jobs()
    assert by_meaning(agent) == [(CAR, 1)]
