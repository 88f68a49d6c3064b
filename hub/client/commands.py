"""The commands that need no server: all of the served file's, and most of `memory-hub`'s."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from hub.client.connecting import command, relay
from hub.client.http import ClientError
from hub.client.version import version

if TYPE_CHECKING:
    Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]

# Reading git's patterns in bounded time takes this version's regular expressions.
PYTHON_FOR_FILES = (3, 11)
_FOR_FILES = {
    "import": "bring in a file, folder, ZIP or git repository",
    "export": "write an asset or the team as a Markdown folder",
    "skills": "put skills on disk",
}


def run(arguments: list[str], add_more: Callable[[Subparsers], None] | None = None) -> int:
    """Any command but `hook`, which the caller runs without loading this module."""
    parser = argparse.ArgumentParser(prog="memory-hub", description="Team memory for AI agents.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version()}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    if add_more:
        add_more(commands)
    _add_connecting(commands)
    parsers = {name: commands.add_parser(name, help=does) for name, does in _FOR_FILES.items()}
    if arguments and arguments[0] in parsers:
        if sys.version_info < PYTHON_FOR_FILES:
            needed, found = ("{}.{}".format(*one) for one in (PYTHON_FOR_FILES, sys.version_info))
            reason = f"needs Python {needed} or newer, and {sys.executable} is {found}"
            parser.exit(1, f"memory-hub: {arguments[0]} {reason}.\n")
        _add_file_arguments(parsers)
    args = _parse(parser, arguments)
    try:
        return int(args.run(args))
    except ClientError as error:
        print("memory-hub:", error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _add_connecting(commands: Subparsers) -> None:
    connect = commands.add_parser("connect", help="set up an agent's client, or check or undo that")
    command.add_arguments(connect)
    connect.set_defaults(run=command.run)

    mcp = commands.add_parser("mcp", help="what a connected client runs as its MCP server")
    relay.add_arguments(mcp)
    mcp.set_defaults(run=relay.run)

    commands.add_parser(
        "hook", help="what a connected client runs; also `hook status`, `hook flush`"
    )


def _add_file_arguments(parsers: dict[str, argparse.ArgumentParser]) -> None:
    from hub.client import exporting, importing, pulling, repositories

    importing.add_arguments(parsers["import"])
    repositories.add_arguments(parsers["import"])
    parsers["import"].set_defaults(run=_import)

    exporting.add_arguments(parsers["export"])
    parsers["export"].set_defaults(run=exporting.run)

    verbs = parsers["skills"].add_subparsers(required=True, metavar="COMMAND")
    pull = verbs.add_parser("pull", help="write an agent's bound skills as folders")
    pulling.add_arguments(pull)
    pull.set_defaults(run=pulling.run)


def _import(args: argparse.Namespace) -> int:
    from hub.client import importing, repositories, restoring

    if repositories.is_git_url(args.path):
        return repositories.run(args)
    repositories.refuse_options(args)
    return restoring.run(args) if restoring.is_export(args.path) else importing.run(args)


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    args, rest = parser.parse_known_args(arguments)
    if rest and arguments[:1] == ["import"] and not any(one.startswith("-") for one in rest):
        parser.exit(
            2,
            f"memory-hub: import takes one path, and was given {len(rest) + 1}. Import their "
            "folder, or each in turn. Put a path that has spaces in quotes.\n",
        )
    return parser.parse_args(arguments) if rest else args
