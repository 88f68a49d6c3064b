"""Completes the environment, from which Django's settings are read."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hub.errors import HubError
from hub.local.binaries import programs_folder
from hub.local.database import running_database
from hub.local.home import secret_key

SHORTEST_SECRET_KEY = 32


def is_embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


def needs_home() -> bool:
    return is_embedded() or not os.environ.get("HUB_SECRET_KEY")


def refuse_short_secret_key() -> None:
    """Whoever guesses it reads the stored credentials in any copy of the database."""
    if 0 < len(os.environ.get("HUB_SECRET_KEY", "")) < SHORTEST_SECRET_KEY:
        raise HubError(
            f"HUB_SECRET_KEY has fewer than {SHORTEST_SECRET_KEY} characters. "
            "Make one with `openssl rand -hex 32`. Credentials that are stored under the old key "
            "must then be entered again."
        )


def require_secret_key() -> None:
    """Where machines share a database, a key that each made for itself would be of no use."""
    if not os.environ.get("HUB_SECRET_KEY"):
        raise HubError(
            "Set HUB_SECRET_KEY, the same for every process. If `memory-hub up` has run on this "
            "database, it is in the file secret-key of its home; else run: openssl rand -hex 32"
        )
    refuse_short_secret_key()


@contextmanager
def hub_environment(home: Path) -> Iterator[dict[str, str]]:
    """The embedded database, if it is the one in use, runs until the block ends."""
    environment = dict(os.environ, DJANGO_SETTINGS_MODULE="hub.settings")
    if not environment.get("HUB_SECRET_KEY"):
        environment["HUB_SECRET_KEY"] = secret_key(home)
    with ExitStack() as stack:
        if is_embedded():
            environment["DATABASE_URL"] = stack.enter_context(running_database(home))
            # `manage dbshell` looks for psql.
            environment["PATH"] = os.pathsep.join([str(programs_folder()), *os.get_exec_path()])
        yield environment
