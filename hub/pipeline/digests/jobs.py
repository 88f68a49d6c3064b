"""A run is a chain of jobs. Each has one part of one page read, and the last one proposes.

So a run that is cut off loses one call at most, and a model that is down fails one job.
"""

from dataclasses import replace

from assets.actions.permissions import lock_asset
from assets.models import Asset, Revision
from assets.models.digests import Digest, Reading
from hub.accounts.actors import Actor
from hub.accounts.models import Membership
from hub.jobs.actions import enqueue
from hub.jobs.models import Job
from hub.jobs.runner import MAX_ATTEMPTS, Commit
from hub.llm.failures import InvalidReply, ModelTimedOut, RequestRefused, ServerFailed, TooLong
from hub.pipeline.digests.actions import KIND, may_run
from hub.pipeline.digests.proposing import propose
from hub.pipeline.digests.reading import read_on
from hub.pipeline.digests.sources import next_unread, reading_of, sources_of


def _actor(job: Job, asset: Asset) -> Actor | None:
    """None once the run was stopped, or who started it no longer could."""
    members = Membership.objects.select_related("team", "user")
    member = members.filter(team=job.team_id, user=job.user_id).first()
    if member is None or not Digest.objects.filter(asset=asset, run=job.batch).exists():
        return None
    actor = Actor(member)
    return replace(actor, unattended=True) if may_run(actor, asset) else None


def _read(job: Job, page: Revision) -> tuple[Reading, bool]:
    """Also whether it failed for what may be the model's fault, and not the page's."""
    if (reading := reading_of(page)).done:
        return reading, False
    try:
        read_on(job, page, reading)
    except (InvalidReply, TooLong, RequestRefused) as error:
        reading.failure = type(error).__name__
    except (ModelTimedOut, ServerFailed) as error:
        # One page that always does this must not hold up the rest. With two in a row, it is down.
        if job.attempts < MAX_ATTEMPTS or job.arguments.get("doubted"):
            raise
        reading.failure = type(error).__name__
        return reading, True
    return reading, False


def digest_wiki(job: Job) -> Commit:
    asset = Asset.objects.filter(pk=job.arguments["asset"]).first()
    if asset is None or _actor(job, asset) is None:
        return lambda: None
    page = next_unread(asset)
    reading, doubted = _read(job, page) if page else (None, False)

    def commit() -> None:
        lock_asset(asset)
        if (actor := _actor(job, asset)) is None:
            return
        # It may have been changed, withdrawn or purged while the model read it.
        if reading and sources_of(asset).filter(entry=reading.pk, digest=reading.digest).exists():
            reading.save()
        if next_unread(asset):
            enqueue(KIND, job.team_id, job.user_id, {"asset": asset.pk, "doubted": doubted})
        else:
            propose(actor, asset, Digest.objects.get(asset=asset).since)

    return commit
