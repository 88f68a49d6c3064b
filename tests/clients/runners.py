"""The real clients, each set up to ask a model at a URL and to send nothing elsewhere."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.clients.laptops import Laptop, Talk
from tests.clients.streams import ToolCall


class Runner(ABC):
    name: str  # as `memory-hub connect` knows it
    package: str

    def __init__(self, laptop: Laptop, model_url: str, model_key: str = "not-a-key") -> None:
        """`model_url` has no /v1."""
        self.laptop = laptop
        self.env = self.set_up(model_url, model_key)

    @abstractmethod
    def set_up(self, url: str, key: str) -> dict[str, str]:
        """Writes the client's settings, and returns the variables that it needs."""

    @abstractmethod
    def command(self, prompt: str, resume: bool) -> list[str]: ...

    def shell(self, command: str) -> ToolCall:
        """How its model runs a command."""
        return ToolCall("bash", {"command": command})

    def ask(self, prompt: str, cwd: Path, resume: bool = False) -> str:
        """One turn, in a new session or the last one. Returns the answer as it is printed."""
        result = self.laptop.run(*self.command(prompt, resume), cwd=cwd, env=self.env)
        print(f"{self.name}: {result.stderr}")  # pytest shows it after a failure
        return result.stdout.strip()


class ClaudeCode(Runner):
    name = "claude-code"
    package = "@anthropic-ai/claude-code"

    def set_up(self, url, key):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_AUTH_TOKEN": key,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def command(self, prompt, resume):
        allowed = "--allowedTools=mcp__memory-hub"  # a person would be asked, and say yes
        return ["claude", allowed, "--print", prompt, *["--continue"] * resume]

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def compact(self, cwd: Path) -> None:
        self.ask("/compact", cwd, resume=True)


class Codex(Runner):
    name = "codex"
    package = "@openai/codex"

    def set_up(self, url, key):
        self.laptop.write(
            ".codex/config.toml",
            f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"
""",
        )
        return {"MODEL_KEY": key}

    def command(self, prompt, resume):
        return ["codex", "exec", *["resume", "--last"] * resume, prompt]

    def shell(self, command):
        return ToolCall("exec_command", {"cmd": command})

    def compact(self, cwd: Path) -> None:
        with self._app_server(cwd) as talk:
            [thread] = _call(talk, "thread/list", sourceKinds=["exec"], limit=1)["data"]
            _call(talk, "thread/resume", threadId=thread["id"])
            _call(talk, "thread/compact/start", threadId=thread["id"])
            talk.hear(method="turn/completed")

    def trust_hooks(self) -> None:
        """What a person does in `/hooks`. Codex skips a hook until then."""
        with self._app_server(self.laptop.home) as talk:
            [listed] = _call(talk, "hooks/list", cwds=[str(self.laptop.home)])["data"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            _call(talk, "config/batchWrite", edits=[edit])

    @contextmanager
    def _app_server(self, cwd: Path) -> Iterator[Talk]:
        """What Codex's own screens talk to."""
        with self.laptop.talking("codex", "app-server", cwd=cwd, env=self.env) as talk:
            _call(talk, "initialize", clientInfo={"name": "tests", "version": "1"})
            yield talk


def _call(talk: Talk, method: str, **params: object) -> dict:
    talk.say(id=method, method=method, params=params)
    reply = talk.hear(id=method)
    assert "result" in reply, reply
    return reply["result"]


class Pi(Runner):
    name = "pi"
    package = "@earendil-works/pi-coding-agent"

    def set_up(self, url, key):
        provider = {"baseUrl": f"{url}/v1", "apiKey": key, "api": "openai-completions"}
        models = {"providers": {"scripted": provider | {"models": [{"id": "scripted"}]}}}
        self.laptop.write(".pi/agent/models.json", json.dumps(models))
        # Or it would find too little to compact.
        self.laptop.write(".pi/agent/settings.json", '{"compaction": {"keepRecentTokens": 1}}')
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def command(self, prompt, resume):
        return ["pi", "--model", "scripted/scripted", *["--continue"] * resume, "--print", prompt]

    def compact(self, cwd: Path) -> None:
        command = ["pi", "--model", "scripted/scripted", "--continue", "--mode", "rpc"]
        with self.laptop.talking(*command, cwd=cwd, env=self.env) as talk:
            talk.say(type="compact")
            reply = talk.hear(type="response")
            assert reply["success"], reply


class OpenCode(Runner):
    name = "opencode"
    package = "opencode-ai"

    def set_up(self, url, key):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": key},
            "models": {"scripted": {}},
        }
        settings = {"model": "scripted/scripted", "provider": {"scripted": provider}}
        self.laptop.write(".config/opencode/opencode.json", json.dumps(settings, indent=2))
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_SHARE": "1",
        }

    def command(self, prompt, resume):
        return ["opencode", "run", *["--continue"] * resume, prompt]
