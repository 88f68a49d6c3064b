"""The Celery app. It has two tasks: run a lane's next job, and do the periodic chores."""

import logging
import os
from typing import Any

from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

from hub.jobs.broker import broker_settings
from hub.jobs.lanes import THREADS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hub.settings")

CHORES_EVERY = 3.0


def _configuration() -> dict[str, Any]:
    return broker_settings() | {
        "task_ignore_result": True,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        # A worker counts the jobs of each lane in its own memory.
        "worker_pool": "threads",
        "worker_concurrency": THREADS,
        "worker_prefetch_multiplier": 0,  # no limit: a message never waits for a slot
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        "beat_scheduler": "celery.beat:Scheduler",
        "beat_schedule": {
            "chores": {"task": "hub.chores", "schedule": CHORES_EVERY, "options": {"expires": 30}}
        },
    }


app = Celery("hub")
app.add_defaults(_configuration)


@app.task(name="hub.run_next")
def run_next(lane: str) -> None:
    from hub.jobs import queues  # models cannot load before Django has

    try:
        queues.run_next(lane)
    finally:
        close_old_connections()


@app.task(name="hub.chores")
def chores() -> None:
    for chore in settings.HUB_CHORES:
        try:
            import_string(chore)()
        except Exception:  # one chore's failure must not starve the others
            logging.getLogger(__name__).exception("Chore %s failed", chore)
        finally:
            close_old_connections()
