"""Whether a key works, and whether a connected client still would."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hub.client import credentials, http, launcher
from hub.client.connecting import changes, edits, files, messages, places, records
from hub.client.connecting.clients import Client
from hub.client.connecting.messages import Message
from hub.client.connecting.text import Unsafe
from hub.client.http import ClientError, Hub

_TIMEOUT = 10


@dataclass(frozen=True)
class Connection:
    summary: str
    me: dict[str, Any]
    answers: dict[str, Message]


def connection(hub: Hub) -> Connection:
    me = http.request(hub, "GET", "/me", timeout=_TIMEOUT)
    if not (me.get("user") and me.get("team")):
        raise http.not_a_hub(hub)
    answers = messages.handshake(hub, _TIMEOUT)
    who = f"as {me['agent']} for {me['user']}" if me.get("agent") else f"for {me['user']}"
    tools = f"{len(answers['tools/list']['tools'])} tools"
    summary = f"{hub.url} answers. The key acts {who} in team {me['team']}, and MCP has {tools}."
    printable = "".join(letter for letter in summary if letter.isprintable())
    return Connection(printable, me, answers)


def is_connected(client: Client) -> bool:
    return credentials.path(client.name).exists() or records.path(client.name).exists()


def faults(client: Client) -> list[str]:
    """Of what is on this machine."""
    again = f"Run `{launcher.to_connect(client.name)}` again."
    pythons = {record.python for record in records.load(client.name)}
    found = [f"{python} is gone. {again}" for python in pythons if not Path(python).exists()]
    if not launcher.path().is_file():
        found.append(f"The program in {places.shown(launcher.folder())} is gone. {again}")
    for edit in changes.known_edits(client):
        place = places.shown(edit.path)
        try:
            text = files.decoded(files.read(edit.path))
            if not edit.is_in(text):
                found.append(f"{place} has lost the {edit.what}. {again}")
                continue
            found += [f"{place} {caution}." for caution in edits.cautions(edit, text)]
            if client.name == "codex" and isinstance(edit, edits.Hooks):
                found += _untrusted(edit, text)
        except Unsafe as cause:
            found.append(f"{place}: {cause}.")
    return found


def works(client: Client) -> str:
    saved = credentials.load(client.name)
    if not saved:
        raise ClientError(f"Its key is gone. Run `{launcher.to_connect(client.name)}` again.")
    try:
        return connection(http.checked(*saved)).summary
    except ClientError as error:
        if error.status != 401:
            raise
        cause = str(error).removesuffix(" Check HUB_KEY.")
        raise ClientError(
            f"{cause} Run `{launcher.to_connect(client.name)}` with a new key."
        ) from None


def _untrusted(edit: edits.Hooks, text: str) -> list[str]:
    """Codex notes each hook that it may run under its event and position."""
    config = files.decoded(files.read(edit.path.with_name("config.toml")))
    for event, group, index in edit.positions(text):
        name = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        if f"hooks.json:{name}:{group}:{index}" not in config:
            return ["Codex skips the hooks until you trust them in /hooks."]
    return []
