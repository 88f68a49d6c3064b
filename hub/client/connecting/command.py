"""`memory-hub connect`: connect a client, undo that, or say what is connected."""

from __future__ import annotations

import argparse
import getpass
import os
import re
import sys
from urllib.parse import urlsplit

from hub.client import credentials, http, launcher
from hub.client.connecting import (
    changes,
    checking,
    clients,
    edits,
    files,
    installing,
    places,
    records,
    relay,
    turns,
)
from hub.client.connecting.changes import Change, Refused
from hub.client.connecting.clients import CLIENTS, Client
from hub.client.http import ClientError, Hub

_OTHER_NAMES = {"claude": "claude-code", "dsh": "deepseek-harness"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "client", nargs="?", type=_client, metavar="CLIENT", help=", ".join(CLIENTS)
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    parser.add_argument("--dry-run", action="store_true", help="only show what would change")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--undo", action="store_true", help="take out what connect added")
    instead.add_argument("--check", action="store_true", help="say whether it works")
    parser.epilog = (
        "The hub's address and the key come from HUB_URL and HUB_KEY, or are asked for. "
        "With no client, it checks all that are connected."
    )


def run(args: argparse.Namespace) -> int:
    if args.client is None and (args.undo or args.dry_run):
        raise ClientError(f"Name a client: {', '.join(CLIENTS)}.")
    if args.client is None or args.check:
        return _check(args.client)
    try:
        return _undo(args.client, args) if args.undo else _connect(args.client, args)
    except EOFError:
        raise ClientError("No answer was given, and nothing was changed.") from None
    except Refused as refusal:
        if not args.undo:
            _show_snippet(refusal.edit)
        raise ClientError(str(refusal)) from None


def _client(name: str) -> Client:
    known = "-".join(name.lower().replace("_", " ").split())
    known = _OTHER_NAMES.get(known, known)
    if known not in CLIENTS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(CLIENTS)}")
    return CLIENTS[known]


def _connect(client: Client, args: argparse.Namespace) -> int:
    program, copy = installing.program(), installing.Copy()
    planned = changes.to_connect(client, program)
    saved, hub = credentials.load(client.name), _hub(client, needed=not args.dry_run)
    found = checking.connection(hub) if hub else None
    print(found.summary if found else "HUB_KEY is not set, so the connection was not checked.")
    is_new = not (hub and saved) or (hub.url, hub.key) != saved
    lines = [
        line for one in planned if one.before != one.after for line in changes.shown(one, program)
    ]
    if not copy.is_installed():
        place = places.shown(launcher.folder())
        lines.append(f"{place}: keep a copy of this program for {client.title} to run")
    if is_new:
        verb = "replace" if saved else "keep"
        place = places.shown(credentials.path(client.name))
        lines.append(f"{place}: {verb} the address and key, for you alone to read")
    notes = _cautions(client, planned, hub, read_only=bool(found and found.me.get("read_only")))
    print("", *lines, *notes, sep="\n")
    if not lines:
        print(f"{client.title} is already connected. There is nothing to change.")
    if args.dry_run or not (hub and found):
        return 0
    if lines and not _agreed(args):
        return 1
    left = turns.deliver(client) if is_new else []
    was_installed = launcher.folder().exists()
    try:
        copy.install(program[0])
        # Planned again, as a running client may have written to its settings meanwhile.
        planned = changes.to_connect(client, program)
        changes.connect(client, hub, planned, program[0])
    except BaseException:
        if not was_installed:
            installing.remove()
        raise
    relay.keep_answers(client.name, found.answers)
    turns.note_owner(client, hub, found.me)
    turns.tidy(client, saved)
    if lines:
        _say_what_is_left(client, planned)
    # A new key of the same person and agent takes them over.
    for line in turns.waiting(client) or left:
        print(line)
    return 0


def _say_what_is_left(client: Client, made: list[Change]) -> None:
    print(f"\n{client.title} is connected.")
    if any(one.before is not None and one.before != one.after for one in made):
        print(f"Backups are in {places.shown(records.folder(client.name))}.")
    print(f"To undo: {launcher.to_connect(client.name)} --undo")
    if sys.argv[0].endswith(".pyz"):
        print(f"You can delete {sys.argv[0]} now.")
    if any(one.before != one.after for one in made):
        print(f"\nLeft to do: {client.afterwards}")


def _undo(client: Client, args: argparse.Namespace) -> int:
    planned = changes.to_undo(client)
    if not planned and not checking.is_connected(client):
        print(f"{client.title} is not connected. There is nothing to undo.")
        return 0
    lines = [line for change in planned for line in changes.shown(change, [])]
    if credentials.path(client.name).exists():
        lines.append(f"{places.shown(credentials.path(client.name))}: delete the key")
    is_last = not any(checking.is_connected(one) for one in CLIENTS.values() if one != client)
    if is_last and launcher.folder().exists():
        lines.append(f"{places.shown(launcher.folder())}: delete the copy of this program")
    print(*lines, *turns.waiting(client), sep="\n")
    if args.dry_run:
        return 0
    if not _agreed(args):
        return 1
    left, saved = turns.deliver(client), credentials.load(client.name)
    changes.undo(client, changes.to_undo(client))
    turns.tidy(client, saved)
    if is_last:
        installing.remove()
    print(f"\n{client.title} is disconnected. Restart it. The key works until you revoke it.")
    if client.name == "codex" and any(
        isinstance(one.edit, edits.Hooks) and not one.restores for one in planned
    ):
        print("Codex trusts hooks by position, so see in /hooks that your own are still trusted.")
    if records.folder(client.name).exists():
        print(f"Backups stay in {places.shown(records.folder(client.name))}.")
    for line in left:
        print(line)
    return 0


def _check(only: Client | None) -> int:
    connected = [one for one in CLIENTS.values() if checking.is_connected(one)]
    if only and only not in connected:
        print(f"{only.title} is not connected. Run: {launcher.to_connect(only.name)}")
        return 1
    failed = False
    for client in [only] if only else connected:
        faults, notes = checking.faults(client), turns.waiting(client)
        try:
            notes.insert(0, checking.works(client))
        except ClientError as error:
            faults.insert(0, str(error))
        failed = failed or bool(faults)
        print(f"{client.name}: {'needs attention' if faults else 'works'}")
        print(*(f"  {line}" for line in faults + notes), sep="\n")
    others = [one.name for one in CLIENTS.values() if one not in connected]
    if others and not only:
        print(f"Not connected: {', '.join(others)}")
        print(f"To connect one: {launcher.to_connect('CLIENT')}")
    return int(failed)


def _hub(client: Client, *, needed: bool) -> Hub | None:
    url, key = (os.environ.get(name, "").strip() for name in ("HUB_URL", "HUB_KEY"))
    saved, asks = credentials.load(client.name), needed and _has_terminal()
    usual = saved.url if saved else http.DEFAULT_URL
    if not url and not key and asks:
        url = input(f"The hub's address [{usual}]: ").strip()
    url = _address(url or usual)
    # A saved key goes to no other hub than its own.
    kept = saved.key if saved and saved.url == url else ""
    if not key and asks:
        key = getpass.getpass(f"Key (not shown{'; Enter keeps the present one' * bool(kept)}): ")
    key = key.strip() or kept
    if needed and not key:
        raise ClientError("Set HUB_KEY to a key from the agent's page in the panel.")
    return http.checked(url, key) if key else None


def _address(given: str) -> str:
    """The hub's own, also from that of its MCP server or of a page of its panel."""
    return http.checked(re.sub(r"(?<!/)/(?:mcp/?|t/.+)\Z", "", given), "no key yet").url


def _cautions(client: Client, planned: list[Change], hub: Hub | None, read_only: bool) -> list[str]:
    found = [
        f"{places.shown(one.edit.path)} {caution}."
        for one in planned
        for caution in edits.cautions(one.edit, files.decoded(one.after))
    ]
    if not places.folder(client).exists() and all(one.before is None for one in planned):
        found.append(f"{client.title} has no settings here yet. It will find these once installed.")
    if read_only:
        found.append(f"The key is read-only: {client.title} will recall, but keep nothing.")
    parts = urlsplit(hub.url if hub else "")
    if parts.scheme == "http" and not http.is_loopback(parts.hostname or ""):
        found.append("The address is not https, so the key and all turns travel unencrypted.")
    return [f"Note: {line}" for line in found]


def _show_snippet(edit: edits.Edit) -> None:
    """What to add by hand. It relies on nothing that `connect` would have put on the machine."""
    client = edit.client
    print(f"Mend the file and run this again, or set {client.title} up by hand (tools, no hooks).")
    url = os.environ.get("HUB_URL", "").strip() or http.DEFAULT_URL
    for snippet in clients.snippets(client.name, _address(url)):
        print(f"For that, add this to {places.shown(places.servers_file(client))}", end="")
        print(f"{', and start it with HUB_KEY set' * ('HUB_KEY' in snippet.text)}:\n")
        print(snippet.text, end="\n\n", flush=True)


def _agreed(args: argparse.Namespace) -> bool:
    if args.yes:
        return True
    sys.stdout.flush()
    if not _has_terminal():
        raise ClientError("Nothing was changed, as there is no terminal to ask in. Add --yes.")
    if input("\nGo ahead? [y/N] ").strip().lower() in ("y", "yes"):
        return True
    print("Nothing was changed.")
    return False


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
