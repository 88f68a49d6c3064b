"""The `memory-hub` command. A hook runs on every prompt, so it is told apart before any import."""

import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["hook"]:
        from hub.client import hooks

        return hooks.main(arguments[1:])
    from hub.local import cli

    return cli.main(arguments)
