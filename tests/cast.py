"""The people and agents of the tests. Each can call the API, and a person can open the panel."""

import io
import json
from functools import cached_property

from django.test import Client
from django.utils import timezone

from hub.accounts.actions.keys import authenticate, create_key
from hub.accounts.actors import Actor
from hub.jobs.models import Job
from hub.jobs.runner import claim, run_claimed


def run_job(job_id):
    """Out of turn, and whatever its lane."""
    if job := claim(job_id):
        run_claimed(job)


def run_jobs():
    """Do what the worker would, until nothing is due."""
    ids = Job.objects.values_list("pk", flat=True)
    while job := ids.filter(state="waiting", run_at__lte=timezone.now()).first():
        run_job(job)
        state, error = Job.objects.values_list("state", "error").get(pk=job)
        assert state == "done", error


def skill_file(name, description="Steps to follow.", body="Do the steps."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def session_file(*said, session="one"):
    """A Claude Code session in which the person and the assistant take turns."""
    lines = [
        {
            "type": "assistant" if number % 2 else "user",
            "sessionId": session,
            "uuid": f"{session}-{number}",
            "timestamp": f"2023-05-24T10:{number:02}:00Z",
            "message": {"content": text},
        }
        for number, text in enumerate(said)
    ]
    return "".join(json.dumps(line) + "\n" for line in lines)


def ids(rows):
    return [row["id"] for row in rows]


def texts(rows):
    return [row["text"] for row in rows]


class Caller:
    def __init__(self, membership, agent=None, **key_options):
        self.key, self.token = create_key(Actor(membership), agent, **key_options)
        self.membership, self.agent = membership, agent
        self.user, self.team = membership.user, membership.team
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    @property
    def actor(self):
        return authenticate(self.token)[0]

    @cached_property
    def browser(self):
        browser = Client()
        browser.force_login(self.user)
        return browser

    def call(self, method, path, body=None, status=None, **headers):
        """The JSON answer. The status must be `status`, or else any 2xx."""
        send = getattr(self.client, method)
        data = {} if method == "get" else {"data": body or {}, "content_type": "application/json"}
        response = send(f"/api/v1{path}", headers=headers, **data)
        expected = [status] if status else range(200, 300)
        assert response.status_code in expected, (response.status_code, response.content)
        return response.json() if response.content else None

    def get(self, path, status=None):
        return self.call("get", path, status=status)

    def post(self, path, body=None, status=None):
        return self.call("post", path, body, status)

    def put(self, path, body=None, status=None):
        return self.call("put", path, body, status)

    def patch(self, path, body=None, status=None):
        return self.call("patch", path, body, status)

    def delete(self, path, status=None):
        return self.call("delete", path, status=status)

    def list(self, path):
        return self.get(path)["results"]

    def add_asset(self, visibility="private", kind="chat", name="Notes", **fields):
        """The new asset's id."""
        body = {"kind": kind, "name": name, "visibility": visibility, **fields}
        return self.post("/assets", body)["id"]

    def add_skill(self, name, description="Steps to follow.", body="Do the steps.", **fields):
        """The id of the skill's asset."""
        files = {f"{name}/SKILL.md": skill_file(name, description, body)}
        return self.upload(files, **fields)["files"][0]["asset"]

    def approve(self, outcome, status=None, **fields):
        return self.post(f"/proposals/{outcome['proposal']}/approve", fields, status)

    def reject(self, outcome, status=None, **fields):
        return self.post(f"/proposals/{outcome['proposal']}/reject", fields, status)

    def say(self, *said, session="one", **fields):
        """Capture these as the person's messages."""
        messages = [{"role": "user", "content": text} for text in said]
        return self.post("/capture", {"session": session, "messages": messages, **fields}, 202)

    def remember(self, text, **fields):
        return self.post("/memories", {"text": text, **fields})

    def recall(self, query, **fields):
        return self.post("/recall", {"query": query, **fields})

    def search(self, query, **fields):
        return self.post("/search", {"query": query, **fields})["items"]

    def upload(self, files, status=201, **fields):
        """`files` maps each path to its text or bytes."""
        streams = [io.BytesIO(c.encode() if isinstance(c, str) else c) for c in files.values()]
        response = self.client.post(
            "/api/v1/imports", {"files": streams, "paths": list(files), **fields}
        )
        assert response.status_code == status, response.content
        return response.json()
