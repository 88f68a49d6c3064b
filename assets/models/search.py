"""The search index. It can be rebuilt from revisions and turns, and holds no permissions."""

from __future__ import annotations

import enum

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from pgvector.django import HalfVectorField, SparseVectorField

from assets.models.assets import Asset
from assets.models.entries import Revision
from assets.models.sessions import Turn
from hub.accounts.models import Team

# So many passages of a long turn speak for it when a turn near it matches.
NEIGHBOURLY = 4


class Passage(models.Model):
    """A piece of a revision or of a turn, short enough to embed."""

    class Trait(enum.IntFlag):
        ASKS = 1
        ENDS_ASKING = 2
        TELLS_TIME = 4

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField()
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="passages")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="passages")
    position = models.PositiveIntegerField()
    text = models.TextField()
    # Of a wiki page: the headings that it stands under, and the anchor of the last.
    section = models.TextField(blank=True, default="", db_default="")
    anchor = models.TextField(blank=True, default="", db_default="")
    # Counts for keywords and meaning as if it stood before the text, and is not shown.
    context = models.TextField(blank=True, default="", db_default="")
    length = models.PositiveIntegerField()  # in terms
    terms = ArrayField(models.IntegerField())
    # BM25's term-frequency part. Its inner product with a query's IDFs is the score.
    weights = SparseVectorField()
    # Copied from the revision or turn, which never change them, so that scoring needs no join.
    occurred_at = models.DateTimeField(null=True)
    session = models.CharField(db_collation="C", blank=True, db_default="")
    place = models.PositiveIntegerField(null=True)  # the turn's, in its session
    speaker = models.CharField(db_collation="C", blank=True, db_default="")
    traits = models.SmallIntegerField(db_default=0)

    class Meta:
        indexes = [
            models.Index(fields=["asset", "kind"], name="passage_by_asset"),
            GinIndex(fields=["terms"], name="passage_by_term"),
            models.Index(
                fields=["session", "place"],
                condition=models.Q(kind="turn", position__lt=NEIGHBOURLY),
                name="passage_by_place",
            ),
        ]

    @property
    def indexed(self) -> str:
        return f"{self.context}\n{self.text}" if self.context else self.text


class Vector(models.Model):
    """Each model's vectors get an HNSW index of their own; see assets.search.vectors."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="vectors", db_index=False)
    model = models.CharField(db_collation="C")
    embedding = HalfVectorField()
    # The passage's. With them, the vectors that one may read are found without a join.
    asset = models.ForeignKey(
        Asset, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    kind = models.CharField()

    class Meta:
        indexes = [models.Index(fields=["asset", "kind"], name="vector_by_asset")]
        constraints = [models.UniqueConstraint(fields=["passage", "model"], name="one_vector")]


class Speaker(models.Model):
    """A name that turns of this asset bear. A query that has it asks what they said."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "name"], name="one_speaker")]


class Corpus(models.Model):
    """A team's totals for BM25, and how far its vectors are; see assets.search.reembedding."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    passages = models.BigIntegerField(default=0)
    length = models.BigIntegerField(default=0)
    # The team's model, and when a process that has it last said so.
    embedded_with = models.CharField(blank=True)
    width = models.PositiveIntegerField(db_default=0)  # 0 until it is known
    claimed_at = models.DateTimeField(null=True)
    # Passage ids. Past the first, vectors may be missing; past the second, old ones may remain.
    embedded_to = models.BigIntegerField(null=True)
    cleared_to = models.BigIntegerField(null=True)
    embedded = models.BigIntegerField(db_default=0)  # passages up to `embedded_to`


class PassageCount(models.Model):
    """Tells how much a key may read, and so how best to search it."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField()
    passages = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "kind"], name="one_passage_count")]


class TermCount(models.Model):
    pk = models.CompositePrimaryKey("team", "term")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    term = models.IntegerField()
    passages = models.BigIntegerField()
