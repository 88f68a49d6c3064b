"""A laptop whose hooks reach the real hub over a socket, on which things can go wrong."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

from django.apps import apps
from django.test import Client

from hub.client import credentials
from hub.client.hooks import events, spool
from hub.client.hooks.transport import Line

REPO = "github.com/acme/shop"
DOWN, LOST = "down", "lost"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, body.decode()))
        fault = self.server.fault(self.path, body.decode())
        if fault == DOWN:
            return
        status, content = fault, b"{}"
        if not isinstance(fault, int):
            headers = {name: self.headers[name] for name in ("Authorization", "X-Hub-Hook")}
            answer = Client().generic(
                self.command, self.path, body, "application/json", headers=headers
            )
            status, content = answer.status_code, answer.content
        if fault != LOST:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_arguments):
        pass


class Wire(HTTPServer):
    """Answers in the test's own thread, and so inside its transaction."""

    timeout = 0.002

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.fail(None)

    def fail(self, how, on=""):
        """With DOWN, LOST (after the hub has acted) or a status, where `on` is in the request."""
        self.fault = lambda path, body: how if on in path + body else None

    def during(self, *calls):
        barrier = threading.Barrier(len(calls))
        with ThreadPoolExecutor(len(calls)) as pool:
            running = [pool.submit(lambda c=call: (barrier.wait(), c())[1]) for call in calls]
            while not all(one.done() for one in running):
                self.handle_request()
        return [one.result() for one in running]

    def sent(self):
        return "".join(body for _path, body in self.requests)


def checkout(folder, remote=f"https://{REPO}.git", head="ref: refs/heads/main"):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text(f"{head}\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' * bool(remote))
    return folder


class Laptop:
    def __init__(self, home, wire, capfd):
        self.home, self.wire, self.capfd = home, wire, capfd
        self.project = checkout(home / "shop")
        self.client, self.session = "claude-code", "one"

    @property
    def transcript(self):
        return self.home / f"{self.session}.jsonl"

    def hook(self, name, **fields):
        """A call that handles the event."""
        event = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.project)}
        event |= {"transcript_path": str(self.transcript), **fields}
        line = Line(self.client, credentials.find(self.client), time.monotonic() + 60)
        return lambda: events.handle(line, event)

    def fire(self, name, **fields):
        """What the hook printed."""
        self.wire.during(self.hook(name, **fields))
        printed = self.capfd.readouterr().out
        return json.loads(printed) if printed else {}

    def context(self, name, **fields):
        output = self.fire(name, **fields).get("hookSpecificOutput", {"hookEventName": name})
        assert output["hookEventName"] == name
        return output.get("additionalContext", "")

    def start(self, source="startup"):
        return self.context("SessionStart", source=source)

    def prompt(self, text):
        return self.context("UserPromptSubmit", prompt=text)

    def stop(self, reply):
        assert self.fire("Stop", last_assistant_message=reply) == {}

    def write(self, *records):
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        named = {"sessionId": self.session} if self.client == "claude-code" else {}
        with self.transcript.open("a") as stream:
            for record in records:
                print(json.dumps({"timestamp": now, **named, **record}), file=stream)

    def turn(self, prompt, reply="Done."):
        self.prompt(prompt)
        self.write(line("user", prompt), line("assistant", reply))
        self.stop(reply)

    def spooled(self, ending="turn"):
        return list(spool.root().glob(f"*/*.{ending}"))


def line(role, content, **fields):
    """Of Claude Code's transcript."""
    return {"type": role, "uuid": str(uuid4()), "message": {"content": content}, **fields}


def tool(id, name, given, output, **fields):
    call = {"type": "tool_use", "id": id, "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, **fields}
    return line("assistant", [call]), line("user", [result])


def stored(**lookups):
    turns = apps.get_model("assets", "Turn")  # conftest.py loads this before Django is set up
    in_order = turns.objects.filter(**lookups).order_by("session__created_at", "position")
    return list(in_order.values_list("text", flat=True))
