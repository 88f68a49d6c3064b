"""The commands that need the server. Its modules load only for the one that runs, so that client
commands start at once and need nothing but the standard library."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from hub.client.commands import run
from hub.errors import HubError

if TYPE_CHECKING:
    from hub.client.commands import Subparsers


def _up(args: argparse.Namespace) -> int:
    from hub.local.up import up

    up(args.host, args.port, demo=args.demo)
    return 0


def _add_user(args: argparse.Namespace) -> int:
    from hub.local.commands import add_user

    return _show_key(*add_user(args.name, args.team, args.role))


def _add_agent(args: argparse.Namespace) -> int:
    from hub.local.commands import add_agent

    return _show_key(*add_agent(args.name, args.team, args.user))


def _show_key(key: str, link: str) -> int:
    print(key, flush=True)
    print(f"Sign in (the link works once): {link}", file=sys.stderr)
    return 0


def _manage(arguments: list[str]) -> int:
    from hub.local.commands import manage

    manage(arguments)
    return 0


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def _add_command(noun: argparse.ArgumentParser, summary: str) -> argparse.ArgumentParser:
    verbs = noun.add_subparsers(required=True, metavar="COMMAND")
    add = verbs.add_parser("add", help=summary, description=summary)
    add.add_argument("name", metavar="NAME")
    add.add_argument("--team", required=True, metavar="SLUG")
    return add


def _add_commands(commands: Subparsers) -> None:
    up = commands.add_parser("up", help="run the hub until Ctrl-C")
    up.add_argument("--host", default="127.0.0.1", help="address to listen on (%(default)s)")
    up.add_argument("--port", type=_port, default=8420, help="0 takes any free port (%(default)s)")
    up.add_argument("--demo", action="store_true", help="add a sample team")
    up.set_defaults(run=_up)

    user = _add_command(
        commands.add_parser("user", help="add a person"),
        "create the person and team if missing; print a new key and a sign-in link",
    )
    user.add_argument("--role", required=True, choices=["admin", "reviewer", "member"])
    user.set_defaults(run=_add_user)

    agent = _add_command(
        commands.add_parser("agent", help="add an agent"),
        "create the agent if missing; print a new key with which it acts for a person",
    )
    agent.add_argument("--for", required=True, dest="user", metavar="USER")
    agent.set_defaults(run=_add_agent)

    commands.add_parser("manage", help="run one of Django's commands on the hub's database")


def main(arguments: list[str]) -> int:
    try:
        if arguments[:1] == ["manage"]:  # all that follows is Django's, --help included
            return _manage(arguments[1:])
        return run(arguments, _add_commands)
    except HubError as error:
        print("memory-hub:", *error.message.splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
