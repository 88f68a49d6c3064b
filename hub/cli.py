"""The `memory-hub` command. The server's modules load only for the commands that need them, so
that client commands start at once and need nothing but the standard library."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from hub.client import exporting, importing, pulling, repositories, restoring
from hub.errors import HubError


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


def _import(args: argparse.Namespace) -> int:
    if repositories.is_git_url(args.path):
        return repositories.run(args)
    repositories.refuse_options(args)
    return restoring.run(args) if restoring.is_export(args.path) else importing.run(args)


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="memory-hub", description="Team memory for AI agents.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('memory-hub')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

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

    upload = commands.add_parser("import", help="bring in a file, folder, ZIP or git repository")
    importing.add_arguments(upload)
    repositories.add_arguments(upload)
    upload.set_defaults(run=_import)

    export = commands.add_parser("export", help="write an asset or the team as a Markdown folder")
    exporting.add_arguments(export)
    export.set_defaults(run=exporting.run)

    skills = commands.add_parser("skills", help="put skills on disk")
    verbs = skills.add_subparsers(required=True, metavar="COMMAND")
    pull = verbs.add_parser("pull", help="write an agent's bound skills as folders")
    pulling.add_arguments(pull)
    pull.set_defaults(run=pulling.run)

    commands.add_parser("manage", help="run one of Django's commands on the hub's database")
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _parser()
    args, rest = parser.parse_known_args(arguments)
    if rest and args.run is _import and not any(one.startswith("-") for one in rest):
        parser.exit(
            2,
            f"memory-hub: import takes one path, and was given {len(rest) + 1}. Import their "
            "folder, or each in turn. Put a path that has spaces in quotes.\n",
        )
    return parser.parse_args(arguments) if rest else args


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        if arguments[:1] == ["manage"]:  # all that follows is Django's, --help included
            return _manage(arguments[1:])
        args = _parse(arguments)
        return int(args.run(args))
    except HubError as error:
        print("memory-hub:", *error.message.splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
