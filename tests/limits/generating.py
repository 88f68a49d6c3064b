"""Schemathesis against the whole application, served over HTTP, with rows that its ids name.

Each request is undone once it is answered, so the next finds the same team and the same key.
"""

import asyncio
import socket
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

import schemathesis
import uvicorn
from django.db import connection, connections, transaction
from django.utils import timezone
from schemathesis.engine import events, from_schema

from hub.asgi import application
from hub.jobs.models import Job
from tests.cast import run_job

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
_LOOK_UP, _CONNECT = socket.getaddrinfo, socket.socket.connect


@dataclass
class Served:
    url: str = ""
    faults: list = field(default_factory=list)  # of commits and jobs, which no answer shows


def keep_to(ports, patch):
    """A generated URL is refused before its name is looked up."""

    def check(host, port):
        if host not in ("127.0.0.1", b"127.0.0.1") or port not in ports:
            raise socket.gaierror(socket.EAI_NONAME, "Not a server of this test")

    def looking_up(host, port, *rest, **options):
        check(host, port)
        return _LOOK_UP(host, port, *rest, **options)

    def connecting(self, address):
        check(*address[:2])
        return _CONNECT(self, address)

    patch.setattr(socket, "getaddrinfo", looking_up)
    patch.setattr(socket.socket, "connect", connecting)


def _share_the_transaction(patch):
    shared = connections["default"]
    patch.setattr(type(connections), "__getitem__", lambda self, alias: shared)
    patch.setattr(shared, "_thread_sharing_count", 1)
    patch.setattr(shared, "close", lambda: None)
    patch.setattr(shared, "close_if_unusable_or_obsolete", lambda: None)


def _follow_up(since, with_jobs):
    """What would go wrong later: at the commit, or in a job that the request has left."""
    connection.check_constraints()
    due = Job.objects.filter(state="waiting", created_at__gte=since).values_list("pk", flat=True)
    while with_jobs and (job := due.filter(run_at__lte=timezone.now()).first()):
        run_job(job)
        kind, error = Job.objects.values_list("kind", "error").get(pk=job)
        assert not error or kind == "webhook", f"{kind}: {error}"  # those cannot arrive


@contextmanager
def serving(patch, ports=(), with_jobs=False):
    """`ports` are those of the test's own servers, which are all that the hub can reach."""
    served, turn = Served(), asyncio.Lock()

    def undo(savepoint, since, scope):
        try:
            if scope["method"] != "GET":
                _follow_up(since, with_jobs)
        except Exception as error:
            served.faults.append(f"After {scope['method']} {scope['path']}: {error!r}")
        transaction.set_rollback(False)
        transaction.savepoint_rollback(savepoint)
        transaction.savepoint_commit(savepoint)

    async def undoing(scope, receive, send):
        async with turn:
            savepoint, since = await asyncio.to_thread(transaction.savepoint), timezone.now()
            try:
                await application(scope, receive, send)
            finally:
                await asyncio.to_thread(undo, savepoint, since, scope)

    with socket.create_server(("127.0.0.1", 0)) as listener, patch.context() as patch:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        served.url = f"http://127.0.0.1:{port}"
        patch.setenv("no_proxy", "*")
        keep_to({port, *ports}, patch)
        _share_the_transaction(patch)
        options = {"lifespan": "off", "log_config": None, "access_log": False, "loop": "asyncio"}
        web = uvicorn.Server(
            uvicorn.Config(undoing, http="hub.serving.connections:Connection", **options)
        )
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        try:
            yield served
        finally:
            web.should_exit = True
            thread.join()


def load(document, url, token, examples, seed, phases):
    config = schemathesis.Config.from_dict(
        {
            "seed": seed,
            "base-url": url,
            "headers": {"Authorization": f"Bearer {token}"},
            "cache": {"enabled": False},
            "analysis": {"constants": {"enabled": False}},
            "continue-on-failure": True,
            "request-timeout": 300,
            "max-redirects": 0,
            "suppress-health-check": ["all"],
            "checks": {"enabled": False} | {name: {"enabled": True} for name in CHECKS},
            "generation": {
                "max-examples": examples,
                "database": "none",
                "no-shrink": True,
                "with-security-parameters": False,
            },
            "phases": {
                name: {"enabled": name in phases}
                for name in ("examples", "coverage", "fuzzing", "stateful")
            },
        }
    )
    return schemathesis.openapi.from_dict(document, config=config)


def _with_real_ids(value, known, chance, name=None):
    if isinstance(value, dict):
        return {key: _with_real_ids(item, known, chance, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_real_ids(item, known, chance, name) for item in value]
    is_id = isinstance(value, str) and name in known
    return chance.choice(known[name]) if is_id and chance.random() < 0.8 else value


def _steer(case, starts, known, chance):
    """Most cases get a path that resolves. Half change only one field of a body that is valid."""
    if not (start := starts.get(case.operation.label)) or chance.random() < 0.1:
        return
    path, query, body = chance.choice(start)
    case.path_parameters = dict(path)
    if case.query is None or isinstance(case.query, dict):
        case.query = query | _with_real_ids(case.query or {}, known, chance)
    if isinstance(case.body, dict):
        case.body = _with_real_ids(case.body, known, chance)
        if body and case.body and chance.random() < 0.5:
            name = chance.choice(list(case.body))
            case.body = body | {name: case.body[name]}


def run(schema, starts, known):
    """The faults, and each operation's count of statuses.

    `starts` has valid paths, queries and bodies by operation, and `known` real values by field.
    """
    faults, statuses, chance = {}, defaultdict(Counter), Random(schema.config.seed)

    @schemathesis.hook
    def before_call(context, case, kwargs):
        _steer(case, starts, known, chance)

    try:
        for event in from_schema(schema).execute():
            if isinstance(event, events.FatalError):
                raise event.exception
            if isinstance(event, events.NonFatalError):
                faults[event.label, "error"] = f"{event.label}: {event.value!r}"
            if isinstance(event, events.ScenarioFinished):
                label = event.recorder.label
                answers = (one.response for one in event.recorder.interactions.values())
                statuses[label].update(answer.status_code for answer in answers if answer)
                checks = (check for some in event.recorder.checks.values() for check in some)
                for info in filter(None, (check.failure_info for check in checks)):
                    said = f"{label}: {str(info.failure)[:700]}\n{info.code_sample[:700]}"
                    if faults.setdefault((label, info.failure.message[:80]), said) is said:
                        print(said)
                print(label, f"{event.elapsed_time:.0f} s", dict(statuses[label]), flush=True)
    finally:
        schemathesis.hooks.unregister(before_call)
    return list(faults.values()), statuses
