"""A team on the running hub, whose members each work with one client on a laptop of their own."""

import json
import time
import urllib.request
from pathlib import Path

from tests.clients.laptops import PYTHON, Laptop
from tests.clients.lines import Line
from tests.clients.provider import Provider, Request
from tests.clients.runners import Codex, Runner
from tests.clients.streams import ToolCall
from tests.local.hubs import Hub

SHOP = "git@git.example:acme/shop.git"
SHOP_BY_HTTPS = "https://git.example/acme/shop"
BLOG = "git@git.example:acme/blog.git"
ANSWER = "Understood."
PATIENCE = 15  # seconds

# What `user add` and `agent add` do, in one process, as starting one costs more than a test.
MAKE_TEAMS = """
import json
from hub.operator.people import add_agent, add_user

for number in range({count}):
    team = f"acme-{{number}}"
    keys = {{"rita": add_user(f"rita-{{number}}", team, "reviewer", "")[0]}}
    for name in ("ada", "bob"):
        user = f"{{name}}-{{number}}"
        keys[name] = add_user(user, team, "member", "")[0]
        keys[f"{{name}}'s agent"] = add_agent(f"{{name}}-builder", team, user, "")[0]
    print(json.dumps(keys))
"""


def make_teams(hub: Hub, count: int) -> list[dict[str, str]]:
    """The keys of each."""
    result = hub.run("manage", "shell", "--no-imports", "-c", MAKE_TEAMS.format(count=count))
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


class Person:
    """Acts through the API, with a key of their own."""

    def __init__(self, hub: Hub, key: str) -> None:
        self.hub, self.key = hub, key

    def call(self, path: str, body: object = None) -> dict:
        status, text = self.hub.request(f"/api/v1{path}", self.key, body)
        assert status < 300, text
        return json.loads(text)

    def listed(self, path: str) -> list[dict]:
        return self.call(path)["results"]

    def settle(self) -> None:
        self.hub.wait_for_jobs(self.key)


class Reviewer(Person):
    def publish(self, text: str, **scope: str) -> None:
        memory = self.call("/memories", {"text": text, "share": True, "scope": scope})
        assert memory["state"] == "live"
        self.settle()

    def pending(self) -> list[dict]:
        return self.listed("/proposals?state=pending")

    def approve(self, proposal: dict) -> None:
        self.call(f"/proposals/{proposal['id']}/approve", {})
        self.settle()


class Developer(Person):
    def __init__(
        self, hub: Hub, key: str, agent_key: str, runner: Runner, provider: Provider, line: Line
    ) -> None:
        super().__init__(hub, key)
        self.agent_key = agent_key
        self.runner, self.provider, self.line = runner, provider, line
        self.laptop: Laptop = runner.laptop

    def download(self) -> Path:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        file = self.laptop.home / "memory-hub.pyz"
        with opener.open(f"{self.hub.url}/client/{file.name}") as response:
            file.write_bytes(response.read())
        return file

    def connect(self) -> None:
        file = self.download()
        env = {"HUB_URL": self.line.url, "HUB_KEY": self.agent_key}
        said = self.laptop.run(PYTHON, file, "connect", self.runner.name, "--yes", env=env).stdout
        file.unlink()  # people tidy up their downloads
        if isinstance(self.runner, Codex):
            assert "/hooks" in said
            self.runner.trust_hooks()

    def undo(self) -> None:
        self.laptop.run(PYTHON, self.download(), "connect", self.runner.name, "--undo", "--yes")

    def ask(
        self,
        prompt: str,
        *calls: ToolCall,
        remote: str = SHOP,
        branch: str = "main",
        resume: bool = False,
    ) -> Request:
        """One turn, in which the model makes those calls. Returns the last request to the model."""
        before = len(self.provider.requests)
        self.provider.script(*calls, ANSWER)
        checkout = self.laptop.checkout(remote, branch)
        assert self.runner.ask(prompt, checkout, resume) == ANSWER
        requests = self.provider.requests[before:]
        assert len(requests) == len(calls) + 1
        assert prompt in requests[0].text
        assert not any(self.agent_key in request.text for request in requests)
        return requests[-1]

    def conversations(self) -> list[list[str]]:
        """What the hub has captured, the earliest session first."""
        return [
            [turn["text"] for turn in self.listed(f"/sessions/{session['id']}/turns")]
            for session in reversed(self.listed("/sessions"))
        ]

    def wait_for_turns(self, count: int) -> None:
        """The hub may still be storing what a hook gave up waiting for."""
        deadline = time.monotonic() + PATIENCE
        while sum(map(len, found := self.conversations())) < count:
            assert time.monotonic() < deadline, f"{count} turns did not arrive: {found}"
            time.sleep(0.2)
        self.settle()
