from __future__ import annotations

from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText
from reviews.models import Proposal


class ImportQuerySet(models.QuerySet["Import"]):
    def restrict(self, actor: Actor) -> Self:
        own = self.filter(team=actor.team, user=actor.user)
        return own if actor.in_person else own.filter(agent=actor.agent)


class Import(models.Model):
    """One import, which may arrive in several requests, and its report."""

    class Kind(models.TextChoices):
        CHAT = "chat", _("Conversations")
        SKILL = "skill", _("Skills")
        WIKI = "wiki", _("Wiki")

    id = IdField("imp")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(choices=Kind, blank=True)  # blank: detect each file's
    name = MaskedText(blank=True)
    root = MaskedText(blank=True)  # the folder that a wiki's paths start in, with its slash
    share = models.BooleanField(default=False)
    open_to_agents = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ImportQuerySet.as_manager()

    class Meta:
        verbose_name = _("import")


class ImportedFile(models.Model):
    class Result(models.TextChoices):
        ADDED = "added", _("Added")
        UPDATED = "updated", _("Updated")
        UNCHANGED = "unchanged", _("Unchanged")
        PROPOSED = "proposed", _("Waits for review")
        SKIPPED = "skipped", _("Skipped")
        FAILED = "failed", _("Failed")

    run = models.ForeignKey(Import, models.CASCADE, related_name="files")
    path = MaskedText()
    kind = models.CharField(blank=True)
    result = models.CharField(choices=Result)
    detail = MaskedText(blank=True)
    warnings = models.JSONField(default=list)
    asset = models.ForeignKey(Asset, models.SET_NULL, null=True, related_name="+")
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["path", "pk"]
