"""Tell the layers above that atoms have changed."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from assets.kinds.chat.wording import Wording
from assets.models import Asset, Entry, Placement, Revision
from hub.jobs.actions import enqueue
from hub.jobs.models import Job

# The weightiest first. A fact, a diagnosis or an event is no rule.
RULE_TYPES = [Revision.Type.CONSTRAINT, Revision.Type.PREFERENCE, Revision.Type.DECISION]
AT_ONCE = "now"  # a rewrite of the persona that no decision service is asked about


def schedule(kind: str, asset: Asset, delay: timedelta = timedelta(), **arguments: str) -> None:
    """Unless the same waits already, and is due no later. The caller holds the asset's lock."""
    arguments["asset"] = asset.pk
    same = Job.objects.filter(
        team=asset.team_id, kind=kind, state=Job.State.WAITING, arguments=arguments
    )
    retried = same.filter(run_at__gt=timezone.now() + delay).exclude(error="")
    if not (same.filter(run_at__lte=timezone.now() + delay) | retried).exists():
        enqueue(kind, asset.team_id, asset.owner_id, arguments, delay)


def note_tiers(entries: QuerySet[Entry]) -> None:
    """For entries whose tier changes. It counts in the choice of a persona's rules."""
    rules = Revision.objects.current().filter(entry__in=entries, type__in=RULE_TYPES)
    for asset in Asset.objects.filter(pk__in=rules.values("asset")):
        schedule("persona", asset, due=AT_ONCE)


def _deletes_or_restores(scenario: Entry) -> bool:
    """Whether its last revision differs from the one before in the lines that are deleted."""
    published = scenario.revisions.filter(added_in__isnull=False).order_by("-added_in")
    stored = published.values_list("data", flat=True)[:2]
    return len({frozenset(Wording.of(data).dropped) for data in stored}) > 1


def note_changes(asset: Asset, entries: Collection[Entry]) -> None:
    if any(_deletes_or_restores(one) for one in entries if one.kind == Entry.Kind.SCENARIO):
        schedule("persona", asset, due=AT_ONCE)
    atoms = {entry.pk for entry in entries if entry.kind == Entry.Kind.ATOM}
    if atoms:
        Placement.objects.bulk_create(
            [Placement(atom_id=atom, asset=asset) for atom in atoms],
            update_conflicts=True,
            update_fields=["stage", "changed_at"],
            unique_fields=["atom"],
        )
        schedule("scenarios", asset)
