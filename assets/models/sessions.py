from __future__ import annotations

from typing import Self

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models.assets import Asset, asset_ids
from hub.accounts.actors import Actor
from hub.accounts.models import Team, User
from hub.db.fields import IdField, MaskedText


class TaskQuerySet(models.QuerySet["Task"]):
    def restrict(self, actor: Actor) -> Self:
        return self.filter(team=actor.team)


class Task(models.Model):
    class State(models.TextChoices):
        OPEN = "open", _("In progress")
        FINISHED = "finished", _("Finished")

    id = IdField("tsk")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    name = MaskedText()
    goal = MaskedText(blank=True)
    outcome = MaskedText(blank=True)
    scope = models.JSONField(default=dict)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(choices=State, default=State.OPEN)
    finished_at = models.DateTimeField(null=True)
    pinned_at = models.DateTimeField(default=timezone.now)  # when its baseline was taken
    created_at = models.DateTimeField(default=timezone.now)

    objects = TaskQuerySet.as_manager()

    class Meta:
        verbose_name = _("task")
        constraints = [models.UniqueConstraint("team", Lower("name"), name="one_task_a_name")]


class Baseline(models.Model):
    """The version that a task keeps of each shared asset, whoever may read it.

    Numbers, not a time: a version is stamped before it commits, and would slip under one.
    """

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    versions = models.JSONField()  # by asset id


class SessionQuerySet(models.QuerySet["Session"]):
    def restrict(self, actor: Actor) -> Self:
        return self.filter(asset__in=asset_ids(actor))


class Session(models.Model):
    """A conversation. It lives in a chat asset that can never be shared."""

    id = IdField("ses")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="sessions", db_index=False)
    external_id = MaskedText()
    title = MaskedText(blank=True)
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="sessions")
    # Whether what is extracted from it is also proposed to Team memory.
    share = models.BooleanField(default=False)
    turn_count = models.PositiveIntegerField(default=0)
    extracted_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = SessionQuerySet.as_manager()

    class Meta:
        verbose_name = _("session")
        constraints = [models.UniqueConstraint(fields=["asset", "external_id"], name="one_session")]


class TurnQuerySet(models.QuerySet["Turn"]):
    def restrict(self, actor: Actor) -> Self:
        return self.filter(session__asset__in=asset_ids(actor))


class Turn(models.Model):
    id = IdField("trn")
    session = models.ForeignKey(Session, models.CASCADE, related_name="turns", db_index=False)
    position = models.PositiveIntegerField()
    external_id = models.TextField(blank=True)
    role = models.CharField()
    name = MaskedText(blank=True)
    text = models.TextField()
    repo = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    occurred_at = models.DateTimeField(null=True)  # null if an imported file did not say
    recorded_at = models.DateTimeField(default=timezone.now)

    objects = TurnQuerySet.as_manager()

    class Meta:
        verbose_name = _("turn")
        constraints = [
            models.UniqueConstraint(fields=["session", "position"], name="one_turn_a_position"),
            models.UniqueConstraint(
                fields=["session", "external_id"],
                condition=~models.Q(external_id=""),
                name="one_turn_an_id",
            ),
        ]
