from __future__ import annotations

from typing import Self

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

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
