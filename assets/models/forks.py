from django.db import models
from django.utils import timezone

from assets.models.assets import Asset
from assets.models.entries import Entry, Revision


class Fork(models.Model):
    """Where an asset was copied from. Read it through `find_origin`, which checks access."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="fork")
    origin = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()  # of the origin
    created_at = models.DateTimeField(default=timezone.now)


class MergeBase(models.Model):
    """A state of a fork's entry that the origin has seen: the copy, then one for each merge."""

    fork = models.ForeignKey(Fork, models.CASCADE, related_name="bases")
    key = models.TextField(db_collation="C")
    # The fork's own revision, or null once the entry is gone.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    origin_entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="+")
    # If set, this counts only while that proposal stands approved, so no verdict has to write here.
    proposal = models.CharField(blank=True, db_collation="C")


def merge_key(entry: Entry) -> str:
    """A file is known by its path, even if it was removed and added again."""
    return entry.path or entry.pk
