"""An OpenAI-compatible model that says what a test tells it to."""

import json
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.utils import timezone

from hub.jobs.models import Job
from hub.llm.models import Health
from hub.outbound.calls import PURPOSE_HEADER
from tests.servers import in_background


@dataclass
class Raw:
    """A whole HTTP response, where other replies are only the message's content."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    prompt: str
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def question(self):
        return json.loads(self.body["messages"][1]["content"])


def said(content, finish_reason="stop", usage=(100, 10), **message):
    message = {"role": "assistant", "content": content, **message}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Raw(body)


def refused(status, message="No.", code=None, headers=None):
    return Raw({"error": {"message": message, "code": code}}, status, headers or {})


def skip_waits():
    """As if every job's wait and every rate limit's pause were over."""
    Job.objects.filter(state="waiting").update(run_at=timezone.now())
    Health.objects.exclude(paused_until=None).update(paused_until=timezone.now())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.headers[PURPOSE_HEADER], dict(self.headers), body)
        reply = self.server.model.reply_to(call)
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # the hub has stopped waiting
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args):
        pass


class ScriptedModel:
    def __init__(self, url):
        self.url = url
        self.calls = []
        # Gets each request's body first, and may answer it with a `Raw`.
        self.objects_to = lambda body: None
        self._replies = defaultdict(lambda: [{}], test=[lambda question: question])

    def answer(self, prompt, *replies):
        """A dict or list is sent as JSON, a str as it is; a callable gets the question.

        The last one repeats, until this is called again.
        """
        self._replies[prompt] = list(replies)

    def asked(self, prompt):
        return [call.question for call in self.calls if call.prompt == prompt]

    def reply_to(self, call):
        self.calls.append(call)
        if objection := self.objects_to(call.body):
            return objection
        queue = self._replies[call.prompt]
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        if callable(reply):
            reply = reply(call.question)
        if isinstance(reply, Raw):
            return reply
        return said(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))


@contextmanager
def scripted_model():
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), _Handler)) as server:
        server.model = ScriptedModel(f"http://127.0.0.1:{server.server_port}/v1")
        yield server.model
