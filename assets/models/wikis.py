from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from assets.models.entries import Revision


class Outline(models.Model):
    """What a page's revision says of itself. It comes and goes with the revision's passages.

    Links are kept as written: where they lead depends on the version that is read.
    """

    revision = models.OneToOneField(
        Revision, models.CASCADE, primary_key=True, related_name="outline"
    )
    aliases = ArrayField(models.TextField())
    tags = ArrayField(models.TextField())
    filed_under = ArrayField(models.TextField())  # the tags and their parents
    anchors = ArrayField(models.TextField())
    spellings = ArrayField(models.TextField(), default=list)  # of the anchors' headings
    links = models.JSONField()
    link_keys = ArrayField(models.BigIntegerField())  # to find backlinks by

    class Meta:
        indexes = [GinIndex(fields=["link_keys"], name="outline_by_link")]
