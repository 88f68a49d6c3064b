"""A dry run stores no content, yet must know what its own earlier files would have stored."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from hub.importers.models import Import, ImportedFile, Sighting

ABANDONED = timedelta(days=1)


def _mark(group: str, name: str) -> int:
    digest = hashlib.blake2b(repr((group, name)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def seen(run: Import, group: str, names: Iterable[str]) -> set[str]:
    marks = {_mark(group, name): name for name in names}
    found = run.sightings.filter(mark__in=list(marks)).values_list("mark", flat=True)
    return {marks[mark] for mark in found}


def sight(run: Import, group: str, names: Iterable[str]) -> set[str]:
    """Note these, and return those that this run meets for the first time."""
    given = set(names)
    fresh = given - seen(run, group, given)
    rows = [Sighting(run=run, mark=_mark(group, name)) for name in fresh]
    Sighting.objects.bulk_create(rows, batch_size=2000, ignore_conflicts=True)
    return fresh


def forget(run: Import) -> None:
    old = Import.objects.filter(
        team=run.team_id, dry_run=True, moved_at__lt=timezone.now() - ABANDONED
    )
    Sighting.objects.filter(Q(run=run) | Q(run__in=old)).delete()


def rehearse(run: Import, work: Callable[[], list[ImportedFile]]) -> list[ImportedFile]:
    """Do the work; in a dry run, undo all of it but its reports."""
    if not run.dry_run:
        return work()
    with transaction.atomic():
        reports = work()
        transaction.set_rollback(True)
    for report in reports:
        report.pk = report.asset = report.proposal = None
    return ImportedFile.objects.bulk_create(reports, 500)
