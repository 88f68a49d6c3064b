"""Gets a hub ready to serve, and prints the lines to show once it does.

Runs as a step: `prepare HOME [--demo]`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from hub.llm.downloads import ModelUnavailable, fetch_model
from hub.local.addresses import public_url
from hub.local.bootstrap import django_loaded, migrate
from hub.local.processes import step


def _prepare(home: Path, demo: bool) -> list[str]:
    # Models cannot load before Django has.
    from hub.operator.demo import load_demo
    from hub.operator.people import setup_link

    migrate(home)
    try:
        fetch_model()
    except ModelUnavailable as error:
        print(f"No embedding model, so keyword search carries on alone: {error}", file=sys.stderr)
    url = public_url(home)
    link = setup_link(url)  # before the demo, whose people would count as the first
    lines = [f"Create the first admin and team (the link works once): {link}"] if link else []
    return lines + load_demo(url) if demo else lines


if __name__ == "__main__":
    with step():
        with redirect_stdout(sys.stderr), django_loaded():
            greeting = _prepare(Path(sys.argv[1]), demo="--demo" in sys.argv[2:])
        print(*greeting, sep="\n")
