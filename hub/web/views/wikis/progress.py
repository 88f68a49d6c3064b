"""The reader's own imports into a wiki that are still at work."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from assets.models import Asset, Passage
from assets.models.search import Vector
from hub.accounts.actors import Actor
from hub.importers.models import Import
from hub.importers.progress import status
from hub.jobs.models import Job

RECENT, MAX_SHOWN = timedelta(days=1), 5


@dataclass(frozen=True)
class Progress:
    run: Import
    done: int
    total: int  # of files while it reads them, and then of passages


def running_imports(actor: Actor, asset: Asset) -> list[Progress]:
    runs = Import.objects.restrict(actor).filter(
        wiki=asset, dry_run=False, moved_at__gte=timezone.now() - RECENT
    )
    found, embedding = [], None
    for run in runs.order_by("-created_at")[:MAX_SHOWN]:
        if run.state == "reading":
            now = status(run)
            found.append(Progress(run, now.files, now.total))
        elif run.finished_at and not embedding:
            jobs = Job.objects.filter(team=run.team_id, batch=run.pk)
            embedding = run if jobs.counts()["pending"] else None
    if embedding:
        done, total = (model.objects.filter(asset=asset).count() for model in (Vector, Passage))
        if done < total:
            found.append(Progress(embedding, done, total))
    return found
