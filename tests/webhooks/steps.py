"""A receiver on loopback, and the passing of time."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.db.models import F

from hub.jobs.models import Job
from hub.jobs.runner import MAX_ATTEMPTS, give_back
from hub.webhooks.gathering import gather_notices
from hub.webhooks.models import Delivery, Notice, Webhook
from hub.webhooks.schedule import expire_deliveries, queue_due_deliveries
from tests.cast import run_job
from tests.servers import in_background

TOKEN = "Xq7mountain2Lw"  # the secret part of the receiver's URL


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.received.append(Received(self.path, headers, body))
        if server.status is None:
            server.closing.wait()
            return
        self.send_response(server.status)
        for name, value in {"Content-Length": "0", **server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if "Content-Length" in server.headers:  # a body that never comes
            server.closing.wait()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    """Answers with `status` and `headers`; with no status, never."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/services/{TOKEN}?key={TOKEN}"
        self.received, self.status, self.headers = [], 200, {}
        self.closing = threading.Event()

    def messages(self, type):
        return [one.json for one in self.received if one.json["type"] == type]


@contextmanager
def receiving(settings):
    with in_background(Receiver()) as server:
        settings.HUB_WEBHOOK_ALLOWED_HOSTS = [*settings.HUB_WEBHOOK_ALLOWED_HOSTS, server.host]
        try:
            yield server
        finally:
            server.closing.set()


def add_webhook(admin, receiver, **fields):
    return admin.post("/webhooks", {"name": "Channel", "url": receiver.url, **fields}, 201)


def deliveries(admin, webhook):
    return admin.list(f"/webhooks/{webhook['id']}/deliveries")


def waiting_jobs():
    return Job.objects.filter(kind="webhook", state="waiting")


def pass_time(**length):
    """Then do the chores."""
    gone = timedelta(**length)
    times = {
        Notice: ["created_at"],
        Delivery: ["created_at", "due_at"],
        Webhook: ["held_until", "rotated_at"],
    }
    for model, names in times.items():
        model.objects.update(**{name: F(name) - gone for name in names})
    expire_deliveries()
    gather_notices()
    queue_due_deliveries()


def send(**length):
    """Do what the worker would after that time; by default, just enough for a first message."""
    pass_time(**length or {"seconds": 6})
    while job := waiting_jobs().first():
        run_job(job.pk)
        job.refresh_from_db()
        assert (job.state, job.error) == ("done", "")


def fail(job, error):
    give_back(Job.objects.filter(pk=job.pk), MAX_ATTEMPTS, error)
