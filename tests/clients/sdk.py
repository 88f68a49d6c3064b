"""The npm SDK of TencentDB Agent Memory, called from a test through sdk.mjs."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tests.clients.laptops import Talk

SCRIPT = Path(__file__).with_name("sdk.mjs")
# What its adapters send unless they are told otherwise.
DEFAULTS = dict.fromkeys(("serviceId", "teamId", "agentId", "userId"), "default")
NOT_PUBLIC = {"constructor", "ids"}


class SdkError(Exception):
    def __init__(self, code, message, details):
        super().__init__(message)
        self.code, self.details = code, details


@dataclass
class Sdk:
    talk: Talk
    url: str
    methods: dict[str, list[str]]
    called: set[tuple[str, str]] = field(default_factory=set)

    def client(self, name, key):
        return Client(self, name, DEFAULTS | {"endpoint": self.url, "apiKey": key})

    def uncalled(self, name):
        """The methods of that client which have not yet succeeded."""
        public = set(self.methods[name]) - NOT_PUBLIC
        return {method for method in public if (name, method) not in self.called}


@dataclass
class Client:
    """`client.get(skill_id=…)` is `await client.get({skill_id: …})`."""

    sdk: Sdk
    name: str
    config: dict
    derive: dict | None = None

    def derived(self, method, **overrides):
        return replace(self, derive={"method": method, "overrides": overrides})

    def __getattr__(self, method):
        return partial(self._call, method)

    def _call(self, method, /, *args, **params):
        call = {"client": self.name, "config": self.config, "derive": self.derive, "method": method}
        self.sdk.talk.say(**call, args=args or [params])
        answer = self.sdk.talk.hear()
        assert "crash" not in answer, answer["crash"]
        if "code" in answer:
            raise SdkError(**answer)
        used = [method, self.derive["method"]] if self.derive else [method]
        self.sdk.called.update((self.name, one) for one in used)
        return answer["result"]


@contextmanager
def running_sdk(laptop, url):
    methods = json.loads(laptop.node(SCRIPT, "methods"))
    with laptop.talking("node", f"scripts/{SCRIPT.name}") as talk:
        yield Sdk(talk, url, methods)
