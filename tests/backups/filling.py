"""Fills every table of a hub through its own doors and actions.

Nothing here may expire, and nothing may be left for a hub to send: a later release starts a real
one on these rows."""

import json
from contextlib import contextmanager
from unittest.mock import patch

from django.conf import settings
from django.test import Client
from django.test.utils import setup_test_environment

from assets.actions.assets import start_team
from assets.kinds.chat.messages import Call, Message
from assets.scopes import Scope
from hub.accounts.actions.agents import create_agent
from hub.accounts.actions.identities import Identity, link_identity
from hub.accounts.actions.members import join
from hub.accounts.actions.users import create_user
from hub.jobs.heartbeats import beating
from hub.jobs.models import Job
from hub.llm.downloads import fetch_model
from hub.pipeline.capture import capture
from tests.cast import Caller, run_job, run_jobs, session_file
from tests.digests.steps import Wiki, noting
from tests.folding.test_proxy import Loop
from tests.proxy.conftest import running_proxy
from tests.proxy.upstream import scripted_upstream
from tests.scripted import refused, scripted_model
from tests.sources.serving import git_server
from tests.webhooks.steps import add_webhook, receiving, send

PASSWORD = "a lighthouse keeps its log"
PORT = "The staging database listens on port 6543."
REPO = "https://example.com/acme/shop"
CART = "class Cart:\n    def total(self):\n        return 0\n\n\n"
DISCOUNT = "def apply_discount(cart):\n    return cart.total()\n\n\napply_discount(Cart())\n"


class Hub:
    """Its people, and the record of what they must still be able to do."""

    def __init__(self):
        team = start_team("Acme", None)
        self.ada = Caller(join(team, create_user("ada", PASSWORD), "admin", by=None))
        self.bo = Caller(join(team, create_user("bo", None), "member", by=None))
        self.builder = Caller(self.ada.membership, create_agent(self.ada.actor, "Builder"))
        self.callers = {"ada": self.ada, "bo": self.bo, "builder": self.builder}
        self.record = {
            "keys": {name: caller.token for name, caller in self.callers.items()},
            "passwords": {"ada": PASSWORD},
            "credentials": {},
            "reads": [],
            "finds": [],
        }

    def reads(self, who, path, *texts, status=200):
        response = self.callers[who].client.get(f"/api/v1{path}")
        assert response.status_code == status, (path, response.status_code)
        assert all(text in response.getvalue().decode() for text in texts), path
        self.record["reads"].append({"who": who, "path": path, "status": status, "texts": texts})

    def finds(self, who, route, query, text):
        self.record["finds"].append({"who": who, "route": route, "query": query, "text": text})

    def credential(self, column):
        return self.record["credentials"].setdefault(column, f"made-up-{column}")


def _people(hub):
    ada = hub.ada
    ada.put("/roles/ops", {"members": ["bo"]})
    ada.post("/invitations", {"role": "member"})
    revoked = Caller(hub.bo.membership)
    hub.bo.delete(f"/keys/{revoked.key.pk}")
    hub.callers["revoked"], hub.record["keys"]["revoked"] = revoked, revoked.token
    hub.reads("revoked", "/me", status=401)
    browser = Client()
    assert browser.post("/sign-in", {"username": "ada", "password": PASSWORD}).status_code == 302
    Client().post("/sign-in", {"username": "bo", "password": "a wrong guess"})
    settings.HUB_OIDC_ISSUER = "https://identity.invalid"
    link_identity(hub.bo.user, Identity("subject-of-bo", ("bo",), ""))
    settings.HUB_OIDC_ISSUER = ""


def _memories(hub):
    ada, bo, builder = hub.ada, hub.bo, hub.builder
    old = ada.remember("The staging database listens on port 5432.", share=True)
    shared = old["asset"]
    new = ada.remember(PORT, share=True, supersedes=[old["id"]])
    chinese = "发布前必须先运行数据库迁移。"
    evidence = [{"kind": "note", "ref": "stand-up", "quote": "tab\there\nand \\. a new line"}]
    ada.remember(chinese, share=True, because_of=[new["id"]], evidence=evidence)
    ada.call("post", "/memories", {"text": "I read mail at nine."}, **{"Idempotency-Key": "one"})
    private = bo.remember("I prefer tabs to spaces.")
    ada.put(f"/agents/Builder/bindings/{shared}", {"mode": "on_demand"})
    ada.post("/tasks", {"name": "Move the database", "goal": "No downtime"})
    ada.post("/queries", {"name": "Port", "query": "staging port", "expected": [new["id"]]})

    restricted = ada.add_asset("restricted", name="On call")
    ada.put(f"/assets/{restricted}/grants/role/ops")
    ada.put(f"/assets/{restricted}/grants/person/bo")
    pager = ada.remember("The pager rotates on Mondays.", asset=restricted)

    waiting = builder.remember("Invoices are numbered by country.", share=True)
    ada.post(f"/proposals/{waiting['proposal']}/comments", {"text": "Since when?"})
    hub.record["proposal"] = {"who": "ada", "id": waiting["proposal"], "memory": waiting["id"]}
    run_jobs()
    pack = builder.recall("Which port does the staging database listen on?")["pack"]
    builder.post("/feedback", {"verdict": "helpful", "item": new["id"], "pack": pack})

    hub.reads("bo", f"/assets/{shared}/entries?version=1", "port 5432")
    hub.reads("bo", f"/assets/{shared}/entries", PORT, chinese)
    hub.reads("bo", f"/memories/{pager['id']}", "rotates on Mondays")
    hub.reads("bo", f"/memories/{private['id']}", "tabs to spaces")
    hub.reads("ada", f"/memories/{private['id']}", status=404)
    hub.finds("builder", "recall", "Which port does the staging database listen on?", PORT)
    hub.finds("bo", "search", "数据库迁移", chinese)
    hub.finds("bo", "search", "who is woken during an outage each week", "pager")  # by vector alone


def _conversations(hub):
    ada = hub.ada
    said = {"role": "user", "name": "Ada", "content": "We must never deploy on Fridays. See #12."}
    ada.post("/capture", {"session": "friday", "messages": [said], "end": True})
    ada.say("Forget this one.", session="gone")
    [gone] = [one for one in ada.list("/sessions") if "gone" in one.values()]
    ada.delete(f"/sessions/{gone['id']}")
    _solve_a_task(ada)
    facts = json.dumps([{"id": "m1", "memory": "Uses pnpm for the shop", "user_id": "ada"}])
    ada.upload({"facts.json": facts, "chat.jsonl": session_file("Hello.", "Hello to you.")})
    trial = {"trial.jsonl": session_file("Only a trial.", session="trial")}
    ada.upload(trial, dry_run=True, more=True)
    run_jobs()
    hub.finds("ada", "search", "deploy on Fridays", "never deploy on Fridays")


def _solve_a_task(caller):
    commands = ["docker build -t shop:2 .", "docker push shop:2", "helm upgrade shop deploy/live"]
    events = [
        Message("user", "Release version 2 of the shop to staging, for SHOP-7."),
        *(Call(str(n), "command", command, True, "") for n, command in enumerate(commands)),
        Call("check", "command", "kubectl rollout status deploy/shop", True, "rolled out"),
        Message("assistant", "Version 2 is on staging."),
        Message("user", "Thanks, that worked."),
    ]
    capture(caller.actor, "release", events, Scope.of({"repo": REPO}), end=True)


def _skills(hub):
    ada = hub.ada
    skill = ada.add_skill("release", "How to cut a release.", "Tag, then publish.", share=True)
    ada.put(f"/assets/{skill}/files/checks.md", {"text": "Read the changelog."})
    ada.post(f"/skills/{skill}/outcomes", {"result": "failed", "note": "No tag."})
    ada.post(f"/assets/{skill}/fork", {"name": "my-release"})
    hub.reads("bo", f"/assets/{skill}/files/SKILL.md?version=1", "Tag, then publish.")
    hub.reads("bo", f"/assets/{skill}/files/checks.md?version=1", status=404)
    hub.reads("bo", f"/assets/{skill}/files/checks.md", "Read the changelog.")
    hub.finds("bo", "search", "cut a release", "release")


def _wikis(hub):
    ada = hub.ada
    page = {"Office.md": "# Office\n\nLunch is at noon. See [[Parking]].\n"}
    wiki = ada.upload(page, kind="wiki", name="Office", source="laptop", share=True)["wiki"]
    ada.put(f"/assets/{wiki}/pages/Office.md", {"text": "# Office\n\nLunch is at one.\n"})
    hub.reads("bo", f"/assets/{wiki}/files/Office.md?version=1", "Lunch is at noon.")
    hub.finds("bo", "search", "when is lunch", "Lunch is at one.")
    with git_server(settings) as server:
        server.commit({"docs/Parking.md": "# Parking\n\nBicycles go in the yard.\n"})
        source = ada.post("/sources", {"url": server.url, "kind": "wiki", "interval": None})
        run_jobs()
        token = hub.credential("sources_source.encrypted_token")
        ada.patch(f"/sources/{source['id']}", {"token": token})
        run_jobs()


def _code(hub):
    ada = hub.ada
    where = {"kind": "code", "name": "shop", "repo": REPO, "branch": "main", "share": True}
    ada.upload({"cart.py": CART + DISCOUNT}, commit="1" * 40, **where)
    run_jobs()
    ada.remember("Call apply_discount only once for each order.", share=True, scope={"repo": REPO})
    ada.upload({"cart.py": CART + "Cart().total()\n"}, commit="2" * 40, **where)
    run_jobs()
    manifest = json.dumps({"cart.py": "", "tax.py": ""})  # of an upload that is never finished
    unfinished = ada.upload({}, manifest=manifest, more=True, **where)
    ada.upload({"tax.py": "RATE = 0.2\n"}, more=True, **{"import": unfinished["id"]})
    hub.finds("bo", "search", "Cart total", "total")


def _proxied(hub):
    ada = hub.ada
    ada.patch("/proxy/limits", {"requests_per_minute": 600})
    ada.patch(f"/keys/{hub.builder.key.pk}/limits", {"requests_per_minute": 500})
    with scripted_upstream() as upstream, running_proxy(timeout=60) as proxy:
        settings.HUB_PROXY_OPENAI_URL = settings.HUB_PROXY_ANTHROPIC_URL = upstream.url
        settings.HUB_PROXY_OPENAI_KEY = settings.HUB_PROXY_ANTHROPIC_KEY = upstream.key
        settings.HUB_PROXY_OFFLOAD_TOKENS = 6000
        proxy.talk(hub.builder, "responses").say("Which port does staging use?")
        Loop(proxy, upstream, hub.builder).until_folded()
    key = hub.credential("upstreams_upstream.encrypted_key")
    own = {"source": "off", "url": "https://upstream.invalid/v1", "key": key}
    ada.patch("/proxy/upstreams/openai", own)
    run_jobs()


def _with_a_model(hub):
    ada = hub.ada
    with scripted_model() as model:
        settings.HUB_LLM_URL, settings.HUB_LLM_MODEL = model.url, "scripted"
        model.answer("digest", noting)
        pages = {"Backups.md": "# Backups\n\nThe ledger is backed up every night.\n"}
        pages["Rollback.md"] = "# Rollback\n\nA rollback of the ledger takes an hour.\n"
        wiki = Wiki(ada, pages).digested()
        ada.delete(wiki.memory("Rollback.md"))
        run_jobs()
        _interrupt_a_job(hub, model)
    settings.HUB_LLM_URL = ""
    ada.put("/model/prompts/atoms", {"text": "Note decisions only."})
    key = hub.credential("llm_setup.encrypted_key")
    ada.patch(
        "/model", {"source": "off", "url": "https://model.invalid/v1", "model": "m", "key": key}
    )


def _interrupt_a_job(hub, model):
    """It keeps the first answer, which it has paid for."""
    said = "The staging database now listens on port 7654."
    atom = {"turn": 0, "quote": said, "text": said, "type": "fact", "confidence": 0.9}
    model.answer("atoms", {"atoms": [atom]})
    model.answer("compare", refused(500))
    hub.bo.say(said, end=True)
    run_job(Job.objects.get(kind="extract", state="waiting", user=hub.bo.user).pk)


def _webhooks(hub):
    ada = hub.ada
    with receiving(settings) as receiver:
        webhook = add_webhook(ada, receiver)
        ada.remember("The office is closed on public holidays.", share=True)
        send()
        hub.builder.remember("The cafeteria opens at eight.", share=True)
        ada.patch(f"/webhooks/{webhook['id']}", {"paused": True})
    run_jobs()
    hub.record["credentials"]["webhooks_webhook.encrypted_secret"] = webhook["secret"]


def _leave_work(hub):
    hub.bo.say("We must always squash commits before merging.", session="unread", end=True)
    hub.finds("bo", "recall", "Should I squash commits before merging?", "squash commits")


@contextmanager
def filled():
    """Yields the record. Until the block ends, a worker seems to be running."""
    setup_test_environment()
    fetch_model()
    hub = Hub()
    for step in [
        _people,
        _memories,
        _conversations,
        _skills,
        _wikis,
        _code,
        _proxied,
        _webhooks,
        _with_a_model,
        _leave_work,
    ]:
        step(hub)
    with patch("socket.gethostname", return_value="worker.invalid"), beating("worker", ["live"]):
        yield hub.record
