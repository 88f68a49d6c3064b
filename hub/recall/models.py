from __future__ import annotations

from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Asset, Revision, Task
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText


class PackQuerySet(models.QuerySet["Pack"]):
    def restrict(self, actor: Actor) -> Self:
        """A pack holds its query, which is as private as the session it came from."""
        own = self.filter(team=actor.team, user=actor.user)
        return own.filter(agent=actor.agent) if actor.agent else own


class Pack(models.Model):
    id = IdField("pak")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="packs")
    session = MaskedText(blank=True)
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="packs")
    query = MaskedText()
    scope = models.JSONField(default=dict)
    as_of = models.DateTimeField(null=True)
    budget_tokens = models.PositiveIntegerField()
    tokens = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    objects = PackQuerySet.as_manager()

    class Meta:
        verbose_name = _("pack")
        indexes = [models.Index(fields=["team", "-created_at"], name="pack_by_time")]


class PackItem(models.Model):
    """Points at what was served and copies none of it, so a purge or a revoke reaches here too."""

    class Form(models.TextChoices):
        FULL = "full"
        CUT = "cut"
        SUMMARY = "summary"

    pack = models.ForeignKey(Pack, models.CASCADE, related_name="items")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="pack_items")
    # Null for an item that stands for a whole asset.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="pack_items")
    version = models.PositiveIntegerField()
    form = models.CharField(choices=Form)
    why = models.TextField()
    score = models.FloatField(null=True)
    tokens = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]
