from __future__ import annotations

from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText


class DecisionQuerySet(models.QuerySet["Decision"]):
    def restrict(self, actor: Actor) -> Self:
        """As private as its pack: what was offered tells what was asked."""
        own = self.filter(team=actor.team, user=actor.user)
        return own.filter(agent=actor.agent) if actor.agent else own


class Decision(models.Model):
    """Ids and numbers, and nothing of the query, the descriptions or the reply."""

    class Purpose(models.TextChoices):
        RECALL = "recall", _("Recall")
        PERSONA = "persona", _("Persona")

    class Verdict(models.TextChoices):
        """Whether a changed scenario is worth rewriting the persona."""

        NOW = "now", _("Rewrite at once")
        LATER = "later", _("Rewrite later")
        NEVER = "never", _("No rewrite")

    class Service(models.TextChoices):
        SCORER = "scorer", _("Built-in scorer")
        MODEL = "model", _("Language model")
        HTTP = "http", _("HTTP endpoint")

    class Fallback(models.TextChoices):
        SCORER = "scorer", _("The built-in scorer decided instead.")
        NOTHING = "nothing", _("Nothing was picked.")

    class Cause(models.TextChoices):
        TIMEOUT = "timeout", _("Timed out")
        UNREACHABLE = "unreachable", _("Unreachable")
        STATUS = "status", _("Error status")
        NONSENSE = "nonsense", _("Unusable answer")
        PAUSED = "paused", _("Paused after failures")

    id = IdField("dec")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+", db_index=False)
    purpose = models.CharField(choices=Purpose, default=Purpose.RECALL)
    pack = models.CharField(blank=True, db_collation="C")
    offered = ArrayField(models.TextField())  # entries' ids
    picks = models.JSONField(default=dict)  # {an offered id: its confidence}
    # For a persona. A rewrite that was put off and then made on its own was not saved after all.
    asset = models.CharField(blank=True, db_collation="C")
    verdict = models.CharField(choices=Verdict, blank=True)
    rewritten = models.BooleanField(default=False)

    service = models.CharField(choices=Service)  # the one that was asked
    model = models.CharField(blank=True)
    fallback = models.CharField(choices=Fallback, blank=True)
    cause = models.CharField(choices=Cause, blank=True)
    status = models.PositiveSmallIntegerField(null=True)
    milliseconds = models.FloatField(default=0)
    # Null where the service did not say, or no prices are set.
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)  # dollars

    marked_wrong_at = models.DateTimeField(null=True)
    note = MaskedText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        verbose_name = _("decision")
        indexes = [
            models.Index(fields=["team", "-created_at"], name="decision_by_time"),
            models.Index(fields=["pack"], name="decision_by_pack"),
            models.Index(fields=["asset"], condition=~models.Q(asset=""), name="decision_by_asset"),
            models.Index(
                fields=["team", "-created_at"],
                condition=models.Q(marked_wrong_at__isnull=False),
                name="decision_wrong",
            ),
        ]
