"""`memory-hub up`: the whole hub in the foreground."""

import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NoReturn

from hub.errors import HubError
from hub.local.addresses import allowed_host, is_healthy, listen, local_url, public_url, record_url
from hub.local.environment import hub_environment, is_embedded, refuse_short_secret_key
from hub.local.home import SERVICES_LOCK, UP_LOCK, chosen_home, claim_home
from hub.local.locks import is_locked, locked, locked_if_free
from hub.local.processes import module_command, run_step, stop, wait_until
from hub.local.services import PATIENCE_UNDER_UP
from hub.local.stopping import until_stopped
from hub.local.supervisor import Child, Database, Service, supervise

PATIENCE = PATIENCE_UNDER_UP + 2  # seconds until a process that was asked to end is killed
READY_WITHIN = 300


@contextmanager
def _only_hub(home: Path) -> Iterator[int]:
    """Yields the lock that each child inherits."""
    with locked_if_free(home / UP_LOCK) as free:
        if not free:
            raise HubError(f"A hub is already running on {home}. Stop it, or set another HUB_HOME.")
        # The children of a killed hub follow it within moments, but hold its port until then.
        if not wait_until(lambda: not is_locked(home / SERVICES_LOCK), 30):
            raise HubError(f"A process of an earlier hub still holds {home / SERVICES_LOCK}.")
        with locked(home / SERVICES_LOCK) as lock:
            yield lock


@contextmanager
def _children(
    environment: dict[str, str], listener: socket.socket, lock: int
) -> Iterator[list[Child]]:
    command, port = module_command("hub.local.services"), listener.fileno()
    children = [
        Child("web server", [*command, "web", str(port)], environment, [lock, port]),
        Child("worker", [*command, "worker"], environment, [lock]),
        Child("scheduler", [*command, "scheduler"], environment, [lock]),
    ]
    try:
        for child in children:
            child.start()
        yield children
    finally:
        stop([child.process for child in children if child.process], PATIENCE)


def _wait_until_ready(services: Sequence[Service], listener: socket.socket) -> None:
    def ready() -> bool:
        for service in services:
            if ending := service.ending():
                raise HubError(f"The {service.name} ended during start-up ({ending}).")
        return is_healthy(listener)

    if not wait_until(ready, READY_WITHIN):
        raise HubError(f"The web server was not ready after {READY_WITHIN} seconds.")


def _run(home: Path, host: str, port: int, demo: bool) -> NoReturn:
    refuse_short_secret_key()
    claim_home(home)
    with ExitStack() as stack:
        lock = stack.enter_context(_only_hub(home))
        listener = stack.enter_context(listen(host, port))  # before anything slow
        record_url(home, local_url(host, listener))

        environment = stack.enter_context(hub_environment(home))
        if not environment.get("HUB_ALLOWED_HOSTS"):
            environment["HUB_ALLOWED_HOSTS"] = allowed_host(host, listener)
        prepare = module_command("hub.local.prepare", str(home), *(["--demo"] if demo else []))
        greeting = run_step("Preparing the hub", prepare, environment, [lock])

        services: list[Service] = [*stack.enter_context(_children(environment, listener, lock))]
        if is_embedded():
            services.append(Database(home))
        _wait_until_ready(services, listener)
        # One write, so that whoever has read the first line can read the rest.
        sys.stdout.write(f"Memory Hub is ready at {public_url(home)}\n{greeting}".rstrip() + "\n")
        sys.stdout.flush()
        supervise(services)


def up(host: str, port: int, *, demo: bool) -> None:
    with until_stopped():
        _run(chosen_home(), host, port, demo)
