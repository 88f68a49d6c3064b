"""The real clients, each set up to ask a model at a URL and to send nothing elsewhere."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from tests.clients.laptops import Laptop


class Runner(ABC):
    name: str  # as `memory-hub connect` knows it

    def __init__(self, laptop: Laptop, model_url: str, model_key: str = "not-a-key") -> None:
        """`model_url` has no /v1."""
        self.laptop = laptop
        self.env = self.set_up(model_url, model_key)

    @abstractmethod
    def set_up(self, url: str, key: str) -> dict[str, str]:
        """Writes the client's settings, and returns the variables that it needs."""

    @abstractmethod
    def command(self, prompt: str, resume: bool) -> list[str]: ...

    def ask(self, prompt: str, cwd: Path, resume: bool = False) -> str:
        """One turn, in a new session or the last one. Returns the answer as it is printed."""
        result = self.laptop.run(*self.command(prompt, resume), cwd=cwd, env=self.env)
        print(f"{self.name}: {result.stderr}")  # pytest shows it after a failure
        return result.stdout.strip()


class ClaudeCode(Runner):
    name = "claude-code"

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
        return ["claude", "--print", prompt, *["--continue"] * resume]


class Codex(Runner):
    name = "codex"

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

    def trust_hooks(self) -> None:
        """What a person does in `/hooks`, by the calls that that screen makes."""
        with self.laptop.started("codex", "app-server", env=self.env) as server:

            def call(method: str, **params: object) -> dict:
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == method)
                assert "result" in reply, reply
                return reply["result"]

            call("initialize", clientInfo={"name": "tests", "version": "1"})
            [listed] = call("hooks/list", cwds=[str(self.laptop.home)])["data"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            call("config/batchWrite", edits=[edit])


class Pi(Runner):
    name = "pi"

    def set_up(self, url, key):
        provider = {"baseUrl": f"{url}/v1", "apiKey": key, "api": "openai-completions"}
        models = {"providers": {"scripted": provider | {"models": [{"id": "scripted"}]}}}
        self.laptop.write(".pi/agent/models.json", json.dumps(models))
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def command(self, prompt, resume):
        return ["pi", "--model", "scripted/scripted", *["--continue"] * resume, "--print", prompt]


class OpenCode(Runner):
    name = "opencode"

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
