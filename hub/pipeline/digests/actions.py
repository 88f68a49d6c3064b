"""Start and stop a wiki's digest."""

import uuid

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.permissions import find_asset, lock_asset, may
from assets.models import Asset
from assets.models.digests import Digest, Reading
from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.errors import Conflict, Forbidden, Invalid
from hub.jobs.actions import enqueue, in_batch
from hub.jobs.models import Job, JobQuerySet
from hub.llm.asking import has_model

KIND = "digest"
UNDER_WAY = (Job.State.WAITING, Job.State.RUNNING)


def find_wiki(actor: Actor, asset_id: str) -> Asset:
    asset = find_asset(actor, asset_id)
    if asset.kind != Asset.Kind.WIKI:
        raise Invalid(_("Only a wiki has a digest."))
    return asset


def may_run(actor: Actor, asset: Asset) -> bool:
    """Not every reader: it spends the team's budget, and fills its review queue."""
    return actor.in_person and may(actor, "withdraw", asset)


def unfinished_jobs(asset: Asset) -> JobQuerySet:
    run = Digest.objects.filter(asset=asset).exclude(run="").values("run")
    return Job.objects.filter(kind=KIND, batch__in=run, state__in=Job.CANCELLABLE)


def _take(actor: Actor, asset: Asset) -> None:
    lock_asset(asset)
    find_wiki(actor, asset.pk)
    require_person(actor)
    if not may_run(actor, asset):
        raise Forbidden(_("Only the owner, a reviewer or an admin may run a wiki's digest."))


def _end_run(asset: Asset) -> None:
    # A job that is committing holds its row and waits for the asset. It then finds its run ended.
    free = unfinished_jobs(asset).select_for_update(skip_locked=True).values_list("pk", flat=True)
    Job.objects.filter(pk__in=list(free)).update(
        state=Job.State.CANCELLED, lease=None, finished_at=timezone.now()
    )
    Digest.objects.filter(asset=asset).update(run="")


@transaction.atomic
def start_digest(actor: Actor, asset: Asset, afresh: bool = False) -> None:
    """`afresh` forgets what the model has read, and what people have declined."""
    _take(actor, asset)
    if not has_model(asset.team_id):
        raise Conflict(
            _("A digest needs a language model, and this team has none. An admin can set one up.")
        )
    if not afresh and unfinished_jobs(asset).filter(state__in=UNDER_WAY).exists():
        return
    _end_run(asset)
    readings = Reading.objects.filter(asset=asset)
    digest, _new = Digest.objects.get_or_create(asset=asset)
    if afresh:
        readings.delete()
        digest.since = timezone.now()
    readings.exclude(failure="").update(failure="")
    digest.run = f"digest-{uuid.uuid4().hex}"
    digest.save()
    with in_batch(digest.run):
        enqueue(KIND, asset.team_id, actor.user.pk, {"asset": asset.pk})
    record(actor, "digest.start", asset.pk, asset.name, asset=asset.pk, afresh=afresh)


@transaction.atomic
def stop_digest(actor: Actor, asset: Asset) -> None:
    """What has been read is kept for the next run."""
    _take(actor, asset)
    if unfinished_jobs(asset).exists():
        _end_run(asset)
        record(actor, "digest.stop", asset.pk, asset.name, asset=asset.pk)
