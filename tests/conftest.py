"""Starts a real Postgres for the run, then Django on it."""

import gc
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django
import pytest
from _pytest import runner
from django.conf import settings

from hub.local.database import running_database
from tests.homes import migrated_home
from tests.stacks import with_room

KEPT = ("HUB_CACHE", "HUB_CONDA_CHANNEL", "HUB_SAMPLES")
LONG = tuple(
    f"tests/{name}/" for name in ("backups", "browser", "cluster", "docs", "local", "model", "urls")
)
collect_ignore = ["clients"]  # `make test-clients` runs those, without this file


def pytest_configure(config):
    if settings.configured:  # too late to point it at the tests' own database
        raise pytest.UsageError("Unset DJANGO_SETTINGS_MODULE to run the tests.")
    if getattr(config.option, "numprocesses", None) and not hasattr(config, "workerinput"):
        return  # it only hands out tests; each worker has a database of its own
    stack = ExitStack()
    config.add_cleanup(stack.close)
    home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hub-tests-")))
    # A developer's own settings must not reach the tests, least of all their database.
    for name in list(os.environ):
        if name.startswith("HUB_") and name not in KEPT:
            del os.environ[name]
    os.environ["DATABASE_URL"] = stack.enter_context(running_database(migrated_home(home)))
    os.environ["HUB_SECRET_KEY"] = "only for tests, and long enough to start a hub"
    os.environ["DJANGO_SETTINGS_MODULE"] = "hub.settings"
    gc.set_threshold(50_000)  # as the hub's commands do
    django.setup()
    settings.WHITENOISE_AUTOREFRESH = True  # or each new client would list every static file
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
    config.pluginmanager.import_plugin("tests.fixtures")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, or all that share the browser's hub. The long ones go
    first, so that neither worker waits for the other at the end."""
    yield
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group("browser" if "/browser/" in file else file))
    items.sort(key=lambda item: not item.nodeid.startswith(LONG))
    gc.freeze()  # or every full collection walks all that is loaded by now


def pytest_runtest_protocol(item, nextitem):
    return with_room(runner.pytest_runtest_protocol, item, nextitem)
