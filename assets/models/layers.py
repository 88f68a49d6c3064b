"""What the hub keeps to maintain scenarios and personas. Their atoms are `cites` links."""

from django.db import models
from django.utils import timezone

from assets.models.assets import Asset
from assets.models.entries import Entry


class Document(models.Model):
    """A scenario or a persona."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="document")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="documents")
    repo = models.TextField(blank=True)
    topic = models.TextField(blank=True)  # the term that its atoms have in common
    offered = models.JSONField(default=dict)  # {atom: stamp}, as a model last saw them
    created_at = models.DateTimeField(default=timezone.now)


class Placement(models.Model):
    """How far an atom's last change has got through the layers, so that only changes are read."""

    class Stage(models.TextChoices):
        CHANGED = "changed"
        GROUPED = "grouped"  # its scenario has it, and the persona's turn is next
        DEFERRED = "deferred"  # it waits for the persona's next rewrite
        SETTLED = "settled"

    atom = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="placement")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    stage = models.CharField(choices=Stage, default=Stage.CHANGED)
    changed_at = models.DateTimeField(default=timezone.now)
    stamp = models.CharField(blank=True)  # when it was last judged; empty if it was not live

    class Meta:
        indexes = [models.Index(fields=["asset", "stage"], name="placement_by_stage")]
