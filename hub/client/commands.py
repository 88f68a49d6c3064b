"""The commands that need no server: all of the served file's, and most of `memory-hub`'s."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from hub.client import exporting, importing, pulling, repositories, restoring
from hub.client.http import ClientError
from hub.client.version import version

if TYPE_CHECKING:
    Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]


def run(arguments: list[str], add_more: Callable[[Subparsers], None] | None = None) -> int:
    """Any command but `hook`, which the caller runs without loading this module."""
    parser = argparse.ArgumentParser(prog="memory-hub", description="Team memory for AI agents.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version()}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    if add_more:
        add_more(commands)
    _add_commands(commands)
    args = _parse(parser, arguments)
    try:
        return int(args.run(args))
    except ClientError as error:
        print("memory-hub:", error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _add_commands(commands: Subparsers) -> None:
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

    commands.add_parser("hook", help="what a connected client runs on each of its events")


def _import(args: argparse.Namespace) -> int:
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
