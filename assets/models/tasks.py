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
        readable = models.Q(found_in=None) | models.Q(found_in__asset__in=asset_ids(actor))
        return self.filter(readable, team=actor.team)


class Task(models.Model):
    """The team's if someone named it. One that was found in a session is as private as that."""

    class State(models.TextChoices):
        OPEN = "open", _("In progress")
        FINISHED = "finished", _("Finished")

    id = IdField("tsk")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    found_in = models.ForeignKey("Session", models.CASCADE, null=True, related_name="found_tasks")
    name = MaskedText()
    goal = MaskedText(blank=True)
    outcome = MaskedText(blank=True)
    scope = models.JSONField(default=dict)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(choices=State, default=State.OPEN)
    finished_at = models.DateTimeField(null=True)
    pinned_at = models.DateTimeField(default=timezone.now)  # when its baseline was taken
    created_at = models.DateTimeField(default=timezone.now)  # if found, when its work began
    # What was published for whoever continues.
    handover = MaskedText(blank=True)
    handover_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    handover_at = models.DateTimeField(null=True)

    objects = TaskQuerySet.as_manager()
    ending: str | None = None  # of the reader's latest stretch, where a query has added it

    class Meta:
        verbose_name = _("task")
        indexes = [models.Index(fields=["team", "-created_at"], name="task_by_time")]
        constraints = [
            models.UniqueConstraint(
                "team", Lower("name"), condition=models.Q(found_in=None), name="one_task_a_name"
            )
        ]

    @property
    def found(self) -> bool:
        return self.found_in_id is not None

    @property
    def finished(self) -> bool:
        return self.state == self.State.FINISHED

    @property
    def ending_label(self) -> str:
        """Unless a person has finished or reopened it since."""
        agrees = self.finished == (self.ending == Stretch.Ending.CHECKED)
        return str(Stretch.Ending(self.ending).label) if self.ending and agrees else ""


class Baseline(models.Model):
    """The version that a task keeps of each shared asset, whoever may read it.

    Numbers, not a time: a version is stamped before it commits, and would slip under one.
    """

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    versions = models.JSONField()  # by asset id


class StretchQuerySet(models.QuerySet["Stretch"]):
    def restrict(self, actor: Actor) -> Self:
        return self.filter(session__asset__in=asset_ids(actor))


class Stretch(models.Model):
    """Turns of a session that belong to one task, or to none. As private as the session."""

    class Ending(models.TextChoices):
        CHECKED = "checked", _("Checked success")
        CLAIMED = "claimed", _("Claimed, not checked")
        FAILED = "failed", _("Failed")
        OPEN = "open", _("Left open")

    session = models.ForeignKey("Session", models.CASCADE, related_name="stretches")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="stretches")
    start = models.PositiveIntegerField()  # the position of its first turn
    end = models.PositiveIntegerField()  # and of the one after its last
    first_turn = models.ForeignKey("Turn", models.CASCADE, related_name="+")
    began_at = models.DateTimeField()
    ended_at = models.DateTimeField()
    ending = models.CharField(choices=Ending, default=Ending.OPEN)
    proof = MaskedText(blank=True)  # the command or the words that the ending rests on
    notes = models.JSONField(default=dict)  # for a hand-over: lines, by section
    erased = models.BooleanField(default=False)  # by a purge, so it is to be described again
    # The skill that was proposed from it, or that already covered it.
    skill = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    steps_weighed = models.PositiveIntegerField(default=0)  # when a skill was last considered

    objects = StretchQuerySet.as_manager()

    class Meta:
        ordering = ["start"]


class Anchor(models.Model):
    """A hard fact of a task. Links are read from these, so import order and access need no care."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="anchors")
    # Both null if it stands in what the team reads of the task.
    stretch = models.ForeignKey(Stretch, models.CASCADE, null=True, related_name="anchors")
    asset = models.ForeignKey(Asset, models.CASCADE, null=True, related_name="+")
    # As in hub.text.anchors.
    kind = models.CharField()
    key = models.CharField(db_collation="C")
    label = models.TextField()
    repo = models.TextField(blank=True)
    among = models.PositiveIntegerField()  # how many of its kind it came with
    succeeded = models.BooleanField()  # the work that it stands in
    occurred_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["team", "key", "-occurred_at"], name="anchor_by_key")]


class Placeholder(models.Model):
    """An asset made to hold a proposed skill. It is in no library until it passes this version."""

    asset = models.OneToOneField(
        Asset, models.CASCADE, primary_key=True, related_name="placeholder"
    )
    version = models.PositiveIntegerField()
