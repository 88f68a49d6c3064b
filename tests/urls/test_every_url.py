"""Walks every URL, with every method, as everyone, against rules.txt."""

import copy
import io
import re
import zipfile
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client

from assets.actions.assets import team_memory
from assets.models import Session
from hub.accounts.actions.links import create_link
from hub.jobs.models import Job
from tests.cast import run_jobs, skill_file
from tests.code.steps import make_graph
from tests.urls.walking import every_url

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CAST = ("owner", "teammate", "admin", "outsider", "agent", "anonymous")
# In all of the owner's private things, and so in no answer to anyone else.
PRIVATE_WORD = "zanzibar"
OF_A_WIKI = re.compile(
    "assets/<id>/.*(page|tags|dangling|digest|folder|images|search|links|sources)"
)


GATEWAY = ("recall", "capture", "search/", "session/", "seed")


def read_rules():
    files = Path(__file__).parent.glob("*.txt")
    lines = [line for file in files for line in file.read_text().splitlines()]
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {(method, url): statuses for method, url, *statuses in rows}


@pytest.fixture
def world(team, owner, agent, admin, reviewer):
    """What fills a URL's blanks, by the segment before each."""
    asset = owner.post("/assets", {"kind": "chat", "name": f"Notes on {PRIVATE_WORD}"})["id"]
    owner.put(f"/assets/{asset}/grants/agent/Builder")
    owner.put(f"/agents/Builder/bindings/{asset}")
    owner.put(f"/agents/Builder/bindings/{team_memory(team).pk}")
    imported = owner.upload({f"{PRIVATE_WORD}/SKILL.md": skill_file(PRIVATE_WORD)})
    pages = {"Deploys.md": f"# {PRIVATE_WORD}\n\n![[logo.png]] [[Gone]] #{PRIVATE_WORD}"}
    pages |= {"logo.png": b"\x89PNG\r\n\x1a\n"}
    wiki = owner.upload(pages, kind="wiki", name=f"Wiki on {PRIVATE_WORD}")["wiki"]
    code = make_graph(owner, {f"{PRIVATE_WORD}.py": f"def {PRIVATE_WORD}(): ..."})
    owner.put(f"/assets/{code.pk}/grants/agent/Builder")
    agent.say(f"Fix the {PRIVATE_WORD} import. We must never deploy to {PRIVATE_WORD}.", end=True)
    steps = [{"tool": "bash", "arguments": {"command": PRIVATE_WORD}, "result": PRIVATE_WORD}]
    canvas = agent.post("/offload", {"session": "one", "steps": steps})["canvas"]
    run_jobs()
    [offer] = owner.list("/offers")
    job = Job.objects.filter(user=owner.user).first()
    Job.objects.filter(pk=job.pk).update(state="failed", error=f"ValueError: {PRIVATE_WORD}")
    admin.put("/roles/security")
    proposal = agent.remember("Builds run at night.", share=True)["proposal"]
    decided = agent.remember("Tests run at noon.", share=True)
    admin.reject(decided)
    fork = owner.post(f"/assets/{asset}/fork")["id"]
    owner.put(f"/assets/{fork}/grants/agent/Builder")
    memory = owner.remember(f"The offsite is in {PRIVATE_WORD}.", asset=asset)["id"]
    pack = agent.recall(PRIVATE_WORD)["pack"]
    webhook = admin.post("/webhooks", {"name": "Chat", "url": "https://chat.invalid/a"})["id"]
    return {
        "webhooks": webhook,
        "deliveries": admin.post(f"/webhooks/{webhook}/test")["id"],
        "fork": fork,
        "decided": decided["proposal"],
        "t": team.slug,
        "assets": asset,
        "skills": imported["files"][0]["asset"],
        "files": "SKILL.md",
        "wiki": wiki,
        "code": code.pk,
        "pages": "Deploys.md",
        "images": "logo.png",
        "tools": "get_info",
        # No job runs after this, so nothing is fetched.
        "sources": owner.post("/sources", {"url": f"https://git.invalid/{PRIVATE_WORD}"})["id"],
        "memories": memory,
        "sessions": Session.objects.get().pk,
        "nodes": f"n{canvas[1:]}_1",
        "groups": f"g{canvas[1:]}_1_1",
        "offers": offer["id"],
        "documents": owner.list(f"/assets/{offer['asset']}/documents")[0]["id"],
        "prompts": "atoms",
        "open": "forged",
        "forged": memory,
        "upstreams": "openai",
        "packs": pack,
        "decisions": agent.list(f"/decisions?pack={pack}")[0]["id"],
        "queries": owner.post("/queries", {"name": "Q", "query": "port"})["id"],
        "imports": imported["id"],
        "jobs": job.pk,
        "keys": agent.key.pk,
        "agents": "Builder",
        "bindings": team_memory(team).pk,
        "grants": "agent",
        "agent": "Builder",
        "proposals": proposal,
        "review": proposal,
        "tasks": owner.post("/tasks", {"name": "Upgrade"})["id"],
        "members": reviewer.user.username,
        "roles": "security",
        "invitations": admin.post("/invitations", {"role": "member"})["id"],
        "link": create_link("sign_in", team, reviewer.user)[1],
        "setup": create_link("setup")[1],
        "join": create_link("invite", team, admin.user, "member")[1],
        "reset": create_link("reset", None, reviewer.user)[1],
        "confirm": create_link("confirm_email", None, reviewer.user)[1],
    }


def fill(url, world):
    if re.search("/files/|-file$", url):
        world = world | {"assets": world["skills"]}
    if OF_A_WIKI.search(url):
        world = world | {"assets": world["wiki"]}
    if url.endswith(("/symbol", "/symbols", "assets/<id>/delete", "v1/assets/<id>")):
        world = world | {"assets": world["code"]}
    if url.endswith(("/merge", "/origin")):
        world = world | {"assets": world["fork"]}
    if url.endswith("<id>/undo"):
        world = world | {"proposals": world["decided"], "review": world["decided"]}
    parts = []
    for part in url.lstrip("/").split("/"):
        parts.append(world[parts[-1]] if part.startswith("<") else part)
    return "/" + "/".join(parts)


def body_for(url, world):
    """One body suits every route, as unknown fields are ignored."""
    body = {
        "query": "Where is the offsite?",
        "text": "Lunch is at noon.",
        "name": "Something new",
        "session": "new",
        "verdict": "helpful",
        "item": world["memories"],
        "kind": "chat",
        "version": 1,
        "role": "member",
        "open_private_memory": True,
        "grantee": "agent:Builder",
        "username": "newcomer",
        "password": "a long enough phrase",
        "team": "Another team",
        "tier": "hint",
        "assignee": "rita",
        "result": "worked",
        "verify": "Run it.",
    }
    if url.startswith(("v2/", "v3/", *GATEWAY)) and not re.match("v3/(tools|skill)/", url):
        return memory_route_body(world)
    if url.endswith(("/fork", "/merge")):
        return {}
    if "bind" in url:
        return {"asset": world["bindings"], "assets": [world["bindings"]]}
    if url.endswith("<name>/grant"):
        return {"asset": world["assets"]}
    if url.endswith("verdicts"):
        return {"verdict": "approve", "proposals": [world["proposals"]]}
    if url.endswith(("offers", "offers/answer")):
        return {"answer": "share", "offers": [world["offers"]]}
    if "webhooks" in url:
        return {"name": "Chat", "url": "https://chat.invalid/a", "events": ["job.failed"]}
    if "sources" in url:
        return {"url": "https://git.invalid/notes"}
    if "tools/" in url:
        return {"asset": world["wiki"], "knowledge_id": world["wiki"], "tool_name": "get_info"} | {
            "params": {}
        }
    if url.endswith(("v1/offload", "v1/nodes/<id>")):
        return {"session": "new", "steps": [{"result": "ok"}], "state": "done"}
    if url.endswith("patches"):
        return {"old": "Do the steps.", "new": "Do them."}
    if url.endswith(("imports", "restores")):
        return {"files": [io.BytesIO(skill_file("new").encode())], "paths": ["new/SKILL.md"]}
    if url.endswith("capture"):
        body["messages"] = [{"role": "user", "content": "Hello"}]
    return body


def memory_route_body(world):
    said = [{"role": "user", "content": "Hello"}]
    return {
        "query": "Where is the offsite?",
        **dict.fromkeys(["session_id", "session_key"], "one"),
        **dict.fromkeys(["content", "user_content", "assistant_content"], "Lunch is at noon."),
        "messages": said,
        "data": [{"conversations": [said]}],
        "id": world["memories"],
        "ids": [world["memories"]],
        "path": "private/general.md",
        "memory_ids": ["chat_memory-default-default"],
        "prompt": "Hello",
        "ratio": 0.9,
        "total_tokens": 9000,
    }


def signed_in(caller):
    client = Client()
    client.force_login(caller.user)
    return client.cookies


def visit(caller, method, url, world):
    """The answer, with everything that it changed undone."""
    path, body = fill(url, world), body_for(url, world)
    by_key = url.startswith(("api/", "v2/", "v3/", *GATEWAY))
    as_json = by_key and "files" not in body
    options = {"content_type": "application/json"} if as_json else {}
    headers = {"x-tdai-service-id": "default"} if url.startswith(("v2/", "v3/")) else {}
    with transaction.atomic():
        client = Client()
        if caller and (by_key or caller.agent):
            client = caller.client
        elif caller:
            client.cookies = copy.deepcopy(caller.cookies)
        send = getattr(client, method.lower())
        response = send(path) if method == "GET" else send(path, body, headers=headers, **options)
        response.shown = shown(response.getvalue())  # a stream is read while its rows exist
        transaction.set_rollback(True)
    return response


def shown(content):
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return content.decode(errors="replace")


def outcome(response):
    if response.status_code == 302 and response.url.startswith("/sign-in"):
        return "in"
    return str(response.status_code)


def test_every_url_follows_its_rule(world, owner, teammate, admin, outsider, agent, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    callers = dict(zip(CAST, (owner, teammate, admin, outsider, agent, None), strict=True))
    for person in (owner, teammate, admin, outsider):
        person.cookies = signed_in(person)
    rules, urls, faults = read_rules(), list(every_url()), []
    assert {url for _method, url in rules} == set(urls), "state who may open each URL in rules.txt"

    for url in urls:
        for method in METHODS:
            if (method, url) not in rules:
                if visit(admin, method, url, world).status_code != 405:
                    faults.append(f"{method} {url} has no rule")
                continue
            for who, expected in zip(CAST, rules[method, url], strict=True):
                response = visit(callers[who], method, url, world)
                if outcome(response) != expected:
                    faults.append(f"{method} {url} as {who}: {outcome(response)}, not {expected}")
                if who not in ("owner", "agent") and PRIVATE_WORD in response.shown.lower():
                    faults.append(f"{method} {url} shows {who} something private")
    assert not faults, "\n".join(faults)
