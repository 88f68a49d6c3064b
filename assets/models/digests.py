"""What a wiki's digest keeps between runs. What its pages rest on is in `assets.digests`."""

from datetime import UTC, datetime

from django.db import models

from assets.models.assets import Asset
from assets.models.entries import Entry

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Digest(models.Model):
    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="+")
    run = models.CharField(blank=True)  # the batch of the last run's jobs; empty once stopped
    # When it last started afresh. What people declined before then may be proposed again.
    since = models.DateTimeField(default=NEVER)


class Reading(models.Model):
    """What the model made of a page, once checked. No door shows it but through a proposal."""

    source = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="+")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    digest = models.CharField(db_collation="C")  # of the revision that was read
    statements = models.JSONField(default=list)
    dropped = models.PositiveIntegerField(default=0)  # statements that failed a check
    offset = models.PositiveIntegerField(default=0)  # characters read so far
    room = models.PositiveIntegerField(null=True)  # tokens a part, once a larger one was too long
    done = models.BooleanField(default=False)
    failure = models.CharField(blank=True)  # the name of a class in hub.llm.failures


class SetAside(models.Model):
    """A digest page that the hub took away, and no person. So it may be written again."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="+")
