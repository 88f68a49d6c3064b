"""The processes that `up` keeps running: `services web SOCKET_FD`, `worker` and `scheduler`.

Each imports only what it runs, and not before it has tied its life to its parent's."""

import os
import socket
import sys
import warnings
from pathlib import Path

from hub.local.processes import end_with_parent


def _web(descriptor: int) -> None:
    import uvicorn

    config = uvicorn.Config(
        "hub.asgi:application",
        lifespan="on",
        log_level="warning",
        access_log=False,  # paths hold one-time tokens
        timeout_graceful_shutdown=4,
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


def _celery(command: str) -> None:
    from celery.exceptions import SecurityWarning

    # Celery puts the working directory first on the path, where a project's `assets` would stand
    # in for ours: once when the app is made, and again for imports unless it is on the path.
    path = [*sys.path, str(Path.cwd())]
    from hub.celery import app

    sys.path[:] = path
    warnings.simplefilter("ignore", SecurityWarning)  # about root; messages are JSON, not pickle
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every view
    app.start(["--quiet", *command.split(), "--loglevel", "WARNING"])


def main(name: str, *arguments: str) -> None:
    end_with_parent()
    # After each query, a thread waits this long for one that computes, such as an import's.
    sys.setswitchinterval(0.001)
    if name == "web":
        _web(int(arguments[0]))
    elif name == "worker":
        os.nice(5)  # where cores are short, requests and uploads go before background work
        _celery("worker --without-gossip --without-mingle --without-heartbeat")
    else:
        _celery("beat")


if __name__ == "__main__":
    main(*sys.argv[1:])
