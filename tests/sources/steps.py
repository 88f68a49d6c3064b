"""Add a git source, run it, and look at what it brought."""

from django.utils import timezone

from assets.models import Asset
from hub.jobs.models import Job
from hub.sources.models import Source
from hub.sources.schedule import queue_due_sources
from tests.cast import run_job

TOKEN = "plum-orchard-seventeen"
PAGES = {"deploy.md": "# Deploy\n\nShip on Tuesdays.\n", "ops/backup.md": "Copy it nightly.\n"}


def run_syncs():
    """Not the jobs that embed."""
    while job := Job.objects.filter(kind="sync", state="waiting").first():
        run_job(job.pk)
        job.refresh_from_db()
        assert job.state == "done", job.error


def add(caller, url, **fields):
    source = caller.post("/sources", {"url": url, **fields})
    run_syncs()
    return caller.get(f"/sources/{source['id']}")


def sync(caller, source):
    assert caller.post(f"/sources/{source['id']}/sync", status=202)["state"] == "syncing"
    run_syncs()
    return caller.get(f"/sources/{source['id']}")


def let_time_pass():
    Source.objects.exclude(next_run_at=None).update(next_run_at=timezone.now())
    queue_due_sources()
    run_syncs()


def wiki():
    return Asset.objects.get(kind="wiki")


def files(asset):
    rows = asset.revisions.current().exclude(entry__kind="card")
    return {one.entry.path: bytes(one.data).decode() or one.text for one in rows}


def results(caller, source):
    report = caller.get(f"/imports/{source['last_import']}")["files"]
    return {file["path"]: (file["result"], file["detail"]) for file in report}
