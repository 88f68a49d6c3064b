from __future__ import annotations

from typing import Self

from django.core.exceptions import EmptyResultSet
from django.db import models
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from assets.access import Action, allowed
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText
from hub.db.prepared import keeping_sql

UNAPPROVED = models.Q(placeholder__version=models.F("version"))


class AssetQuerySet(models.QuerySet["Asset"]):
    def restrict(self, actor: Actor, action: Action = "read") -> Self:
        return self.filter(allowed(actor, action))

    def listed(self, actor: Actor) -> Self:
        """Less those that only hold a proposed skill."""
        return self.restrict(actor).exclude(UNAPPROVED)


class Asset(models.Model):
    class Kind(models.TextChoices):
        CHAT = "chat", _("Chat memory")
        SKILL = "skill", _("Skill")
        WIKI = "wiki", _("Wiki")
        CODE = "code", _("Code graph")

    class Visibility(models.TextChoices):
        PRIVATE = "private", _("Private")
        RESTRICTED = "restricted", _("Restricted")
        TEAM = "team", _("Team")

    class Purpose(models.TextChoices):
        """Chat assets that the hub makes itself. Their visibility never changes."""

        PERSONAL = "personal"
        IMPORTED = "imported"
        TEAM_MEMORY = "team_memory"

    id = IdField("ast")
    team = models.ForeignKey(Team, models.CASCADE, related_name="assets")
    kind = models.CharField(choices=Kind)
    purpose = models.CharField(choices=Purpose, blank=True)
    name = MaskedText()
    description = MaskedText(blank=True)
    # Where an import found it, so that the next import finds the same asset.
    source = MaskedText(blank=True)
    visibility = models.CharField(choices=Visibility, default=Visibility.PRIVATE)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Its owner until they leave the team. What it held in private stays theirs alone.
    first_owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # The agent whose own private memory this is.
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    # Made by an agent that bears its owner's key, and its own until the owner changes or shares it.
    unattended = models.BooleanField(default=False)
    open_to_agents = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=0)
    # The version that was shared. Earlier ones were never reviewed, and stay the first owner's.
    shared_from = models.PositiveIntegerField(default=0)
    shared_at = models.DateTimeField(default=timezone.now)  # so does the audit before this
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = AssetQuerySet.as_manager()

    class Meta:
        verbose_name = _("asset")
        default_permissions = ["view"]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "owner", "agent", "purpose"],
                condition=models.Q(purpose__in=["personal", "team_memory"]),
                nulls_distinct=False,
                name="one_memory_each",
            )
        ]

    @property
    def shared(self) -> bool:
        return self.visibility != self.Visibility.PRIVATE

    @property
    def bindings(self) -> models.QuerySet[Binding]:
        """To agents."""
        return self.all_bindings.filter(task=None)

    @property
    def task_bindings(self) -> models.QuerySet[Binding]:
        return self.all_bindings.filter(agent=None).select_related("task")

    def first_version_for(self, actor: Actor) -> int:
        return 0 if self.first_owner_id == actor.user.pk else self.shared_from


@keeping_sql(lambda actor, action="read": (actor.standing, action))
def asset_ids(actor: Actor, action: Action = "read") -> RawSQL:
    """`restrict` as a subquery."""
    try:
        return RawSQL(*Asset.objects.restrict(actor, action).values("pk").query.sql_with_params())
    except EmptyResultSet:
        return RawSQL("SELECT '' WHERE false", [])


class UserGrant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Asset, models.CASCADE, related_name="user_grants")


class GroupGrant(GroupObjectPermissionBase):
    """A grant to a role or an agent."""

    content_object = models.ForeignKey(Asset, models.CASCADE, related_name="group_grants")


class Version(models.Model):
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    approver = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    note = MaskedText(blank=True)
    added = models.PositiveIntegerField()
    changed = models.PositiveIntegerField()
    removed = models.PositiveIntegerField()
    tokens = models.BigIntegerField(default=0)  # about what all of this version takes in a pack
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("version")
        constraints = [models.UniqueConstraint(fields=["asset", "number"], name="one_version")]


class BindingQuerySet(models.QuerySet["Binding"]):
    def restrict(self, actor: Actor) -> Self:
        return self.filter(asset__in=asset_ids(actor))


class Binding(models.Model):
    """Puts an asset in the packs of an agent, or of a task. It grants no access."""

    class Mode(models.TextChoices):
        ALWAYS = "always", _("Always")
        SUMMARY = "summary", _("Summary")
        ON_DEMAND = "on_demand", _("On demand")

    agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, related_name="bindings", db_index=False
    )
    task = models.ForeignKey(
        "Task", models.CASCADE, null=True, related_name="bindings", db_index=False
    )
    asset = models.ForeignKey(
        Asset, models.CASCADE, related_name="all_bindings", related_query_name="bindings"
    )
    mode = models.CharField(choices=Mode, default=Mode.ALWAYS)
    priority = models.IntegerField(default=0)
    version = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BindingQuerySet.as_manager()

    class Meta:
        verbose_name = _("binding")
        ordering = ["-priority", "created_at"]
        constraints = [
            models.UniqueConstraint(fields=["agent", "asset"], name="one_binding"),
            models.UniqueConstraint(fields=["task", "asset"], name="one_task_binding"),
            models.CheckConstraint(
                condition=models.Q(agent=None) ^ models.Q(task=None), name="one_holder"
            ),
        ]

    @property
    def holder(self) -> str:
        if self.agent:
            return self.agent.name
        assert self.task is not None
        return f"task {self.task.name}"
