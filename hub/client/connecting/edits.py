"""What `connect` adds to each kind of file, and how it takes that out again.

What is ours is known by the program it runs, so it is found after a client has rewritten the file.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hub.client import launcher
from hub.client.connecting import clients, jsontext, places, tomltext, yamltext
from hub.client.connecting.clients import SERVER, Client
from hub.client.connecting.text import Unsafe
from hub.client.hooks import settings

_OURS = re.compile(rf"{re.escape(launcher.NAME)}\b")
_OUR_PLUGIN = re.compile(rf"""\bid["']?:\s*["']?{SERVER}(-hooks)?["']?(?![\w-])""")


@dataclass(frozen=True)
class Edit:
    """`original` is the file as it was before the first `add`."""

    client: Client
    path: Path

    what = ""  # for messages, and its name in the record

    def add(self, text: str, program: list[str]) -> str:
        raise NotImplementedError

    def remove(self, text: str, original: str) -> str:
        raise NotImplementedError

    def is_in(self, text: str) -> bool:
        return self.remove(text, "") != text

    def replaces(self, text: str) -> bool:
        """Whether the person has something of their own in its place."""
        return False


class Server(Edit):
    what = "MCP server"

    def add(self, text: str, program: list[str]) -> str:
        editor, keys = self._editor(), (*self.client.under, SERVER)
        command = clients.command_settings(self.client, _relay(self.client, program))
        if not self.is_in(text):
            return str(editor.put(text, keys, self.client.local | command))
        for name, value in command.items():  # what the person set beside them stays
            text = editor.put(text, (*keys, name), value)
        return text

    def remove(self, text: str, original: str) -> str:
        if not self.is_in(text):
            return text
        return str(self._editor().take_out(text, (*self.client.under, SERVER), original))

    def is_in(self, text: str) -> bool:
        return bool(_OURS.search(self._entry(text)))

    def replaces(self, text: str) -> bool:
        return bool(self._entry(text)) and not self.is_in(text)

    def _entry(self, text: str) -> str:
        return self._editor().find(text, (*self.client.under, SERVER)) or ""

    def _editor(self) -> Any:
        return {"json": jsontext, "toml": tomltext, "yaml": yamltext}[self.client.language]


class Hooks(Edit):
    what = "hooks"

    def add(self, text: str, program: list[str]) -> str:
        wanted = settings.hooks(self.client.name, [*program, "hook", self.client.name])
        for event, groups in wanted.items():
            found = self._ours(text, event)
            if found:  # in place, as Codex trusts each hook by its position
                group, index = found[0]
                keys = ("hooks", event, group, "hooks", index, "command")
                text = jsontext.put(text, keys, groups[0]["hooks"][0]["command"])
            else:
                end = jsontext.length(text, ("hooks", event))
                text = jsontext.put(text, ("hooks", event, end), groups[0])
        return text

    def remove(self, text: str, original: str) -> str:
        for event in settings.EVENTS[self.client.name]:
            for group, index in reversed(self._ours(text, event)):
                keys = ("hooks", event, group)
                alone = jsontext.length(text, (*keys, "hooks")) == 1
                text = jsontext.drop(text, keys if alone else (*keys, "hooks", index))
                text = jsontext.prune(text, ("hooks", event), original)
        return text

    def is_in(self, text: str) -> bool:
        return bool(self.positions(text))

    def positions(self, text: str) -> list[tuple[str, int, int]]:
        events = settings.EVENTS[self.client.name]
        return [(event, *place) for event in events for place in self._ours(text, event)]

    def _ours(self, text: str, event: str) -> list[tuple[int, int]]:
        found = []
        for group in range(jsontext.length(text, ("hooks", event))):
            keys = ("hooks", event, group)
            if not _OURS.search(jsontext.find(text, keys) or ""):
                continue
            for index in range(jsontext.length(text, (*keys, "hooks"))):
                hook = jsontext.find(text, (*keys, "hooks", index)) or ""
                if _OURS.search(hook) and f" hook {self.client.name}" in hook:
                    found.append((group, index))
        return found


class Plugins(Edit):
    """DeepSeek Harness's list of patches."""

    what = "plugins"

    def add(self, text: str, program: list[str]) -> str:
        command = clients.command_settings(self.client, _relay(self.client, program))
        patch = clients.plugins(self.client.local | command, str(places.hooks_file(self.client)))
        items = yamltext.items(text)
        index = self._index(text)
        if index is None:
            if any(_OUR_PLUGIN.search(item) and "insert" in item for item in items):
                raise Unsafe(f"it already inserts a plugin `{SERVER}`. Take that out first")
            return yamltext.put_item(text, len(items), patch)
        return yamltext.put_item(text, index, patch)

    def remove(self, text: str, original: str) -> str:
        index = self._index(text)
        return text if index is None else yamltext.drop_item(text, index)

    def _index(self, text: str) -> int | None:
        for index, item in enumerate(yamltext.items(text)):
            if _OURS.search(item):
                if len(re.findall(r"^\s+- ", item, re.MULTILINE)) > len(_OUR_PLUGIN.findall(item)):
                    raise Unsafe(f"the patch that inserts `{SERVER}` holds more. Move that out")
                return index
        return None


class Extension(Edit):
    """Pi's, which is a file of our own."""

    what = "extension"

    def add(self, text: str, program: list[str]) -> str:
        return settings.pi_extension([*program, "hook", self.client.name])

    def remove(self, text: str, original: str) -> str:
        return original if _OURS.search(text) else text

    def replaces(self, text: str) -> bool:
        return bool(text) and not self.is_in(text)


KINDS = {kind.what: kind for kind in (Server, Hooks, Plugins, Extension)}


def for_client(client: Client) -> list[Edit]:
    server = Plugins if client.name == "deepseek-harness" else Server
    found: list[Edit] = [server(client, places.servers_file(client))]
    if client.hooks:
        hooks = Extension if client.name == "pi" else Hooks
        found.append(hooks(client, places.hooks_file(client)))
    return found


def cautions(edit: Edit, text: str) -> list[str]:
    """What in the person's file may keep our part of it from working."""
    found = []
    is_json = edit.path.suffix == ".json"
    if is_json and not edit.client.comments and not jsontext.is_plain(text):
        found.append(f"is not plain JSON (comments?), so {edit.client.title} may not read it")
    if isinstance(edit, Hooks):
        if jsontext.find(text, ("disableAllHooks",)) == "true":
            found.append("sets disableAllHooks, so no hook runs")
        if re.search(rf"memory-hub(\.pyz)?\W* hook {edit.client.name}", text):
            found.append("has memory-hub hooks that were added by hand. Take those out")
    if isinstance(edit, Server) and re.search(
        r"""\benabled["']?\s*[:=]\s*false|\bdisabled["']?\s*[:=]\s*true""", edit._entry(text)
    ):
        found.append(f"has {SERVER} switched off")
    return found


def _relay(client: Client, program: list[str]) -> list[str]:
    # Cursor starts its servers outside the project, and fills this in.
    folder = ["--folder", "${workspaceFolder}"] if client.name == "cursor" else []
    return [*program, "mcp", client.name, *folder]
