"""`memory-hub hook status` and `flush`: for a person who wonders whether the hooks work."""

from __future__ import annotations

import sys
import time
from pathlib import Path

from hub.client import credentials, launcher
from hub.client.credentials import Credentials
from hub.client.hooks import delivery, log, places, spool
from hub.client.hooks.transport import Failure, Line, ask

CLIENTS = ("claude-code", "codex", "deepseek-harness", "pi")
PATIENCE, FLUSH_FOR = 5, 600  # seconds
USAGE = f"""usage: memory-hub hook CLIENT | status | flush

  CLIENT  handle the event on stdin, for {", ".join(CLIENTS)}
  status  check each connected client, and show what waits and what went wrong
  flush   deliver what waits now, and try again what the hub refused"""


def undelivered(client: str) -> int:
    """How many captures wait, or were refused, that this client's key may deliver."""
    hub = credentials.find(client)
    folders = spool.folders_of_owner(hub) if hub else []
    return sum(len(spool.waiting(one) + spool.refused(one)) for one in folders)


def flush(client: str, seconds: float = PATIENCE) -> int:
    """Deliver now. Returns how many are left."""
    if hub := credentials.find(client):
        line = Line(client, hub, time.monotonic() + seconds)
        try:
            delivery.retry_refused(line)
            delivery.deliver(line)
        except Failure as failure:
            log.note(client, f"flush: {failure}")
    return undelivered(client)


def outlook(own: Path) -> str:
    """For the turns of a key that no client has any more."""
    if who := spool.owner(own).get("who"):
        then = f"They go to {who[0]} once a client is connected there as the same person and agent"
    else:
        then = "The hub never said whose key it was, so no other takes them: import those sessions"
    return f"{then}. To drop them, delete {own}."


def run(arguments: list[str]) -> int:
    """1 if something needs seeing to."""
    if not arguments or arguments[0].startswith("-"):
        print(USAGE, file=sys.stdout if arguments else sys.stderr)
        return 0
    # With a key from the environment, all clients are one.
    clients = [one for one in CLIENTS if credentials.load(one)] or ["environment"]
    hubs = {client: hub for client in clients if (hub := credentials.find(client))}
    if not hubs:
        print(f"No client with hooks is connected. Run `{launcher.to_connect('CLIENT')}`.")
    well = [_report(client, hub, arguments[0] == "flush") for client, hub in hubs.items()]
    served = {one for hub in hubs.values() for one in spool.folders_of_owner(hub)}
    for own in sorted(set(spool.root().glob("*")) - served):
        if count := len(spool.waiting(own) + spool.refused(own)):
            print(f"Waiting for a key that is not connected now: {count}. {outlook(own)}")
            well.append(False)
    if places.is_off(str(Path.cwd())):
        print(f"Hooks are off here, by HUB_HOOKS or a {places.OFF_FILE} file.")
    if lines := log.last(5):
        print(f"The last problems, from {log.path()}:", *lines, sep="\n  ")
    return 0 if well and all(well) else 1


def _report(client: str, hub: Credentials, deliver: bool) -> bool:
    try:
        me = ask(Line(client, hub, time.monotonic() + PATIENCE), "/me", None, "user")
    except Failure as failure:
        me = {}
        print(f"{client}: {hub.url}: {failure}")
        if failure.status == 401 and client in CLIENTS:
            print(f"  Run `{launcher.to_connect(client)}` with a new one.")
    else:
        spool.note_owner(hub, me)
        who = f"{me['agent']} for {me['user']}" if me.get("agent") else me["user"]
        print(f"{client}: connected to {hub.url} as {who}, in team {me.get('team')}.")
        if me.get("read_only"):
            print("  The key is read-only, so it recalls and does not capture.")
        elif deliver:
            flush(client, FLUSH_FOR)
    folders = spool.folders_of_owner(hub)
    waiting = sum(len(spool.waiting(one)) for one in folders)
    refused = sum(len(spool.refused(one)) for one in folders)
    if waiting or refused:
        print(f"  Captures waiting: {waiting}. Refused by the hub: {refused}. In {folders[0]}")
    return bool(me) and not refused and (not waiting or bool(me.get("read_only")))
