"""What a wiki's digest keeps between runs. What its pages rest on is in `assets.digests`."""

from django.db import models

from assets.models.assets import Asset
from assets.models.entries import Entry
from hub.accounts.models import User


class Digest(models.Model):
    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="+")
    # For whom its jobs act: who last started it, or switched it on.
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    automatic = models.BooleanField(default=False)
    run = models.CharField(blank=True)  # the batch of the last run's jobs
    started_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(null=True)  # that it started on; null after a withdrawal
    index_due = models.BooleanField(default=False)  # once its pages have their verdicts
    # The paths that a person gave back to the digest, each with its newest revision at the time.
    released = models.JSONField(default=dict)


class Reading(models.Model):
    """What the model made of a page, once checked. No door shows it but through a proposal."""

    source = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="+")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    digest = models.CharField()  # of the revision that was read
    claims = models.JSONField(default=list)
    offset = models.PositiveIntegerField(default=0)  # characters read so far
    room = models.PositiveIntegerField(null=True)  # set once it has to be asked about alone
    short = models.BooleanField(default=False)  # it needs no summary
    done = models.BooleanField(default=False)
    failure = models.CharField(blank=True)


class Overview(models.Model):
    """The model's opening lines for a concept page, once checked."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField()  # a hash of the claims that it was given
    sources = models.JSONField(default=list)  # their entries
    lines = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "key"], name="one_overview")]


class SetAside(models.Model):
    """A digest page that the hub took away, and no person. So it may be written again."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="+")
