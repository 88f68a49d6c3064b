"""Tell the layers above that atoms have changed."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from assets.models import Asset, Entry, Placement
from hub.jobs.actions import enqueue
from hub.jobs.models import Job


def schedule(kind: str, asset: Asset, delay: timedelta = timedelta(), **arguments: str) -> None:
    """Unless the same waits already, and is due no later. The caller holds the asset's lock."""
    arguments["asset"] = asset.pk
    same = Job.objects.filter(
        team=asset.team_id, kind=kind, state=Job.State.WAITING, arguments=arguments
    )
    retried = same.filter(run_at__gt=timezone.now() + delay).exclude(error="")
    if not (same.filter(run_at__lte=timezone.now() + delay) | retried).exists():
        enqueue(kind, asset.team_id, asset.owner_id, arguments, delay)


def note_changes(asset: Asset, entries: Iterable[Entry]) -> None:
    atoms = {entry.pk for entry in entries if entry.kind == Entry.Kind.ATOM}
    if atoms:
        Placement.objects.bulk_create(
            [Placement(atom_id=atom, asset=asset) for atom in atoms],
            update_conflicts=True,
            update_fields=["stage", "changed_at"],
            unique_fields=["atom"],
        )
        schedule("scenarios", asset)
